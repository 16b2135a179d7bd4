based-on: redhat-family
facts:
  ansible_distribution_major_version: "9"
  ansible_distribution_version: "9.6"
  ansible_kernel: 5.14.0-570.17.1.el9_6.x86_64
  ansible_kernel_version: "#1 SMP"
  ansible_pkg_mgr: dnf
  ansible_systemd: {features: +PAM +AUDIT +SELINUX +SECCOMP +ACL +KMOD, version: 252}
  ansible_python:
    version: {major: 3, micro: 21, minor: 9, releaselevel: final, serial: 0}
    version_info: [3, 9, 21, final, 0]
  ansible_python_version: 3.9.21
paths:
  /etc: [crypto-policies/config, dnf/dnf.conf, dnf/plugins/, dnf/vars/, security/faillock.conf, ssh/ssh_config.d/, ssh/sshd_config.d/]
  /usr: [bin/dnf, bin/update-crypto-policies, bin/python3, bin/python3.9]
packages: [crypto-policies, dnf, nftables, python3-dnf, python3-libselinux, openssh-server=8.7p1, python3, systemd=252]
