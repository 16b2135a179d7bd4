# From chef/fauxhai and voxpupuli/facterdb. It has the files of release 9, but for those of the packages that it lacks.
based-on: el-9
facts:
  ansible_distribution: Amazon
  ansible_distribution_file_path: /etc/os-release
  ansible_distribution_file_variety: Amazon
  ansible_distribution_major_version: "2023"
  ansible_distribution_minor_version: NA
  ansible_distribution_release: <unknown>
  ansible_distribution_version: "2023"
  ansible_kernel: 6.1.61-85.141.amzn2023.x86_64
  ansible_kernel_version: "#1 SMP PREEMPT_DYNAMIC"
  ansible_selinux: {config_mode: permissive, mode: permissive}
  ansible_python:
    version: {major: 3, micro: 16, minor: 9, releaselevel: final, serial: 0}
    version_info: [3, 9, 16, final, 0]
  ansible_python_version: 3.9.16
os-release: |
  NAME="Amazon Linux"
  VERSION="2023"
  ID="amzn"
  ID_LIKE="fedora"
  VERSION_ID="2023"
  PLATFORM_ID="platform:al2023"
  PRETTY_NAME="Amazon Linux 2023"
  CPE_NAME="cpe:2.3:o:amazon:amazon_linux:2023"
paths:
  /etc: [amazon/, cloud/cloud.cfg, cloud/cloud.cfg.d/, systemd/network/, systemd/resolved.conf, update-motd.d/]
  /usr/bin: [aws, jq, rsync, unzip, wget, zip]
without: [NetworkManager, cronie, curl, firewalld, gnupg2, nftables, rsyslog, NetworkManager.service, crond.service,
  firewalld.service, rsyslog.service, /etc/NetworkManager, /etc/anacrontab, /etc/cron.deny, /etc/firewalld,
  /etc/pam.d/crond, /etc/redhat-release, /etc/rsyslog.conf, /etc/sysconfig/crond, /etc/sysconfig/firewalld,
  /usr/bin/crontab, /usr/bin/firewall-cmd, /usr/bin/nmcli, /usr/lib/systemd/system/crond.service,
  /usr/lib/systemd/system/firewalld.service, /var/log/messages, /var/log/secure]
packages: [acl, amazon-ssm-agent, at, awscli-2, bind-utils, cloud-init, curl-minimal, dnf-plugins-core,
  gnupg2-minimal, jq, lsof, nano, net-tools, nfs-utils, rsync, system-release, systemd-networkd, systemd-resolved,
  unzip, update-motd, vim-enhanced, wget, zip]
services:
  amazon-ssm-agent.service: {}
  systemd-networkd.service: {}
  systemd-resolved.service: {}
