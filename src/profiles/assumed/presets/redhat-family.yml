# What Red Hat Enterprise Linux and its rebuilds share.
based-on: linux
facts:
  ansible_distribution_file_path: /etc/redhat-release
  ansible_distribution_file_variety: RedHat
  ansible_env: {LANG: en_US.UTF-8}
  ansible_mounts:
    - {block_available: 25690112, block_size: 4096, block_total: 26214144, block_used: 524032, device: /dev/vda1, dump: 0,
      fstype: xfs, inode_available: 6503600, inode_total: 6553600, inode_used: 50000, mount: /, options: "rw,seclabel,relatime,attr2,inode64,noquota",
      passno: 0, size_available: 105226698752, size_total: 107373133824, uuid: 00000000-0000-4000-8000-000000000001}
  ansible_os_family: RedHat
  ansible_selinux: {config_mode: enforcing, mode: enforcing, policyvers: 33, status: enabled, type: targeted}

paths:
  /boot: [grub2/grub.cfg]
  /etc: [aliases, anacrontab, bashrc, cron.deny, csh.cshrc, csh.login, dracut.conf.d/, firewalld/firewalld.conf,
    firewalld/services/, firewalld/zones/, krb5.conf, libuser.conf, locale.conf, rc.d/init.d/, rc.d/rc.local, rc.local,
    redhat-release, rpm/, rsyslog.conf, rsyslog.d/, selinux/config, sysctl.conf, system-release, system-release-cpe,
    vconsole.conf, yum.conf, yum.repos.d/, chrony.conf, kdump.conf, openldap/, sysconfig/chronyd]
  /etc/NetworkManager: [NetworkManager.conf, conf.d/, dispatcher.d/, dnsmasq.d/, system-connections/]
  /etc/audit: [audit.rules, auditd.conf, rules.d/audit.rules]
  /etc/pam.d: [crond, password-auth, postlogin, system-auth]
  /etc/pki: [ca-trust/extracted/, ca-trust/source/anchors/, rpm-gpg/, tls/certs/ca-bundle.crt, tls/openssl.cnf, tls/private/]
  /etc/security: [pwquality.conf]
  /etc/skel: [.bash_logout, .bash_profile, .bashrc]
  /etc/sysconfig: [crond, firewalld, kernel, network, network-scripts/, selinux, sshd]
  /root: [.bash_profile]
  /usr/bin: [chronyc, firewall-cmd, gpg, nmcli, rpm, update-ca-trust, yum]
  /usr/lib/systemd/system: [chronyd.service, crond.service, firewalld.service, sshd.service]
  /usr/sbin: [alternatives, chronyd, ethtool, getenforce, grubby, parted, restorecon, service, setenforce, ss]
  /var: [lib/rpm/, log/audit/, log/messages, log/secure]

packages: [NetworkManager, audit, cronie, dracut, filesystem, firewalld, gawk, glibc, gnupg2, grub2-common, iproute,
  iputils, kernel, libselinux, openssh, openssh-clients, pam, passwd, policycoreutils, procps-ng, rpm, rsyslog,
  selinux-policy, selinux-policy-targeted, setup, shadow-utils, vim-minimal, xfsprogs, yum, chrony, cpio, crontabs, ethtool,
  file, grubby, irqbalance, kexec-tools, man-db, openldap, parted, which, xz]

services:
  NetworkManager.service: {state: running, status: enabled}
  auditd.service: {state: running, status: enabled}
  chronyd.service: {}
  crond.service: {state: running, status: enabled}
  firewalld.service: {state: running, status: enabled}
  rsyslog.service: {state: running, status: enabled}
  sshd.service: {state: running, status: enabled}

users:
  - "bin:x:1:1:bin:/bin:/sbin/nologin"
  - "daemon:x:2:2:daemon:/sbin:/sbin/nologin"
  - "adm:x:3:4:adm:/var/adm:/sbin/nologin"
  - "lp:x:4:7:lp:/var/spool/lpd:/sbin/nologin"
  - "sync:x:5:0:sync:/sbin:/bin/sync"
  - "shutdown:x:6:0:shutdown:/sbin:/sbin/shutdown"
  - "halt:x:7:0:halt:/sbin:/sbin/halt"
  - "mail:x:8:12:mail:/var/spool/mail:/sbin/nologin"
  - "operator:x:11:0:operator:/root:/sbin/nologin"
  - "games:x:12:100:games:/usr/games:/sbin/nologin"
  - "ftp:x:14:50:FTP User:/var/ftp:/sbin/nologin"
  - "nobody:x:65534:65534:Kernel Overflow User:/:/sbin/nologin"
  - "dbus:x:81:81:System message bus:/:/sbin/nologin"
  - "sshd:x:74:74:Privilege-separated SSH:/var/empty/sshd:/sbin/nologin"
groups: ["bin:x:1:", "daemon:x:2:", "sys:x:3:", "adm:x:4:", "tty:x:5:", "disk:x:6:", "lp:x:7:", "mem:x:8:", "kmem:x:9:",
  "wheel:x:10:", "cdrom:x:11:", "mail:x:12:", "man:x:15:", "dialout:x:18:", "games:x:20:", "utmp:x:22:", "tape:x:33:",
  "video:x:39:", "ftp:x:50:", "lock:x:54:", "audio:x:63:", "sshd:x:74:", "dbus:x:81:", "users:x:100:",
  "systemd-journal:x:190:", "ssh_keys:x:999:", "nobody:x:65534:"]
login-shell: /bin/bash
