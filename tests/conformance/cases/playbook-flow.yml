- name: serial-and-order
  files:
    site.yml: |
      - hosts: nodes
        gather_facts: false
        serial: [1, 70%]
        order: reverse_sorted
        tasks:
          - set_fact: {log: "{{ log | default([]) + [ansible_play_batch, ansible_play_hosts, ansible_play_hosts_all] }}"}
      - hosts: [node2, master1]
        gather_facts: false
        order: reverse_inventory
        tasks:
          - set_fact: {log: "{{ log | default([]) + [ansible_play_batch, ansible_play_name] }}"}
          - set_fact: {first: "{{ inventory_hostname }}"}
            run_once: true
      - hosts: "{{ target | default('nodes') }}"
        gather_facts: false
        serial: "{{ 2 }}"
        tasks:
          - set_fact: {log: "{{ log | default([]) + [play_hosts, first | default('-')] }}"}
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
      - hosts: absent
        gather_facts: false
        tasks: [fail: ]

- name: ending-plays-and-batches
  files:
    site.yml: |
      - hosts: nodes
        gather_facts: false
        serial: 1
        tasks:
          - meta: end_batch
            when: inventory_hostname == 'master1'
          - set_fact: {log: "{{ log | default([]) + ['first'] }}"}
          - meta: end_play
      - hosts: nodes
        gather_facts: false
        tasks:
          - meta: end_play
            when: inventory_hostname != 'master1'
          - meta: noop
          - meta: reset_connection
          - meta: refresh_inventory
          - block:
              - set_fact: {log: "{{ log | default([]) + ['second'] }}"}
                changed_when: true
                notify: note
              - meta: end_host
                when: inventory_hostname == 'node2'
            always:
              - set_fact: {log: "{{ log | default([]) + ['always'] }}"}
        handlers:
          - name: note
            set_fact: {log: "{{ log | default([]) + ['handler'] }}"}
      - hosts: nodes
        gather_facts: false
        tasks:
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}

- name: end-role
  files:
    site.yml: |
      - hosts: nodes
        gather_facts: false
        roles: [app]
        tasks:
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
    roles/app/tasks/main.yml: |
      - set_fact: {log: "{{ log | default([]) + ['start'] }}"}
      - block:
          - include_tasks: leave.yml
          - set_fact: {log: "{{ log | default([]) + ['inside'] }}"}
        always:
          - set_fact: {log: "{{ log | default([]) + ['always'] }}"}
      - set_fact: {log: "{{ log | default([]) + ['end'] }}"}
    roles/app/tasks/leave.yml: |
      - meta: end_role
        when: inventory_hostname == 'node1'

- name: nested-rescue
  files:
    site.yml: |
      - hosts: node1,node2
        gather_facts: false
        tasks:
          - block:
              - block:
                  - fail: {msg: first}
                    when: inventory_hostname == 'node1'
                  - set_fact: {log: "{{ log | default([]) + [ansible_play_hosts] }}"}
                always:
                  - set_fact: {log: "{{ log | default([]) + ['inner always'] }}"}
              - set_fact: {log: "{{ log | default([]) + ['after'] }}"}
            rescue:
              - block:
                  - set_fact: {log: "{{ log | default([]) + [ansible_failed_result.msg, ansible_failed_task.action] }}"}
                  - include_tasks: fails.yml
                  - set_fact: {log: "{{ log | default([]) + ['unreached'] }}"}
                rescue:
                  - set_fact: {log: "{{ log | default([]) + [ansible_failed_result.msg, ansible_failed_task.name] }}"}
            always:
              - set_fact: {log: "{{ log | default([]) + ['outer always'] }}"}
          - block:
              - fail:
                ignore_errors: true
              - debug: {msg: "{{ missing }}"}
            rescue:
              - set_fact: {log: "{{ log | default([]) + ['undefined'] }}"}
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
    fails.yml: |
      - name: "on {{ inventory_hostname }}"
        assert: {that: false}

- name: failure-in-rescue
  error_names: [again]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - block: [fail: ]
            rescue: [fail: {msg: again}]
            always: [debug: ]

- name: fatal-errors-outlast-a-rescue
  error_names: ["this task fails on another host, which fails this one too"]
  files:
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - any_errors_fatal: true
            block:
              - fail:
                when: inventory_hostname == 'node1'
              - set_fact: {log: "{{ log | default([]) + ['unreached'] }}"}
            rescue:
              - set_fact: {log: "{{ log | default([]) + ['fatal'] }}"}
          - block:
              - fail:
                run_once: true
            rescue:
              - set_fact: {log: "{{ log | default([]) + ['once'] }}"}
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}

