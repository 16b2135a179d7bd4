based-on: el-8
facts:
  ansible_distribution: RedHat
  ansible_distribution_release: Ootpa
  ansible_distribution_file_search_string: Red Hat
paths:
  /etc: [rhsm/rhsm.conf]
packages: [redhat-release, subscription-manager]
