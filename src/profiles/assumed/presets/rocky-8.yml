based-on: el-8
facts:
  ansible_distribution: Rocky
  ansible_distribution_release: Green Obsidian
os-release: |
  NAME="Rocky Linux"
  VERSION="8.10 (Green Obsidian)"
  ID="rocky"
  ID_LIKE="rhel centos fedora"
  VERSION_ID="8.10"
  PLATFORM_ID="platform:el8"
  PRETTY_NAME="Rocky Linux 8.10 (Green Obsidian)"
  CPE_NAME="cpe:/o:rocky:rocky:8:GA"
paths:
  /etc: [rocky-release]
packages: [rocky-release]
