# The cases that compare.py runs for each release of openshift-ansible. Its help explains the keys.

groups: {masters: [m1], nodes: [m1, n1], etcd: [e1], lb: [lb1]}
vars: {openshift_http_proxy: "http://proxy.example.com:3128", openshift_https_proxy: "http://tls.example.com:3129"}

cases:
  - name: defaults
  - name: no-proxy-and-no-selinux
    vars: {openshift_http_proxy: null, openshift_https_proxy: null, debug_level: 3}
    facts: {ansible_selinux: {status: disabled}}
  - name: only-exemptions
    vars: {openshift_http_proxy: null, openshift_https_proxy: null, openshift_no_proxy: a.example.org}
  - name: only-https-and-no-generated-hosts
    vars: {openshift_http_proxy: null, openshift_no_proxy: ".a.example.org,b.example.org", openshift_generate_no_proxy_hosts: false}
  - name: networks-and-levels
    vars:
      openshift_portal_net: 172.24.0.0/16
      osm_cluster_network_cidr: 10.64.0.0/14
      openshift_node_debug_level: 4
      openshift_master_debug_level: 5
      openshift_node_sdn_mtu: 1300
      openshift_loadbalancer_limit_nofile: 4096
      openshift_node_start_options: --a=1
      openshift_node_env_vars: {ENABLE_HTTP2: "true"}
      openshift_node_image_prep_packages: [cloud-init]
      openshift_docker_hosted_registry_insecure: true
      openshift_push_via_dns: false
  - name: other-names-of-the-networks
    vars: {openshift_master_portal_net: 172.25.0.0/16, openshift_cluster_network_cidr: 10.32.0.0/14, os_firewall_use_firewalld: true}
  - name: native-ha
    groups: {masters: [m1, m2], nodes: [m1, n1], etcd: [e1]}
    vars:
      openshift_master_cluster_method: native
      openshift_master_cluster_hostname: api.example.com
      openshift_master_api_port: "443"
      openshift_master_controllers_port: 9444
      openshift_master_bind_addr: 192.0.2.250
      openshift_master_api_env_vars: {API: a}
      openshift_master_controllers_env_vars: {CONTROLLERS: c}
  - name: plain-http-and-own-folders
    vars:
      openshift_master_cluster_method: native
      openshift_master_ha: true
      openshift_master_api_use_ssl: false
      openshift_service_type: okd
      openshift_config_base: /etc/openshift
    releases: 3\.(8|9|10|11)
  - name: own-folder-of-the-node
    vars: {openshift_node_config_dir: /etc/openshift/node}
  - name: enterprise
    vars: &enterprise {deployment_type: openshift-enterprise, openshift_deployment_type: openshift-enterprise}
  - name: the-first-product
    vars: {deployment_type: enterprise, openshift_deployment_type: enterprise}
    releases: 3\.[2-6]
  - name: docker-as-a-system-container
    vars: {openshift_docker_use_system_container: true}
    releases: 3\.[6-9]
  - name: contiv
    vars: {openshift_use_contiv: true, openshift_use_openshift_sdn: false, contiv_https_proxy: "http://a.example.com:80"}
    releases: 3\.[6-9]
  - name: enterprise-with-a-mirror
    vars: {<<: *enterprise, openshift_docker_ent_reg: mirror.example.com, openshift_docker_additional_registries: a.example.com}
  - name: enterprise-with-no-registry
    vars: {<<: *enterprise, openshift_docker_ent_reg: ""}
  - name: enterprise-with-all-blocked
    vars: {<<: *enterprise, oreg_url: "mirror.example.com/ose-${component}:${version}", openshift_docker_blocked_registries: all}
  - name: docker
    vars:
      openshift_docker_options: --ipv6
      openshift_docker_log_driver: json-file
      openshift_docker_log_options: max-size=1m,max-file=3
      openshift_docker_selinux_enabled: false
      openshift_docker_signature_verification: true
      openshift_docker_hosted_registry_insecure: true
      openshift_docker_hosted_registry_network: 172.26.0.0/16
      openshift_docker_additional_registries: a.example.com,b.example.com
      openshift_docker_blocked_registries: [docker.io]
      openshift_docker_insecure_registries: a.example.com
      openshift_docker_disable_push_dockerhub: true
  - name: docker-by-the-roles-own-variables
    vars: {docker_options: --debug, docker_disable_push_dockerhub: true, openshift_docker_log_driver: json-file}
  - name: dockers-own-proxy
    vars: {docker_http_proxy: "http://a.example.com:80", docker_https_proxy: "http://b.example.com:80", docker_no_proxy: c.example.com}
  - name: aws
    vars: &aws
      openshift_cloudprovider_kind: aws
      openshift_public_hostname: public.example.com
      openshift_public_ip: 198.51.100.9
      openshift_cloudprovider_aws_access_key: made-up-id
      openshift_cloudprovider_aws_secret_key: made-up-secret
      openshift_cloudprovider_aws_ca_bundle: WORK/ca.crt
  - name: aws-with-instance-profiles
    vars: {<<: *aws, openshift_node_use_instance_profiles: true}
  - name: containerized
    vars: {containerized: true, openshift_node_debug_level: 1}
    releases: 3\.\d
  - name: crio
    vars: {openshift_use_crio: true}
  - name: crio-only
    vars: {openshift_use_crio: true, openshift_use_crio_only: true}
  - name: without-dnsmasq
    vars: {openshift_use_dnsmasq: false}
    releases: 3\.[2-6]
  - name: gathered-names-in-capitals
    facts: {ansible_fqdn: HOST.Example.COM, ansible_nodename: HOST.Example.COM}
  - name: gathered-names-without-a-domain
    facts: {ansible_fqdn: HOST, ansible_nodename: HOST.example.org}
  - name: gathered-names-that-are-no-use
    facts: {ansible_fqdn: HOST.localdomain, ansible_nodename: HOST.novalocal}
  - name: given-names-and-addresses
    host_vars:
      m1: {openshift_hostname: One.example.org, openshift_kubelet_name_override: k1.example.org, openshift_ip: 198.51.100.1}
      e1: {openshift_ip: 198.51.100.2}
  - name: pinned-address
    vars: {openshift_set_node_ip: true}
    releases: 3\.\d
  - name: kuryr
    vars: {openshift_node_start_options: --a=1, openshift_use_kuryr: true, openshift_use_openshift_sdn: false}
  - name: master-configuration
    vars:
      openshift_public_hostname: public.example.com
      openshift_public_ip: 198.51.100.9
      openshift_master_cluster_public_hostname: console.example.com
      openshift_master_console_port: "443"
      openshift_master_console_path: /ui
      openshift_master_logout_url: https://example.com/bye
      openshift_master_session_max_seconds: 60
      openshift_master_session_name: s
      openshift_master_ldap_ca_file: WORK/ca.crt
      openshift_master_openid_ca: a CA
      openshift_master_audit_config: {enabled: true}
      openshift_master_audit_policyfile: policy.yml
      openshift_master_admission_plugin_config: {One: {configuration: {a: 1}}}
      openshift_master_kube_admission_plugin_config: {Two: {configuration: {b: 2}}}
      openshift_master_image_policy_config: '{"maxImagesBulkImportedPerRepository": 3}'
      openshift_master_image_policy_allowed_registries_for_import: [docker.io]
      openshift_cloudprovider_kind: openstack
      osm_api_server_args: {max-requests-inflight: ["400"]}
      osm_controller_args: {cloud-config: [/etc/cloud.conf]}
      osm_disabled_features: [Builder]
      openshift_builddefaults_http_proxy: http://builds.example.com:80
      openshift_builddefaults_git_no_proxy: git.example.com
      openshift_builddefaults_nodeselectors: {region: builds}
      openshift_builddefaults_resources_limits_cpu: 100m
      openshift_buildoverrides_force_pull: "true"
      openshift_buildoverrides_tolerations: [{key: a}]
    releases: 3\.11
  - name: master-configuration-as-json
    vars:
      openshift_builddefaults_json: {"BuildDefaults": {"configuration": {"env": [{"name": "A", "value": ""}, {"name": "B", "value": "b"}]}}}
      openshift_buildoverrides_json: {"BuildOverrides": {"configuration": {"forcePull": true}}}
      openshift_master_api_url: https://inside.example.com
      openshift_master_public_console_url: https://outside.example.com/console
    releases: 3\.11

