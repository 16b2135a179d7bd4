- name: literal-numbers
  kind: inventory
  sources: [hosts]
  files:
    hosts: |
      node1
      [all:vars]
      zeros=00
      grouped_zeros=0_0
      padded_float=06.5
      padded_exponent=09e1
      binary=0B1_01
      hex_grouped=0x_fF
      hex_with_e=0xe+1
      bad_hex=0xg
      double_underscore=1__0
      trailing_underscore=1_
      underscore_point=1._5
      signed_exponent=1.5E-3
      bare_exponent=1e
      commit=1234e56
      spaced_sign=- 5
      double_sign=--5
      parenthesised=-(5)
      negative_true=-True
      negative_zero=-0.0
      range=10-20
      date=2020-01-02
      time=12:30
      size=10G
      long=10L
      imaginary=007J
      complex=1-2j
      negative_imaginary=-1.5j
      dots=...
      point=.
      infinity=inf

- name: literal-strings
  kind: inventory
  sources: [hosts]
  files:
    hosts: |
      node1
      [all:vars]
      triple='''it's'''
      empty_triple=""""""
      escapes="\x41\101\u00e9\q\\\""
      bad_escape="\x4"
      windows="C:\Users\me"
      raw_quote=r'a\'b'
      mixed=b'a' 'b'
      format=f'a'
      unclosed="abc
      trailing="a" b
      hash="a # b" # c
      only_comment=# nothing
      template_inside="{{ a }}" "{{ b }}"
      name_like=Trueish

