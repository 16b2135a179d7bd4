# The files of each OpenShift release. run.rs explains the keys.

- name: no-proxy-grows-with-the-release
  vars: {openshift_release: v3.3, openshift_master_cluster_hostname: api.example.com}
  reads: {n1.example.com/etc/sysconfig/origin-node: {NO_PROXY: ".cluster.local,e1.example.com,m1.example.com,n1.example.com,172.30.0.0/16,10.1.0.0/16"}}
  says: [warning, openshift_hosted_registry_clusterip]
  prints: ["3.3"]
  then:
    - vars: {openshift_release: "1.5"}
      reads: {n1.example.com/etc/sysconfig/origin-node: {NO_PROXY: ".cluster.local,e1.example.com,m1.example.com,n1.example.com,172.30.0.0/16,10.128.0.0/14"}}
      says: [openshift_hosted_registry_clusterip]
      prints: ["3.5"]
    - vars: {openshift_release: 3.6, openshift_master_cluster_hostname: api.example.com}
      reads: &from-3-6 {n1.example.com/etc/sysconfig/origin-node: {NO_PROXY: ".cluster.local,.svc,172.30.0.1,192.0.2.9,e1.example.com,m1.example.com,n1.example.com,172.30.0.0/16,10.128.0.0/14"}}
      never_says: [warning]
    - vars: {openshift_release: v3.9.102}
      reads: *from-3-6
    - vars: {openshift_release: "3.10", openshift_master_cluster_hostname: api.example.com}
      has: {n1.example.com/etc/sysconfig/origin-node: [169.254.169.254, 192.0.2.11, api.example.com]}
      absent: [m1.example.com/etc/sysconfig/origin-master]

- name: without-generated-hosts-each-host-names-itself
  vars: {openshift_generate_no_proxy_hosts: "no"}
  reads: {n1.example.com/etc/sysconfig/origin-node: {NO_PROXY: ".cluster.local,.svc,169.254.169.254,172.30.0.1,192.0.2.9,n1.example.com,172.30.0.0/16,10.128.0.0/14"}}
  then:
    - vars: {openshift_generate_no_proxy_hosts: false, openshift_release: v3.2}
      reads: {m1.example.com/etc/sysconfig/origin-master: {NO_PROXY: ".cluster.local,m1.example.com,172.30.0.0/16,10.1.0.0/16"}}

- name: balancers-and-storage-are-not-listed
  files:
    inventory.yml: |
      masters: {hosts: {m1: {openshift_ip: 192.0.2.11}}}
      new_masters: {hosts: {m0: {ansible_host: 192.0.2.10}}}
      new_etcd: {hosts: {192.0.2.8: }}
      lb: {hosts: {lb1: }}
      nfs: {hosts: {nfs1: }}
  has: {m0/etc/origin/master/master.env: [m0, m1, 192.0.2.8, 192.0.2.10, 192.0.2.11]}
  lacks: {m0/etc/origin/master/master.env: [lb1, nfs1]}
  lines: {lb1/etc/systemd/system/haproxy.service.d/limits.conf: ["[Service]", LimitNOFILE = 100000]}
  restarts: {lb1/etc/systemd/system/haproxy.service.d/limits.conf: [haproxy]}
  absent: [m1/etc/sysconfig, lb1/etc/sysconfig]
  never_says: [warning]

- name: the-first-master-is-first-in-the-inventory-and-others-are-warned
  files:
    inventory.yml: |
      masters: {hosts: {z: {openshift_master_portal_net: 172.24.0.0/16, openshift_ip: 192.0.2.1}, a: {openshift_ip: 192.0.2.2}}}
      nodes: {hosts: {n1: {osm_cluster_network_cidr: 10.64.0.0/14}}}
  has: {n1/etc/sysconfig/origin-node: [172.24.0.0/16, 10.128.0.0/14]}
  says: [warning, n1, osm_cluster_network_cidr, 10.64.0.0/14]

- name: a-missing-address-only-shortens-the-list
  files: {inventory.yml: "masters: {hosts: {m1: }}\nnodes: {hosts: {n1: }}\n"}
  says: [warning, m1, openshift_ip]
  then:
    - vars: {openshift_set_node_ip: "yes"}
      exit: 1
      says: [n1, openshift_ip]

- name: gathered-facts-give-names-addresses-selinux-and-mtu
  args: [--facts, facts]
  files:
    inventory.yml: "masters: {hosts: {m1: }}\nnodes: {hosts: {n1: , n2: {openshift_hostname: own.example.com}}}\n"
    facts/m1: '{"ansible_facts": {"ansible_fqdn": "M1.Internal", "ansible_default_ipv4": {"address": "192.0.2.11"}}, "changed": false}'
    facts/n1: '{"ansible_fqdn": "localhost.localdomain", "ansible_nodename": "n1.internal", "ansible_selinux": {"status": "enabled"}, "ansible_default_ipv4": {"address": "192.0.2.21", "mtu": 9000}}'
    facts/s1_n2: '{"__payload__": "{\"ansible_fqdn\": \"n2.internal\", \"ansible_selinux\": {\"status\": \"disabled\"}}"}'
  has: {n1/etc/sysconfig/origin-node: [m1.internal, n1.internal, own.example.com, 192.0.2.11]}
  lacks: {n1/etc/sysconfig/origin-node: [m1, n1, n2.internal]}
  reads:
    n1/etc/sysconfig/docker: {OPTIONS: " --selinux-enabled       --signature-verification=False"}
    n1/etc/sysconfig/docker-network: {DOCKER_NETWORK_OPTIONS: " --mtu=8950"}
    n2/etc/sysconfig/docker: {OPTIONS: "      --signature-verification=False"}
  absent: [n2/etc/sysconfig/docker-network]

