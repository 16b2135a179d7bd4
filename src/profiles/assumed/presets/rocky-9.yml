based-on: el-9
facts:
  ansible_distribution: Rocky
  ansible_distribution_release: Blue Onyx
os-release: |
  NAME="Rocky Linux"
  VERSION="9.6 (Blue Onyx)"
  ID="rocky"
  ID_LIKE="rhel centos fedora"
  VERSION_ID="9.6"
  PLATFORM_ID="platform:el9"
  PRETTY_NAME="Rocky Linux 9.6 (Blue Onyx)"
  CPE_NAME="cpe:/o:rocky:rocky:9::baseos"
paths:
  /etc: [rocky-release]
packages: [rocky-release]
