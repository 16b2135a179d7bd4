based-on: el-8
facts:
  ansible_distribution: Rocky
  ansible_distribution_release: Green Obsidian
os-release: {ID: rocky, ID_LIKE: rhel centos fedora, NAME: Rocky Linux, PRETTY_NAME: Rocky Linux 8.10, VERSION_ID: "8.10"}
paths:
  /etc: [rocky-release]
packages: [rocky-release]
