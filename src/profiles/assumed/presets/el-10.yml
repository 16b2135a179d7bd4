# From the AlmaLinux 10 and Oracle Linux 10 of chef/fauxhai, and the Rocky Linux 10 of voxpupuli/facterdb.
based-on: el-9
facts:
  ansible_distribution_major_version: "10"
  ansible_distribution_version: "10.0"
  ansible_kernel: 6.12.0-55.9.1.el10_0.x86_64
  ansible_kernel_version: "#1 SMP PREEMPT_DYNAMIC"
  ansible_systemd: {version: 257}
  ansible_python:
    version: {major: 3, micro: 9, minor: 12, releaselevel: final, serial: 0}
    version_info: [3, 12, 9, final, 0]
  ansible_python_version: 3.12.9
paths:
  /usr/bin: [jq, python3.12, wget]
without: [/usr/bin/gpg, /usr/bin/python3.9, gnupg2, passwd]
packages: [authselect, dbus-broker, dnf-plugins-core, iptables-nft, jq, lvm2, openssh-server=9.9p1, systemd=257, wget]
