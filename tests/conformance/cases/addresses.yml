- name: ipaddr-every-query
  vars: |
    queries: ["", "6to4", "address", "address/prefix", "bool", "broadcast", "cidr", "gateway", "gw", "host", "host/prefix", "hostmask", "hostnet", "int", "ip", "ip/prefix", "ip_netmask", "ipv4", "ipv6", "link-local", "lo", "loopback", "multicast", "net", "netmask", "network", "network_id", "network/prefix", "network_netmask", "network_wildcard", "prefix", "private", "public", "revdns", "router", "size", "size_usable", "subnet", "type", "unicast", "version", "wildcard", "wrap", "0", "1", "-1", "300", "1.5", "10.0.0.0/8", "0.0.0.0/0", "2001:db8::/32", "10.1.2.3"]
    values: ["10.1.2.3", "10.1.2.3/32", "10.1.2.2/31", "10.1.2.3/31", "10.1.2.0/30", "10.1.2.1/30", "10.1.2.3/30", "10.0.0.0/8", "8.8.8.8/255.255.0.0", "10.1.2.3/0.0.0.255", "0.0.0.0/0", "0.0.0.0", "127.0.0.1/8", "169.254.1.1", "224.0.0.1", "224.0.0.0/3", "100.64.0.1", "192.0.0.9", "255.255.255.255", "128.0.0.0", "::", "::/0", "::1", "2001:db8::/64", "2001:DB8::1/127", "2001:db8::2/126", "2002:102:304::1/48", "2606:4700::1111", "fe80::1/10", "ff02::1", "::ffff:1.2.3.4/120", "::1.2.3.4", 167838211, "167838211/24", 4294967296, "5/64"]
  template: |
    {% for q in queries %}
    {{ q }}: {% for v in values %}{{ [v | ansible.utils.ipaddr(q)] }}{% endfor %}

    {% endfor %}

- name: ipaddr-usable-hosts
  vars: |
    values: ["10.1.2.3/32", "10.1.2.2/31", "10.1.2.3/31", "10.1.2.0/30", "10.1.2.1/30", "10.1.2.3/30", "10.0.0.0/8", "8.8.8.8/255.255.0.0", "10.1.2.3/0.0.0.255", "0.0.0.0/0", "127.0.0.1/8", "224.0.0.0/3", "::/0", "2001:db8::/64", "2001:DB8::1/127", "2001:db8::2/126", "2002:102:304::1/48", "fe80::1/10", "::ffff:1.2.3.4/120", "167838211/24", "5/64"]
  template: |
    {% for q in ['first_usable', 'last_usable', 'range_usable', 'next_usable', 'previous_usable'] %}
    {{ q }}: {% for v in values if v not in ['0.0.0.0/0', '::/0'] or q != 'previous_usable' %}{{ [v | ansible.utils.ipaddr(q)] }}{% endfor %}

    {% endfor %}

