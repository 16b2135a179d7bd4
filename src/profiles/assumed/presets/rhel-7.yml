based-on: el-7
facts:
  ansible_distribution: RedHat
  ansible_distribution_release: Maipo
  ansible_distribution_file_search_string: Red Hat
os-release: {ID: rhel, ID_LIKE: fedora, NAME: Red Hat Enterprise Linux, PRETTY_NAME: Red Hat Enterprise Linux 7.9, VERSION_ID: "7.9"}
paths:
  /etc: [rhsm/rhsm.conf]
packages: [redhat-release-server, subscription-manager]
