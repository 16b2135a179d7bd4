# Failures, retries, results and rarer filters.

- name: command-in-check-mode-is-skipped
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - command: "true"
            check_mode: true
            register: probe
          - copy: {dest: "{{ root }}/etc/out", content: "{{ probe is skipped }}\n"}

- name: notify-a-listen-topic-with-its-role-prefix
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        roles: [web]
        tasks:
          - copy: {dest: "{{ root }}/etc/a", content: x}
            notify: "web : config touched"
    roles/web/handlers/main.yml: |
      - name: Leave a mark
        listen: config touched
        copy: {dest: "{{ root }}/etc/mark", content: x}

- name: include-vars-dir-with-the-empty-extension
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - include_vars: {dir: settings, extensions: ['', yml]}
          - copy: {dest: "{{ root }}/etc/out", content: "{{ zone }}\n"}
    settings/site: |
      zone: east

- name: ini-file-section-alone-already-there
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - community.general.ini_file: {path: "{{ root }}/etc/app.ini", section: cache, allow_no_value: true}
          - copy: {dest: "{{ root }}/etc/out", content: "done\n"}
    base/etc/app.ini: |
      [cache]
      size = 3

- name: result-mode-with-special-bits
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - file: {path: "{{ root }}/etc/spool", state: directory, mode: "2775"}
            register: made
          - copy: {dest: "{{ root }}/etc/out", content: "{{ made.mode }}\n"}

- name: until-attempts-after-exhausted-retries
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - command: "true"
            register: poll
            changed_when: false
            until: poll is changed
            retries: 2
            delay: 0
            ignore_errors: true
          - copy: {dest: "{{ root }}/etc/out", content: "{{ poll.attempts }}\n"}

- name: add-host-twice-is-unchanged
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - add_host: {name: '{{ item }}'}
            loop: [spare, spare]
            register: added
          - copy: {dest: "{{ root }}/etc/out", content: "{{ added.results | map(attribute='changed') | list }}\n"}

- name: clear-host-errors-in-always
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - block:
              - fail: {msg: on purpose}
            always:
              - meta: clear_host_errors
          - copy: {dest: "{{ root }}/etc/out", content: "went on\n"}

- name: missing-include-tasks-is-rescued
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - block:
              - include_tasks: "{{ inventory_hostname }}.yml"
            rescue:
              - set_fact: {fallback: true}
          - copy: {dest: "{{ root }}/etc/out", content: "{{ fallback }}\n"}

- name: unsafe-condition-fails
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - debug: {msg: x}
            when: !unsafe ip is string
            ignore_errors: true
            register: tried
          - copy: {dest: "{{ root }}/etc/out", content: "{{ tried is failed }}\n"}

- name: condition-built-by-a-template-is-untrusted
  error_names: ["does not trust"]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {flag: ip}
        tasks:
          - set_fact: {ran: true}
            when: "{{ flag ~ ' is defined' }}"
          - copy: {dest: "{{ root }}/etc/out", content: "{{ ran }}\n"}

- name: args-is-omit
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - debug:
            args: "{{ debug_args | default(omit) }}"
          - copy: {dest: "{{ root }}/etc/out", content: "went on\n"}

- name: argument-spec-task-name-in-rescue
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - block:
              - include_role: {name: db}
            rescue:
              - set_fact: {seen: "{{ ansible_failed_task.name }}"}
          - copy: {dest: "{{ root }}/etc/out", content: "{{ seen }}\n"}
    roles/db/meta/argument_specs.yml: |
      argument_specs:
        main:
          short_description: Sets up a store
          options:
            db_name: {type: str, required: true}
            db_user: {type: str, required: true}
    roles/db/tasks/main.yml: |
      - debug: {msg: hi}

- name: include-role-under-private-role-vars-off
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - include_role: {name: db}
          - copy: {dest: "{{ root }}/etc/out", content: "{{ db_port | default('private') }}\n"}
    ansible.cfg: |
      [defaults]
      private_role_vars = false
    roles/db/vars/main.yml: |
      db_port: 5432
    roles/db/tasks/main.yml: |
      - debug: {msg: hi}

