based-on: el-10
facts:
  ansible_distribution: Rocky
  ansible_distribution_release: Red Quartz
os-release: |
  NAME="Rocky Linux"
  VERSION="10.0 (Red Quartz)"
  ID="rocky"
  ID_LIKE="rhel centos fedora"
  VERSION_ID="10.0"
  PLATFORM_ID="platform:el10"
  PRETTY_NAME="Rocky Linux 10.0 (Red Quartz)"
  CPE_NAME="cpe:/o:rocky:rocky:10::baseos"
paths:
  /etc: [rocky-release]
packages: [rocky-release]
