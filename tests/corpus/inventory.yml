# Two hosts in the groups that the installers' templates read.
all:
  hosts:
    node1: {ip: 192.0.2.11, main_ip: 192.0.2.11, main_access_ip: 192.0.2.11, main_ips: [192.0.2.11]}
    node2: {ip: 192.0.2.12, main_ip: 192.0.2.12, main_access_ip: 192.0.2.12, main_ips: [192.0.2.12]}
  children:
    kube_control_plane: &both {hosts: {node1: null, node2: null}}
    kube_node: *both
    k8s_cluster: *both
    etcd: *both
    masters: *both
    nodes: *both
