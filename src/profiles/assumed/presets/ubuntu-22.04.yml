based-on: ubuntu
facts:
  ansible_distribution_major_version: "22"
  ansible_distribution_release: jammy
  ansible_distribution_version: "22.04"
  ansible_kernel: 5.15.0-119-generic
  ansible_kernel_version: "#129-Ubuntu SMP"
  ansible_lsb: {codename: jammy, description: Ubuntu 22.04.5 LTS, id: Ubuntu, major_release: "22", release: "22.04"}
  ansible_systemd: {features: +PAM +AUDIT +SELINUX +SECCOMP +ACL +KMOD, version: 249}
  ansible_python:
    version: {major: 3, micro: 12, minor: 10, releaselevel: final, serial: 0}
    version_info: [3, 10, 12, final, 0]
  ansible_python_version: 3.10.12
os-release: |
  PRETTY_NAME="Ubuntu 22.04 LTS"
  NAME="Ubuntu"
  VERSION_ID="22.04"
  VERSION="22.04 LTS (Jammy Jellyfish)"
  VERSION_CODENAME=jammy
  ID=ubuntu
  ID_LIKE=debian
  UBUNTU_CODENAME=jammy
paths:
  /etc: [dhcp/dhclient.conf]
  /usr/bin: [python3.10]
packages: ["openssh-server=1:8.9p1", systemd=249]
