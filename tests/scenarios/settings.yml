# Settings that are checked, cleaned or encoded alike for either installer. run.rs explains the keys.

- name: whatever-a-url-allows-comes-back-intact
  vars: {openshift_http_proxy: "http://u:a$b!c&d'e(f)*+,;=~:@%25@p:1", noderender_proxy_units: [kube-proxy], noderender_proxy_lowercase: "yes"}
  reads:
    n1.example.com/etc/sysconfig/origin-node: &intact
      {HTTP_PROXY: "http://u:a$b!c&d'e(f)*+,;=~:@%25@p:1", http_proxy: "http://u:a$b!c&d'e(f)*+,;=~:@%25@p:1", https_proxy: "http://proxy.example.com:3128"}
    n1.example.com/etc/sysconfig/docker: *intact
    m1.example.com/etc/origin/master/master.env: *intact
    n1.example.com/etc/systemd/system/kube-proxy.service.d/http-proxy.conf: *intact
  never_says: [a$b]

- name: a-password-that-the-source-escapes-is-not-shown
  vars: {openshift_https_proxy: 'http://u:s3cr "et@p:1'}
  exit: 1
  says: [openshift_https_proxy, "%20", group_vars/all.yml]
  never_says: [s3cr]

- name: a-url-without-a-scheme-is-http
  then:
    - vars: {openshift_http_proxy: " proxy.example.com:3128 "}
      says: [warning, scheme]
      same_as_first: true
    - vars: {openshift_http_proxy: "u:s3cret@p:1"}
      reads: {n1.example.com/etc/sysconfig/docker: {HTTP_PROXY: "http://u:s3cret@p:1"}}
      never_says: [s3cret]

- name: control-characters-are-errors
  vars: {openshift_http_proxy: "http://p:1\nA=b", openshift_no_proxy: "a\nb", openshift_node_env_vars: {A: "\t"}}
  exit: 1
  says: [openshift_http_proxy, openshift_no_proxy, control]

- name: a-star-is-written-alone
  vars: {openshift_no_proxy: [a, "*"], openshift_hosted_registry_clusterip: 172.30.7.7}
  reads: {n1.example.com/etc/sysconfig/docker: {NO_PROXY: "*"}}
  then:
    - vars: {openshift_no_proxy: "10.0.*"}
      exit: 1
      says: ["10.0.*"]

- name: entries-are-sorted-by-byte-and-written-once
  vars: {openshift_release: v3.2, openshift_no_proxy: ["b, Z", 10.0.0.9, 10.0.0.11, b, 10.1.0.0/16], openshift_hosted_registry_clusterip: 172.30.7.7}
  reads:
    n1.example.com/etc/sysconfig/docker:
      NO_PROXY: .cluster.local,10.0.0.11,10.0.0.9,10.1.0.0/16,Z,b,e1.example.com,m1.example.com,n1.example.com,172.30.0.0/16,172.30.7.7
  never_says: [warning]

- name: a-misspelt-deployment-type-is-pointed-out
  vars: {openshift_deployment_type: Origin}
  says: [warning, "`Origin`", atomic-openshift]

- name: networks-are-checked
  then:
    - vars: {openshift_portal_net: 172.30.3.4/16}
      says: [warning, host bits]
      same_as_first: true
    - vars: {openshift_portal_net: 172.16.0.0/12}
      says: [warning, 172.17.0.0/16]
    - vars: {openshift_portal_net: 172.30.0.0/33}
      exit: 1
      says: [openshift_portal_net, 172.30.0.0/33]
    - vars: {osm_cluster_network_cidr: 192.0.2.16/28}
      exit: 1
      says: [n1.example.com, 192.0.2.21, 192.0.2.16/28]

- name: a-list-past-the-kernels-limit-says-how-to-shorten-it
  source: hosts
  args: [--limit, m1]
  files: {hosts: "[masters]\nm1 openshift_ip=192.0.2.11\n[nodes]\na-node-with-a-long-name-[0001:2700].in-a-long-domain.example.com\n"}
  exit: 1
  says: ["131062", openshift_generate_no_proxy_hosts]

- name: a-switch-that-cannot-be-read-is-an-error
  vars: {noderender_controller_manager: enabled}
  exit: 1
  says: [noderender_controller_manager, enabled]

- name: units-are-names-of-services
  vars: {noderender_after_network: []}
  absent: [n1.example.com/etc/systemd/system/origin-node.service.d]
  then:
    - vars: {noderender_after_network: ../../cron.d/x}
      exit: 1
      says: [noderender_after_network]

- name: flannel-and-the-users-flags
  vars: {noderender_controller_manager: "true", openshift_use_flannel: true, osm_controller_args: {profiling: ["False"], --v: 4}}
  reads:
    m1.example.com/etc/kubernetes/controller-manager:
      KUBE_CONTROLLER_MANAGER_ARGS: --allocate-node-cidrs=true --cluster-cidr=10.128.0.0/14 --configure-cloud-routes=false --profiling=false --service-cluster-ip-range=172.30.0.0/16 --v=4
  holds: {m1.example.com/etc/kubernetes/controller-manager-config.yaml: ["  allocate-node-cidrs:\n  - \"true\"\n"]}
  never_says: [warning]
  then:
    - vars: {noderender_controller_manager: true, osm_controller_args: {cluster-name: a b}}
      exit: 1
      says: [cluster-name]

- name: federated-types-are-known-or-described
  vars:
    noderender_federated_types:
      - Service
      - services
      - ClusterRole
      - {kind: Widget, plural: widgets, group: example.com, version: v2, scope: Cluster}
  holds:
    m1.example.com/etc/kubernetes/federation/clusterroles.rbac.authorization.k8s.io.yaml: ["scope: Cluster"]
    m1.example.com/etc/kubernetes/federation/widgets.example.com.yaml: ["kind: FederatedWidget", "version: v2"]
  absent: [n1.example.com/etc/kubernetes]
  then:
    - absent: [m1.example.com/etc/kubernetes]
    - vars: {noderender_federated_types: Servcie}
      exit: 1
      says: [Servcie, "`Service`"]

- name: templates-alone-need-the-installers-variables-for-a-profile
  cluster: none
  args: [--templates, own]
  files:
    inventory.yml: "nodes: {hosts: {n1: }}\n"
    own/nodes/etc/name.j2: "{{ inventory_hostname }}\n"
  lines: {n1/etc/name: [n1]}
  absent: [n1/etc/sysconfig]

- name: a-users-variable-named-cluster-is-kept
  vars: {cluster: prod, openshift_node_env_vars: {CLUSTER: "{{ cluster }}"}}
  reads: {n1.example.com/etc/sysconfig/origin-node: {CLUSTER: prod}}
  says: [warning, "`cluster`"]
