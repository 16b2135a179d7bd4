- name: action-forms
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {module: copy, more: {content: "from args\n"}}
        tasks:
          - action: copy dest={{ root }}/etc/a content="two words"
          - action: {module: copy, dest: "{{ root }}/etc/b", content: mapping}
          - action: "{{ module }} dest={{ root }}/etc/c content=templated"
          - copy: dest={{ root }}/etc/d
            args: {content: from args, dest: overridden}
          - copy: {dest: "{{ root }}/etc/e"}
            args: "{{ more }}"
          - copy: "{{ more | combine({'dest': root ~ '/etc/f'}) }}"
          - ansible.legacy.copy: {dest: "{{ root }}/etc/g", content: legacy}
          - local_action: set_fact local=yes
          - action:
              module: copy dest={{ root }}/etc/h
              args: {content: "{{ local }}"}

- name: module-defaults
  modes: true
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        module_defaults:
          ansible.builtin.copy: {mode: "0600", content: "play\n"}
          lineinfile: {create: true}
        tasks:
          - copy: {dest: "{{ root }}/etc/play"}
          - copy: {dest: "{{ root }}/etc/omitted", mode: "{{ omit }}"}
          - module_defaults:
              copy: {content: "block {{ ip }}\n"}
            block:
              - copy: {dest: "{{ root }}/etc/block"}
              - lineinfile: {path: "{{ root }}/etc/line", line: x}
          - copy: {dest: "{{ root }}/etc/cleared", content: x}
            module_defaults: {copy: {}}
          - template: {src: t.j2, dest: "{{ root }}/etc/template"}
    t.j2: |
      text

- name: connection-keywords-change-nothing
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        become: false
        remote_user: nobody
        strategy: linear
        max_fail_percentage: 30
        force_handlers: true
        environment: {A: "{{ ip }}"}
        collections: [community.general]
        tasks:
          - copy: {dest: "{{ root }}/etc/a", content: "x\n"}
            throttle: 1
            timeout: 60
            diff: false
            no_log: true
            ignore_unreachable: true
            debugger: never

- name: undefined-in-environment
  error_names: [proxy_env]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - copy: {dest: "{{ root }}/etc/a", content: x}
            environment: "{{ proxy_env }}"

- name: undefined-in-a-name-is-harmless
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        name: "{{ inventory_hostname | default('no host') }}"
        tasks:
          - name: "write {{ missing }}"
            copy: {dest: "{{ root }}/etc/a", content: "{{ ansible_play_name }}\n"}
          - debug: {var: missing}

- name: misspelt-task-keyword
  error_names: [wehn]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - copy: {dest: "{{ root }}/etc/a", content: x}
            wehn: false

- name: misspelt-play-keyword
  error_names: [task]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        task: []

- name: misspelt-module
  error_names: [tempalte]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - tempalte: {src: a, dest: /a}

- name: loop-on-a-block
  error_names: [loop]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - block: [debug: ]
            loop: [1]

- name: loop-on-an-import
  error_names: [import_tasks]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - import_tasks: a.yml
            loop: [1]
    a.yml: |
      - debug:

- name: become-on-an-include
  error_names: [become]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - include_tasks: a.yml
            become: false
    a.yml: |
      - debug:

- name: old-include
  error_names: [include]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - include: a.yml
    a.yml: |
      - debug:

- name: invalid-fact-name
  error_names: [api-port]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - set_fact: {api-port: 1}

- name: check-mode
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - check_mode: true
            block:
              - copy: {dest: "{{ root }}/etc/a", content: x}
                register: dry
              - copy: {dest: "{{ root }}/etc/b", content: "{{ dry is changed }} {{ ansible_check_mode }}\n"}
                check_mode: false

- name: until-and-retries
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - copy: {dest: "{{ root }}/etc/a", content: x}
            register: twice
            until: twice is not changed
            delay: 0
          - stat: {path: "{{ root }}/etc/none"}
            register: never
            until: never.stat.exists
            retries: 2
            delay: 0
            ignore_errors: true
          - debug:
            register: once
            retries: 4
          - set_fact: {log: "{{ log | default([]) + [twice.attempts, twice.changed, never.attempts, never is failed, once.attempts] }}"}
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}

- name: registered-results
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {debug: {msg: "{{ ip }}"}, register: a}
          - {debug: {var: ip}, register: b}
          - {debug: {verbosity: 2}, register: c}
          - {set_fact: {x: 1}, register: d}
          - {assert: {that: true, success_msg: fine}, register: e}
          - {assert: {that: [true, ip == 'x'], fail_msg: [one, two]}, register: f, ignore_errors: true}
          - {fail: , register: g, ignore_errors: true}
          - {debug: , when: [true, ip == 'x'], register: h}
          - {debug: , loop: [], register: i}
          - {debug: , loop: [1], when: false, register: j}
          - {debug: , loop: [a], loop_control: {index_var: n}, register: k, changed_when: item == 'a'}
          - {debug: , register: l, failed_when: l.msg is search('Hello'), ignore_errors: true}
          - {group_by: {key: a b}, register: m}
          - {add_host: {name: "new:22", groups: [x], v: 1}, register: o}
          - copy:
              dest: "{{ root }}/etc/a"
              content: |
                {% for each in [a, b, c, d, e, f, g, h, i, j, k, l, m, o] %}
                {{ each | dict2items | rejectattr('key', 'eq', 'exception') | items2dict | to_json(sort_keys=true) }}
                {% endfor %}

