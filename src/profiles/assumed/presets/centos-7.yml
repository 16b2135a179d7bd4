based-on: el-7
facts:
  ansible_distribution: CentOS
  ansible_distribution_release: Core
os-release: {ID: centos, ID_LIKE: rhel fedora, NAME: CentOS Linux, PRETTY_NAME: CentOS Linux 7 (Core), VERSION_ID: "7"}
paths:
  /etc: [centos-release]
packages: [centos-release]
