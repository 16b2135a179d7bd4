based-on: el-10
facts:
  ansible_distribution: AlmaLinux
  ansible_distribution_release: Purple Lion
os-release: |
  NAME="AlmaLinux"
  VERSION="10.0 (Purple Lion)"
  ID="almalinux"
  ID_LIKE="rhel centos fedora"
  VERSION_ID="10.0"
  PLATFORM_ID="platform:el10"
  PRETTY_NAME="AlmaLinux 10.0 (Purple Lion)"
  CPE_NAME="cpe:/o:almalinux:almalinux:10::baseos"
paths:
  /etc: [almalinux-release]
packages: [almalinux-release]
