# The bug reports behind the built-in playbook, and its main rules. run.rs explains the keys.

# Red Hat bug 1375031: the two lines reported as working, character for character.
- name: bug-1375031-first-cluster
  cluster: none
  files:
    inventory.yml: |
      OSEv3:
        children:
          masters: {hosts: {qe-ghuang-preserve-master: }}
          nodes: {hosts: {qe-ghuang-preserve-master: , qe-ghuang-preserve-node: }}
        vars:
          deployment_type: openshift-enterprise
          openshift_release: v3.2
          openshift_http_proxy: http://192.168.1.84:3128
          openshift_https_proxy: http://192.168.1.84:3128
          openshift_no_proxy: 169.254.169.254
  lines:
    qe-ghuang-preserve-node/etc/sysconfig/atomic-openshift-node: &reported
      - HTTP_PROXY=http://192.168.1.84:3128
      - HTTPS_PROXY=http://192.168.1.84:3128
      - NO_PROXY=.cluster.local,169.254.169.254,qe-ghuang-preserve-master,qe-ghuang-preserve-node,172.30.0.0/16,10.1.0.0/16
    qe-ghuang-preserve-master/etc/sysconfig/atomic-openshift-node: *reported
    qe-ghuang-preserve-master/etc/sysconfig/atomic-openshift-master: *reported
  absent: [qe-ghuang-preserve-node/etc/sysconfig/atomic-openshift-master]

- name: bug-1375031-second-cluster-from-ini
  cluster: none
  source: hosts
  files:
    hosts: |
      [OSEv3:children]
      masters
      nodes
      [OSEv3:vars]
      deployment_type=openshift-enterprise
      openshift_release=v3.2
      openshift_http_proxy=http://proxy.rhdemo.net:3128
      openshift_https_proxy=http://proxy.rhdemo.net:3128
      openshift_no_proxy=.rhdemo.net
      [masters]
      proxy-master1.rhdemo.net
      [nodes]
      proxy-master1.rhdemo.net
      proxy-node[1:3].rhdemo.net
  lines:
    proxy-node2.rhdemo.net/etc/sysconfig/atomic-openshift-node:
      - NO_PROXY=.cluster.local,.rhdemo.net,proxy-master1.rhdemo.net,proxy-node1.rhdemo.net,proxy-node2.rhdemo.net,proxy-node3.rhdemo.net,172.30.0.0/16,10.1.0.0/16

- name: bug-1375031-plain-node-takes-both-networks-from-the-first-master
  files:
    group_vars/masters.yml: "{openshift_portal_net: 172.24.0.0/16, osm_cluster_network_cidr: 10.64.0.0/14}"
  has: {n1.example.com/etc/sysconfig/origin-node: [172.24.0.0/16, 10.64.0.0/14, 172.24.0.1]}
  lacks: {n1.example.com/etc/sysconfig/origin-node: [172.30.0.0/16, 10.128.0.0/14, 172.30.0.1]}

- name: bug-1375031-registry-address-reaches-docker
  vars: {openshift_hosted_registry_clusterip: 172.30.7.7}
  has:
    n1.example.com/etc/sysconfig/docker: [172.30.7.7, 172.30.0.0/16]
    m1.example.com/etc/sysconfig/docker: [172.30.7.7]

- name: bug-1375031-master-only-fact-fails-on-a-plain-node
  args: [--profile, openshift, --playbook, site.yml]
  files:
    site.yml: |
      - hosts: oo_nodes_to_config
        gather_facts: false
        tasks:
          - lineinfile: {dest: /etc/sysconfig/origin-node, line: "{{ item }}", create: true}
            with_items: ["NO_PROXY={{ openshift.master.sdn_cluster_network_cidr }}"]
  exit: 1
  says: [n1.example.com, openshift.master, "site.yml:5", oo_first_master]

