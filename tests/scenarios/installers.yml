# Inputs on which the built-in playbook must follow its installer, or warn. run.rs explains the keys.
# tests/installers/compare.py holds the same behaviour against the installers themselves.

- name: masters-3.9-push-to-the-registry-by-name
  vars: {openshift_release: v3.9}
  reads:
    m1.example.com/etc/sysconfig/origin-master-api: {OPENSHIFT_DEFAULT_REGISTRY: "docker-registry.default.svc:5000"}
    m1.example.com/etc/sysconfig/origin-master-controllers: {OPENSHIFT_DEFAULT_REGISTRY: "docker-registry.default.svc:5000"}

# Without dnsmasq, 3.6 still pushes to the address, so the address has to be known.
- name: masters-3.6-without-dnsmasq-need-the-registry-address
  vars: {openshift_release: v3.6, openshift_use_dnsmasq: false}
  says: [openshift_hosted_registry_clusterip]

- name: docker-logs-to-the-journal-from-3.5-to-3.7
  vars: {openshift_release: v3.6, ansible_selinux: {status: enabled}}
  args: [--base, base]
  files: {base/etc/sysconfig/docker: "OPTIONS='--selinux-enabled --log-driver=journald'\n"}
  holds: {n1.example.com/etc/sysconfig/docker: [--log-driver=journald]}

# A disconnected site names its own mirror, or none, in place of Red Hat's registry.
- name: enterprise-registry-can-be-replaced-from-3.7
  vars: {openshift_release: v3.9, openshift_deployment_type: openshift-enterprise, openshift_docker_ent_reg: mirror.example.com}
  args: [--base, base]
  files: {base/etc/sysconfig/docker: "OPTIONS=''\n"}
  reads: {n1.example.com/etc/sysconfig/docker: {ADD_REGISTRY: --add-registry mirror.example.com}}

- name: instance-profiles-keep-the-aws-keys-off-the-nodes
  vars: {openshift_cloudprovider_kind: aws, openshift_cloudprovider_aws_access_key: made-up-id,
         openshift_cloudprovider_aws_secret_key: made-up-secret, openshift_node_use_instance_profiles: true}
  reads: {n1.example.com/etc/sysconfig/origin-node: {AWS_ACCESS_KEY_ID: null, AWS_SECRET_ACCESS_KEY: null}}

# 3.11 no longer reads openshift_ip: the gathered address is the host's.
- name: release-3.11-lists-the-gathered-address
  args: [--facts, facts]
  files: {facts/m1.example.com: '{"ansible_default_ipv4": {"address": "192.0.2.111"}}'}
  has: {m1.example.com/etc/origin/master/master.env: [192.0.2.111]}

- name: gathered-name-is-lower-case-from-3.7
  vars: {openshift_release: v3.9}
  args: [--facts, facts]
  files: {facts/m1.example.com: '{"ansible_fqdn": "M1.Example.com"}'}
  holds: {m1.example.com/etc/sysconfig/origin-master-api: ["--master=https://m1.example.com:8443"]}

- name: etcd-in-docker-needs-the-proxy-too
  cluster: kubespray
  vars: {container_manager: docker, etcd_deployment_type: docker}
  files:
    inventory.yml: |
      kube_control_plane: {hosts: {cp1: {ip: 192.0.2.1}}}
      etcd: {hosts: {e1: {ip: 192.0.2.3}}}
      kube_node: {hosts: {w1: {ip: 192.0.2.2}}}
  reads: {e1/etc/systemd/system/docker.service.d/http-proxy.conf: {HTTP_PROXY: "http://proxy.example.com:3128"}}

- name: a-runtime-that-kubespray-does-not-manage-is-left-alone
  cluster: kubespray
  vars: {deploy_container_engine: false}
  absent: [cp1/etc/systemd/system/containerd.service.d/http-proxy.conf]

# Every kubespray release up to 2.29 gives an external balancer this name unless told another.
- name: external-balancer-has-default-name
  cluster: kubespray
  vars: {loadbalancer_apiserver: {address: 192.0.2.100, port: 6443}}
  has: {cp1/etc/systemd/system/containerd.service.d/http-proxy.conf: [lb-apiserver.kubernetes.local]}

