# From voxpupuli/facterdb, Ansible's fixtures. No source lists its files or packages.
based-on: machine
facts:
  ansible_distribution: Fedora
  ansible_distribution_file_path: /etc/redhat-release
  ansible_distribution_file_variety: RedHat
  ansible_distribution_major_version: "43"
  ansible_distribution_release: ""
  ansible_distribution_version: "43"
  ansible_kernel: 6.17.7-300.fc43.x86_64
  ansible_kernel_version: <unknown>
  ansible_mounts: <unknown>
  ansible_os_family: RedHat
  ansible_pkg_mgr: dnf5
  ansible_selinux: {config_mode: enforcing, mode: enforcing, policyvers: 35, status: enabled, type: targeted}
  ansible_systemd: <unknown>
  ansible_python: <unknown>
  ansible_python_version: <unknown>
  discovered_interpreter_python: <unknown>
is-partial: true
paths:
  /etc: [fedora-release, redhat-release, selinux/config, system-release, yum.repos.d/]
  /usr/bin: [dnf, dnf5, python3, rpm, systemctl]
packages: [dnf5, python3, rpm, systemd]
login-shell: /bin/bash
