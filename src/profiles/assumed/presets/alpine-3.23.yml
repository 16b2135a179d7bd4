# From which-distro/os-release and alpine-baselayout in alpinelinux/aports. No source lists its files or packages.
based-on: machine
facts:
  ansible_distribution: Alpine
  ansible_distribution_file_path: /etc/alpine-release
  ansible_distribution_file_variety: Alpine
  ansible_distribution_major_version: "3"
  ansible_distribution_release: NA
  ansible_distribution_version: 3.23.2
  ansible_env: {SHELL: /bin/sh}
  ansible_kernel: <unknown>
  ansible_os_family: Alpine
  ansible_pkg_mgr: apk
  ansible_service_mgr: openrc
  ansible_user_shell: /bin/sh
  discovered_interpreter_python: <unknown>
  ansible_kernel_version: <unknown>
  ansible_mounts: <unknown>
  ansible_python: <unknown>
  ansible_python_version: <unknown>
os-release: |
  NAME="Alpine Linux"
  ID=alpine
  VERSION_ID=3.23.2
  PRETTY_NAME="Alpine Linux v3.23"
is-partial: true
paths:
  /etc: [alpine-release, apk/world]
  /sbin: [apk]
packages: [alpine-baselayout, apk-tools]
users:
  - "root:x:0:0:root:/root:/bin/sh"
  - "bin:x:1:1:bin:/bin:/sbin/nologin"
  - "daemon:x:2:2:daemon:/sbin:/sbin/nologin"
  - "sshd:x:22:22:sshd:/dev/null:/sbin/nologin"
  - "nobody:x:65534:65534:nobody:/:/sbin/nologin"
groups: ["wheel:x:10:root", "sshd:x:22:", "www-data:x:82:", "users:x:100:games", "nogroup:x:65533:", "nobody:x:65534:"]
