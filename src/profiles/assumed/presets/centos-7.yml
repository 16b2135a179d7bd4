based-on: el-7
facts:
  ansible_distribution: CentOS
  ansible_distribution_release: Core
paths:
  /etc: [centos-release]
packages: [centos-release]
