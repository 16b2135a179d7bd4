- name: comma-list
  kind: inventory
  sources: ["a, b:2222,[2001:db8::1]:22,c[1:2],a:23,", hosts]
  files:
    hosts: "[nodes]\nb x=1\n"

- name: comma-list-with-ranges
  kind: inventory
  sources: ["a[1:2]:22,b"]
  files:
    ansible.cfg: "[inventory]\nenable_plugins = advanced_host_list, ini\n"

- name: inventory-named-in-the-configuration
  kind: inventory
  sources: []
  files:
    ansible.cfg: "[defaults]\ninventory = one, sub/two ; both\n"
    one: "a\n"
    sub/two: "b\n"

- name: configuration-elsewhere
  kind: inventory
  sources: []
  env: {ANSIBLE_CONFIG: etc}
  files:
    ansible.cfg: "[defaults]\ninventory = wrong\n"
    etc/ansible.cfg: "[defaults]\ninventory: hosts\n"
    etc/hosts: "a\n"

- name: merged-dictionaries
  kind: inventory
  sources: [hosts, more.yml]
  args: [-e, '{"d": {"extra": 1}}', -e, '{"d": {"deep": {"extra": 2}}}']
  files:
    ansible.cfg: "[defaults]\nhash_behaviour = merge\n"
    hosts: |
      [nodes]
      node1 d="{'host': 1}"
      [nodes:vars]
      d={'first': 1, 'list': [1]}
      d={'second': 1}
    more.yml: |
      nodes:
        hosts: {node1: {d: {again: 1}}}
    group_vars/all/a.yml: "d: {deep: {a: 1}, list: [2]}\ntemplated: {a: 1}\n"
    group_vars/all/b.yml: "d: {deep: {b: 1}}\n"
    host_vars/node1.yml: "templated: '{{ d }}'\n"

- name: extra-variables-in-every-form
  kind: inventory
  sources: [hosts]
  args:
    - -e
    - a=1 b="two words" c='x\ty' d={{ e | f('g h') }} i= j=k=l m\=n=o
    - -e
    - "{p: yes, q: [1]}"
    - -e
    - "@more.yml"
    - -e
    - "stray"
  files:
    hosts: "node1 a=0\n"
    more.yml: "r: 0644\n"

- {name: extra-file-without-at, kind: inventory, sources: ["a,"], args: [-e, ./v.yml], error_names: ["@"], files: {v.yml: "a: 1\n"}}
- {name: extra-file-is-empty, kind: inventory, sources: ["a,"], args: [-e, "@v.yml"], error_names: [v.yml], files: {v.yml: ""}}
- {name: extra-file-is-missing, kind: inventory, sources: ["a,"], args: [-e, "@v.yml"], error_names: [v.yml]}
- {name: extra-list, error_names: ["extra variables must be a mapping"], kind: inventory, sources: ["a,"], args: [-e, "[1]"]}
- {name: extra-unclosed-quote, error_names: ["a quote or a template tag is not closed"], kind: inventory, sources: ["a,"], args: [-e, "a='b"]}

- name: valid-group-names-are-forced
  kind: inventory
  sources: [hosts, more.yml]
  env: {ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS: silently}
  files:
    hosts: "[web-servers]\na\n[web-servers:vars]\nx=1\n[2nd.dc]\nb\n"
    more.yml: "top: {children: {web-servers: {hosts: {c: }}}}\n"
    group_vars/web_servers.yml: "y: 1\n"

- name: ignored-names-are-configured
  kind: inventory
  sources: [inv]
  files:
    ansible.cfg: "[inventory]\nignore_extensions = .old\nignore_patterns = ^draft, \\d$\n"
    inv/a.txt: "a\n"
    inv/b.old: "b\n"
    inv/draft-c: "c\n"
    inv/d1: "d\n"

- name: duplicate-keys-are-an-error
  kind: inventory
  sources: [hosts]
  env: {ANSIBLE_DUPLICATE_YAML_DICT_KEY: error}
  error_names: [all.yml]
  files:
    hosts: "a\n"
    group_vars/all.yml: "x: 1\nx: 2\n"

- name: extensions-are-configured
  kind: inventory
  sources: [hosts]
  files:
    ansible.cfg: "[defaults]\nyaml_valid_extensions = .vars, .yml\n"
    hosts: "a\n"
    group_vars/all.vars: "x: 1\n"
    host_vars/a.yaml: "y: 1\n"

- name: vars-of-unused-groups-are-not-read
  kind: inventory
  sources: [hosts]
  files:
    hosts: "a\n[empty]\n"
    group_vars/empty.yml: "{ broken"
    group_vars/ungrouped.yml: "x: 1\n"
    host_vars/nobody.yml: "{ broken"

- name: vars-of-hosts-outside-the-limit-are-not-read
  kind: inventory
  sources: [hosts]
  args: [--limit, a]
  files:
    hosts: "a\n[prod]\nb\n"
    group_vars/prod.yml: "$ANSIBLE_VAULT;1.1;AES256\n3030\n"
    host_vars/b.yml: "{ broken"

- name: vars-directories-with-dots
  kind: inventory
  sources: [hosts]
  files:
    hosts: "[nodes]\na.example.com\nb/c\n"
    group_vars/nodes.yml/inner.yml: "in_named_directory: 1\n"
    group_vars/all/conf.d/x.yml: "in_dotted_directory: 1\n"
    group_vars/all/UPPER.YML: "upper: 1\n"
    group_vars/all/false.yml: "false\n"
    host_vars/a.example.com: "bare: 1\n"
    host_vars/b/c.yml: "nested: 1\n"

- {name: vars-file-is-text, kind: inventory, sources: [hosts], error_names: [all], files: {hosts: "a\n", group_vars/all: "x=1\n"}}
- {name: group-vars-is-a-file, kind: inventory, sources: [hosts], files: {hosts: "a\n", group_vars: "x: 1\n"}}
- {name: directory-of-ignored-files, error_names: ["inv holds no inventory file"], kind: inventory, sources: [inv], files: {inv/README.md: "a\n"}}

- name: toml
  kind: inventory
  sources: [hosts.toml]
  files:
    hosts.toml: |
      [all.vars]
      release = 3.10
      url = "https://{{ name }}"
      [nodes]
      children = ["gpu"]
      vars = { mode = 0o644, big = 1_000, day = 2020-01-02, at = 2020-01-02T03:04:05Z }
      [nodes.hosts]
      "z[1:2]:22" = {}
      a = { on = true, ports = [80, 443], labels.zone = "east" }
      [gpu.hosts.b]
      ratio = -1e3

- {name: toml-children-are-a-table, kind: inventory, sources: [hosts.toml], error_names: [hosts.toml], files: {hosts.toml: "[a.children.b]\n"}}
- {name: toml-is-invalid, kind: inventory, sources: [hosts.toml], error_names: [hosts.toml], files: {hosts.toml: "[a]\nnode1\n"}}