- name: literal-collections
  kind: inventory
  sources: [hosts]
  files:
    hosts: |
      node1
      [all:vars]
      trailing_comma=[1, 2,]
      one_tuple=1,
      parenthesised=(1)
      empty_tuple=()
      strings="a", "b"
      bare_words=a,b
      double_comma=[1,,2]
      nested=[{'a': (1, [2])}, {}]
      repeated_key={'a': 1, 'b': 2, 'a': 3}
      number_keys={1: 'a', None: 'b', 2.5: 'c'}
      one_item_set={'a'}
      empty_set=set()
      lower_null={'a': null}
      templated=['{{ a }}', "b"]
      template_with_string={{ 'a' | upper }}
      addresses=10.0.0.1,10.0.0.2
      versions=1.1,1.20
      unclosed=[1, 2

- name: literal-template-that-reads-as-a-set
  kind: inventory
  sources: [hosts]
  error_names: ["hosts:3"]
  files:
    hosts: |
      node1
      [all:vars]
      a={{ 'text' }}

- name: host-line-splitting
  kind: inventory
  sources: [hosts]
  files:
    hosts: |
      "quoted host" a="x\"y" b='x\y' c="x\y" d=x\#y "e=f g" =h
      node1 lead=" 5" trail="5 " semi=a;b ;c=d
      node2#comment
      node3 a='it'"'"'s' b="\\n"

- name: host-line-ends-in-a-backslash
  kind: inventory
  sources: [hosts]
  error_names: ["hosts:1"]
  files:
    hosts: |
      node1 a=1 \
        b=2

- name: ports-need-a-valid-name
  kind: inventory
  sources: [hosts]
  files:
    hosts: |
      [nodes]
      a_:22
      -b:22
      c.:22
      d:ssh
      e:0
      f:022
      _g_1:22
      me@h:22
      [i]:22
      [192.0.2.1]:22
      ::1
      fe80::1%eth0
      [2001:db8::[1:2]]:22
      2001:db8::[a:c]
      é:22
      later
      later:22

- name: range-forms
  kind: inventory
  sources: [hosts]
  files:
    hosts: |
      [nodes]
      [1:2]a
      b[00:10:5]
      c[1:02]
      d[5:1:-2]
      e[-1:1]
      f[A:C]
      g[0:0]
      h[1:2][a:b]
      i[3:1][1:2]
      j[98:101]
      k[1:2:5]

- {name: range-without-an-end, kind: inventory, sources: [hosts], error_names: ["a[1:]"], files: {hosts: "a[1:]\n"}}
- {name: range-of-one-bound, kind: inventory, sources: [hosts], error_names: ["a[1]"], files: {hosts: "a[1]\n"}}
- {name: range-with-a-dash, kind: inventory, sources: [hosts], error_names: ["a[1-3]"], files: {hosts: "a[1-3]\n"}}
- {name: range-of-unequal-width, kind: inventory, sources: [hosts], error_names: ["a[01:100]"], files: {hosts: "a[01:100]\n"}}
- {name: range-of-backward-letters, kind: inventory, sources: [hosts], error_names: ["a[c:a]"], files: {hosts: "a[c:a]\n"}}
- {name: range-of-letter-and-number, kind: inventory, sources: [hosts], error_names: ["a[a:5]"], files: {hosts: "a[a:5]\n"}}
- {name: range-with-step-zero, kind: inventory, sources: [hosts], error_names: ["a[1:3:0]"], files: {hosts: "a[1:3:0]\n"}}
- {name: header-with-spaces, kind: inventory, sources: [hosts], error_names: [my nodes], files: {hosts: "[my nodes]\na\n"}}
- {name: header-with-semicolon-comment, error_names: ["expected `name=value` after the host, not ';'"], kind: inventory, sources: [hosts], files: {hosts: "[nodes] ; workers\na\n"}}
- {name: host-ends-in-a-colon, kind: inventory, sources: [hosts.ini], error_names: [hosts.ini], files: {hosts.ini: "[nodes]\nnode1:\n"}}
- {name: vars-line-without-equals, kind: inventory, sources: [hosts], error_names: [zone], files: {hosts: "[a]\n[a:vars]\nzone east\n"}}
- {name: child-with-variables, kind: inventory, sources: [hosts], error_names: ["b x=1"], files: {hosts: "[b]\n[a:children]\nb x=1\n"}}
- {name: child-is-a-host, kind: inventory, sources: [hosts], error_names: [node1], files: {hosts: "node1\n[a:children]\nnode1\n"}}
- {name: child-has-only-vars, kind: inventory, sources: [hosts], error_names: [bee], files: {hosts: "[a:children]\nbee\n[bee:vars]\nx=1\n"}}
- {name: child-of-itself, kind: inventory, sources: [hosts], error_names: [loop], files: {hosts: "[loop:children]\nloop\n"}}
- {name: all-as-a-child, kind: inventory, sources: [hosts], error_names: [top], files: {hosts: "[top:children]\nall\n"}}
- {name: priority-is-not-a-number, kind: inventory, sources: [hosts], error_names: [ansible_group_priority], files: {hosts: "[a]\n[a:vars]\nansible_group_priority=high\n"}}

- name: explicit-hosts-section-and-children-of-all
  kind: inventory
  sources: [hosts]
  files:
    hosts: |
      [early:hosts]
      node1
      [all:children]
      late
      early
      [late]
      node2
      [other]
      [other:children]
      late
      late

- name: depth-is-the-longest-way-down
  kind: inventory
  sources: [hosts]
  files:
    hosts: |
      [a]
      node1
      [z]
      node1
      [top:children]
      a
      z
      middle
      [middle:children]
      a
      [a:vars]
      who=a
      [z:vars]
      who=z
      ansible_group_priority="50"

- name: ungrouped-with-a-child
  kind: inventory
  sources: [hosts]
  files:
    hosts: |
      node3
      [sub]
      node1
      node2
      [ungrouped:children]
      sub
      [ungrouped:vars]
      a=1

- name: host-named-before-its-group-exists
  kind: inventory
  sources: [hosts]
  files:
    hosts: |
      [first]
      db own=1
      [db]
      db shared=1
      db2

- name: host-in-all-named-like-a-group
  kind: inventory
  sources: [hosts]
  files:
    hosts: |
      [all]
      db
      [db]
      db2

- name: magic-names-are-not-listed
  kind: inventory
  sources: [hosts]
  files:
    hosts: |
      localhost ansible_connection=local inventory_hostname=x groups=1 role_name=r ansible_forks=2 omit=o ansible_group_priority=3
      127.0.0.1

- name: lone-carriage-returns
  kind: inventory
  sources: [hosts]
  files:
    hosts: "[nodes]\rnode1 a=1\rnode2\r"

- name: ini-in-a-file-named-yml
  kind: inventory
  files:
    inventory.yml: |
      [nodes]
      node1 a=1
