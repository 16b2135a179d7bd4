based-on: el-9
facts:
  ansible_distribution: RedHat
  ansible_distribution_release: Plow
  ansible_distribution_file_search_string: Red Hat
os-release: |
  NAME="Red Hat Enterprise Linux"
  VERSION="9.6 (Plow)"
  ID="rhel"
  ID_LIKE="fedora"
  VERSION_ID="9.6"
  PLATFORM_ID="platform:el9"
  PRETTY_NAME="Red Hat Enterprise Linux 9.6 (Plow)"
  CPE_NAME="cpe:/o:redhat:enterprise_linux:9::baseos"
paths:
  /etc: [rhsm/rhsm.conf]
packages: [redhat-release, subscription-manager]
