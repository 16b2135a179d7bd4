based-on: el-7
facts:
  ansible_distribution: CentOS
  ansible_distribution_release: Core
os-release: |
  NAME="CentOS Linux"
  VERSION="7 (Core)"
  ID="centos"
  ID_LIKE="rhel fedora"
  VERSION_ID="7"
  PRETTY_NAME="CentOS Linux 7 (Core)"
  CPE_NAME="cpe:/o:centos:centos:7"
paths:
  /etc: [centos-release]
packages: [centos-release]