- name: node-range-size-follows-the-inventory
  cluster: kubespray
  vars: {noderender_controller_manager: true, kube_network_plugin: flannel, kube_network_node_prefix: 26}
  holds: {cp1/etc/kubernetes/controller-manager: [--node-cidr-mask-size-ipv4=26]}

# kubefed refuses two types that share one federated CRD, and a kind with a dot.
- name: two-types-cannot-share-federated-name
  vars: {noderender_federated_types: [ingresses.extensions, ingresses.networking.k8s.io]}
  exit: 1

# kubespray's role defaults are in scope when it expands an inventory's values.
- name: installer-default-in-a-value
  cluster: kubespray
  vars: {no_proxy: "localhost,192.0.2.0/24,{{ kube_pods_subnet }},{{ kube_service_addresses }}"}
  has: {cp1/etc/systemd/system/containerd.service.d/http-proxy.conf: [10.233.64.0/18, 10.233.0.0/18]}

# The user's own list is written as given, with a warning about what it sends to the proxy.
- name: own-no-proxy-omits-the-cluster
  cluster: kubespray
  vars: {no_proxy: "localhost,127.0.0.1,192.0.2.0/24,.example.com"}
  says: [warning, no_proxy, 10.233.0.0/18]
  lacks: {cp1/etc/systemd/system/containerd.service.d/http-proxy.conf: [10.233.0.0/18]}

# The inventory shows an old installer, yet today's default is taken with no warning.
- name: old-kubespray-runs-docker
  cluster: none
  source: hosts.ini
  vars: {http_proxy: "http://proxy.example.com:3128", https_proxy: "http://proxy.example.com:3128"}
  files:
    hosts.ini: |
      [kube-master]
      a ip=192.0.2.1
      [etcd]
      a
      [kube-node]
      b ip=192.0.2.2
      [k8s-cluster:children]
      kube-master
      kube-node
    group_vars/k8s-cluster.yml: |
      kube_version: v1.9.5
  says: [warning, container_manager]

- name: release-given-only-by-a-version
  vars: {openshift_release: null, openshift_image_tag: v3.9.33}
  says: [warning, openshift_release, openshift_image_tag]

# Variables filed under a spelling that matches no group.
- name: group-vars-under-the-old-name
  cluster: kubespray
  files: {group_vars/k8s-cluster/net.yml: "kube_service_addresses: 10.96.0.0/16\n"}
  says: [warning, group_vars/k8s-cluster]

- name: pushes-follow-the-release-and-the-inventory
  vars: {openshift_release: v3.6}
  reads: {m1.example.com/etc/sysconfig/origin-master: {OPENSHIFT_DEFAULT_REGISTRY: "docker-registry.default.svc:5000"}}
  never_says: [warning]
  then:
    - vars: {openshift_release: v3.5}
      reads: {m1.example.com/etc/sysconfig/origin-master: {OPENSHIFT_DEFAULT_REGISTRY: null}}
    - vars: {openshift_release: v3.9, openshift_push_via_dns: false}
      reads: {m1.example.com/etc/sysconfig/origin-master-api: {OPENSHIFT_DEFAULT_REGISTRY: null}}
      says: [openshift_hosted_registry_clusterip]

- name: dockers-options-by-release
  vars: {openshift_release: v3.7, ansible_selinux: &selinux {status: enabled}, docker_options: --debug}
  reads: {n1.example.com/etc/sysconfig/docker: {OPTIONS: " --selinux-enabled     --log-driver=journald --signature-verification=False"}}
  then:
    - vars: {ansible_selinux: *selinux, docker_options: --debug, openshift_docker_options: --ipv6}
      reads: {n1.example.com/etc/sysconfig/docker: {OPTIONS: " --selinux-enabled      --debug  --ipv6 --signature-verification=False"}}
    - vars: {openshift_release: v3.8, ansible_selinux: *selinux, openshift_docker_disable_push_dockerhub: true}
      holds: {n1.example.com/etc/sysconfig/docker: [--confirm-def-push=True]}
    - vars: {openshift_release: v3.5, ansible_selinux: *selinux, docker_disable_push_dockerhub: false}
      holds: {n1.example.com/etc/sysconfig/docker: [--log-driver=journald --confirm-def-push=False]}
    - vars: {openshift_release: v3.4, ansible_selinux: *selinux, openshift_docker_selinux_enabled: false, os_firewall_use_firewalld: true}
      holds: {n1.example.com/etc/sysconfig/docker: [--selinux-enabled]}
      lines: {n1.example.com/etc/systemd/system/docker.service.d/custom.conf: [Requires=iptables.service]}
      says: [openshift_docker_selinux_enabled, not read before 3.5]

