based-on: el-9
facts:
  ansible_distribution: RedHat
  ansible_distribution_release: Plow
  ansible_distribution_file_search_string: Red Hat
os-release: {ID: rhel, ID_LIKE: fedora, NAME: Red Hat Enterprise Linux, PRETTY_NAME: Red Hat Enterprise Linux 9.6, VERSION_ID: "9.6"}
paths:
  /etc: [rhsm/rhsm.conf]
packages: [redhat-release, subscription-manager]
