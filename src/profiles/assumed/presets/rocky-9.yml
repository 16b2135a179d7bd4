based-on: el-9
facts:
  ansible_distribution: Rocky
  ansible_distribution_release: Blue Onyx
paths:
  /etc: [rocky-release]
packages: [rocky-release]