- name: the-registries-are-in-dockers-file-up-to-3.10
  vars: {openshift_release: v3.10, openshift_deployment_type: openshift-enterprise}
  reads: {n1.example.com/etc/sysconfig/docker: {ADD_REGISTRY: --add-registry registry.access.redhat.com}}
  then:
    - vars: {openshift_release: v3.10, openshift_deployment_type: openshift-enterprise, oreg_url: mirror/x, openshift_docker_blocked_registries: all}
      reads: {n1.example.com/etc/sysconfig/docker: {ADD_REGISTRY: null, BLOCK_REGISTRY: --block-registry all}}
    - vars: {openshift_release: v3.7, openshift_deployment_type: openshift-enterprise, openshift_docker_ent_reg: ""}
      reads: {n1.example.com/etc/sysconfig/docker: {ADD_REGISTRY: null}}
    - vars: {openshift_deployment_type: openshift-enterprise}
      reads: {n1.example.com/etc/sysconfig/docker: {ADD_REGISTRY: null}}

- name: docker-can-have-a-proxy-of-its-own
  vars: {docker_http_proxy: "http://docker.example.com:80", docker_https_proxy: ""}
  reads:
    n1.example.com/etc/sysconfig/docker: {HTTP_PROXY: "http://docker.example.com:80", HTTPS_PROXY: null}
    n1.example.com/etc/sysconfig/origin-node: {HTTP_PROXY: "http://proxy.example.com:3128"}
  has: {n1.example.com/etc/sysconfig/docker: [.svc]}
  then:
    - vars: {docker_no_proxy: "a.example.org"}
      reads: {n1.example.com/etc/sysconfig/docker: {NO_PROXY: a.example.org}}

- name: no-unit-is-restarted-that-the-host-may-not-have
  vars: {openshift_release: v3.9, openshift_docker_use_system_container: true, containerized: true, noderender_controller_manager: true}
  files: {inventory.yml: "masters: {hosts: {m1: }}\nnodes: {hosts: {n1: }}\nlb: {hosts: {lb1: }}\n"}
  absent: [n1/etc/sysconfig/docker, n1/etc/sysconfig/crio-network, lb1/etc]
  restarts: {m1/etc/kubernetes/controller-manager: []}
  prints: [openshift_docker_use_system_container]
  then:
    - vars: {openshift_release: v3.6, openshift_use_crio: true}
      absent: [n1/etc/sysconfig/crio-network]
      says: [openshift_use_crio, not read before 3.7]

- name: masters-have-docker-up-to-3.7
  vars: {openshift_release: v3.7}
  files: {inventory.yml: "masters: {hosts: {m1: }}\n"}
  has: {m1/etc/sysconfig/docker: [m1]}
  then:
    - vars: {openshift_release: v3.8}
      absent: [m1/etc/sysconfig/docker]

- name: kuryr-replaces-parts-of-the-node
  vars: {openshift_release: v3.7, openshift_use_kuryr: true}
  reads: {n1.example.com/etc/sysconfig/origin-node: {OPTIONS: "--loglevel=2 --disable dns,proxy,plugins"}}
  then:
    - vars: {openshift_release: v3.9, openshift_use_kuryr: true}
      reads: {n1.example.com/etc/sysconfig/origin-node: {OPTIONS: --loglevel=2 --disable proxy}}