- name: clear-host-errors
  files:
    site.yml: |
      - hosts: node1,node2
        gather_facts: false
        tasks:
          - fail:
            when: inventory_hostname == 'node1'
          - meta: clear_host_errors
          - set_fact: {log: "{{ log | default([]) + ['first play'] }}"}
      - hosts: node1,node2
        gather_facts: false
        tasks:
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}

- name: handler-chains-and-names
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {service: node}
        roles: [app]
        tasks:
          - debug:
            changed_when: true
            notify: [restart node, "app : reload", twice, topic, from file]
          - changed_when: item == 1
            debug:
            loop: [1, 2]
            notify: "item {{ item }}"
          - debug:
            notify: absent but unchanged
          - notify: of block
            block:
              - {debug: , changed_when: true}
        post_tasks:
          - set_fact: {log: "{{ log | default([]) + ['post'] }}"}
          - meta: flush_handlers
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
        handlers:
          - name: earlier
            set_fact: {log: "{{ log | default([]) + ['earlier'] }}"}
          - name: restart {{ service }}
            set_fact: {log: "{{ log | default([]) + ['restart'] }}"}
            changed_when: true
            notify: [later, earlier]
          - name: later
            set_fact: {log: "{{ log | default([]) + ['later'] }}"}
          - name: twice
            set_fact: {log: "{{ log | default([]) + ['twice, first'] }}"}
          - name: twice
            set_fact: {log: "{{ log | default([]) + ['twice, second'] }}"}
          - name: reload
            set_fact: {log: "{{ log | default([]) + ['reload of the play'] }}"}
          - listen: [topic]
            set_fact: {log: "{{ log | default([]) + ['unnamed'] }}"}
            when: service == 'node'
          - name: from file
            include_tasks: more.yml
          - import_tasks: imported.yml
          - name: of block
            set_fact: {log: "{{ log | default([]) + ['of block'] }}"}
    more.yml: |
      - set_fact: {log: "{{ log | default([]) + ['included'] }}"}
    imported.yml: |
      - name: item 1
        set_fact: {log: "{{ log | default([]) + ['item 1'] }}"}
      - name: item 2
        set_fact: {log: "{{ log | default([]) + ['item 2'] }}"}
    roles/app/handlers/main.yml: |
      - name: reload
        set_fact: {log: "{{ log | default([]) + ['reload of ' ~ role_name] }}"}
      - name: twice
        set_fact: {log: "{{ log | default([]) + ['twice, role'] }}"}
      - name: listener
        listen: topic
        set_fact: {log: "{{ log | default([]) + ['listener'] }}"}

- name: handlers-of-included-roles
  files:
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - include_role: {name: app, handlers_from: other}
            vars: {word: passed}
            when: inventory_hostname != 'node2'
          - meta: flush_handlers
            when: inventory_hostname == 'node1'
          - set_fact: {log: "{{ log | default([]) + ['after flush'] }}"}
        post_tasks:
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
    roles/app/tasks/main.yml: |
      - {debug: , changed_when: true, notify: note}
    roles/app/handlers/other.yml: |
      - name: note
        set_fact: {log: "{{ log | default([]) + [word] }}"}

- name: includes-in-loops
  files:
    site.yml: |
      - hosts: node1,node2
        gather_facts: false
        tasks:
          - include_tasks: outer.yml
            loop: "{{ [1, 2, 1] if inventory_hostname == 'node1' else [2, 1] }}"
            loop_control: {loop_var: outer}
          - include_tasks: count.yml
          - include_tasks:
              file: "{{ inventory_hostname }}.yml"
              apply: {when: count == 3, vars: {applied: 1}}
          - include_tasks: once.yml
            run_once: true
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
    outer.yml: |
      - set_fact: {log: "{{ log | default([]) + [[outer, item]] }}"}
        loop: [a]
    count.yml: |
      - set_fact: {count: "{{ count | default(0) + 1 }}"}
      - include_tasks: count.yml
        when: count < 3
    node1.yml: |
      - set_fact: {log: "{{ log | default([]) + [applied] }}"}
      - set_fact: {count: 0}
      - set_fact: {log: "{{ log | default([]) + ['unreached'] }}"}
    node2.yml: |
      - set_fact: {log: "{{ log | default([]) + [hostvars.node1.count] }}"}
    once.yml: |
      - set_fact: {log: "{{ log | default([]) + ['once'] }}"}

