based-on: el-8
facts:
  ansible_distribution: RedHat
  ansible_distribution_release: Ootpa
  ansible_distribution_file_search_string: Red Hat
os-release: |
  NAME="Red Hat Enterprise Linux"
  VERSION="8.10 (Ootpa)"
  ID="rhel"
  ID_LIKE="fedora"
  VERSION_ID="8.10"
  PLATFORM_ID="platform:el8"
  PRETTY_NAME="Red Hat Enterprise Linux 8.10 (Ootpa)"
  CPE_NAME="cpe:/o:redhat:enterprise_linux:8::baseos"
paths:
  /etc: [rhsm/rhsm.conf]
packages: [redhat-release, subscription-manager]
