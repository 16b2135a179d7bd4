based-on: el-9
facts:
  ansible_distribution: Rocky
  ansible_distribution_release: Blue Onyx
os-release: {ID: rocky, ID_LIKE: rhel centos fedora, NAME: Rocky Linux, PRETTY_NAME: Rocky Linux 9.6, VERSION_ID: "9.6"}
paths:
  /etc: [rocky-release]
packages: [rocky-release]
