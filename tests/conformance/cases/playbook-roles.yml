- name: duplicates
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        roles:
          - once
          - {role: once}
          - {role: once, vars: {a: 1}}
          - {role: once, tags: x}
          - {role: once, when: true}
          - {name: once, b: 1}
          - {role: once, b: 1}
          - many
          - many
          - {role: parent, when: false}
          - parent
        tasks:
          - import_role: {name: once}
          - include_role: {name: once}
          - include_role: {name: once, allow_duplicates: false}
          - include_role: {name: parent}
      - hosts: node1
        gather_facts: false
        roles: [once]
        tasks:
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
    roles/once/tasks/main.yml: |
      - set_fact: {log: "{{ log | default([]) + ['once'] }}"}
    roles/many/meta/main.yml: |
      allow_duplicates: true
      galaxy_info: {author: nobody}
    roles/many/tasks/main.yaml: |
      - set_fact: {log: "{{ log | default([]) + ['many'] }}"}
    roles/parent/meta/main.yml: |
      dependencies: [child]
    roles/parent/tasks/main.yml: |
      - set_fact: {log: "{{ log | default([]) + ['parent'] }}"}
    roles/child/tasks/main.yml: |
      - set_fact: {log: "{{ log | default([]) + ['child'] }}"}

- name: variables-along-dependencies
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {e: play}
        pre_tasks:
          - set_fact: {log: "{{ log | default([]) + [a, b, c, d, e] }}"}
        roles:
          - {role: parent, p: param, vars: {v: entry}}
        tasks:
          - set_fact: {log: "{{ log | default([]) + [p is defined, v is defined, q is defined, role_names, ansible_dependent_role_names, ansible_role_names | sort] }}"}
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
    roles/parent/meta/main.yml: |
      dependencies:
        - {role: child, q: "{{ a }}"}
    roles/parent/defaults/main.yml: |
      {a: parent, b: parent}
    roles/parent/vars/main.yml: |
      {d: parent}
    roles/parent/tasks/main.yml: |
      - set_fact: {log: "{{ log | default([]) + [a, b, c, d, e, p, v, q is defined] }}"}
    roles/child/defaults/main/one.yml: |
      {a: child, c: one}
    roles/child/defaults/main/two.yml: |
      {c: two}
    roles/child/vars/main.yml: |
      {d: child, e: child}
    roles/child/tasks/main.yml: |
      - set_fact: {log: "{{ log | default([]) + [a, b, c, d, e, p, v, q] }}"}
      - template: {src: t.j2, dest: "{{ root }}/etc/t"}
    roles/parent/templates/t.j2: |
      the parent's, for {{ role_path | basename }}

- name: include-role-options
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - set_fact: {a: fact}
          - include_role: {name: app, defaults_from: other, vars_from: other.yml, tasks_from: sub/other}
            vars: {a: passed}
          - import_role: {name: app, tasks_from: sub/other, public: false}
            vars: {a: passed}
          - set_fact: {log: "{{ log | default([]) + [d is defined, v is defined] }}"}
          - include_role: {name: "{{ item }}", public: true, apply: {vars: {applied: 1}}}
            loop: [app]
          - set_fact: {log: "{{ log | default([]) + [d, v, item is defined] }}"}
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
    roles/app/defaults/main.yml: |
      d: main
    roles/app/defaults/other.yml: |
      d: other
    roles/app/vars/main.yml: |
      v: main
    roles/app/vars/other.yml: |
      v: other
    roles/app/tasks/main.yml: |
      - set_fact: {log: "{{ log | default([]) + [item, applied] }}"}
    roles/app/tasks/sub/other.yml: |
      - set_fact: {log: "{{ log | default([]) + [a, d, v] }}"}

