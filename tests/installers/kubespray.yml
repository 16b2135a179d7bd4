# The cases that compare.py runs for each release of kubespray. Its help explains the keys.

groups: {kube_control_plane: [cp1], kube_node: [w1], etcd: [e1], k8s_cluster: [cp1, w1]}
vars: {http_proxy: "http://proxy.example.com:3128", https_proxy: "http://tls.example.com:3129"}

cases:
  - name: defaults
  - name: no-proxy
    vars: {http_proxy: null, https_proxy: null, kube_network_plugin: flannel, kube_network_node_prefix: 26}
  - name: only-https-with-crio
    vars: {http_proxy: null, container_manager: crio, kube_network_plugin: cloud}
  - name: etcd-in-docker
    vars: {container_manager: docker, etcd_deployment_type: docker, calico_ipam_host_local: true}
  - name: docker-without-etcd
    vars: {container_manager: docker, kube_network_plugin: kube-ovn}
  - name: unmanaged-runtime
    vars: {deploy_container_engine: false, kube_network_plugin: cilium}
  - name: own-list
    vars: {no_proxy: "localhost,{{ kube_pods_subnet }},{{ kube_service_addresses }},.{{ dns_domain }}", kube_network_plugin: cilium, cilium_ipam_mode: kubernetes}
  - name: more-entries-and-other-networks
    vars:
      additional_no_proxy: a.example.org,.b.example.org
      no_proxy_exclude_workers: true
      cluster_name: k8s.example
      kube_service_addresses: 10.96.0.0/16
      kube_pods_subnet: 10.244.0.0/16
      kube_kubeadm_controller_extra_args: {concurrent-gc-syncs: 5}
  - name: entries-as-a-list
    vars: {additional_no_proxy_list: [a.example.org], containerd_systemd_dir: /etc/systemd/system/containerd.service.d}
  - name: external-balancer
    vars: {loadbalancer_apiserver: {address: 192.0.2.250, port: 6443}, dns_domain: dns.example}
  - name: external-and-local-balancers
    vars: {loadbalancer_apiserver: {address: 192.0.2.250, port: 6443}, loadbalancer_apiserver_localhost: true}
  - name: named-balancer
    vars: {loadbalancer_apiserver: {address: 192.0.2.250}, apiserver_loadbalancer_domain_name: api.example.com}
  - name: given-addresses-and-a-reflector
    groups: {kube_control_plane: [cp1], kube_node: [w1], etcd: [e1], calico_rr: [rr1], k8s_cluster: [cp1, w1, rr1]}
    host_vars: {cp1: {ip: 198.51.100.1}, w1: {ip: 198.51.100.2, access_ip: 198.51.100.3}}
    facts: {ansible_hostname: os-HOST}
  - name: dual-stack
    vars:
      enable_dual_stack_networks: true
      kube_network_plugin: flannel
      kube_network_node_prefix_ipv6: 122
      kube_service_addresses_ipv6: fd00:1::/116
      kube_pods_subnet_ipv6: fd00:2::/112
  - name: only-ipv6
    vars: {ipv4_stack: false, ipv6_stack: true, kube_network_plugin: flannel}
    host_vars: {cp1: {ip6: "2001:db8:1::1"}, w1: {access_ip6: "2001:db8:1::2"}}
    releases: v2\.(2[89]|3).*
  - name: no-node-ranges
    vars: {kube_network_plugin: flannel, kube_controller_manager_allocate_node_cidrs: false}

unvaried:
  - kube_controller_(feature_gates|manager_bind_address|manager_leader_.*|node_monitor_.*|terminated_.*)  # other flags
  - kube_feature_gates|kube_profiling|cloud_provider  # other flags
  - kube_config_dir|kube_version|kubeadm_config_.*  # where kubeadm's file goes, and its syntax
  - fallback_ip6?  # the gathered address

departures:
  - {says: 10-network.conf, difference: ".*/10-network.conf: we add the file"}
  - says: The other flags
    difference: ".*: we lack (bind-address|leader-elect-.*|node-monitor-.*|profiling|terminated-pod-gc-threshold)"
  - {says: node-cidr-mask-size, difference: ".*: we (lack|add) node-cidr-mask-size(-ipv4)?", releases: v2\.27}
  - {says: kube-ovn, difference: ".*: we (add cluster-cidr|lack node-cidr-mask-size-ipv4)", cases: docker-without-etcd}
  - says: cilium's own pool
    difference: ".*: (allocate-node-cidrs differs|we lack node-cidr-mask-size-ipv4)"
    cases: unmanaged-runtime|no-node-ranges
    releases: v2\..*
  - {says: shortest form, difference: ".*(cluster-cidr differs|NO_PROXY (adds|lacks) fd85:.*::1:0+/112)", cases: only-ipv6}
  - {says: 2.27 leaves out the IPv6 networks, difference: ".*NO_PROXY adds fd00:.*", releases: v2\.27}
  - {says: 2.30 writes its list as single characters, difference: ".*NO_PROXY (adds|lacks) .*", releases: v2\.30}
  - {says: lb-apiserver.kubernetes.local, difference: ".*NO_PROXY adds lb-apiserver.kubernetes.local"}
  - {says: additional_no_proxy_list, difference: ".*NO_PROXY adds a.example.org", cases: entries-as-a-list, releases: v2\.2.*}
