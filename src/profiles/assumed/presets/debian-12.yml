based-on: debian-family
facts:
  ansible_distribution: Debian
  ansible_distribution_major_version: "12"
  ansible_distribution_minor_version: "11"
  ansible_distribution_release: bookworm
  ansible_distribution_version: "12.11"
  ansible_kernel: 6.1.0-37-amd64
  ansible_kernel_version: "#1 SMP PREEMPT_DYNAMIC Debian 6.1.140-1"
  ansible_lsb: {codename: bookworm, description: Debian GNU/Linux 12 (bookworm), id: Debian, major_release: "12", release: "12"}
  ansible_systemd: {features: +PAM +AUDIT +SELINUX +SECCOMP +ACL +KMOD, version: 252}
  ansible_python:
    version: {major: 3, micro: 2, minor: 11, releaselevel: final, serial: 0}
    version_info: [3, 11, 2, final, 0]
  ansible_python_version: 3.11.2
os-release: |
  PRETTY_NAME="Debian GNU/Linux 12 (bookworm)"
  NAME="Debian GNU/Linux"
  VERSION_ID="12"
  VERSION="12 (bookworm)"
  VERSION_CODENAME=bookworm
  ID=debian
paths:
  /etc: [dhcp/dhclient.conf, network/interfaces, network/interfaces.d/, nftables.conf, sysctl.conf, timezone]
  /usr/bin: [python3.11]
packages: [ifupdown, linux-image-amd64, nftables, "openssh-server=1:9.2p1", systemd=252]
services:
  networking.service: {state: stopped, status: enabled}
  nftables.service: {state: stopped, status: disabled}
