# A cluster whose kube-proxy and controller manager run as systemd services, and which is federated.
kube_control_plane:
  hosts:
    cp1: {ip: 192.0.2.1}
etcd:
  hosts:
    cp1:
kube_node:
  hosts:
    node1: {ip: 192.0.2.2}
all:
  vars:
    container_manager: crio
    kube_network_plugin: flannel
    https_proxy: http://proxy.example.com:3128

    noderender_after_network: [kubelet, kube-proxy]
    noderender_proxy_units: [kubelet]
    noderender_proxy_lowercase: true

    noderender_controller_manager: true
    kube_kubeadm_controller_extra_args:
      controllers: ["*", -ttl-controller]
      leader-elect: false
      node-monitor-period: 10s

    noderender_federated_types: [Namespace, Service, deployments.apps]
