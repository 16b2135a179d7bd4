# What Debian and Ubuntu share. The paths are from the packages of Debian 11 to 13.
based-on: linux
facts:
  ansible_apparmor: {status: enabled}
  ansible_distribution_file_path: /etc/os-release
  ansible_distribution_file_variety: Debian
  ansible_mounts:
    - {block_available: 25690112, block_size: 4096, block_total: 26214144, block_used: 524032, device: /dev/vda1, dump: 0,
      fstype: ext4, inode_available: 6503600, inode_total: 6553600, inode_used: 50000, mount: /, options: "rw,relatime,errors=remount-ro",
      passno: 0, size_available: 105226698752, size_total: 107373133824, uuid: 00000000-0000-4000-8000-000000000001}
  ansible_os_family: Debian
  ansible_pkg_mgr: apt

paths:
  /boot: [grub/grub.cfg]
  /etc: [adduser.conf, apparmor/, apparmor.d/, bash.bashrc, bash_completion, bindresvport.blacklist, ca-certificates/,
    ca-certificates.conf, debconf.conf, debian_version, deluser.conf, dhcp/, dpkg/dpkg.cfg.d/, e2scrub.conf,
    ethertypes, gai.conf, groff/, hosts.allow, hosts.deny, initramfs-tools/, libaudit.conf, locale.alias, locale.gen,
    magic, magic.mime, manpath.config, mime.types, mke2fs.conf, modules, nanorc, netconfig, pam.conf, perl/, python3/,
    rc0.d/, rc1.d/, rc2.d/, rc3.d/, rc4.d/, rc5.d/, rc6.d/, rcS.d/, rmt, sudo_logsrvd.conf, ucf.conf,
    ufw/applications.d/, update-motd.d/, vim/, wgetrc, xattr.conf]
  /etc/apt: [apt.conf.d/, auth.conf.d/, keyrings/, preferences.d/, sources.list, sources.list.d/, trusted.gpg.d/]
  /etc/default: [cron, grub.d/, locale, ssh]
  /etc/network: [if-down.d/, if-up.d/]
  /etc/pam.d: [common-account, common-auth, common-password, common-session, common-session-noninteractive, cron]
  /etc/security: [faillock.conf]
  /etc/skel: [.bash_logout, .bashrc, .profile]
  /etc/ssh: [ssh_config.d/, sshd_config.d/]
  /etc/ssl: [certs/ca-certificates.crt, openssl.cnf, private/]
  /etc/systemd: [network/, networkd.conf, timesyncd.conf]
  /root: [.profile]
  /usr/bin: [apt, apt-cache, apt-config, apt-get, apt-mark, dash, deb-systemd-helper, debconf, debconf-set-selections,
    debconf-show, dpkg, dpkg-deb, dpkg-divert, dpkg-query, dpkg-statoverride, ip, lsb_release, perl, python3,
    run-parts, ss, update-alternatives, wget]
  /usr/lib/systemd/system: [cron.service, ssh.service, ssh.socket]
  /usr/local/share: [ca-certificates/]
  /usr/sbin: [addgroup, deluser, dpkg-reconfigure, invoke-rc.d, locale-gen, pam-auth-update, service,
    start-stop-daemon, update-ca-certificates, update-grub, update-locale, update-rc.d]
  /usr/share: [ca-certificates/, keyrings/, pam-configs/unix]
  /var: [backups/, cache/apt/, lib/apt/lists/, lib/dpkg/status, log/apt/, log/dpkg.log, log/journal/, spool/cron/crontabs/]

links: {/etc/mtab: ../proc/self/mounts, /usr/bin/sh: dash, /var/lock: /run/lock, /var/run: /run}

packages: [adduser, apparmor, apt, apt-utils, base-files, base-passwd, cron, dash, debconf, dpkg, grub-common, grub-pc,
  init, initramfs-tools, iproute2, iputils-ping, libc6, libpam-modules, libpam-runtime, libpam0g, locales, login,
  lsb-release, mawk, mount, nano, netbase, openssh-client, openssh-sftp-server, passwd, perl-base, procps, python3,
  python3-apt, python3-minimal, systemd-sysv, systemd-timesyncd, udev, vim-tiny, wget, cpio, debianutils, file,
  init-system-helpers, man-db, pciutils, ucf, xz-utils]

services:
  apparmor.service: {state: stopped, status: enabled}
  cron.service: {state: running, status: enabled}
  ssh.service: {state: running, status: enabled}
  systemd-timesyncd.service: {state: running, status: enabled}

users:
  - "daemon:x:1:1:daemon:/usr/sbin:/usr/sbin/nologin"
  - "bin:x:2:2:bin:/bin:/usr/sbin/nologin"
  - "sys:x:3:3:sys:/dev:/usr/sbin/nologin"
  - "sync:x:4:65534:sync:/bin:/bin/sync"
  - "games:x:5:60:games:/usr/games:/usr/sbin/nologin"
  - "man:x:6:12:man:/var/cache/man:/usr/sbin/nologin"
  - "lp:x:7:7:lp:/var/spool/lpd:/usr/sbin/nologin"
  - "mail:x:8:8:mail:/var/mail:/usr/sbin/nologin"
  - "news:x:9:9:news:/var/spool/news:/usr/sbin/nologin"
  - "uucp:x:10:10:uucp:/var/spool/uucp:/usr/sbin/nologin"
  - "proxy:x:13:13:proxy:/bin:/usr/sbin/nologin"
  - "www-data:x:33:33:www-data:/var/www:/usr/sbin/nologin"
  - "backup:x:34:34:backup:/var/backups:/usr/sbin/nologin"
  - "list:x:38:38:Mailing List Manager:/var/list:/usr/sbin/nologin"
  - "irc:x:39:39:ircd:/run/ircd:/usr/sbin/nologin"
  - "_apt:x:42:65534::/nonexistent:/usr/sbin/nologin"
  - "nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin"
  - "systemd-network:x:998:998:systemd Network Management:/:/usr/sbin/nologin"
  - "systemd-timesync:x:997:997:systemd Time Synchronization:/:/usr/sbin/nologin"
  - "messagebus:x:100:107::/nonexistent:/usr/sbin/nologin"
  - "sshd:x:101:65534::/run/sshd:/usr/sbin/nologin"
groups: ["daemon:x:1:", "bin:x:2:", "sys:x:3:", "adm:x:4:", "tty:x:5:", "disk:x:6:", "lp:x:7:", "mail:x:8:", "news:x:9:",
  "uucp:x:10:", "man:x:12:", "proxy:x:13:", "kmem:x:15:", "dialout:x:20:", "cdrom:x:24:", "tape:x:26:", "sudo:x:27:",
  "audio:x:29:", "www-data:x:33:", "backup:x:34:", "operator:x:37:", "list:x:38:", "irc:x:39:", "src:x:40:", "shadow:x:42:",
  "utmp:x:43:", "video:x:44:", "plugdev:x:46:", "staff:x:50:", "games:x:60:", "users:x:100:", "nogroup:x:65534:",
  "systemd-journal:x:999:", "systemd-network:x:998:", "systemd-timesync:x:997:", "crontab:x:101:", "messagebus:x:107:",
  "_ssh:x:108:"]
login-shell: /bin/sh