- name: role-inside-a-role
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        roles:
          - {role: outer, p: param}
        tasks:
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
    roles/outer/defaults/main.yml: |
      {a: outer, b: outer}
    roles/outer/vars/main.yml: |
      {c: outer, d: outer}
    roles/outer/tasks/main.yml: |
      - include_role: {name: middle}
        vars: {p: passed, c: passed}
      - import_role: {name: inner}
        vars: {d: passed}
    roles/middle/tasks/main.yml: |
      - include_role: {name: inner}
    roles/inner/defaults/main.yml: |
      {a: inner}
    roles/inner/vars/main.yml: |
      {d: inner}
    roles/inner/tasks/main.yml: |
      - set_fact: {log: "{{ log | default([]) + [a, b, c, d, p, ansible_parent_role_names, ansible_role_name, ansible_search_path[:-1] | map('basename') | list] }}"}

- name: where-roles-are-found
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {chosen: shared}
        collections: [acme.base]
        roles:
          - "{{ chosen }}"
          - group/nested
          - beside
          - acme.base.motd
          - motd
        tasks:
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
    ansible.cfg: |
      [defaults]
      roles_path = vendor
    vendor/shared/tasks/main.yml: |
      - set_fact: {log: "{{ log | default([]) + [role_name] }}"}
    roles/group/nested/meta/main.yml: |
      dependencies: [sibling]
    roles/group/nested/tasks/main.yml: |
      - set_fact: {log: "{{ log | default([]) + [role_name] }}"}
    roles/group/sibling/tasks/main.yml: |
      - set_fact: {log: "{{ log | default([]) + [role_name] }}"}
    beside/tasks/main.json: |
      [{"set_fact": {"log": "{{ log + [role_name] }}"}}]
    collections/ansible_collections/acme/base/roles/motd/meta/main.yml: |
      dependencies: [common]
    collections/ansible_collections/acme/base/roles/motd/tasks/main.yml: |
      - set_fact: {log: "{{ log | default([]) + [role_name, ansible_role_name, ansible_collection_name] }}"}
    collections/ansible_collections/acme/base/roles/common/tasks/main.yml: |
      - set_fact: {log: "{{ log | default([]) + [ansible_role_name] }}"}

- name: private-role-vars-and-merging
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {conf: {play: 1}}
        roles:
          - {role: app, conf: {param: 1}}
        tasks:
          - set_fact: {log: "{{ log | default([]) + [conf, own is defined] }}"}
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
    ansible.cfg: |
      [defaults]
      private_role_vars = true
      hash_behaviour = merge
    roles/app/defaults/main.yml: |
      {conf: {default: 1}, own: 1}
    roles/app/vars/main.yml: |
      conf: {role: 1}
    roles/app/tasks/main.yml: |
      - vars: {conf: {block: 1}}
        block:
          - set_fact: {log: "{{ log | default([]) + [conf] }}"}
            vars: {conf: {task: 1}}

- name: argument-specs
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - include_role: {name: app}
            vars: {port: "80"}
          - include_tasks: try.yml
            loop:
              - {}
              - {port: eighty}
              - {port: 1, state: gone}
              - {port: 1, users: [{name: a}]}
              - {port: 1, users: [{id: 1}]}
          - include_role: {name: app, rolespec_validate: false}
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
    try.yml: |
      - block:
          - validate_argument_spec:
              argument_spec: "{{ (lookup('file', 'roles/app/meta/argument_specs.yml') | from_yaml).argument_specs.main.options }}"
              provided_arguments: "{{ item }}"
          - set_fact: {log: "{{ log | default([]) + ['valid'] }}"}
        rescue:
          - set_fact: {log: "{{ log | default([]) + ['invalid'] }}"}
    roles/app/meta/argument_specs.yml: |
      argument_specs:
        main:
          options:
            port: {type: int, required: true}
            state: {choices: [present, absent], default: present}
            users:
              type: list
              elements: dict
              options:
                name: {required: true}
    roles/app/tasks/main.yml: |
      - set_fact: {log: "{{ log | default([]) + [port | default('-'), state is defined] }}"}

- name: missing-role-argument
  error_names: [port]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        roles: [app]
    roles/app/meta/main.yml: |
      argument_specs:
        main:
          options:
            port: {type: int, required: true}

- name: role-depends-on-itself
  error_names: [app]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        roles: [app]
    roles/app/meta/main.yml: |
      dependencies: [app]

- name: entry-point-not-found
  error_names: [absent]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - include_role: {name: app, tasks_from: absent}
    roles/app/tasks/main.yml: |
      - debug:
