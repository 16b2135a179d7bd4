# More of each kind in edges.yml.

- name: assemble-delimiters-on-either-side
  files:
    files/parts/1: "one\n"
    files/parts/2: two
    base/etc/parts/1: "one\n"
    base/etc/parts/2: two
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - assemble: {src: parts, dest: "{{ root }}/etc/local{{ item.0 }}", delimiter: "{{ item.1 }}", remote_src: false}
            with_indexed_items: ["--\n", "--", '--\n']
          - assemble: {src: "{{ root }}/etc/parts", dest: "{{ root }}/etc/remote", delimiter: "--\n"}

- name: modes-in-results
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {copy: {dest: "{{ root }}/etc/a", content: x, mode: "4755"}, register: special}
          - {file: {path: "{{ root }}/etc/a", mode: "0600"}, register: plain}
          - {file: {path: "{{ root }}/etc/d", state: directory, mode: "1777"}}
          - {stat: {path: "{{ root }}/etc/d"}, register: seen}
          - copy: {dest: "{{ root }}/etc/out", content: "x {{ special.mode }} {{ plain.mode }} {{ seen.stat.mode }}"}

- name: commands-in-check-mode
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        check_mode: true
        tasks:
          - {shell: "true", register: dry}
          - {shell: "true", register: wet, check_mode: false}
          - copy: {dest: "{{ root }}/etc/out", content: "x {{ dry is skipped }} {{ dry is changed }} {{ wet is skipped }}"}
            check_mode: false

- name: a-missing-include-goes-to-rescue-and-always
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - block:
              - include_tasks: absent.yml
              - copy: {dest: "{{ root }}/etc/never", content: x}
            rescue:
              - copy: {dest: "{{ root }}/etc/rescued", content: x}
            always:
              - copy: {dest: "{{ root }}/etc/always", content: x}

- name: add-host-again-with-something-new
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - add_host: {name: spare, groups: "{{ item }}"}
            loop: [a, b, a]
            register: added
          - copy: {dest: "{{ root }}/etc/out", content: "x {{ added.results | map(attribute='changed') | list }}"}

- name: a-condition-that-a-variable-holds
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {checks: {ip: ip is defined}}
        tasks:
          - {copy: {dest: "{{ root }}/etc/out", content: x}, when: "{{ checks.ip }}"}

- name: a-missing-key-in-the-failure-message
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {conf: {a: 1}}
        tasks:
          - block:
              - debug: {msg: "{{ conf.b }}"}
            rescue:
              - copy: {dest: "{{ root }}/etc/out", content: "x {{ \"has no attribute 'b'\" in ansible_failed_result.msg }}"}
          - {debug: {var: nope}, register: shown}
          - copy: {dest: "{{ root }}/etc/shown", content: "x {{ shown.nope.split(':')[0] }}"}

- name: binary-values
  vars: |
    blob: !!binary |
      /wBo
      aQ==
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - copy: {dest: "{{ root }}/etc/blob", content: !!binary /wBoaQ==}
          - copy: {dest: "{{ root }}/etc/text", content: "x {{ blob | b64encode }} {{ blob | length }}"}

- name: line-statements-and-comments
  template: |
    #jinja2: line_statement_prefix:"%", line_comment_prefix:"##"
    top {{ 7
    % 4 }}
      % for n in [1,
                  2]:

    n={{ n }} ## why
    ## alone
    % endfor
    100% {{ '##' }}

- name: wide-spaces
  template: "{%\u00a0if true\u2003%}a\u00a0b {{ 'c\u00a0d' }}\u00a0{%- endif %}|\n"

- name: index-of-and-paths
  vars: |
    ports: [{name: a, port: 80}, {name: b, port: 443}, {name: c}]
    tree: {a: {b c: [1, {}], d: []}, e: null}
  template: |
    {{ [1, 2, 1] | ansible.utils.index_of('eq', 1) }} {{ [1, 2] | ansible.utils.index_of('!=', 1, wantlist=true) }} {{ [1] | ansible.utils.index_of('eq', 3) }}
    {{ ports | ansible.utils.index_of('>', 100, 'port') }} {{ ports | ansible.utils.index_of('not match', 'a', 'name') }} {{ ports | ansible.utils.index_of('in', ['a', 'c'], 'name') }}
    {{ lookup('ansible.utils.index_of', [1, 2], 'eq', 2) }} {{ query('ansible.utils.index_of', [2, 2], 'eq', 2) }}
    {{ tree | ansible.utils.to_paths }} {{ [1] | ansible.utils.to_paths(prepend='l') }} {{ lookup('ansible.utils.to_paths', tree.a) }}
    {{ tree | ansible.utils.get_path("a['b c'][0]") }} {{ lookup('ansible.utils.get_path', tree, 'a.d') }}

- name: update-fact-paths
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {conf: {ports: [80], a.b: {c: 1}}}
        tasks:
          - ansible.utils.update_fact:
              updates:
                - {path: "conf.ports[1]", value: 443}
                - {path: "conf.ports.0", value: 81}
                - {path: "conf['a.b'].d", value: [2]}
            register: new
          - copy: {dest: "{{ root }}/etc/out", content: "x {{ new.conf }} {{ new.changed }}"}

- name: dependent-loops
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {sites: {b: [2, 3], a: [1]}}
        tasks:
          - lineinfile: {path: "{{ root }}/etc/out", line: "{{ item.site.key }} {{ item.port }} {{ item.side }}", create: true}
            with_community.general.dependent:
              - site: "{{ sites }}"
              - port: item.site.value
              - side: [in]

- name: merge-variables-of-other-hosts
  files:
    host_vars/node2.yml: "{b_ports: [2], a_ports: ['{{ ip }}']}\n"
    host_vars/master1.yml: "{a_ports: [0]}\n"
  template: |
    x {{ lookup('community.general.merge_variables', '_ports$', groups=['all']) }}
    {{ lookup('community.general.merge_variables', '_ports$', groups=['masters'], initial_value=[9]) }}

- name: types-and-plain-yaml
  vars: |
    shared: [1]
  template: |
    {{ {'a': 1, 'b': [2.0]} | community.general.reveal_ansible_type }} {{ [1, 2.0] | community.general.reveal_ansible_type({'int': 'n', 'float': 'n'}) }}
    {{ [] is community.general.ansible_type(['list', 'dict']) }} {{ [true] is community.general.ansible_type('list[int]') }}
    {{ {'b': shared, 'a': shared} | community.general.to_yaml }}{{ {'a': {'b': 1}} | community.general.to_nice_yaml(indent=4) }}

- name: config-lookup-of-no-such-setting
  template: |
    {{ lookup('config', 'NO_SUCH_KNOB') }}
  error_names: [NO_SUCH_KNOB]