- name: ipaddr-inputs
  template: |
    {{ ['' | ansible.utils.ipaddr] }}
    {{ ['a.example' | ansible.utils.ipaddr] }}
    {{ ['10.1' | ansible.utils.ipaddr] }}
    {{ ['010.1.2.3' | ansible.utils.ipaddr] }}
    {{ ['10.1.2.3/' | ansible.utils.ipaddr] }}
    {{ ['10.1.2.3/33' | ansible.utils.ipaddr] }}
    {{ ['10.1.2.3/255.0.255.0' | ansible.utils.ipaddr] }}
    {{ [' 10.1.2.3' | ansible.utils.ipaddr] }}
    {{ ['10.1.2.3/ 8' | ansible.utils.ipaddr] }}
    {{ ['fe80::1%eth0' | ansible.utils.ipaddr] }}
    {{ ['[::1]' | ansible.utils.ipaddr] }}
    {{ ['1.2.3.4/8/8' | ansible.utils.ipaddr] }}
    {{ [0 | ansible.utils.ipaddr] }}
    {{ [-1 | ansible.utils.ipaddr] }}
    {{ [True | ansible.utils.ipaddr] }}
    {{ [False | ansible.utils.ipaddr] }}
    {{ ['0' | ansible.utils.ipaddr] }}
    {{ ['340282366920938463463374607431768211456' | ansible.utils.ipaddr] }}
    {{ [[none, 1.5, {}, ['10.0.0.1', 'x'], ['x'], 7] | ansible.utils.ipaddr] }}
    {{ [['10.0.0.0/0', '0.0.0.0'] | ansible.utils.ipaddr('prefix')] }}
    {{ ['10.0.0.1' | ansible.utils.ipaddr(none)] }}
    {{ ['10.0.0.1' | ansible.utils.ipaddr(version=6)] }}
    {{ [1 | ansible.utils.ipaddr(version='6')] }}
    {{ ['10.0.0.1/24' | ansible.utils.ipaddr(query='prefix', alias='x')] }}
    {{ ['x' | ansible.utils.ipaddr('nonsense')] }}
    {{ [['10.0.0.0/31', '10.0.0.1/31', '10.0.0.1/30', '10.0.0.2/30', '::1/127'] | ansible.utils.ipaddr('peer')] }}
    {{ [[1, 4294967296, '::2', '10.0.0.1'] | ansible.utils.ipv4] }}
    {{ [[1, 4294967296, '::2', '10.0.0.1'] | ansible.utils.ipv6] }}
    {{ [['10.0.0.1/24', '::2/64'] | ansible.utils.ipv4('address')] }}
    {{ [['::1', '::1/64', 5, none, ['::2', 'x'], '10.0.0.1/255.0.0.0'] | ansible.utils.ipwrap] }}
    {{ ['10.0.0.1/255.0.0.0' | ansible.utils.ipwrap] }}
    {{ ['2001:db8::1/64' | ansible.utils.ipwrap('address')] }}
    {{ ['2001:db8::1/64' | ansible.utils.ipwrap(query='address')] }}
    {{ ['::1' | ansible.utils.ipwrap(query='nonsense')] }}
    {{ [false | ansible.utils.ipwrap] }}

- name: ipaddr-inputs-rejected
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        ignore_errors: true
        tasks:
          - set_fact: {case_control: accepted}
          - set_fact: {case00: "x{{ [none | ansible.utils.ipaddr] }}"}
          - set_fact: {case01: "x{{ [1.5 | ansible.utils.ipaddr] }}"}
          - set_fact: {case02: "x{{ [{'a': 1} | ansible.utils.ipaddr] }}"}
          - set_fact: {case03: "x{{ ['10.0.0.1' | ansible.utils.ipaddr(colour=1)] }}"}
          - set_fact: {case04: "x{{ ['10.0.0.1' | ansible.utils.ipaddr('first_usable')] }}"}
          - set_fact: {case05: "x{{ ['10.0.0.1' | ansible.utils.ipaddr('peer')] }}"}
          - set_fact: {case06: "x{{ ['10.0.0.1' | ansible.utils.ipaddr('nonsense')] }}"}
          - set_fact: {case07: "x{{ ['10.0.0.1' | ansible.utils.ipaddr('v4')] }}"}
          - set_fact: {case08: "x{{ ['10.0.0.0/30' | ansible.utils.ipaddr('peer')] }}"}
          - set_fact: {case09: "x{{ ['10.0.0.1/24' | ansible.utils.ipaddr('peer')] }}"}
          - set_fact: {case10: "x{{ [5 | ansible.utils.ipwrap] }}"}
          - set_fact: {case11: "x{{ [none | ansible.utils.ipwrap] }}"}
          - copy: {content: "accepted: {{ q('varnames', '^case') }}", dest: "{{ root }}/etc/case"}

