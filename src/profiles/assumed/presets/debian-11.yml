# From chef/fauxhai, voxpupuli/facterdb and Debian's packages.
based-on: debian-family
facts:
  ansible_distribution: Debian
  ansible_distribution_major_version: "11"
  ansible_distribution_minor_version: "11"
  ansible_distribution_release: bullseye
  ansible_distribution_version: "11.11"
  ansible_kernel: 5.10.0-32-amd64
  ansible_kernel_version: <unknown>
  ansible_lsb: {codename: bullseye, description: Debian GNU/Linux 11 (bullseye), id: Debian, major_release: "11", release: "11"}
  ansible_systemd: {features: +PAM +AUDIT +SELINUX +SECCOMP +ACL +KMOD, version: 247}
  ansible_python:
    version: {major: 3, micro: 2, minor: 9, releaselevel: final, serial: 0}
    version_info: [3, 9, 2, final, 0]
  ansible_python_version: 3.9.2
os-release: |
  PRETTY_NAME="Debian GNU/Linux 11 (bullseye)"
  NAME="Debian GNU/Linux"
  VERSION_ID="11"
  VERSION="11 (bullseye)"
  VERSION_CODENAME=bullseye
  ID=debian
paths:
  /etc: [dhcp/dhclient.conf, network/interfaces, network/interfaces.d/, rsyslog.conf, rsyslog.d/, sysctl.conf, timezone]
  /usr/bin: [python3.9]
without: [/etc/apt/keyrings, /etc/pam.d/sudo-i]
packages: [ifupdown, "openssh-server=1:8.4p1", rsyslog, systemd=247]
services:
  networking.service: {status: enabled}
  rsyslog.service: {}