- name: validate-without-placeholder-is-rescued
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - block:
              - lineinfile: {path: "{{ root }}/etc/a", line: two, validate: /bin/true}
            rescue:
              - set_fact: {caught: true}
          - copy: {dest: "{{ root }}/etc/out", content: "{{ caught | default(false) }}\n"}
    base/etc/a: |
      one

- name: failure-msg-names-the-undefined-variable
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - block:
              - debug: {msg: "{{ custom_port }}"}
            rescue:
              - set_fact: {why: "{{ ansible_failed_result.msg }}"}
          - copy: {dest: "{{ root }}/etc/out", content: "{{ \"'custom_port' is undefined\" in why }}\n"}

- name: relative-dest-on-a-local-connection
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - copy: {dest: ./report.txt, content: x}
            delegate_to: localhost
          - copy: {dest: "{{ root }}/etc/out", content: "went on\n"}

- name: delegated-vars
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - set_fact: {peer: "{{ ansible_delegated_vars.node2.ip }}"}
            delegate_to: node2
          - copy: {dest: "{{ root }}/etc/out", content: "{{ peer }}\n"}

- name: binary-tag-as-content
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - copy:
              dest: "{{ root }}/etc/blob"
              content: !!binary aGVsbG8K

- name: bytes-literal-in-an-unread-ini-variable
  sources: [hosts.ini]
  hosts: [node1]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - debug: {msg: x}
          - copy: {dest: "{{ root }}/etc/out", content: "went on\n"}
    hosts.ini: |
      node1
      [all:vars]
      token=b'abc'

- name: playbook-vars-root-all
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - debug: {msg: x}
          - copy: {dest: "{{ root }}/etc/out", content: "went on\n"}
    ansible.cfg: |
      [defaults]
      playbook_vars_root = all

- name: config-lookup-of-a-missing-setting
  template: |
    [{{ lookup('config', 'NO_SUCH_KNOB', on_missing='skip') }}]

- name: line-statement-prefix
  template: |
    #jinja2: line_statement_prefix:"%"
    % for n in [1, 2]
    n={{ n }}
    % endfor

- name: dependent-lookup
  template: |
    {{ query('community.general.dependent', {'a': '[1, 2]'}, {'b': '[item.a * 2]'}) }}

- name: general-path-join
  template: |
    {{ ['srv', 'www'] | community.general.path_join }}

- name: general-to-nice-yaml
  template: |
    {{ {'a': [1]} | community.general.to_nice_yaml }}

- name: general-ansible-type
  template: |
    {{ [1] | community.general.reveal_ansible_type }} {{ 'a' is community.general.ansible_type('str') }}

- name: utils-index-of
  template: |
    {{ ['a', 'b'] | ansible.utils.index_of('eq', 'b') }}

- name: utils-to-paths-and-get-path
  template: |
    {{ {'a': {'b': [1]}} | ansible.utils.to_paths }} {{ {'a': {'b': 2}} | ansible.utils.get_path('a.b') }}

- name: utils-update-fact
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {conf: {port: 80}}
        tasks:
          - ansible.utils.update_fact: {updates: [{path: conf.port, value: 81}]}
            register: new
          - copy: {dest: "{{ root }}/etc/out", content: "{{ new.conf.port }}\n"}

- name: merge-variables-across-groups
  template: |
    {{ lookup('community.general.merge_variables', '^zz_', groups=['nodes'], initial_value=[]) }}

- name: result-of-debug-var-for-an-undefined-name
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - debug: {var: proxy_port}
            register: shown
          - copy: {dest: "{{ root }}/etc/out", content: "{{ shown.proxy_port is string }}\n"}

- name: no-break-space-inside-an-expression
  template: "{{ groups.nodes |\u00a0length }} nodes\n"