- name: subnets
  template: |
    {{ ['10.8.3.9/16' | ansible.utils.ipsubnet] }}
    {{ ['10.8.3.9/16' | ansible.utils.ipsubnet(24, 255)] }}
    {{ ['10.8.0.0/16' | ansible.utils.ipsubnet(24, 256)] }}
    {{ ['10.8.0.0/16' | ansible.utils.ipsubnet('24', '-256')] }}
    {{ ['10.8.0.0/16' | ansible.utils.ipsubnet(24, -257)] }}
    {{ ['10.8.0.0/16' | ansible.utils.ipsubnet(8, 0)] }}
    {{ ['10.8.0.0/16' | ansible.utils.ipsubnet(8, 1)] }}
    {{ ['10.8.0.0/16' | ansible.utils.ipsubnet(33)] }}
    {{ ['10.8.0.0/16' | ansible.utils.ipsubnet(16, index=0)] }}
    {{ ['10.8.3.9' | ansible.utils.ipsubnet(0)] }}
    {{ ['10.8.3.9' | ansible.utils.ipsubnet(18, 3)] }}
    {{ ['10.8.3.9' | ansible.utils.ipsubnet(18, -1)] }}
    {{ ['10.8.3.9' | ansible.utils.ipsubnet(18, -15)] }}
    {{ ['10.8.3.9' | ansible.utils.ipsubnet(8, 17)] }}
    {{ ['10.8.3.9' | ansible.utils.ipsubnet('10.8.0.0/16')] }}
    {{ ['10.8.3.8/30' | ansible.utils.ipsubnet('10.8.3.1/24')] }}
    {{ ['x' | ansible.utils.ipsubnet(24)] }}
    {{ ['2001:db8::/32' | ansible.utils.ipsubnet(112)] }}
    {{ ['2001:db8::/48' | ansible.utils.ipsubnet(64, -2)] }}
    {{ ['2001:db8:0:5::/64' | ansible.utils.ipsubnet('2001:db8::/48')] }}
    {{ ['10.0.0.1' | ansible.utils.ipmath('5')] }}
    {{ ['10.0.0.1' | ansible.utils.ipmath(2.0)] }}
    {{ ['::1' | ansible.utils.ipmath(amount=2 ** 100)] }}
    {{ ['10.0.0.77/24' | ansible.utils.nthhost(0)] }}
    {{ ['10.0.0.77' | ansible.utils.nthhost(0)] }}
    {{ ['10.0.0.0/24' | ansible.utils.nthhost('x')] }}
    {{ ['10.0.0.0/24' | ansible.utils.nthhost] }}
    {{ ['10.0.0.0/24' | ansible.utils.nthhost(-256)] }}
    {{ ['fd00::/8' | ansible.utils.nthhost(-1)] }}
    {{ ['x' | ansible.utils.nthhost(1)] }}
    {{ ['10.0.0.0/24' | ansible.utils.next_nth_usable(0)] }}
    {{ ['10.0.0.0/31' | ansible.utils.next_nth_usable(offset='1')] }}
    {{ ['10.0.0.1' | ansible.utils.next_nth_usable(1)] }}
    {{ ['x' | ansible.utils.next_nth_usable(1)] }}
    {{ ['10.0.0.9/24' | ansible.utils.previous_nth_usable(9)] }}
    {{ ['10.0.0.9/24' | ansible.utils.previous_nth_usable(-9)] }}
    {{ ['10.0.0.0/31' | ansible.utils.network_in_network('10.0.0.1')] }}
    {{ ['10.0.0.0/31' | ansible.utils.network_in_usable('10.0.0.1')] }}
    {{ ['10.0.0.1' | ansible.utils.network_in_usable('10.0.0.1')] }}
    {{ ['10.0.0.9/24' | ansible.utils.network_in_network('10.0.0.255')] }}
    {{ ['10.0.0.0/24' | ansible.utils.network_in_usable('10.0.0.255')] }}
    {{ ['10.0.0.0/24' | ansible.utils.network_in_usable('10.0.0.64/26')] }}
    {{ ['10.0.0.0/24' | ansible.utils.network_in_network('x')] }}
    {{ ['x' | ansible.utils.network_in_network('y')] }}
    {{ ['2001:db8::/32' | ansible.utils.network_in_network(test='2001:db8:1::/48')] }}
    {{ [['10.0.0.0/25', '10.0.0.0/23', 'x', 167772161] | ansible.utils.reduce_on_network('10.0.0.0/24')] }}
    {{ ['10.0.0.1,10.1.0.1' | ansible.utils.reduce_on_network('10.0.0.0/24')] }}
    {{ [['::2', '10.0.0.9/24', '::3', '10.0.2.7/24', '10.0.2.7/24', '10.0.3.1', '10.0.3.2', '0.0.0.0'] | ansible.utils.cidr_merge] }}
    {{ [['10.0.0.0/8', '10.1.0.0/16', '11.0.0.0/8', '12.0.0.0/8'] | ansible.utils.cidr_merge] }}
    {{ [['0.0.0.0/1', '128.0.0.0/1', '::/0'] | ansible.utils.cidr_merge] }}
    {{ ['10.0.0.0/25,10.0.0.128/25' | ansible.utils.cidr_merge] }}
    {{ [[] | ansible.utils.cidr_merge] }}
    {{ [[] | ansible.utils.cidr_merge('span')] }}
    {{ [['10.0.0.9/24'] | ansible.utils.cidr_merge('span')] }}
    {{ [['10.0.0.0/8', '10.0.1.0/24'] | ansible.utils.cidr_merge('span')] }}
    {{ [['10.0.0.0/8', '10.0.0.0/24'] | ansible.utils.cidr_merge('span')] }}
    {{ [['10.0.0.1', '10.0.0.1'] | ansible.utils.cidr_merge(action='span')] }}
    {{ ['10.0.0.0/30' | ansible.utils.usable_range] }}
    {{ ['10.0.0.1' | ansible.utils.usable_range] }}
    {{ ['2001:db8::/127' | ansible.utils.usable_range] }}