- name: bug-1200919-kube-proxy-waits-for-the-network
  vars: {noderender_after_network: [kube-proxy]}
  lines:
    n1.example.com/etc/systemd/system/kube-proxy.service.d/10-network.conf:
      ["[Unit]", Wants=network-online.target, After=network.target network-online.target]
  reads: {n1.example.com/etc/systemd/system/kube-proxy.service.d/10-network.conf: {}}
  absent: [e1.example.com/etc/systemd/system/kube-proxy.service.d]

- name: bug-1689839-enable-disable-enable
  vars: {noderender_federated_types: [Service, deployments.apps]}
  lines:
    m1.example.com/etc/kubernetes/federation/services.yaml: ["kind: FederatedTypeConfig"]
    m1.example.com/etc/kubernetes/federation/deployments.apps.yaml: ["kind: FederatedTypeConfig"]
  then:
    - vars: {noderender_federated_types: [Deployment]}
      absent: [m1.example.com/etc/kubernetes/federation/services.yaml]
    - vars: {noderender_federated_types: [services, Deployment]}
      same_as_first: true

- name: bug-1839517-sdn-allocates-its-own-ranges
  vars: {noderender_controller_manager: true}
  holds:
    m1.example.com/etc/kubernetes/controller-manager:
      [--allocate-node-cidrs=false, --configure-cloud-routes=false, --cluster-cidr=10.128.0.0/14, --service-cluster-ip-range=172.30.0.0/16]
    m1.example.com/etc/kubernetes/controller-manager-config.yaml: [KubeControllerManagerConfig, extendedArguments]
  reads: {m1.example.com/etc/kubernetes/controller-manager: {}}
  absent: [n1.example.com/etc/kubernetes/controller-manager]

- name: bug-1839517-an-explicit-value-is-obeyed-and-questioned
  vars: {noderender_controller_manager: true, osm_controller_args: {allocate-node-cidrs: [true], controllers: ["*", -ttl]}}
  holds: {m1.example.com/etc/kubernetes/controller-manager: [--allocate-node-cidrs=true, --controllers=*, --controllers=-ttl]}
  says: [warning, allocate-node-cidrs]

- name: bug-1614713-crio-on-openstack-with-pinned-addresses
  vars: {openshift_use_crio: true, openshift_use_crio_only: true, openshift_cloudprovider_kind: openstack, openshift_set_node_ip: true}
  has: {n1.example.com/etc/sysconfig/crio-network: [169.254.169.254, .svc, m1.example.com]}
  lines: {n1.example.com/etc/origin/node/node-config.yaml: ["nodeIP: 192.0.2.21"]}
  absent: [n1.example.com/etc/sysconfig/docker]

- name: openshift-3.11-defaults
  vars: {openshift_master_cluster_hostname: api.example.com}
  reads:
    n1.example.com/etc/sysconfig/origin-node: &all-three
      HTTP_PROXY: http://proxy.example.com:3128
      HTTPS_PROXY: http://proxy.example.com:3128
      NO_PROXY: .cluster.local,.svc,169.254.169.254,172.30.0.1,192.0.2.11,192.0.2.9,api.example.com,e1.example.com,m1.example.com,n1.example.com,172.30.0.0/16,10.128.0.0/14
    n1.example.com/etc/sysconfig/docker: *all-three
    m1.example.com/etc/origin/master/master.env: *all-three
  lines: {n1.example.com/etc/systemd/system/origin-node.service.d/10-network.conf: [Wants=network-online.target]}
  absent: [n1.example.com/etc/sysconfig/crio-network, e1.example.com/etc/sysconfig/origin-node]

- name: kubespray-defaults
  cluster: kubespray
  reads:
    w1.example.com/etc/systemd/system/containerd.service.d/http-proxy.conf:
      HTTP_PROXY: http://proxy.example.com:3128
      NO_PROXY: localhost,192.0.2.1,192.0.2.2,cp1,w1.example.com,w1,cp1.cluster.local,w1.example.com.cluster.local,w1.cluster.local,127.0.0.1,10.233.0.0/18,10.233.64.0/18,svc,svc.cluster.local

