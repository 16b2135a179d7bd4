based-on: el-7
facts:
  ansible_distribution: RedHat
  ansible_distribution_release: Maipo
  ansible_distribution_file_search_string: Red Hat
paths:
  /etc: [rhsm/rhsm.conf]
packages: [redhat-release-server, subscription-manager]
