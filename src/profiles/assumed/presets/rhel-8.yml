based-on: el-8
facts:
  ansible_distribution: RedHat
  ansible_distribution_release: Ootpa
  ansible_distribution_file_search_string: Red Hat
os-release: {ID: rhel, ID_LIKE: fedora, NAME: Red Hat Enterprise Linux, PRETTY_NAME: Red Hat Enterprise Linux 8.10, VERSION_ID: "8.10"}
paths:
  /etc: [rhsm/rhsm.conf]
packages: [redhat-release, subscription-manager]
