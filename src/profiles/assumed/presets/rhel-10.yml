based-on: el-10
facts:
  ansible_distribution: RedHat
  ansible_distribution_release: Coughlan
  ansible_distribution_file_search_string: Red Hat
os-release: |
  NAME="Red Hat Enterprise Linux"
  VERSION="10.0 (Coughlan)"
  ID="rhel"
  ID_LIKE="centos fedora"
  VERSION_ID="10.0"
  PLATFORM_ID="platform:el10"
  PRETTY_NAME="Red Hat Enterprise Linux 10.0 (Coughlan)"
  CPE_NAME="cpe:/o:redhat:enterprise_linux:10.0"
paths:
  /etc: [rhsm/rhsm.conf]
packages: [redhat-release, subscription-manager]
