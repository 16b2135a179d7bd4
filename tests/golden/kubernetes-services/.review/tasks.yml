# What each host goes through, in order. noderender writes this file.
---
play: Configure the control plane, one host at a time
hosts: cp1
settings:
  serial: 1
steps:
  - name: Make Kubernetes' configuration directory
    file:
      path: /etc/kubernetes
      state: directory
  - name: Write the controller manager's flags and configuration
    write: /etc/kubernetes/controller-manager
  - name: Write the controller manager's flags and configuration
    write: /etc/kubernetes/controller-manager-config.yaml
  - name: Make the directory of federated types
    file:
      path: /etc/kubernetes/federation
      state: directory
  - name: Write each federated type
    write: /etc/kubernetes/federation/deployments.apps.yaml
  - name: Write each federated type
    write: /etc/kubernetes/federation/namespaces.yaml
  - name: Write each federated type
    write: /etc/kubernetes/federation/services.yaml
  - name: Write the CRD of each federated type
    write: /etc/kubernetes/federation/federateddeployments.types.kubefed.io.yaml
  - name: Write the CRD of each federated type
    write: /etc/kubernetes/federation/federatednamespaces.types.kubefed.io.yaml
  - name: Write the CRD of each federated type
    write: /etc/kubernetes/federation/federatedservices.types.kubefed.io.yaml
  - name: Make the drop-in directories
    file:
      path: /etc/systemd/system/kubelet.service.d
      state: directory
  - name: Make the drop-in directories
    file:
      path: /etc/systemd/system/kube-proxy.service.d
      state: directory
  - name: Start services once the host has its addresses
    write: /etc/systemd/system/kubelet.service.d/10-network.conf
    notify: Reload systemd
  - name: Start services once the host has its addresses
    write: /etc/systemd/system/kube-proxy.service.d/10-network.conf
    notify: Reload systemd
  - name: Make the service's drop-in directory
    file:
      path: /etc/systemd/system/crio.service.d
      state: directory
  - name: Write the service's proxy drop-in
    write: /etc/systemd/system/crio.service.d/http-proxy.conf
    notify: Restart the proxied service
  - name: Restart the service if its drop-in changed
    meta: flush_handlers
  - name: Reload systemd
    systemd:
      daemon_reload: true
    handler: Reload systemd
  - name: Restart the proxied service
    systemd:
      name: crio
      daemon_reload: true
      state: restarted
    handler: Restart the proxied service
  - name: Make the service's drop-in directory
    file:
      path: /etc/systemd/system/kubelet.service.d
      state: directory
  - name: Write the service's proxy drop-in
    write: /etc/systemd/system/kubelet.service.d/http-proxy.conf
    notify: Restart the proxied service
  - name: Restart the service if its drop-in changed
    meta: flush_handlers
  - name: Restart the proxied service
    systemd:
      name: kubelet
      daemon_reload: true
      state: restarted
    handler: Restart the proxied service
---
play: Configure the other nodes
hosts: node1
steps:
  - name: Make the drop-in directories
    file:
      path: /etc/systemd/system/kubelet.service.d
      state: directory
  - name: Make the drop-in directories
    file:
      path: /etc/systemd/system/kube-proxy.service.d
      state: directory
  - name: Start services once the host has its addresses
    write: /etc/systemd/system/kubelet.service.d/10-network.conf
    notify: Reload systemd
  - name: Start services once the host has its addresses
    write: /etc/systemd/system/kube-proxy.service.d/10-network.conf
    notify: Reload systemd
  - name: Make the service's drop-in directory
    file:
      path: /etc/systemd/system/crio.service.d
      state: directory
  - name: Write the service's proxy drop-in
    write: /etc/systemd/system/crio.service.d/http-proxy.conf
    notify: Restart the proxied service
  - name: Restart the service if its drop-in changed
    meta: flush_handlers
  - name: Reload systemd
    systemd:
      daemon_reload: true
    handler: Reload systemd
  - name: Restart the proxied service
    systemd:
      name: crio
      daemon_reload: true
      state: restarted
    handler: Restart the proxied service
  - name: Make the service's drop-in directory
    file:
      path: /etc/systemd/system/kubelet.service.d
      state: directory
  - name: Write the service's proxy drop-in
    write: /etc/systemd/system/kubelet.service.d/http-proxy.conf
    notify: Restart the proxied service
  - name: Restart the service if its drop-in changed
    meta: flush_handlers
  - name: Restart the proxied service
    systemd:
      name: kubelet
      daemon_reload: true
      state: restarted
    handler: Restart the proxied service