- name: an-aws-ca-bundle-is-named-from-3.11
  vars: {openshift_cloudprovider_aws_ca_bundle: /srv/ca.crt, openshift_node_config_dir: /srv/node}
  reads:
    m1.example.com/etc/origin/master/master.env: {AWS_CA_BUNDLE: /etc/origin/master/aws_ca_bundle.crt}
    n1.example.com/etc/sysconfig/origin-node: {AWS_CA_BUNDLE: /etc/origin/node/aws_ca_bundle.crt, KUBECONFIG: /srv/node/bootstrap.kubeconfig}

- name: instance-profiles-remove-keys-that-a-node-already-has
  vars: {openshift_cloudprovider_kind: aws, openshift_cloudprovider_aws_access_key: made-up-id,
         openshift_cloudprovider_aws_secret_key: made-up-secret, openshift_node_use_instance_profiles: true}
  args: [--base, base]
  files: {base/etc/sysconfig/origin-node: "AWS_ACCESS_KEY_ID=old\nAWS_SECRET_ACCESS_KEY=old\n"}
  reads:
    n1.example.com/etc/sysconfig/origin-node: {AWS_ACCESS_KEY_ID: null, AWS_SECRET_ACCESS_KEY: null}
    m1.example.com/etc/origin/master/master.env: {AWS_ACCESS_KEY_ID: made-up-id}

- name: each-release-chooses-among-the-gathered-names
  args: &facts [--facts, facts]
  files: {facts/n1.example.com: '{"ansible_fqdn": "n1", "ansible_nodename": "n1.novalocal"}'}
  has: {n1.example.com/etc/sysconfig/origin-node: [n1]}
  then:
    - {args: *facts, vars: {openshift_release: v3.3}, has: {n1.example.com/etc/sysconfig/origin-node: [n1.novalocal]}}
    - {args: *facts, vars: {openshift_release: v3.4}, has: {n1.example.com/etc/sysconfig/origin-node: [192.0.2.21]}}
    - args: *facts
      vars: {openshift_hostname: old.example.com, openshift_kubelet_name_override: new.example.com}
      has: {n1.example.com/etc/sysconfig/origin-node: [new.example.com]}
      lacks: {n1.example.com/etc/sysconfig/origin-node: [old.example.com]}

- name: a-package-version-of-another-release
  vars: {openshift_pkg_version: -3.10.45}
  says: [warning, openshift_pkg_version, "v3.10"]
  then:
    - vars: {openshift_pkg_version: -3.11*, openshift_image_tag: latest}
      never_says: [warning]

- name: without-generated-names-the-users-list-must-cover-the-hosts
  vars: {openshift_generate_no_proxy_hosts: false, openshift_no_proxy: "m1.example.com,n1.example.com"}
  says: [warning, leaves out e1.example.com]
  then:
    - vars: {openshift_generate_no_proxy_hosts: false, openshift_no_proxy: ".Example.com,{{ openshift_portal_net }}"}
      never_says: [warning]

- name: own-no-proxy-omits-a-host
  cluster: kubespray
  vars: {no_proxy: "10.233.0.0/16,192.0.2.1,w1.example.com"}
  says: [warning, "leaves out 192.0.2.2 (w1.example.com),"]
  then:
    - vars: {no_proxy: "{{ kube_service_subnets }},{{ kube_pods_subnets }},192.0.2.0/24,.{{ dns_domain }},{{ kube_apiserver_ip }}"}
      reads: {cp1/etc/systemd/system/containerd.service.d/http-proxy.conf: {NO_PROXY: "10.233.0.0/18,10.233.64.0/18,192.0.2.0/24,.cluster.local,10.233.0.1"}}
      never_says: [warning]
    - vars: {no_proxy: "{{ kube_pod_subnet }}"}
      exit: 1
      says: [kube_pod_subnet]

- name: the-cloud-plugin-keeps-its-routes
  cluster: kubespray
  vars: {noderender_controller_manager: true, kube_network_plugin: cloud, ipv6_stack: true}
  holds: {cp1/etc/kubernetes/controller-manager: [--configure-cloud-routes=true, --node-cidr-mask-size-ipv4=24, --node-cidr-mask-size-ipv6=120]}
  then:
    - vars: {noderender_controller_manager: true, kube_network_plugin: cloud, kube_network_node_prefix: 16}
      exit: 1
      says: [kube_network_node_prefix, from 18 to 32]