- name: loop-control
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {chosen: each}
        tasks:
          - set_fact: {log: "{{ log | default([]) + [each] }}"}
            loop: [1, 2, 3]
            loop_control: {loop_var: "{{ chosen }}", break_when: each == 2, pause: 0}
          - set_fact: {log: "{{ log | default([]) + [ansible_loop, ansible_loop_var] }}"}
            loop: [a, b]
            loop_control: {extended: true, extended_allitems: false}
          - set_fact: {log: "{{ log | default([]) + [last.item | default('none')] }}"}
            loop: [x, y]
            register: last
          - set_fact: {log: "{{ log | default([]) + [item] }}"}
            loop: "{{ missing }}"
            when: missing is defined
          - set_fact: {log: "{{ log | default([]) + [item] }}"}
            loop: [a, "{{ omit }}", ~]
          - set_fact: {log: "{{ log | default([]) + [item] }}"}
            with_list: [[1], 2]
          - set_fact: {log: "{{ log | default([]) + [item] }}"}
            with_indexed_items: [a, b]
          - set_fact: {log: "{{ log | default([]) + [item] }}"}
            with_flattened: [[1, [2]], 3]
          - set_fact: {log: "{{ log | default([]) + [item] }}"}
            with_cartesian: [[1], [2, 3]]
          - set_fact: {log: "{{ log | default([]) + [item] }}"}
            with_inventory_hostnames: nodes:!masters
          - set_fact: {log: "{{ log | default([]) + [item] }}"}
            with_items: "{{ {'k': 1} }}"
          - set_fact: {log: "{{ log | default([]) + [item] }}"}
            loop: "{{ range(2) | list }}"
          - set_fact: {log: "{{ log | default([]) + [item is defined] }}"}
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}

- name: undefined-label
  error_names: [name]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - debug:
            loop: [1]
            loop_control: {label: "{{ item.name }}"}

- name: failed-item-keeps-no-fact
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - set_fact: {kept: "{{ 1 // item }}"}
            loop: [1, 0, 1]
            ignore_errors: true
            register: all
          - set_fact: {log: "{{ log | default([]) + [kept is defined, all.msg, all.results | map(attribute='failed') | list] }}"}
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}

- name: cacheable-facts
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - set_fact: {zone: east, cacheable: true}
          - set_fact: {log: "{{ log | default([]) + [ansible_facts.zone, zone, cacheable is defined] }}"}
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}

- name: include-vars-options
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {settings: {a: 1}}
        tasks:
          - include_vars: {dir: conf, depth: 1, ignore_files: [skip.yml], ignore_unknown_extensions: true, name: shallow}
          - include_vars: {dir: conf, files_matching: "^[bd]", extensions: [yml], name: matched}
          - include_vars: {file: merge.yml, hash_behaviour: merge}
          - include_vars: "{{ item }}"
            with_first_found: [absent.yml, first.yml]
            register: found
          - include_vars: absent.yml
            failed_when: false
          - set_fact: {log: "{{ log | default([]) + [shallow, matched, settings, first, found.results[0].ansible_included_var_files | map('basename') | list] }}"}
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
    conf/a.yml: |
      a: 1
    conf/b.yml: |
      b: "{{ ip }}"
    conf/skip.yml: |
      skipped: 1
    conf/notes.txt: |
      text
    conf/sub/d.yml: |
      d: 1
    merge.yml: |
      settings: {b: 2}
    vars/first.yml: |
      first: found

- name: vars-files-by-host
  files:
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - set_fact: {late: node1}
      - hosts: nodes
        gather_facts: false
        vars_prompt:
          - {name: answer, default: 3}
        vars_files:
          - names.yml
          - ["{{ prefix }}{{ inventory_hostname }}.yml", default.yml]
          - "{{ late }}-late.yml"
          - absent.yml
        tasks:
          - set_fact: {log: "{{ log | default([]) + [source, seen_late is defined, answer] }}"}
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
    vars/names.yml: |
      prefix: of-
    of-node1.yml: |
      source: own
    default.yml: |
      source: default
    node1-late.yml: |
      seen_late: true

- name: tags-special-names
  args: [--tags, "untagged,dynamic,inner", --skip-tags, always]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {chosen: dynamic}
        tasks:
          - set_fact: {log: "{{ log | default([]) + ['untagged'] }}"}
          - set_fact: {log: "{{ log | default([]) + ['always'] }}"}
            tags: always
          - set_fact: {log: "{{ log | default([]) + ['templated'] }}"}
            tags: ["{{ chosen }}"]
          - set_fact: {log: "{{ log | default([]) + ['comma'] }}"}
            tags: other, dynamic
          - include_tasks: {file: a.yml, apply: {tags: dynamic}}
          - set_fact: {log: "{{ log | default([]) + [ansible_run_tags | sort, ansible_skip_tags] }}"}
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
      - hosts: node2
        gather_facts: false
        tags: other
        roles:
          - {role: app, tags: dynamic}
        tasks:
          - copy: {dest: "{{ root }}/etc/never", content: x}
    a.yml: |
      - set_fact: {log: "{{ log | default([]) + ['applied'] }}"}
        tags: other
    roles/app/tasks/main.yml: |
      - include_tasks: more.yml
    roles/app/tasks/more.yml: |
      - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}

- name: tagged-only
  args: [--tags, tagged]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - set_fact: {log: "{{ log | default([]) + ['untagged'] }}"}
          - set_fact: {log: "{{ log | default([]) + ['never'] }}"}
            tags: [never, a]
          - set_fact: {log: "{{ log | default([]) + ['tagged'] }}"}
            tags: [1]
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
            tags: a
