# From Ansible's fixtures, voxpupuli/facterdb and which-distro/os-release. It has no releases, so no version is known.
based-on: machine
facts:
  ansible_distribution: Archlinux
  ansible_distribution_file_parsed: null
  ansible_distribution_file_path: /etc/arch-release
  ansible_distribution_file_variety: Archlinux
  ansible_distribution_major_version: <unknown>
  ansible_distribution_release: <unknown>
  ansible_distribution_version: <unknown>
  ansible_kernel: <unknown>
  ansible_lsb: <unknown>
  ansible_os_family: Archlinux
  ansible_pkg_mgr: pacman
  ansible_systemd: <unknown>
  discovered_interpreter_python: <unknown>
  ansible_kernel_version: <unknown>
  ansible_mounts: <unknown>
  ansible_python: <unknown>
  ansible_python_version: <unknown>
os-release: |
  NAME="Arch Linux"
  PRETTY_NAME="Arch Linux"
  ID=arch
  BUILD_ID=rolling
is-partial: true
paths:
  /etc: [arch-release]
  /usr/bin: [pacman, systemctl]
packages: [pacman, systemd]
login-shell: /bin/bash
