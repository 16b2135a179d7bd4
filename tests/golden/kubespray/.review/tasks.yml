# What each host goes through, in order. noderender writes this file.
---
play: Configure the control plane, one host at a time
hosts: cp1.example.com
settings:
  serial: 1
steps:
  - name: Make the drop-in directories
    file:
      path: /etc/systemd/system/kubelet.service.d
      state: directory
  - name: Start services once the host has its addresses
    write: /etc/systemd/system/kubelet.service.d/10-network.conf
    notify: Reload systemd
  - name: Make the service's drop-in directory
    file:
      path: /etc/systemd/system/containerd.service.d
      state: directory
  - name: Write the service's proxy drop-in
    write: /etc/systemd/system/containerd.service.d/http-proxy.conf
    notify: Restart the proxied service
  - name: Restart the service if its drop-in changed
    meta: flush_handlers
  - name: Reload systemd
    systemd:
      daemon_reload: true
    handler: Reload systemd
  - name: Restart the proxied service
    systemd:
      name: containerd
      daemon_reload: true
      state: restarted
    handler: Restart the proxied service
---
play: Configure the other nodes
hosts: worker1.example.com, worker2.example.com
steps:
  - name: Make the drop-in directories
    file:
      path: /etc/systemd/system/kubelet.service.d
      state: directory
  - name: Start services once the host has its addresses
    write: /etc/systemd/system/kubelet.service.d/10-network.conf
    notify: Reload systemd
  - name: Make the service's drop-in directory
    file:
      path: /etc/systemd/system/containerd.service.d
      state: directory
  - name: Write the service's proxy drop-in
    write: /etc/systemd/system/containerd.service.d/http-proxy.conf
    notify: Restart the proxied service
  - name: Restart the service if its drop-in changed
    meta: flush_handlers
  - name: Reload systemd
    systemd:
      daemon_reload: true
    handler: Reload systemd
  - name: Restart the proxied service
    systemd:
      name: containerd
      daemon_reload: true
      state: restarted
    handler: Restart the proxied service
