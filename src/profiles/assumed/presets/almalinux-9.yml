based-on: el-9
facts:
  ansible_distribution: AlmaLinux
  ansible_distribution_release: Sage Margay
os-release: |
  NAME="AlmaLinux"
  VERSION="9.6 (Sage Margay)"
  ID="almalinux"
  ID_LIKE="rhel centos fedora"
  VERSION_ID="9.6"
  PLATFORM_ID="platform:el9"
  PRETTY_NAME="AlmaLinux 9.6 (Sage Margay)"
  CPE_NAME="cpe:/o:almalinux:almalinux:9::baseos"
paths:
  /etc: [almalinux-release]
packages: [almalinux-release]
