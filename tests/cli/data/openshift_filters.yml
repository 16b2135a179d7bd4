# An inventory for openshift_filters.rs. Each line of `recorded` is an expression, then what
# openshift-ansible's own plugins gave for it in Ansible.
all:
  children:
    masters: {hosts: {m: {openshift_ip: 192.0.2.10}}}
    nodes: {hosts: {m: }}
  vars:
    openshift_deployment_type: origin
    hosts:
      - {name: a, openshift: {common: {ip: 192.0.2.1, use_dnsmasq: false, version_gte_3_1_or_1_1: true}}, openshift_node_labels: "{'region': 'infra'}"}
      - {name: b, openshift: {common: {ip: 192.0.2.2}, node: {labels: {region: primary}}}, up: true}
    idps:
      - {name: local, kind: HTPasswdPasswordIdentityProvider, login: 'true', challenge: true}
      - {name: corp, kind: LDAPPasswordIdentityProvider, url: 'ldap://l', bind_dn: d, mapping_method: add, attributes: {id: [dn], preferred_username: [uid]}}
    recorded: |
      hosts | lib_utils_oo_collect('openshift.common.ip') => ['192.0.2.1', '192.0.2.2']
      hosts | oo_collect(attribute='name', filters={'up': true}) => ['b']
      [hosts[0], [hosts[1]], {}] | lib_utils_oo_collect('name') => ['b', 'a']
      {'a': 1, 'b': 2} | oo_select_keys(['b', 'c', 'a']) => [2, 1]
      [{'a': 1}, {'a': 2}] | oo_select_keys_from_list(['a']) => [1, 2]
      [[1, [2]], 'ab'] | oo_flatten => [1, [2], 'a', 'b']
      hosts | oo_filter_list('up') | length => 1
      {'a': 1, 'b': 2} | oo_merge_dicts({'a': 3}) => {'a': 3, 'b': 2}
      {'a': 1} | lib_utils_oo_dict_to_list_of_dict('k') => [{'k': 'a', 'value': 1}]
      [{'k': 'x'}] | lib_utils_oo_list_of_dict_to_dict_from_key('k') => {'x': {'k': 'x'}}
      [{'name': 'n', 'path': 'p'}] | odc_join_files_from_dict({'a': 'b'}) => {'a': 'b', 'n': 'p'}
      [{'name': 'n', 'value': 1}] | entry_from_name_value_pair('n') => 1
      {'results': [{'item': {'name': 'n'}, 'content': 'c'}]} | entry_from_named_pair('n') => 'c'
      {'a': {'b': {'c': 1}}, 'd': 2} | flatten_dict => {'a.b.c': 1, 'd': 2}
      ['ab', 'ba'] | vars_with_pattern('a') => ['ab']
      [hosts[0] | walk('openshift#common#ip', 0, '#'), hosts[0] | walk('x.y', 0)] => ['192.0.2.1', 0]
      ['a, b' | oo_split, ['a'] | oo_split, '' | lib_utils_oo_split(':')] => [['a', ' b'], ['a'], ['']]
      ['a', 'b'] | oo_prepend_strings_in_list('--add-registry ') => ['--add-registry a', '--add-registry b']
      [{'key': 'k', 'value': 1}] | oo_combine_key_value(':') => ['k:1']
      {'a': 'b', 'c': 'd'} | oo_combine_dict => 'a=b c=d'
      {'a': true} | lib_utils_oo_dict_to_keqv_list => ['a=True']
      {'a': 1} | lib_utils_oo_selector_to_string_list => ['a=1']
      [{'a': 1, 'b': 2} | map_to_pairs, '' | map_to_pairs, 'a:1,b:2' | map_from_pairs(':'), '' | map_from_pairs] => ['a=1,b=2', '', {'a': '1', 'b': '2'}, {}]
      ['a=1'] | lib_utils_oo_list_to_dict => {'a': '1'}
      [{'a': 1}, 'b'] | lib_utils_oo_l_of_d_to_csv => '{"a": 1},"b"'
      [{'b': [1], 'a': 'yes'} | lib_utils_to_padded_yaml(level=2), none | lib_utils_to_padded_yaml, 'text' | lib_utils_to_padded_yaml] => ["\n    a: 'yes'\n    b:\n    - 1", '', '\ntext']
      ['v3.2.0.10-rc1' | oo_image_tag_to_rpm_version(true), '3.2-1' | oo_image_tag_to_rpm_version] => ['-3.2.0.10', '3.2-1']
      ['https://h:1/x' | lib_utils_oo_hostname_from_url, 'h/x' | lib_utils_oo_hostname_from_url] => ['h:1', 'h/x']
      ['d.io/ns/i' | lib_utils_oo_oreg_image('r.example/a/b'), 'd.io/ns/i' | lib_utils_oo_oreg_image('a/b')] => ['r.example/ns/i', 'd.io/ns/i']
      'u:p:q' | oo_htpasswd_users_from_file => {'u': 'p:q'}
      ['system:ns:sa' | serviceaccount_name, 'system:ns:sa' | serviceaccount_namespace, 'sa' | serviceaccount_namespace('d')] => ['sa', 'ns', 'd']
      [none | get_dns_ip(hosts[0]), '192.0.2.9' | get_dns_ip(hosts[0])] => [None, '192.0.2.9']
      [2 | get_router_replicas, none | get_router_replicas({'module_results': {'results': [{'items': [1, 2, 3]}]}})] => [2, 3]
      ['1' | min_cpu('500m'), '0.1' | min_cpu('500m'), '1' | min_cpu(none)] => ['500m', '0.1', '1']
      ['a'] | lib_utils_oo_etcd_host_urls(false, 4001) => ['http://a:4001']
      hosts | oo_haproxy_backend_masters(8443) => [{'name': 'master0', 'address': '192.0.2.1:8443', 'opts': 'check'}, {'name': 'master1', 'address': '192.0.2.2:8443', 'opts': 'check'}]
      8443 | lib_utils_oo_loadbalancer_frontends(hosts, 'true', 9443) => [{'name': 'atomic-openshift-api', 'mode': 'tcp', 'options': ['tcplog'], 'binds': ['*:8443'], 'default_backend': 'atomic-openshift-api'}, {'name': 'nuage-monitor', 'mode': 'tcp', 'options': ['tcplog'], 'binds': ['*:9443'], 'default_backend': 'nuage-monitor'}]
      8443 | lib_utils_oo_loadbalancer_backends(hosts[:1]) => [{'name': 'atomic-openshift-api', 'mode': 'tcp', 'option': 'tcplog', 'balance': 'source', 'servers': [{'name': 'master0', 'address': '192.0.2.1:8443', 'opts': 'check'}]}]
      hosts | oo_nodes_with_label('region', 'infra') | oo_collect('name') => ['a']
      {'openshift_router_selector': 's', 'other': 1} | oo_openshift_env => {'openshift_router_selector': 's', 'openshift_hosted_router_selector': 's'}
      idps | translate_idps('v1') => '- challenge: true\n  login: true\n  mappingMethod: claim\n  name: local\n  provider:\n    apiVersion: v1\n    file: /etc/origin/master/htpasswd\n    kind: HTPasswdPasswordIdentityProvider\n- challenge: false\n  login: false\n  mappingMethod: add\n  name: corp\n  provider:\n    apiVersion: v1\n    attributes:\n      id:\n      - dn\n      preferredUsername:\n      - uid\n    bindDN: d\n    ca: /etc/origin/master/corp_ldap_ca.crt\n    insecure: false\n    kind: LDAPPasswordIdentityProvider\n    url: ldap://l\n'
      [{'provider': {'kind': 'HTPasswdPasswordIdentityProvider', 'filename': 'f'}}] | lib_utils_mutate_htpass_provider => [{'provider': {'kind': 'HTPasswdPasswordIdentityProvider', 'file': '/etc/origin/master/htpasswd'}}]
      q('openshift_master_facts_default_predicates', short_version='3.7')[-2:] => [{'name': 'NoVolumeNodeConflict'}, {'name': 'Region', 'argument': {'serviceAffinity': {'labels': ['region']}}}]
      q('openshift_master_facts_default_priorities', short_version='latest')[-2:] => [{'name': 'TaintTolerationPriority', 'weight': 1}, {'name': 'Zone', 'argument': {'serviceAntiAffinity': {'label': 'zone'}}, 'weight': 2}]