- name: nothing-is-guessed
  reads:
    n1.example.com/etc/sysconfig/origin-node:
      {OPTIONS: "", DEBUG_LOGLEVEL: "2", KUBECONFIG: /etc/origin/node/bootstrap.kubeconfig, IMAGE_VERSION: null, BOOTSTRAP_CONFIG_NAME: null}
    n1.example.com/etc/sysconfig/docker: {OPTIONS: null}
  absent: [n1.example.com/etc/sysconfig/docker-network, n1.example.com/etc/origin]
  prints: [IMAGE_VERSION, BOOTSTRAP_CONFIG_NAME, OPTIONS, DOCKER_NETWORK_OPTIONS]
  never_says: [warning]

- name: an-edit-of-an-existing-file-makes-no-file
  vars: {openshift_node_sdn_mtu: 1400, openshift_set_node_ip: true}
  args: [--base, base]
  files:
    base/m1.example.com/etc/sysconfig/docker-network: "DOCKER_NETWORK_OPTIONS=\n"
    base/m1.example.com/etc/sysconfig/origin-node: "IMAGE_VERSION=v3.11.1\n"
    base/m1.example.com/etc/origin/node/node-config.yaml: "nodeIP: ''\nkind: NodeConfig\n"
  reads:
    m1.example.com/etc/sysconfig/docker-network: {DOCKER_NETWORK_OPTIONS: " --mtu=1400"}
    m1.example.com/etc/sysconfig/origin-node: {IMAGE_VERSION: v3.11.1}
  holds: {m1.example.com/etc/origin/node/node-config.yaml: ["nodeIP: 192.0.2.11\nkind: NodeConfig\n"]}
  absent: [n1.example.com/etc/sysconfig/docker-network, n1.example.com/etc/origin/node/node-config.yaml]
  says: [ConfigMap]

- name: an-unset-proxy-leaves-the-hosts-files
  vars: {openshift_http_proxy: null}
  args: [--base, base]
  files: {base/etc/sysconfig/docker: "HTTP_PROXY=a\nHTTPS_PROXY=b\nNO_PROXY=c\nHTTP_PROXY=d\nKEPT=1\n"}
  reads: {n1.example.com/etc/sysconfig/docker: {HTTP_PROXY: null, HTTPS_PROXY: "http://proxy.example.com:3128"}}
  then:
    - vars: {openshift_http_proxy: null, openshift_https_proxy: null, openshift_no_proxy: a, openshift_use_crio: true}
      args: [--base, base]
      reads:
        n1.example.com/etc/sysconfig/docker: {HTTP_PROXY: null, HTTPS_PROXY: null, NO_PROXY: null, KEPT: "1"}
        n1.example.com/etc/sysconfig/crio-network: {NO_PROXY: null}
        m1.example.com/etc/origin/master/master.env: {NO_PROXY: null, DEBUG_LOGLEVEL: "2"}

- name: the-optional-lines-of-3.11
  vars:
    openshift_image_tag: v3.11.5
    openshift_node_group_name: node-config-compute
    openshift_node_start_options: --a=1 --b
    openshift_node_env_vars: {ENABLE_HTTP2: "true", DEBUG_LOGLEVEL: 7, WHERE: "{{ openshift.common.hostname }}"}
    openshift_master_debug_level: 5
    openshift_node_image_prep_packages: [cloud-init]
    openshift_service_type: okd
    os_firewall_use_firewalld: true
    openshift_use_crio: "True"
    openshift_hosted_registry_clusterip: 172.30.7.7
  reads:
    n1.example.com/etc/sysconfig/okd-node:
      {IMAGE_VERSION: v3.11.5, BOOTSTRAP_CONFIG_NAME: node-config-compute, OPTIONS: --a=1 --b, ENABLE_HTTP2: "true", DEBUG_LOGLEVEL: "7", WHERE: n1.example.com}
    m1.example.com/etc/origin/master/master.env: {DEBUG_LOGLEVEL: "5"}
  has: {n1.example.com/etc/sysconfig/crio-network: [172.30.7.7], n1.example.com/etc/sysconfig/docker: [172.30.7.7]}
  lacks: {n1.example.com/etc/sysconfig/okd-node: [172.30.7.7]}
  lines:
    n1.example.com/etc/systemd/system/okd-node.service.d/override.conf: [After=cloud-init.service]
    n1.example.com/etc/systemd/system/dnsmasq.service.d/override.conf: [LimitNOFILE=65535]
  restarts:
    n1.example.com/etc/sysconfig/okd-node: [okd-node]
    n1.example.com/etc/sysconfig/crio-network: [cri-o]
    n1.example.com/etc/sysconfig/docker: [docker]
  absent: [n1.example.com/etc/systemd/system/docker.service.d/custom.conf]

