based-on: ubuntu
facts:
  ansible_distribution_major_version: "24"
  ansible_distribution_release: noble
  ansible_distribution_version: "24.04"
  ansible_kernel: 6.8.0-60-generic
  ansible_kernel_version: "#63-Ubuntu SMP PREEMPT_DYNAMIC"
  ansible_lsb: {codename: noble, description: Ubuntu 24.04.2 LTS, id: Ubuntu, major_release: "24", release: "24.04"}
  ansible_systemd: {features: +PAM +AUDIT +SELINUX +SECCOMP +ACL +KMOD, version: 255}
  ansible_python:
    version: {major: 3, micro: 3, minor: 12, releaselevel: final, serial: 0}
    version_info: [3, 12, 3, final, 0]
  ansible_python_version: 3.12.3
os-release: |
  PRETTY_NAME="Ubuntu 24.04 LTS"
  NAME="Ubuntu"
  VERSION_ID="24.04"
  VERSION="24.04 LTS (Noble Numbat)"
  VERSION_CODENAME=noble
  ID=ubuntu
  ID_LIKE=debian
  UBUNTU_CODENAME=noble
paths:
  /etc: [apt/sources.list.d/ubuntu.sources]
  /usr/bin: [python3.12]
packages: ["openssh-server=1:9.6p1", systemd=255, systemd-resolved]
services:
  # Its socket is enabled in its place.
  ssh.service: {state: running, status: disabled}
