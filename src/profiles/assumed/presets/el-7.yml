based-on: redhat-family
facts:
  ansible_distribution_major_version: "7"
  ansible_distribution_version: "7.9"
  ansible_kernel: 3.10.0-1160.el7.x86_64
  ansible_kernel_version: "#1 SMP"
  ansible_pkg_mgr: yum
  ansible_systemd: {features: +PAM +AUDIT +SELINUX +SECCOMP +ACL +KMOD, version: 219}
  ansible_python:
    version: {major: 2, micro: 5, minor: 7, releaselevel: final, serial: 0}
    version_info: [2, 7, 5, final, 0]
    executable: /usr/bin/python
  ansible_python_version: 2.7.5
  discovered_interpreter_python: /usr/bin/python
  ansible_selinux: {policyvers: 31}
paths:
  /etc: [dhcp/, hosts.allow, hosts.deny, postfix/main.cf, securetty, sysconfig/init, sysconfig/network-scripts/ifcfg-eth0, yum/pluginconf.d/]
  /usr/bin: [python, python2, python2.7]
  /usr/sbin: [iptables]
packages: [iptables, libselinux-python, openssh-server=7.4p1, postfix, python, systemd=219]
users: ["nobody:x:99:99:Nobody:/:/sbin/nologin"]
groups: ["nobody:x:99:"]