- name: a-federated-type-comes-with-its-crd
  vars: {noderender_federated_types: [Namespace, {kind: "On", plural: ons, group: example.com, version: v1, scope: Cluster}]}
  lines:
    m1.example.com/etc/kubernetes/federation/federatednamespaces.types.kubefed.io.yaml: ["    kind: FederatedNamespace", "  scope: Namespaced"]
    m1.example.com/etc/kubernetes/federation/federatedons.types.kubefed.io.yaml: ["  scope: Cluster"]
    m1.example.com/etc/kubernetes/federation/ons.example.com.yaml: ['    kind: "On"']
  then:
    - vars: {noderender_federated_types: [Namespace]}
      absent: [m1.example.com/etc/kubernetes/federation/federatedons.types.kubefed.io.yaml]
    - vars: {noderender_federated_types: [{kind: My.Widget, plural: widgets, group: example.com, version: v1, scope: Cluster}]}
      exit: 1
      says: ["`kind`"]
    - vars: {noderender_federated_types: [Service, {kind: Service, plural: ksvcs, group: knative.dev, version: v1, scope: Namespaced}]}
      exit: 1
      says: [services, ksvcs.knative.dev]

# The facts that 3.11's own playbook reads.
- name: a-playbook-gets-the-masters-configuration
  args: &playbook [--profile, openshift, --playbook, site.yml, --allow-unknown]
  vars:
    openshift_master_session_max_seconds: 60
    openshift_master_cluster_public_hostname: console.example.com
    openshift_master_named_certificates: [{certfile: /srv/a.crt, keyfile: /srv/a.key, names: [a.example.com]}]
    openshift_buildoverrides_force_pull: "yes"
  files:
    site.yml: |
      - hosts: oo_first_master
        gather_facts: false
        vars: {master: "{{ openshift.master }}"}
        tasks:
          - copy: {dest: /session, content: "{{ master.session_max_seconds }} {{ master.loopback_user }}"}
          - copy: {dest: /console, content: "{{ master.public_console_url }} {{ openshift.common.all_hostnames }}"}
          - copy: {dest: /plugins, content: "{{ master.admission_plugin_config | to_json }}"}
          - copy: {dest: /certificates, content: "{{ master.named_certificates | map(attribute='certfile') | join }}"}
          - copy: {dest: /installed, content: "{{ openshift_current_version | default('nothing') }}"}
          - copy: {dest: /ip, content: "{{ openshift.common.ip | default('undefined') }}"}
  holds:
    m1.example.com/session: ["60 system:openshift-master/m1-example-com:8443"]
    m1.example.com/console: ["https://console.example.com:8443/console", "'172.30.0.1', '192.0.2.11', 'console.example.com', 'kubernetes'"]
    m1.example.com/plugins: [execution-denied, '"gitHTTPProxy": "http://proxy.example.com:3128"', '"forcePull": true']
    m1.example.com/certificates: [/etc/origin/master/named_certificates/a.crt]
  then:
    - args: *playbook
      vars: {openshift_master_session_max_seconds: "{{ from_a_role }}"}
      files: {inventory.yml: "masters: {hosts: {m1.example.com: }}\n"}
      absent: [m1.example.com/ip, m1.example.com/session, m1.example.com/installed]
      prints: [ansible_default_ipv4, openshift_master_session_max_seconds, openshift_current_version]
    - args: [--profile, openshift, --playbook, site.yml, --assume, centos-7]
      holds: {m1.example.com/installed: [nothing]}

- name: the-public-name-follows-no-override
  args: [--profile, openshift, --playbook, site.yml, --facts, facts]
  vars: {openshift_kubelet_name_override: kubelet.example.com}
  files:
    facts/m1.example.com: '{"ansible_fqdn": "gathered.example.com"}'
    site.yml: |
      - hosts: oo_first_master
        gather_facts: false
        tasks:
          - copy: {dest: /urls, content: "{{ openshift.master.api_url }} {{ openshift.master.public_api_url }}"}
  lines: {m1.example.com/urls: ["https://kubelet.example.com:8443 https://gathered.example.com:8443"]}