unvaried:
  - (l2?|r|default)_.*|.*_(defaults?|dict)|docker_check  # the roles' own working values
  - is_atomic|is_containerized|https?_proxy|no_proxy  # the names of facts, and Contiv's proxy in 3.5
  - openshift_builddefaults_.*|openshift_prometheus_state  # they set facts of the same names elsewhere

departures:
  - says: One NO_PROXY for all files  # the networks, the API's name, and the addresses of etcd and the service
    difference: .*NO_PROXY adds ((172|10)\..*|api\.example\.com|192\.0\.2\.151|198\.51\.100\.2)
  - {says: One NO_PROXY for all files, difference: '(e1|lb1) .*NO_PROXY adds \w+\.example\.com', cases: containerized}
  - {says: Both addresses are listed, difference: '.*NO_PROXY adds 198\.51\.100\.1', releases: 3\.11}
  - {says: Either proxy is enough, difference: ".*-node: we add (HTTPS|NO)_PROXY", cases: only-https.*}
  - {says: With no proxy there is no NO_PROXY, difference: ".*: we lack NO_PROXY", cases: only-exemptions}
  - {says: The line is left out, difference: ".*docker-network: we lack the file", cases: given-names-and-addresses}
  - {says: 10-network.conf, difference: ".*/10-network.conf: we add the file"}
  - {says: no service reads it, difference: ".*-master: we add the file", releases: '3\.[789]'}
  - {says: 3.7 gives cri-o no proxy, difference: ".*crio-network: we add the file", releases: 3\.7}
  - {says: without `export`, difference: '.*crio-network: we (add |lack export )\w+_PROXY', releases: 3\.9}
  - {says: 3.8 drops, difference: ".*/docker: OPTIONS differs", releases: 3\.8, cases: docker|docker-by.*|networks-and-levels}
  - {says: 3.2 ignores `debug_level`, difference: ".*-master: OPTIONS differs", releases: 3\.2, cases: no-proxy-and-no-selinux}
  - {says: Contiv, difference: ".*docker-network: we lack https_proxy", cases: contiv}
  - {says: a master that is not a node, difference: "m2 .*-node: we lack the file", releases: '3\.1[01]'}
  - {says: Only masters have, difference: 'n1: (we lack openshift\.master\..*|openshift\.common\.\w+_hostnames differs)'}
  - {says: keep the inventory's values, difference: 'm1: openshift\.builddefaults\.\w+ differs', cases: master-configuration}