- name: scale-up-and-limit-keep-every-host
  args: [--limit, n2.example.com]
  files:
    inventory.yml: |
      masters: {hosts: {m1.example.com: {openshift_ip: 192.0.2.11}}}
      nodes: {hosts: {n1.example.com: }}
      new_nodes: {hosts: {n2.example.com: }}
  has: {n2.example.com/etc/sysconfig/origin-node: [m1.example.com, n1.example.com, n2.example.com]}
  absent: [n1.example.com]

- name: a-needed-address-is-never-guessed
  cluster: kubespray
  files:
    inventory.yml: |
      kube_control_plane: {hosts: {cp1: {ip: 192.0.2.1}}}
      kube_node: {hosts: {w2: }}
  args: [--limit, cp1]
  exit: 1
  says: [w2, ip]

- name: a-string-stays-whole
  cluster: kubespray
  vars: {additional_no_proxy: corp.example.com}
  has: {cp1/etc/systemd/system/containerd.service.d/http-proxy.conf: [corp.example.com, localhost]}

- name: wildcards-and-spaces
  vars: {openshift_no_proxy: "*.corp.example.com, git.example.org,,"}
  has: {n1.example.com/etc/sysconfig/origin-node: [.corp.example.com, git.example.org]}
  lacks: {n1.example.com/etc/sysconfig/origin-node: ["*.corp.example.com", ""]}
  says: ["*.corp.example.com"]

- name: percent-in-a-drop-in
  cluster: kubespray
  vars: {https_proxy: "http://u:p%40w%C3%A9@proxy.example.com:3128"}
  reads: {cp1/etc/systemd/system/containerd.service.d/http-proxy.conf: {HTTPS_PROXY: "http://u:p%40w%C3%A9@proxy.example.com:3128"}}
  never_says: [p%40w]

- name: hash-in-a-password
  vars: {openshift_http_proxy: "http://u:s3cr#et@proxy.example.com:3128"}
  exit: 1
  says: [openshift_http_proxy, "%23"]
  never_says: [s3cr]

- name: only-https
  vars: {openshift_http_proxy: null}
  reads: {n1.example.com/etc/sysconfig/origin-node: {HTTP_PROXY: null, HTTPS_PROXY: "http://proxy.example.com:3128"}}
  has: {n1.example.com/etc/sysconfig/origin-node: [172.30.0.0/16]}

- name: removing-the-proxy-removes-its-lines
  then:
    - vars: {openshift_http_proxy: null, openshift_https_proxy: ""}
      reads: {n1.example.com/etc/sysconfig/origin-node: {HTTP_PROXY: null, HTTPS_PROXY: null, NO_PROXY: null}}
    - same_as_first: true

- name: edits-keep-the-rest-of-a-base-file
  args: [--base, base]
  files:
    base/etc/sysconfig/docker: "# site settings\nDOCKER_TMPDIR=/srv/tmp\nHTTP_PROXY=http://old.example.com:80\n"
  lines: {n1.example.com/etc/sysconfig/docker: ["# site settings", DOCKER_TMPDIR=/srv/tmp]}
  reads: {n1.example.com/etc/sysconfig/docker: {HTTP_PROXY: "http://proxy.example.com:3128"}}

- name: overlapping-networks
  vars: {openshift_portal_net: 10.130.0.0/16}
  exit: 1
  says: [10.130.0.0/16, 10.128.0.0/14]

- name: ini-false-is-false
  source: hosts
  files:
    hosts: "[masters]\nm1\n[nodes]\nn1\n[nodes:vars]\nopenshift_use_crio=false\n"
  absent: [n1/etc/sysconfig/crio-network]
  reads: {n1/etc/sysconfig/docker: {HTTP_PROXY: "http://proxy.example.com:3128"}}

- name: no-masters
  files: {inventory.yml: "nodes: {hosts: {n1: }}\n"}
  exit: 1
  says: [masters]

- name: an-undefined-variable-leaves-the-old-output
  then:
    - vars: {openshift_http_proxy: "http://{{ proxy_hots }}:3128", proxy_host: proxy.example.com}
      exit: 1
      says: [proxy_hots, proxy_host, group_vars/all.yml]
      same_as_first: true
