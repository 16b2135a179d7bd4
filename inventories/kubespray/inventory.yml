# A kubespray cluster with containerd, behind a proxy.
kube_control_plane:
  hosts:
    cp1.example.com: {ip: 203.0.113.11}
etcd:
  children:
    kube_control_plane:
kube_node:
  hosts:
    worker1.example.com: {ip: 203.0.113.21}
    worker2.example.com: {ip: 203.0.113.22}
