# What the families of Debian and Red Hat share.
based-on: machine
paths:
  /etc: [alternatives/, binfmt.d/, cron.d/, cron.daily/, cron.hourly/, cron.monthly/, cron.weekly/, crontab, dbus-1/,
    environment, fstab, group, group-, gshadow, gshadow-, host.conf, hostname, hosts, init.d/, inputrc, iproute2/, issue,
    issue.net, kernel/, ld.so.cache, ld.so.conf, ld.so.conf.d/, localtime, login.defs, logrotate.conf, logrotate.d/,
    machine-id, modprobe.d/, modules-load.d/, motd, mtab, networks, nsswitch.conf, opt/, os-release, passwd, passwd-,
    profile, profile.d/, protocols, resolv.conf, rpc, selinux/, services, shadow, shadow-, shells, skel/, subgid, subuid,
    sudo.conf, sudoers, sudoers.d/, sysctl.d/, terminfo/, tmpfiles.d/, xdg/]
  /etc/default: [grub, useradd]
  /etc/grub.d: [00_header, 10_linux, 40_custom]
  /etc/pam.d: [chfn, chsh, login, other, passwd, runuser, runuser-l, sshd, su, su-l, sudo, sudo-i]
  /etc/security: [access.conf, group.conf, limits.conf, limits.d/, namespace.conf, opasswd, pam_env.conf, time.conf]
  /etc/ssh: [moduli, ssh_config, sshd_config, ssh_host_ecdsa_key, ssh_host_ecdsa_key.pub, ssh_host_ed25519_key,
    ssh_host_ed25519_key.pub, ssh_host_rsa_key, ssh_host_rsa_key.pub]
  /etc/ssl: [certs/]
  /etc/systemd: [journald.conf, logind.conf, system.conf, user/, user.conf]
  /etc/systemd/system: [multi-user.target.wants/, timers.target.wants/]
  /etc/udev: [rules.d/, udev.conf]
  /root: [.bashrc]
  /run: [lock/, systemd/system/]
  /usr: [games/, include/, lib64/, libexec/, src/]
  /usr/bin: [awk, base64, basename, bash, busctl, cat, chage, chattr, chgrp, chmod, chown, chsh, cmp, cp, crontab,
    curl, cut, date, dd, df, diff, dirname, dmesg, du, echo, egrep, env, expr, "false", find, findmnt, flock, free,
    getconf, getent, gpasswd, grep, groups, gunzip, gzip, head, hostname, hostnamectl, id, install, journalctl, kill,
    ldd, less, ln, locale, localectl, localedef, logger, login, loginctl, ls, lsblk, lscpu, md5sum, mkdir, mktemp,
    mount, mountpoint, mv, nice, nohup, nproc, nsenter, openssl, passwd, pgrep, ping, pkill, printf, ps, pwd,
    readlink, realpath, rm, rmdir, scp, sed, seq, sftp, sh, sha1sum, sha256sum, sha512sum, sleep, sort, ssh,
    ssh-keygen, ssh-keyscan, stat, su, sudo, sync, systemctl, systemd-analyze, systemd-detect-virt, systemd-escape,
    systemd-run, systemd-sysusers, systemd-tmpfiles, tail, tar, tee, test, timedatectl, timeout, top, touch, tr,
    "true", truncate, udevadm, umount, uname, uniq, uptime, vi, wc, which, who, whoami, xargs,
    xz, zcat]
  /usr/lib: [modprobe.d/, modules/, os-release, sysctl.d/, systemd/system/, systemd/systemd, tmpfiles.d/, udev/]
  /usr/local: [bin/, etc/, games/, include/, lib/, sbin/, share/, src/]
  /usr/sbin: [adduser, blkid, chpasswd, chroot, depmod, fsck, fstrim, groupadd, groupdel, groupmod, init, ip,
    ldconfig, logrotate, losetup, lsmod, mkfs, mkfs.ext4, mkswap, modinfo, modprobe, nologin, poweroff, reboot,
    resize2fs, rmmod, runuser, shutdown, sshd, swapoff, swapon, sysctl, useradd, userdel, usermod, visudo, wipefs]
  /usr/share: [bash-completion/completions/, doc/, man/, zoneinfo/]
  /var: [cache/, lib/systemd/, local/, log/, mail/, opt/, spool/cron/, tmp/]
  /var/log: [btmp, lastlog, wtmp]

same-directories: {/bin: /usr/bin, /lib: /usr/lib, /lib64: /usr/lib64, /sbin: /usr/sbin, /var/lock: /run/lock, /var/run: /run}
links: {/bin: usr/bin, /lib: usr/lib, /lib64: usr/lib64, /sbin: usr/sbin, /etc/localtime: <unknown>, /etc/mtab: <unknown>,
  /etc/os-release: ../usr/lib/os-release, /usr/bin/sh: <unknown>, /var/lock: <unknown>, /var/run: <unknown>}
unknown-directories: [/usr/lib/modules, /usr/share/zoneinfo]
fully-listed: [/, /etc, /etc/systemd/system, /home, /mnt, /opt, /srv, /tmp, /usr/local, /usr/local/bin, /usr/local/etc, /var]
package-directories: [/etc, /etc/default, /etc/init.d, /etc/logrotate.d, /etc/pam.d, /etc/sysconfig, /opt, /usr/bin,
  /usr/lib, /usr/lib/systemd/system, /usr/libexec, /usr/sbin, /usr/share, /var/lib, /var/log]

packages: [bash, ca-certificates, coreutils, curl, dbus, diffutils, e2fsprogs, findutils, grep, gzip, hostname, kmod,
  less, logrotate, openssl, sed, sudo, systemd, tar, tzdata, util-linux]

services:
  dbus.service: {state: running, status: static}
  getty@tty1.service: {state: running, status: active}
  systemd-journald.service: {state: running, status: static}
  systemd-logind.service: {state: running, status: static}
  systemd-udevd.service: {state: running, status: static}
