# What Ubuntu's server releases share.
based-on: debian-family
facts:
  ansible_distribution: Ubuntu
  ansible_dns: {nameservers: [127.0.0.53], options: {edns0: true, trust-ad: true}, search: [.]}
  ansible_lvm: {lvs: {}, pvs: {}, vgs: {}}
paths:
  /etc: [cloud/cloud.cfg, cloud/cloud.cfg.d/, legal, lsb-release, netplan/, rsyslog.conf, rsyslog.d/50-default.conf,
    sysctl.conf, timezone, ufw/sysctl.conf, ufw/ufw.conf, update-manager/, iscsi/, lvm/lvm.conf, mdadm/,
    multipath.conf, needrestart/conf.d/, needrestart/needrestart.conf]
  /etc/apt/apt.conf.d: [20auto-upgrades, 50unattended-upgrades]
  /etc/default: [apport, motd-news, ufw]
  /etc/systemd: [resolved.conf]
  /run/systemd/resolve: [resolv.conf, stub-resolv.conf]
  /usr/bin: [git, gpg, rsync, snap]
  /usr/sbin: [iptables, netplan, ufw]
  /var/log: [auth.log, syslog]
packages: [apport, cloud-init, git, gnupg, iptables, linux-image-generic, netplan.io, nftables, rsync, rsyslog, snapd,
  software-properties-common, ufw, unattended-upgrades, vim, bc, btrfs-progs, cryptsetup, dmidecode, dosfstools, gawk,
  gpg, htop, lsof, lvm2, mdadm, multipath-tools, needrestart, netcat-openbsd, open-iscsi, parted, patch, tmux, xfsprogs]
services:
  rsyslog.service: {state: running, status: enabled}
  snapd.service: {state: running, status: enabled}
  systemd-networkd.service: {state: running, status: enabled}
  systemd-resolved.service: {state: running, status: enabled}
  ufw.service: {state: stopped, status: enabled}
  unattended-upgrades.service: {state: running, status: enabled}
users:
  - "systemd-resolve:x:102:103:systemd Resolver:/:/usr/sbin/nologin"
  - "syslog:x:103:104::/nonexistent:/usr/sbin/nologin"
groups: ["systemd-resolve:x:103:", "syslog:x:104:"]
