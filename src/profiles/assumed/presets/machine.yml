# What all presets share: a small virtual machine with one disk and one network card, and the standard directories.
facts:
  ansible_all_ipv4_addresses: [<address>]
  ansible_all_ipv6_addresses: [<link-local>]
  ansible_apparmor: {status: disabled}
  ansible_architecture: x86_64
  ansible_bios_date: 04/01/2014
  ansible_bios_vendor: SeaBIOS
  ansible_bios_version: 1.16.2
  ansible_board_asset_tag: NA
  ansible_board_name: NA
  ansible_board_serial: NA
  ansible_board_vendor: NA
  ansible_board_version: NA
  ansible_chassis_asset_tag: NA
  ansible_chassis_serial: NA
  ansible_chassis_vendor: QEMU
  ansible_chassis_version: pc-q35-7.2
  ansible_cmdline: {BOOT_IMAGE: /boot/vmlinuz, quiet: true, ro: true, root: /dev/vda1}
  ansible_date_time:
    date: "2025-01-01"
    day: "01"
    epoch: "1735689600"
    epoch_int: "1735689600"
    hour: "00"
    iso8601: "2025-01-01T00:00:00Z"
    iso8601_basic: 20250101T000000000000
    iso8601_basic_short: 20250101T000000
    iso8601_micro: "2025-01-01T00:00:00.000000Z"
    minute: "00"
    month: "01"
    second: "00"
    time: "00:00:00"
    tz: UTC
    tz_dst: UTC
    tz_offset: "+0000"
    weekday: Wednesday
    weekday_number: "3"
    weeknumber: "00"
    year: "2025"
  ansible_default_ipv4:
    address: <address>
    alias: eth0
    broadcast: <broadcast>
    gateway: <gateway>
    interface: eth0
    macaddress: <mac>
    mtu: 1500
    netmask: 255.255.255.0
    network: <network>
    prefix: "24"
    type: ether
  ansible_default_ipv6: {}
  ansible_device_links: {ids: {}, labels: {}, masters: {}, uuids: {vda1: [00000000-0000-4000-8000-000000000001]}}
  ansible_devices:
    vda:
      holders: []
      host: "SCSI storage controller: Red Hat, Inc. Virtio block device"
      links: {ids: [], labels: [], masters: [], uuids: []}
      model: null
      partitions:
        vda1:
          holders: []
          links: {ids: [], labels: [], masters: [], uuids: [00000000-0000-4000-8000-000000000001]}
          sectors: 209713152
          sectorsize: 512
          size: 100.00 GB
          start: "2048"
          uuid: 00000000-0000-4000-8000-000000000001
      removable: "0"
      rotational: "1"
      sas_address: null
      sas_device_handle: null
      scheduler_mode: none
      sectors: 209715200
      sectorsize: "512"
      size: 100.00 GB
      support_discard: "512"
      vendor: "0x1af4"
      virtual: 1
  ansible_distribution_file_parsed: true
  ansible_dns: {nameservers: [<gateway>]}
  ansible_domain: <domain>
  ansible_effective_group_id: 0
  ansible_effective_user_id: 0
  ansible_env:
    HOME: /root
    LANG: C.UTF-8
    LOGNAME: root
    PATH: /usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
    PWD: /root
    SHELL: /bin/bash
    SSH_CLIENT: <gateway> 50000 22
    SSH_CONNECTION: <gateway> 50000 <address> 22
    SSH_TTY: /dev/pts/0
    TERM: xterm
    USER: root
  ansible_eth0:
    active: true
    device: eth0
    features:
      {generic_receive_offload: "on", generic_segmentation_offload: "on", large_receive_offload: "off [fixed]",
      rx_checksumming: "on [fixed]", scatter_gather: "on", tcp_segmentation_offload: "on", tx_checksumming: "on"}
    hw_timestamp_filters: []
    ipv4: {address: <address>, broadcast: <broadcast>, netmask: 255.255.255.0, network: <network>, prefix: "24"}
    ipv6: [{address: <link-local>, prefix: "64", scope: link}]
    macaddress: <mac>
    module: virtio_net
    mtu: 1500
    pciid: virtio0
    promisc: false
    speed: -1
    timestamping: []
    type: ether
  ansible_fibre_channel_wwn: []
  ansible_fips: false
  ansible_flags: [fpu, tsc, msr, pae, cx8, apic, cmov, mmx, fxsr, sse, sse2, syscall, nx, lm, pni, ssse3, fma, cx16,
    sse4_1, sse4_2, movbe, popcnt, aes, xsave, avx, f16c, rdrand, hypervisor, lahf_lm, abm, bmi1, avx2, bmi2]
  ansible_form_factor: Other
  ansible_fqdn: <fqdn>
  ansible_hostname: <hostname>
  ansible_hostnqn: ""
  ansible_interfaces: [lo, eth0]
  ansible_is_chroot: false
  ansible_iscsi_iqn: ""
  ansible_lo:
    active: true
    device: lo
    features: {loopback: "on [fixed]"}
    hw_timestamp_filters: []
    ipv4: {address: 127.0.0.1, broadcast: "", netmask: 255.0.0.0, network: 127.0.0.0, prefix: "8"}
    ipv6: [{address: "::1", prefix: "128", scope: host}]
    mtu: 65536
    promisc: false
    timestamping: []
    type: loopback
  ansible_loadavg: {15m: 0.0, 1m: 0.0, 5m: 0.0}
  ansible_local: {}
  ansible_locally_reachable_ips: {ipv4: [127.0.0.0/8, 127.0.0.1, <address>], ipv6: ["::1", <link-local>]}
  ansible_lsb: {}
  ansible_lvm: N/A
  ansible_machine: x86_64
  ansible_machine_id: <machine-id>
  ansible_memfree_mb: 15360
  ansible_memory_mb:
    nocache: {free: 15872, used: 512}
    real: {free: 15360, total: 16384, used: 1024}
    swap: {cached: 0, free: 0, total: 0, used: 0}
  ansible_memtotal_mb: 16384
  ansible_nodename: <hostname>
  ansible_proc_cmdline: {BOOT_IMAGE: /boot/vmlinuz, quiet: true, ro: true, root: /dev/vda1}
  ansible_processor: ["0", GenuineIntel, Intel Xeon Processor, "1", GenuineIntel, Intel Xeon Processor,
    "2", GenuineIntel, Intel Xeon Processor, "3", GenuineIntel, Intel Xeon Processor]
  ansible_processor_cores: 4
  ansible_processor_count: 1
  ansible_processor_nproc: 4
  ansible_processor_threads_per_core: 1
  ansible_processor_vcpus: 4
  ansible_product_name: Standard PC (Q35 + ICH9, 2009)
  ansible_product_serial: NA
  ansible_product_uuid: <uuid>
  ansible_product_version: pc-q35-7.2
  ansible_python: {executable: /usr/bin/python3, has_sslcontext: true, type: cpython}
  ansible_real_group_id: 0
  ansible_real_user_id: 0
  ansible_selinux: {status: disabled}
  ansible_selinux_python_present: true
  ansible_service_mgr: systemd
  ansible_ssh_host_key_ecdsa_public: AAAAE2VjZHNhLXNoYTItbmlzdHAyNTYAAAAIbmlzdHAyNTYAAABBBA<key><key>=
  ansible_ssh_host_key_ecdsa_public_keytype: ecdsa-sha2-nistp256
  ansible_ssh_host_key_ed25519_public: AAAAC3NzaC1lZDI1NTE5AAAAI<key>
  ansible_ssh_host_key_ed25519_public_keytype: ssh-ed25519
  ansible_ssh_host_key_rsa_public: AAAAB3NzaC1yc2EAAAADAQABAAABAQ<key><key><key><key><key><key><key><key>
  ansible_ssh_host_key_rsa_public_keytype: ssh-rsa
  ansible_swapfree_mb: 0
  ansible_swaptotal_mb: 0
  ansible_system: Linux
  ansible_system_capabilities: []
  ansible_system_capabilities_enforced: "False"
  ansible_system_vendor: QEMU
  ansible_uptime_seconds: 600
  ansible_user_dir: /root
  ansible_user_gecos: root
  ansible_user_gid: 0
  ansible_user_id: root
  ansible_user_shell: /bin/bash
  ansible_user_uid: 0
  ansible_userspace_architecture: x86_64
  ansible_userspace_bits: "64"
  ansible_virtualization_role: guest
  ansible_virtualization_tech_guest: [kvm]
  ansible_virtualization_tech_host: []
  ansible_virtualization_type: kvm
  discovered_interpreter_python: /usr/bin/python3
  gather_subset: [all]
  module_setup: true

paths:
  /: [boot/, dev/, etc/, home/, media/, mnt/, opt/, proc/, root/, run/, srv/, sys/, tmp/]
  /dev: ["null", shm/, urandom]
  /etc: [fstab, group, hostname, hosts, os-release, passwd, profile, profile.d/, resolv.conf, shadow, ssh/sshd_config]
  /usr: [bin/, lib/, local/bin/, local/lib/, local/share/, sbin/, share/]
  /var: [cache/, lib/, log/, tmp/]
unknown-directories: [/dev, /proc, /sys]

users: ["root:x:0:0:root:/root:/bin/bash"]
groups: ["root:x:0:"]