- name: aws-keys-need-the-cloud-and-both-keys
  vars: {openshift_cloudprovider_kind: aws, openshift_cloudprovider_aws_access_key: AKIAEXAMPLE, openshift_cloudprovider_aws_secret_key: "example/key+1"}
  reads:
    n1.example.com/etc/sysconfig/origin-node: &keys {AWS_ACCESS_KEY_ID: AKIAEXAMPLE, AWS_SECRET_ACCESS_KEY: "example/key+1"}
    m1.example.com/etc/origin/master/master.env: *keys
  then:
    - vars: {openshift_cloudprovider_kind: aws, openshift_cloudprovider_aws_access_key: AKIAEXAMPLE}
      reads: {n1.example.com/etc/sysconfig/origin-node: {AWS_ACCESS_KEY_ID: null}}
    - vars: {openshift_cloudprovider_aws_secret_key: "example\u0007key"}
      exit: 1
      says: [openshift_cloudprovider_aws_secret_key, control]
      never_says: [u0007key]

- name: the-masters-of-3.2
  vars:
    openshift_release: v3.2
    openshift_master_cluster_method: native
    openshift_master_api_env_vars: {API: a}
    openshift_master_controllers_env_vars: {CONTROLLERS: c}
    debug_level: 3
  files: {inventory.yml: "masters: {hosts: {m1: , m2: }}\n"}
  reads:
    m2/etc/sysconfig/origin-master: {OPTIONS: --loglevel=3, CONFIG_FILE: /etc/origin/master/master-config.yaml, API: a, CONTROLLERS: c}
    m2/etc/sysconfig/origin-master-api: {OPTIONS: "--loglevel=3 --listen=https://0.0.0.0:8443 --master=https://m2:8443", API: a, CONTROLLERS: null}
    m2/etc/sysconfig/origin-master-controllers: {OPTIONS: "--loglevel=3 --listen=https://0.0.0.0:8444", API: null, CONTROLLERS: c}
  restarts:
    m2/etc/sysconfig/origin-master: []
    m2/etc/sysconfig/origin-master-api: [origin-master-api]
  then:
    - vars: {openshift_release: v3.2, openshift_master_ha: false, containerized: true, openshift_image_tag: v1.2.1}
      reads: {m2/etc/sysconfig/origin-master: {IMAGE_VERSION: v1.2.1}}
      has: {m2/etc/sysconfig/docker: [m1]}
      restarts: {m2/etc/sysconfig/origin-master: [origin-master]}
      absent: [m2/etc/sysconfig/origin-master-api]

- name: the-docker-of-3.2
  vars:
    openshift_release: v3.2
    deployment_type: openshift-enterprise
    ansible_selinux: {status: enabled}
    openshift_docker_additional_registries: a.example.com
    openshift_docker_blocked_registries: [docker.io]
  reads:
    n1.example.com/etc/sysconfig/docker:
      OPTIONS: " --selinux-enabled --insecure-registry=172.30.0.0/16 --log-driver=json-file --log-opt max-size=50m"
      ADD_REGISTRY: --add-registry a.example.com --add-registry registry.access.redhat.com
      BLOCK_REGISTRY: --block-registry docker.io
      INSECURE_REGISTRY: null
    n1.example.com/etc/sysconfig/atomic-openshift-node: {OPTIONS: --loglevel=2, CONFIG_FILE: /etc/origin/node/node-config.yaml, KUBECONFIG: null}
  absent: [n1.example.com/etc/systemd/system/docker.service.d, n1.example.com/etc/systemd/system/dnsmasq.service.d]

- name: required-settings
  vars: {openshift_deployment_type: null}
  exit: 1
  says: [deployment_type]

- name: an-unquoted-3.10-is-refused
  source: hosts
  vars: {openshift_release: null}
  files: {hosts: "[masters]\nm1\n[masters:vars]\nopenshift_release=3.10\n"}
  exit: 1
  says: ["hosts:4", openshift_release, v3.10]

- name: a-playbook-sees-no-proxy-in-its-releases-type
  vars: {openshift_release: v3.4}
  args: &own-playbook [--profile, openshift, --playbook, site.yml]
  files:
    site.yml: |
      - hosts: oo_nodes_to_config
        gather_facts: false
        tasks:
          - copy:
              dest: /facts
              content: "{{ openshift.common.no_proxy | type_debug }} {{ cluster.first_master }} {{ cluster.cidr }} {{ groups.oo_first_etcd }}"
  holds: {n1.example.com/facts: ["list m1.example.com 10.128.0.0/14 ['e1.example.com']"]}
  absent: [n1.example.com/etc]
  then:
    - vars: {openshift_release: v3.5}
      args: *own-playbook
      holds: {n1.example.com/facts: ["str m1"]}
