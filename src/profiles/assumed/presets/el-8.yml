based-on: redhat-family
facts:
  ansible_distribution_major_version: "8"
  ansible_distribution_version: "8.10"
  ansible_kernel: 4.18.0-553.el8_10.x86_64
  ansible_kernel_version: "#1 SMP"
  ansible_pkg_mgr: dnf
  ansible_systemd: {features: +PAM +AUDIT +SELINUX +SECCOMP +ACL +KMOD, version: 239}
  ansible_python:
    version: {major: 3, micro: 8, minor: 6, releaselevel: final, serial: 0}
    version_info: [3, 6, 8, final, 0]
    executable: /usr/libexec/platform-python
  ansible_python_version: 3.6.8
  discovered_interpreter_python: /usr/libexec/platform-python
paths:
  /etc: [crypto-policies/config, dnf/dnf.conf, dnf/plugins/, dnf/vars/, security/faillock.conf, ssh/ssh_config.d/]
  /usr: [bin/dnf, bin/update-crypto-policies, libexec/platform-python]
packages: [crypto-policies, dnf, nftables, python3-dnf, python3-libselinux, openssh-server=8.0p1, platform-python, systemd=239]
