based-on: el-8
facts:
  ansible_distribution: Rocky
  ansible_distribution_release: Green Obsidian
paths:
  /etc: [rocky-release]
packages: [rocky-release]
