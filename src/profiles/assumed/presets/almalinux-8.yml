based-on: el-8
facts:
  ansible_distribution: AlmaLinux
  ansible_distribution_release: Cerulean Leopard
os-release: |
  NAME="AlmaLinux"
  VERSION="8.10 (Cerulean Leopard)"
  ID="almalinux"
  ID_LIKE="rhel centos fedora"
  VERSION_ID="8.10"
  PLATFORM_ID="platform:el8"
  PRETTY_NAME="AlmaLinux 8.10 (Cerulean Leopard)"
  CPE_NAME="cpe:/o:almalinux:almalinux:8::baseos"
paths:
  /etc: [almalinux-release]
packages: [almalinux-release]
