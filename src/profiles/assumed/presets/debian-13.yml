based-on: debian-family
facts:
  ansible_distribution: Debian
  ansible_distribution_major_version: "13"
  ansible_distribution_minor_version: "1"
  ansible_distribution_release: trixie
  ansible_distribution_version: "13.1"
  ansible_kernel: 6.12.43+deb13-amd64
  ansible_kernel_version: "#1 SMP PREEMPT_DYNAMIC Debian 6.12.43-1"
  ansible_lsb: {codename: trixie, description: Debian GNU/Linux 13 (trixie), id: Debian, major_release: "13", release: "13"}
  ansible_systemd: {features: +PAM +AUDIT +SELINUX +SECCOMP +ACL +KMOD, version: 257}
  ansible_python:
    version: {major: 3, micro: 5, minor: 13, releaselevel: final, serial: 0}
    version_info: [3, 13, 5, final, 0]
  ansible_python_version: 3.13.5
os-release: |
  PRETTY_NAME="Debian GNU/Linux 13 (trixie)"
  NAME="Debian GNU/Linux"
  VERSION_ID="13"
  VERSION="13 (trixie)"
  VERSION_CODENAME=trixie
  DEBIAN_VERSION_FULL=13.1
  ID=debian
paths:
  /etc: [console-setup/, credstore/, credstore.encrypted/, cron.yearly/, depmod.d/, dhcpcd.conf, locale.conf,
    network/interfaces, network/interfaces.d/, nftables.conf]
  /usr/bin: [python3.13]
without: [/etc/iproute2]
packages: [ifupdown, linux-image-amd64, nftables, "openssh-server=1:10.0p1", systemd=257]
services:
  networking.service: {state: stopped, status: enabled}
  nftables.service: {state: stopped, status: disabled}