- name: subnets-rejected
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        ignore_errors: true
        tasks:
          - set_fact: {case_control: accepted}
          - set_fact: {case00: "x{{ ['10.8.0.0/16' | ansible.utils.ipsubnet(8)] }}"}
          - set_fact: {case01: "x{{ ['10.8.3.9' | ansible.utils.ipsubnet(32)] }}"}
          - set_fact: {case02: "x{{ ['10.8.3.9' | ansible.utils.ipsubnet(18, 14)] }}"}
          - set_fact: {case03: "x{{ ['10.9.3.0/24' | ansible.utils.ipsubnet('10.8.0.0/16')] }}"}
          - set_fact: {case04: "x{{ ['10.8.0.0/16' | ansible.utils.ipsubnet('x')] }}"}
          - set_fact: {case05: "x{{ ['10.0.0.1' | ansible.utils.ipmath(2.5)] }}"}
          - set_fact: {case06: "x{{ ['255.255.255.255' | ansible.utils.ipmath(1)] }}"}
          - set_fact: {case07: "x{{ ['::1' | ansible.utils.ipmath(-2)] }}"}
          - set_fact: {case08: "x{{ ['x' | ansible.utils.ipmath(1)] }}"}
          - set_fact: {case09: "x{{ ['10.0.0.1' | ansible.utils.ipmath] }}"}
          - set_fact: {case10: "x{{ ['10.0.0.0/24' | ansible.utils.nthhost(-257)] }}"}
          - set_fact: {case11: "x{{ ['10.0.0.9/24' | ansible.utils.previous_nth_usable] }}"}
          - set_fact: {case12: "x{{ [['10.0.0.1', '::1'] | ansible.utils.cidr_merge('span')] }}"}
          - set_fact: {case13: "x{{ [['x'] | ansible.utils.cidr_merge] }}"}
          - set_fact: {case14: "x{{ [['10.0.0.1'] | ansible.utils.cidr_merge('join')] }}"}
          - set_fact: {case15: "x{{ ['10.0.0.1/30' | ansible.utils.usable_range] }}"}
          - copy: {content: "accepted: {{ q('varnames', '^case') }}", dest: "{{ root }}/etc/case"}

