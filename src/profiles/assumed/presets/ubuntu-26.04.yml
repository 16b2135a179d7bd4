# From ansible-test's list of platforms and Ubuntu's announced versions. No source lists its files or packages.
based-on: machine
facts:
  ansible_apparmor: <unknown>
  ansible_distribution: Ubuntu
  ansible_distribution_file_path: /etc/os-release
  ansible_distribution_file_variety: Debian
  ansible_distribution_major_version: "26"
  ansible_distribution_release: resolute
  ansible_distribution_version: "26.04"
  ansible_dns: <unknown>
  ansible_kernel: 7.0.0-27-generic
  ansible_kernel_version: "#27-Ubuntu SMP PREEMPT_DYNAMIC"
  ansible_lsb: {codename: resolute, description: Ubuntu 26.04.1 LTS, id: Ubuntu, major_release: "26", release: "26.04"}
  ansible_mounts: <unknown>
  ansible_os_family: Debian
  ansible_pkg_mgr: apt
  ansible_systemd: {features: <unknown>, version: 259}
  ansible_python:
    version: {major: 3, micro: <unknown>, minor: 14, releaselevel: final, serial: 0}
    version_info: [3, 14, <unknown>, final, 0]
  ansible_python_version: <unknown>
os-release: |
  PRETTY_NAME="Ubuntu 26.04.1 LTS"
  NAME="Ubuntu"
  VERSION_ID="26.04"
  VERSION="26.04.1 LTS (Resolute Raccoon)"
  VERSION_CODENAME=resolute
  ID=ubuntu
  ID_LIKE=debian
  UBUNTU_CODENAME=resolute
is-partial: true
paths:
  /usr/bin: [apt, apt-get, dpkg, python3, python3.14, systemctl]
packages: [apt, dpkg, python3, systemd=259]
