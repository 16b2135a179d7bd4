# The files of a kubespray cluster. run.rs explains the keys.

- name: each-runtime-has-its-drop-in
  cluster: kubespray
  vars: {container_manager: crio}
  restarts: {cp1/etc/systemd/system/crio.service.d/http-proxy.conf: [crio]}
  lines: {w1.example.com/etc/systemd/system/kubelet.service.d/10-network.conf: [Wants=network-online.target]}
  absent: [cp1/etc/systemd/system/containerd.service.d, cp1/etc/systemd/system/kubelet.service.d/http-proxy.conf]
  then:
    - vars: {container_manager: docker, noderender_proxy_units: "kubelet.service, docker"}
      restarts:
        cp1/etc/systemd/system/docker.service.d/http-proxy.conf: [docker]
        cp1/etc/systemd/system/kubelet.service.d/http-proxy.conf: [kubelet]
    - vars: {http_proxy: "", https_proxy: null}
      absent: [cp1/etc/systemd/system/containerd.service.d]
    - vars: {container_manager: rkt}
      exit: 1
      says: [container_manager, rkt]

- name: old-group-names-and-the-derived-groups-variables
  cluster: kubespray
  files:
    inventory.yml: |
      kube-master: {hosts: {cp1: {ip: 192.0.2.1, access_ip: 198.51.100.1}}}
      kube-node: {hosts: {W1: {ansible_host: 192.0.2.2}}}
      etcd: {hosts: {e1: {ip: 192.0.2.9}}}
    group_vars/k8s_cluster.yml: "{cluster_name: k8s.example, additional_no_proxy: [w1, git.example.org]}"
  reads:
    W1/etc/systemd/system/containerd.service.d/http-proxy.conf:
      NO_PROXY: localhost,198.51.100.1,192.0.2.2,192.0.2.9,cp1,W1,e1,cp1.k8s.example,W1.k8s.example,e1.k8s.example,git.example.org,127.0.0.1,10.233.0.0/18,10.233.64.0/18,svc,svc.k8s.example
  absent: [e1/etc]

- name: a-balancer-comes-first-and-excluded-workers-need-no-address
  cluster: kubespray
  vars: {loadbalancer_apiserver: {address: 192.0.2.100}, no_proxy_exclude_workers: true, enable_dual_stack_networks: true}
  files: {inventory.yml: "kube_control_plane: {hosts: {cp1: {ip: 192.0.2.1}}}\nkube_node: {hosts: {w2: }}\n"}
  reads:
    w2/etc/systemd/system/containerd.service.d/http-proxy.conf:
      NO_PROXY: lb-apiserver.kubernetes.local,192.0.2.100,192.0.2.1,cp1,cp1.cluster.local,127.0.0.1,localhost,10.233.0.0/18,fd85:ee78:d8a6:8607::1000/116,10.233.64.0/18,fd85:ee78:d8a6:8607::1:0/112,svc,svc.cluster.local

- name: a-users-list-replaces-the-generated-one
  cluster: kubespray
  vars: {no_proxy: "b, a,b", additional_no_proxy: c}
  files: {inventory.yml: "kube_control_plane: {hosts: {cp1: }}\n"}
  reads: {cp1/etc/systemd/system/containerd.service.d/http-proxy.conf: {NO_PROXY: "b,a"}}
  says: [warning, additional_no_proxy]

- name: without-a-proxy-no-address-is-needed
  cluster: kubespray
  vars: {http_proxy: null, https_proxy: null}
  files: {inventory.yml: "kube_control_plane: {hosts: {cp1: }}\n"}
  never_says: [warning]

- name: a-pod-network-around-the-service-network-overlaps
  cluster: kubespray
  vars: {kube_pods_subnet: 10.233.0.0/16}
  exit: 1
  says: [10.233.0.0/16, 10.233.0.0/18]

- name: node-ranges-follow-the-plugin
  cluster: kubespray
  vars: {noderender_controller_manager: true}
  holds: &without {cp1/etc/kubernetes/controller-manager: [--allocate-node-cidrs=false, --cluster-cidr=10.233.64.0/18]}
  restarts: {cp1/etc/kubernetes/controller-manager: []}
  then:
    - vars: {noderender_controller_manager: true, calico_ipam_host_local: true}
      holds: &with {cp1/etc/kubernetes/controller-manager: [--allocate-node-cidrs=true]}
    - vars: {noderender_controller_manager: true, kube_network_plugin: cilium}
      holds: *without
    - vars: {noderender_controller_manager: true, kube_network_plugin: cilium, cilium_ipam_mode: kubernetes}
      holds: *with
    - vars: {noderender_controller_manager: true, kube_network_plugin: flannel, kube_controller_manager_allocate_node_cidrs: false}
      holds: *without
    - vars: {noderender_controller_manager: true, kube_network_plugin: flannel, kube_kubeadm_controller_extra_args: {allocate-node-cidrs: "No"}}
      holds: *without
      says: [warning, allocate-node-cidrs, flannel]

- name: no-control-plane
  cluster: kubespray
  files: {inventory.yml: "kube_node: {hosts: {w1: }}\n"}
  exit: 1
  says: [kube_control_plane]
