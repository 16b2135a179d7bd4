based-on: el-9
facts:
  ansible_distribution: RedHat
  ansible_distribution_release: Plow
  ansible_distribution_file_search_string: Red Hat
paths:
  /etc: [rhsm/rhsm.conf]
packages: [redhat-release, subscription-manager]
