based-on: el-7
facts:
  ansible_distribution: RedHat
  ansible_distribution_release: Maipo
  ansible_distribution_file_search_string: Red Hat
os-release: |
  NAME="Red Hat Enterprise Linux Server"
  VERSION="7.9 (Maipo)"
  ID="rhel"
  ID_LIKE="fedora"
  VERSION_ID="7.9"
  PRETTY_NAME="Red Hat Enterprise Linux Server 7.9 (Maipo)"
  CPE_NAME="cpe:/o:redhat:enterprise_linux:7.9:GA:server"
paths:
  /etc: [rhsm/rhsm.conf]
packages: [redhat-release-server, subscription-manager]