- name: forms-and-hardware
  template: |
    {{ ['192.168.1.5' | ansible.utils.ip4_hex] }}
    {{ ['192.168.1.5' | ansible.utils.ip4_hex(':')] }}
    {{ ['192.168.1.5' | ansible.utils.ipcut(16)] }}
    {{ ['192.168.1.5' | ansible.utils.ipcut(-12)] }}
    {{ ['192.168.1.5' | ansible.utils.ipcut(0)] }}
    {{ ['192.168.1.5' | ansible.utils.ipcut(99)] }}
    {{ ['1234:4321:abcd:dcba::17' | ansible.utils.ipcut(-80)] }}
    {{ ['1234:4321:abcd:dcba::17' | ansible.utils.ipcut(amount=40)] }}
    {{ ['2001:db8::1' | ansible.utils.ipv6form('expand')] }}
    {{ ['2001:0db8:0:0:1:0:0:1' | ansible.utils.ipv6form('compress')] }}
    {{ ['::ffff:1.2.3.4' | ansible.utils.ipv6form('compress')] }}
    {{ ['2001:db8::1' | ansible.utils.ipv6form('x509')] }}
    {{ ['10.0.0.1' | ansible.utils.ipv6form('expand')] }}
    {{ ['fd00::/64' | ansible.utils.slaac('c2:31:b3:83:bf:2b')] }}
    {{ ['fd00::5/48' | ansible.utils.slaac('00-11-22-33-44-55-66-77')] }}
    {{ ['fd00::/64' | ansible.utils.slaac('x')] }}
    {{ ['fd00::/64' | ansible.utils.slaac] }}
    {{ ['10.0.0.0/8' | ansible.utils.slaac('c2:31:b3:83:bf:2b')] }}
    {{ ['1a:2b:3c:4d:5e:6f' | ansible.utils.macaddr('cisco')] }}
    {{ ['x' | ansible.utils.macaddr] }}
    {{ ['x' | ansible.utils.hwaddr('bool')] }}
    {{ ['00-11-22-33-44-55-66-77' | ansible.utils.hwaddr('int')] }}
    {{ ['0a:2B:03:4d:5e:06' | ansible.utils.hwaddr('')] }}
    {{ ['0a:2B:03:4d:5e:06' | ansible.utils.hwaddr('bare')] }}
    {{ ['0a:2B:03:4d:5e:06' | ansible.utils.hwaddr('bool')] }}
    {{ ['0a:2B:03:4d:5e:06' | ansible.utils.hwaddr('int')] }}
    {{ ['0a:2B:03:4d:5e:06' | ansible.utils.hwaddr('cisco')] }}
    {{ ['0a:2B:03:4d:5e:06' | ansible.utils.hwaddr('eui48')] }}
    {{ ['0a:2B:03:4d:5e:06' | ansible.utils.hwaddr('win')] }}
    {{ ['0a:2B:03:4d:5e:06' | ansible.utils.hwaddr('linux')] }}
    {{ ['0a:2B:03:4d:5e:06' | ansible.utils.hwaddr('pgsql')] }}
    {{ ['0a:2B:03:4d:5e:06' | ansible.utils.hwaddr('postgresql')] }}
    {{ ['0a:2B:03:4d:5e:06' | ansible.utils.hwaddr('psql')] }}
    {{ ['0a:2B:03:4d:5e:06' | ansible.utils.hwaddr('unix')] }}
    {{ [['a-b-c-d-e-f', '1a2b.3c4d.5e6f', '1a2b3c:4d5e6f', '1A2B3C4D5E6F', '001122334455', 255] | map('ansible.utils.hwaddr', 'linux')] }}
    {{ [['1a:2b-3c:4d:5e:6f', '1a:2b', '', '00:00:00:00:00:00'] | map('ansible.utils.hwaddr')] }}

- name: forms-and-hardware-rejected
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        ignore_errors: true
        tasks:
          - set_fact: {case_control: accepted}
          - set_fact: {case00: "x{{ ['::1' | ansible.utils.ip4_hex] }}"}
          - set_fact: {case01: "x{{ ['10.0.0.0/8' | ansible.utils.ip4_hex] }}"}
          - set_fact: {case02: "x{{ ['::1' | ansible.utils.ipv6form('short')] }}"}
          - set_fact: {case03: "x{{ ['::1/64' | ansible.utils.ipv6form('expand')] }}"}
          - set_fact: {case04: "x{{ ['x' | ansible.utils.hwaddr('linux')] }}"}
          - set_fact: {case05: "x{{ ['1a:2b:3c:4d:5e:6f' | ansible.utils.hwaddr('x')] }}"}
          - set_fact: {case06: "x{{ ['10-11-22-33-44-55-66-77' | ansible.utils.hwaddr('linux')] }}"}
          - copy: {content: "accepted: {{ q('varnames', '^case') }}", dest: "{{ root }}/etc/case"}