- name: nested-include-paths
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        roles: [app]
        tasks:
          - include_tasks: a/one.yml
          - import_tasks: a/static.yml
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
    a/one.yml: |
      - include_tasks: two.yml
      - include_tasks: top.yml
      - include_tasks: b/three.yml
      - template: {src: t.j2, dest: "{{ root }}/etc/t"}
    a/two.yml: |
      - set_fact: {log: "{{ log | default([]) + ['a/two'] }}"}
    two.yml: |
      - set_fact: {log: "{{ log | default([]) + ['two'] }}"}
    top.yml: |
      - set_fact: {log: "{{ log | default([]) + ['top'] }}"}
    a/b/three.yml: |
      - include_tasks: four.yml
    a/b/four.yml: |
      - set_fact: {log: "{{ log | default([]) + ['a/b/four'] }}"}
    a/static.yml: |
      - import_tasks: two.yml
    a/templates/t.j2: |
      beside the tasks
    templates/t.j2: |
      beside the playbook
    roles/app/tasks/main.yml: |
      - include_tasks: sub/one.yml
      - include_tasks: top.yml
    roles/app/tasks/sub/one.yml: |
      - include_tasks: two.yml
      - import_tasks: two.yml
      - include_tasks: own.yml
      - include_tasks: ../two.yml
    roles/app/tasks/sub/two.yml: |
      - set_fact: {log: "{{ log | default([]) + ['role sub/two'] }}"}
    roles/app/tasks/sub/own.yml: |
      - set_fact: {log: "{{ log | default([]) + ['role sub/own'] }}"}
    roles/app/tasks/two.yml: |
      - set_fact: {log: "{{ log | default([]) + ['role two'] }}"}

- name: import-path-needs-no-host
  error_names: [ip]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - import_tasks: "{{ ip }}.yml"
    192.0.2.21.yml: |
      - debug:

- name: include-not-found
  error_names: [absent.yml]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - include_tasks: absent.yml

- name: nested-import-playbook
  args: [--skip-tags, slow]
  files:
    site.yml: |
      - import_playbook: "{{ 'a' }}/outer.yml"
        vars: {x: top}
      - import_playbook: a/inner.yml
        tags: slow
      - hosts: node1
        gather_facts: false
        tasks:
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
    a/outer.yml: |
      - ansible.builtin.import_playbook: inner.yml
        vars: {x: outer, y: outer}
        when: ip is defined
    a/inner.yml: |
      - hosts: node1
        gather_facts: false
        vars: {x: play, y: play, z: play}
        tasks:
          - set_fact: {log: "{{ log | default([]) + [x, y, z, playbook_dir | basename] }}"}

- name: delegation-and-run-once
  files:
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - set_fact: {from_loop: "{{ item }} by {{ inventory_hostname }}"}
            delegate_to: "{{ item }}"
            delegate_facts: true
            loop: "{{ groups.nodes }}"
            run_once: true
          - set_fact: {skipped: true}
            run_once: true
            when: inventory_hostname == 'node2'
          - set_fact: {on_localhost: 1}
            delegate_to: localhost
            delegate_facts: true
          - set_fact: {own: "{{ ip }}"}
            delegate_to: "{{ omit }}"
          - run_once: true
            block:
              - set_fact: {each: "{{ inventory_hostname }}"}
                run_once: false
          - set_fact: {log: "{{ log | default([]) + [from_loop, skipped is defined, hostvars.localhost.on_localhost, own, each] }}"}
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}

- name: add-host-and-limit
  hosts: [master1, node1, node2, extra]
  args: [--limit, "node1,added"]
  files:
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - add_host: {hostname: extra, group: added, word: "{{ inventory_hostname }}"}
          - add_host: name=node2 groups=other ip=changed
          - set_fact: {log: "{{ log | default([]) + [ansible_play_hosts, ansible_play_batch, hostvars.node2.ip, groups.all, ansible_limit] }}"}
      - hosts: all
        gather_facts: false
        tasks:
          - set_fact: {log: "{{ log | default([]) + [word | default('-'), group_names, from_file | default('-')] }}"}
          - copy: {dest: "{{ root }}/etc/log", content: "{{ log | default([]) | to_json }}\n"}
    host_vars/extra.yml: |
      from_file: 1