- name: tests
  vars: |
    values: ["10.1.2.3", "10.1.2.3/8", "10.0.0.0/8", "10.0.0.0/255.0.0.0", "10.0.0.0/0.0.0.255", "8.8.8.8", "100.64.0.1", "127.0.0.2", "224.0.0.1", "240.0.0.1", "0.0.0.0", "255.255.255.0", "255.255.255.255", "240.0.0.0", "0.0.0.255", "::", "::1", "fe80::1%eth0", "2001:db8::/32", "2001::1", "2002::1", "2606:4700::1", "ff02::1", "fd00::1", "4000::1", "::ffff:10.0.0.1", "::ffff:8.8.8.8", "1a:2b:3c:4d:5e:6F", "1a2b.3c4d.5e6f", "1A-2b-3c:4d:5e:6f", "1a2b3c4d5e6f", "x", ""]
  template: |
    {{ [values | select('ansible.utils.ip')] }}
    {{ [values | select('ansible.utils.ip_address')] }}
    {{ [values | select('ansible.utils.ipv4')] }}
    {{ [values | select('ansible.utils.ipv4_address')] }}
    {{ [values | select('ansible.utils.ipv4_hostmask')] }}
    {{ [values | select('ansible.utils.ipv4_netmask')] }}
    {{ [values | select('ansible.utils.ipv6')] }}
    {{ [values | select('ansible.utils.ipv6_address')] }}
    {{ [values | select('ansible.utils.ipv6_ipv4_mapped')] }}
    {{ [values | select('ansible.utils.ipv6_sixtofour')] }}
    {{ [values | select('ansible.utils.ipv6_teredo')] }}
    {{ [values | select('ansible.utils.loopback')] }}
    {{ [values | select('ansible.utils.mac')] }}
    {{ [values | select('ansible.utils.multicast')] }}
    {{ [values | select('ansible.utils.private')] }}
    {{ [values | select('ansible.utils.public')] }}
    {{ [values | select('ansible.utils.reserved')] }}
    {{ [values | select('ansible.utils.unspecified')] }}
    {{ [values | select('ansible.utils.in_network', '10.0.0.0/8')] }}
    {{ [values | select('ansible.utils.subnet_of', '2000::/3')] }}
    {{ [values | select('ansible.utils.supernet_of', '10.0.0.0/24')] }}
    {{ [values | select('ansible.utils.in_any_network', ['10.0.0.0/8', '10.1.0.0/16', 'x'])] }}
    {{ [values | select('ansible.utils.in_one_network', ['10.0.0.0/8', '10.1.0.0/16'])] }}
    {{ ['10.0.0.1' is ansible.utils.in_network('10.0.0.1/8')] }}
    {{ [5 is ansible.utils.ip] }}
    {{ [none is ansible.utils.ipv4] }}

- name: tests-rejected
  vars: |
    values: ["10.1.2.3", "10.1.2.3/8", "10.0.0.0/8", "10.0.0.0/255.0.0.0", "10.0.0.0/0.0.0.255", "8.8.8.8", "100.64.0.1", "127.0.0.2", "224.0.0.1", "240.0.0.1", "0.0.0.0", "255.255.255.0", "255.255.255.255", "240.0.0.0", "0.0.0.255", "::", "::1", "fe80::1%eth0", "2001:db8::/32", "2001::1", "2002::1", "2606:4700::1", "ff02::1", "fd00::1", "4000::1", "::ffff:10.0.0.1", "::ffff:8.8.8.8", "1a:2b:3c:4d:5e:6F", "1a2b.3c4d.5e6f", "1A-2b-3c:4d:5e:6f", "1a2b3c4d5e6f", "x", ""]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        ignore_errors: true
        tasks:
          - set_fact: {case_control: accepted}
          - set_fact: {case00: "x{{ [5 is ansible.utils.mac] }}"}
          - copy: {content: "accepted: {{ q('varnames', '^case') }}", dest: "{{ root }}/etc/case"}
