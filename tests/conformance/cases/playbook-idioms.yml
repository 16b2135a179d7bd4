- name: with-indexed-flattened-list-cartesian
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {set_fact: {a: "{{ a | default([]) + [item] }}"}, with_indexed_items: [x, [y, z]]}
          - {set_fact: {b: "{{ b | default([]) + [item] }}"}, with_list: [x, [y, z]]}
          - {set_fact: {c: "{{ c | default([]) + [item] }}"}, with_flattened: [x, [y, [z]]]}
          - {set_fact: {d: "{{ d | default([]) + [item] }}"}, with_cartesian: [[1, 2], [3]]}
          - {set_fact: {e: "{{ e | default([]) + [item] }}"}, with_items: text}
          - {set_fact: {f: "{{ f | default([]) + [item] }}"}, with_items: {k: v}}
          - {set_fact: {g: "{{ g | default([]) + [item] }}"}, with_inventory_hostnames: "all:!masters"}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }} {{ b }} {{ c }} {{ d }} {{ e }} {{ f }} {{ g }}

- name: loop-over-dict-views-and-ranges
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {d: {x: 1, y: 2}}
        tasks:
          - {set_fact: {a: "{{ a | default([]) + [item] }}"}, loop: "{{ d.keys() }}"}
          - {set_fact: {b: "{{ b | default([]) + [item] }}"}, loop: "{{ d.items() }}"}
          - {set_fact: {c: "{{ c | default([]) + [item] }}"}, loop: "{{ range(2) | list }}"}
          - {set_fact: {e: "{{ e | default([]) + [item] }}"}, with_items: "{{ d.items() | list }}"}
          - {set_fact: {f: "{{ f | default([]) + [item] }}"}, loop: [null, "", [], "{{ omit }}"]}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }} {{ b }} {{ c }} {{ e }} {{ f }}

- name: loop-over-a-bare-range
  error_names: ["a value of type 'range' cannot be stored"]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {set_fact: {a: "{{ item }}"}, loop: "{{ range(2) }}"}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }}

- name: loop-that-is-null
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {set_fact: {a: 1}, loop: null}
          - {set_fact: {b: 1}, with_items: []}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a | default(0) }} {{ b | default(0) }}

- name: with-items-over-none
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {set_fact: {a: "{{ item }}"}, with_items: "{{ none }}"}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ [a | default(0)] }}

- name: task-vars-see-the-item
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - set_fact: {"{{ name }}": "{{ value }}"}
            vars: {name: "v_{{ item }}", value: "{{ item * 2 }}"}
            loop: [1, 2]
            when: value > 2
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ v_1 | default(0) }} {{ v_2 }} {{ item | default("gone") }}

- name: loop-reads-task-vars-that-read-item
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - set_fact: {a: "{{ item }}"}
            vars: {items_: "{{ [item | default('unset')] }}"}
            loop: "{{ items_ }}"
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }}

- name: set-fact-keys-do-not-see-each-other
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {a: 1}
        tasks:
          - set_fact: {a: 2, b: "{{ a }}"}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ b }}

- name: set-fact-key-value-words
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - set_fact: a=1 b="x y" c=yes d={{ [1, 2] }} e='{{ 1 + 1 }}' f=False g="{{ 'true' }}"
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ [a, b, c, d, e, f, g] }}

- name: set-fact-from-a-mapping
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {m: {x: 1}}
        tasks:
          - set_fact: "{{ m }}"
          - set_fact:
            args: "{{ {'z': 3} }}"
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ x | default(0) }} {{ z | default(0) }}

- name: set-fact-omit-and-null
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - set_fact: {a: "{{ omit }}", b: null, c: "{{ none }}", d: {k: "{{ omit }}"}, e: ""}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ [a | default("unset"), b, c, d, e] }}

- name: facts-last-across-plays-and-play-vars-do-not
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {v: 1}
        tasks:
          - set_fact: {a: "{{ v }}"}
          - include_vars: more.yml
      - hosts: node1
        gather_facts: false
        tasks:
          - copy: {dest: "{{ root }}/etc/seen", content: "{{ a }} {{ m }} {{ v | default(0) }} {{ hostvars.node1.m }}"}
    more.yml: |
      m: "{{ v | default(9) }}"

- name: registered-debug-assert-and-set-fact
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {debug: {msg: "{{ 1 + 1 }}"}, register: a}
          - {debug: {var: ip}, register: b}
          - {assert: {that: true}, register: c}
          - {set_fact: {x: 1}, register: d}
          - {fail: {msg: "no"}, register: e, ignore_errors: true}
          - {assert: {that: [true, 1 > 2], fail_msg: [p, q]}, register: f, ignore_errors: true}
          - {debug: {msg: x, verbosity: 2}, register: g}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a.msg }} {{ b.ip }} {{ c.msg }} {{ d.ansible_facts }} {{ e.msg }} {{ e is failed }} {{ f.assertion }} {{ f.msg }} {{ g is skipped }} {{ a is changed }}

- name: debug-of-an-undefined-var-goes-on
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - debug: {var: nope}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                ok

- name: rescue-sees-the-failure
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - block:
              - {name: "Stop {{ ip }}", fail: {msg: why}}
            rescue:
              - set_fact: {a: "{{ ansible_failed_task.name }} {{ ansible_failed_result.msg }}"}
            always:
              - set_fact: {b: "{{ ansible_failed_task is defined }}"}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }} {{ b }} {{ ansible_play_hosts }}

- name: block-vars-and-when-reach-rescue
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {go: true}
        tasks:
          - when: go
            vars: {v: inner}
            block:
              - set_fact: {a: 1}
              - fail:
            rescue:
              - set_fact: {b: "{{ v }}"}
              - set_fact: {go: false}
            always:
              - set_fact: {c: 1}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }} {{ b }} {{ c | default(0) }}

- name: failed-include-is-rescued
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - block: [{include_tasks: inner.yml}]
            rescue: [{set_fact: {r: 1}}]
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ r }} {{ after | default(0) }}
    inner.yml: |
      - fail:
      - set_fact: {after: 1}

- name: ignore-errors-on-includes
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {import_tasks: inner.yml, ignore_errors: true}
          - include_tasks: {file: inner.yml, apply: {ignore_errors: true}}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ n }}
    inner.yml: |
      - fail:
      - set_fact: {n: "{{ n | default(0) + 1 }}"}

- name: empty-task-files
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - include_tasks: a.yml
          - import_tasks: b.yml
          - include_vars: b.yml
          - block: []
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                ok
    a.yml: ''
    b.yml: |
      ---
      # nothing

- name: include-with-first-found
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - include_tasks: "{{ item }}"
            with_first_found: [{files: [no.yml, yes.yml], paths: [sub]}]
          - include_vars: "{{ item }}"
            with_first_found: [{files: [no.yml], skip: true}]
          - include_vars: "{{ lookup('first_found', ['no.yml', 'vars/v.yml']) }}"
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }} {{ v }}
    sub/yes.yml: |
      - set_fact: {a: "{{ item | basename }}"}
    vars/v.yml: |
      v: 2

- name: nested-loops-share-the-item-name
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {include_tasks: inner.yml, loop: [a, b]}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ log }}
    inner.yml: |
      - {set_fact: {log: "{{ log | default([]) + [item] }}"}, loop: "{{ [item ~ 1, item ~ 2] }}"}
      - set_fact: {log: "{{ log + [item] }}"}

- name: include-vars-self-reference
  error_names: ["a variable is defined in terms of itself"]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {v: 1}
        tasks:
          - include_tasks: inner.yml
            vars: {v: "{{ v }}-x"}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }}
    inner.yml: |
      - set_fact: {a: "{{ v }}"}

- name: include-params-beat-later-set-fact
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {include_tasks: inner.yml, vars: {v: param}}
          - {import_tasks: inner.yml, vars: {v: imported}}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ log }} {{ v }}
    inner.yml: |
      - set_fact: {v: fact}
      - set_fact: {log: "{{ log | default([]) + [v] }}"}
        vars: {v: task}

- name: role-magic-variables
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        roles: [{role: r, d: param}, {name: r, vars: {d: entry}}]
        tasks:
          - {include_role: {name: outer}, vars: {w: given}}
          - {import_role: {name: r}, vars: {w: given, d: given}}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ log }} {{ d }} {{ w }}
    roles/r/defaults/main.yml: |
      d: default
      w: default
    roles/r/vars/main.yml: |
      w: rolevar
    roles/r/tasks/main.yml: |
      - set_fact: {log: "{{ log | default([]) + [[d, w, role_name, ansible_role_name, role_path | basename, ansible_parent_role_names | default(0), ansible_play_role_names, role_names, ansible_role_names | sort]] }}"}
    roles/outer/tasks/main.yml: |
      - include_role: {name: r}

- name: role-with-when-and-dependency
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        roles: [{role: top, when: false}, r]
        tasks:
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ log | default(0) }} {{ d }}
    roles/r/defaults/main.yml: |
      d: default
      w: default
    roles/r/vars/main.yml: |
      w: rolevar
    roles/r/tasks/main.yml: |
      - set_fact: {log: "{{ log | default([]) + [[d, w, role_name, ansible_role_name, role_path | basename, ansible_parent_role_names | default(0), ansible_play_role_names, role_names, ansible_role_names | sort]] }}"}
    roles/top/meta/main.yml: |
      dependencies: [r]

- name: role-main-directories-and-extensions
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        roles: [r]
        tasks:
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }} {{ b }} {{ c }} {{ t }}
    roles/r/defaults/main/1.yml: |
      a: 1
      b: 1
    roles/r/defaults/main/sub/2.yaml: |
      b: 2
    roles/r/vars/main.json: '{"c": 3}'
    roles/r/tasks/main: |
      - set_fact: {t: 4}

- name: role-template-includes-and-playbook-fallback
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        roles: [r]
        post_tasks: []
    roles/r/tasks/main.yml: |
      - template: {src: sub/a.j2, dest: "{{ root }}/etc/a"}
      - copy: {src: outer.txt, dest: "{{ root }}/etc/"}
      - template: {src: ../files/f.j2, dest: "{{ root }}/etc/"}
    roles/r/templates/sub/a.j2: |
      {% include 'b.j2' %}{% include 'sub/c.j2' %}{% include 'top.j2' %}{{ lookup('template', 'b.j2') }}{{ lookup('file', 'f.j2') }}
    roles/r/templates/b.j2: |
      b
    roles/r/templates/sub/b.j2: |
      sub b
    roles/r/templates/sub/c.j2: |
      c
    templates/top.j2: |
      top
    files/outer.txt: |
      outer
    roles/r/files/f.j2: |
      {{ ip }}

- name: role-in-a-collection
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - include_role: {name: my.col.r}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }}
    collections/ansible_collections/my/col/roles/r/tasks/main.yml: |
      - include_role: {name: s}
    collections/ansible_collections/my/col/roles/s/tasks/main.yml: |
      - set_fact: {a: "{{ [role_name, ansible_role_name, ansible_collection_name] }}"}

- name: role-loop-and-templated-name
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {include_role: {name: "{{ item.n }}", tasks_from: "{{ item.t }}"}, loop: [{n: r, t: main}, {n: r, t: sub/other}]}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ log | length }} {{ o }} {{ d | default("hidden") }}
    roles/r/defaults/main.yml: |
      d: default
      w: default
    roles/r/vars/main.yml: |
      w: rolevar
    roles/r/tasks/main.yml: |
      - set_fact: {log: "{{ log | default([]) + [[d, w, role_name, ansible_role_name, role_path | basename, ansible_parent_role_names | default(0), ansible_play_role_names, role_names, ansible_role_names | sort]] }}"}
    roles/r/tasks/sub/other.yml: |
      - set_fact: {o: "{{ item.t }} {{ d }}"}

- name: handler-sees-late-facts-and-loops
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        handlers:
          - {name: write it, copy: {dest: "{{ root }}/etc/{{ item }}", content: "{{ late }}"}, loop: [a, b]}
          - {name: other, listen: [topic], copy: {dest: "{{ root }}/etc/c", content: c}, when: late == 1}
          - {name: never, copy: {dest: "{{ root }}/etc/d", content: d}}
        tasks:
          - {debug: {}, changed_when: true, notify: ["write {{ 'it' }}", topic]}
          - set_fact: {late: 1}

- name: handlers-with-one-name
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        roles: [r]
        handlers:
          - {name: h, set_fact: {a: "{{ a | default([]) + [1] }}"}}
          - {name: h, set_fact: {a: "{{ a | default([]) + [2] }}"}}
        tasks:
          - {debug: {}, changed_when: true, notify: h}
          - meta: flush_handlers
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }}
    roles/r/handlers/main.yml: |
      - {name: h, set_fact: {a: "{{ a | default([]) + [0] }}"}}

- name: unchanged-file-notifies-nothing
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        handlers:
          - {name: a, copy: {dest: "{{ root }}/etc/a", content: ran}}
          - {name: b, copy: {dest: "{{ root }}/etc/b", content: ran}}
          - {name: c, copy: {dest: "{{ root }}/etc/c", content: ran}}
          - {name: d, copy: {dest: "{{ root }}/etc/d", content: ran}}
        tasks:
          - {copy: {dest: "{{ root }}/etc/f", content: x}}
          - {copy: {dest: "{{ root }}/etc/f", content: x}, notify: a}
          - {lineinfile: {path: "{{ root }}/etc/f", line: x}, notify: b}
          - {file: {path: "{{ root }}/etc/f", mode: "0600"}, notify: c}
          - {file: {path: "{{ root }}/etc/none", state: absent}, notify: d}
    base/etc/keep: |
      k

- name: notify-on-a-block
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        handlers: [{name: h, set_fact: {a: 1}}]
        tasks:
          - notify: h
            block: [{debug: {}, changed_when: true}]
          - meta: flush_handlers
            when: true
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }}

- name: run-once-with-when-loop-and-register
  files:
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - {set_fact: {a: "{{ inventory_hostname }}"}, run_once: true, when: inventory_hostname != 'master1'}
          - {debug: {msg: "{{ item }}{{ ip }}"}, run_once: true, loop: [1], register: b}
          - {include_tasks: inner.yml, run_once: true}
          - {include_vars: v.yml, run_once: true}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a | default(0) }} {{ b.results[0].msg }} {{ c | default(0) }} {{ v | default(0) }}
    inner.yml: |
      - set_fact: {c: "{{ inventory_hostname }}"}
    v.yml: |
      v: 1

- name: delegation-keeps-the-hosts-variables
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {set_fact: {a: "{{ ip }} {{ inventory_hostname }} {{ ansible_host }}"}, delegate_to: node2}
          - {set_fact: {b: "{{ item }}"}, delegate_to: "{{ item }}", delegate_facts: true, loop: "{{ groups.masters }}"}
          - {set_fact: {c: 1}, delegate_to: localhost, delegate_facts: true}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }} {{ b | default(0) }} {{ hostvars.master1.b }} {{ hostvars.localhost.c }}

- name: add-host-variables-and-groups
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - add_host: {name: "extra:2222", groups: "g1, g2", v: "{{ ip }}", n: 1}
          - add_host: name=node2 group=g1 w=2
          - group_by: {key: "a b-{{ ip }}", parents: [p]}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ groups.g1 }} {{ groups.g2 }} {{ hostvars.extra.v }} {{ hostvars.extra.ansible_port | default(0) }} {{ hostvars.extra.ansible_ssh_port | default(0) }} {{ [hostvars.node2.w] }} {{ group_names }} {{ groups.all }} {{ groups.ungrouped }}

- name: play-on-localhost
  files:
    site.yml: |
      - hosts: localhost
        gather_facts: false
        tasks:
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ inventory_hostname }} {{ group_names }} {{ groups.all }} {{ "localhost" in hostvars }} {{ hostvars | list }} {{ av | default(0) }} {{ ansible_play_hosts }}
    group_vars/all.yml: |
      av: 1
  hosts:
  - localhost

- name: host-pattern-forms
  files:
    site.yml: |
      - hosts: "nodes[1:]:&all:!node2,~mast.*"
        gather_facts: false
        tasks:
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ ansible_play_hosts }}

- name: vars-files-alternatives-and-references
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {n: one}
        vars_files:
          - ["no.yml", "{{ n }}.yml"]
          - "{{ next }}.yml"
        tasks:
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }} {{ b }}
    one.yml: |
      a: 1
      next: two
    vars/two.yml: |
      b: "{{ a }}"

- name: include-vars-name-and-dir
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - include_vars: {file: v/a.yml, name: box}
          - include_vars: {dir: v, files_matching: '^[ab]', ignore_files: ['b.yml']}
          - {include_vars: v/c.json, register: r}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ box }} {{ x }} {{ r.ansible_facts }} {{ r.ansible_included_var_files | map("basename") }}
    v/a.yml: |
      x: "{{ ip }}"
    v/b.yml: |
      x: b
    v/c.json: '{"z": 1}'

- name: tags-on-includes-and-imports
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {include_tasks: inner.yml, tags: t}
          - {import_tasks: inner.yml, tags: t}
          - {include_tasks: {file: inner.yml, apply: {tags: t}}, tags: always}
          - {set_fact: {n: 100}, tags: [never]}
          - {copy: {dest: "{{ root }}/etc/seen", content: "{{ n }} {{ ansible_run_tags }}"}, tags: "{{ ['t'] }}"}
    inner.yml: |
      - set_fact: {n: "{{ n | default(0) + 1 }}"}
  args:
  - --tags
  - t

- name: when-forms
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {cond: "{{ 1 < 2 }}"}
        tasks:
          - {set_fact: {a: 1}, when: yes}
          - {set_fact: {b: 1}, when: "'x' in group_names or
           ip is defined"}
          - {set_fact: {c: 1}, when: "{{ ip is defined }}"}
          - {set_fact: {d: 1}, when: []}
          - {set_fact: {e: 1}, when: cond}
          - {set_fact: {f: 1}, when: [false, nope]}
          - {set_fact: {g: 1}, when: "ip is match('192\\.0')"}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ [a, b, c, d, e, f | default(0), g] }}

- name: when-a-variable-holds-an-expression
  error_names: ["a condition must give a boolean, not a value of type 'str'"]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {cond: "1 < 2"}
        tasks:
          - {set_fact: {a: 1}, when: cond}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }}

- name: when-wrapped-variable-holds-an-expression
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {cond: "1 > 2"}
        tasks:
          - {set_fact: {a: 1}, when: "{{ cond }}"}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a | default(0) }}

- name: changed-when-and-failed-when-in-a-loop
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {debug: {msg: "{{ item }}"}, loop: [1, 2, 3], register: r, changed_when: r.msg == 2, failed_when: item == 3, ignore_errors: true}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ r.results | map(attribute="changed") }} {{ r.results | map(attribute="failed") }} {{ r is changed }} {{ r is failed }} {{ r.msg }}

- name: one-host-fails-and-the-run-does
  error_names: ["Failed as requested from task"]
  files:
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - {fail: {}, when: inventory_hostname == "node2"}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                ok

- name: copy-content-of-every-type
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - copy: {dest: "{{ root }}/etc/a", content: 5}
          - copy: {dest: "{{ root }}/etc/b", content: true}
          - copy: {dest: "{{ root }}/etc/c", content: [1, {k: null}]}
          - copy: {dest: "{{ root }}/etc/d", content: "{{ {'é': 1.0} }}"}
          - copy: {dest: "{{ root }}/etc/e", content: ""}
          - copy: {dest: "{{ root }}/etc/f", content: 1.50}
          - copy: {dest: "{{ root }}/etc/g", content: "{{ '[1]' }}"}
          - copy: {dest: "{{ root }}/etc/h", content: "{{ 5 }}\n"}
          - copy: {dest: "{{ root }}/etc/i", content: "{{ [1] }}\n"}

- name: module-arguments-with-quotes-and-equals
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - lineinfile: dest={{ root }}/etc/f create=yes line="a = \"b\" {{ 'c d' }}" regexp='^a ='
          - lineinfile: >
              dest={{ root }}/etc/f
              line='x\ty\\n'
          - copy: content="l1\nl2\n" dest={{ root }}/etc/g mode=600
  modes: true

- name: edits-with-number-and-boolean-values
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - lineinfile: {path: "{{ root }}/etc/f", create: true, line: 5}
          - lineinfile: {path: "{{ root }}/etc/f", line: true}
          - lineinfile: {path: "{{ root }}/etc/f", line: "{{ [1, 'a'] }}"}
          - blockinfile: {path: "{{ root }}/etc/f", block: "{{ {'a': 1} }}"}
          - ini_file: {path: "{{ root }}/etc/i", section: 1, option: b, value: yes}
          - ini_file: {path: "{{ root }}/etc/i", section: 1, option: c, value: 1.50}

- name: extra-vars-are-templated
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }} {{ b }}
  args:
  - -e
  - a={{ ip }}
  - -e
  - '{"b": "{{ a }}!"}'

- name: unsafe-survives-set-fact-and-lookups
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {u: !unsafe "{{ ip }}"}
        tasks:
          - set_fact: {a: "{{ u }}", b: "{{ lookup('file', 'raw.txt') }}", c: "{{ '{{' }} ip }}"}
          - {include_tasks: inner.yml, vars: {p: "{{ a }}"}, loop: ["{{ b }}"]}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }} {{ b }} {{ c }} {{ d }}
    raw.txt: |
      {{ ip }}
    inner.yml: |
      - set_fact: {d: "{{ p }} {{ item }}"}

- name: loop-items-are-templated-once
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {l: ["{{ ip }}"]}
        tasks:
          - {set_fact: {a: "{{ item }}"}, loop: "{{ l }}"}
          - {set_fact: {b: "{{ item }}"}, with_items: ["{% raw %}{{ ip }}{% endraw %}"]}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }} {{ b }}

- name: loop-item-with-an-undefined-part
  error_names: ["`nope` is undefined"]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {set_fact: {a: "{{ item.ok }}"}, loop: [{ok: 1, bad: "{{ nope }}"}]}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }}

- name: skipped-loop-over-an-undefined-variable
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {set_fact: {a: 1}, loop: "{{ nope }}", when: nope is defined}
          - {set_fact: {a: 1}, with_dict: "{{ nope.x }}", when: false, register: r}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ r is skipped }} {{ r.results | default(0) }}

- name: pre-and-post-tasks-order
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        post_tasks: [{copy: {dest: "{{ root }}/etc/seen", content: "{{ log }}"}}]
        roles: [r]
        pre_tasks: [{set_fact: {log: ["{{ d }}"]}, changed_when: true, notify: h}]
        tasks:
          - set_fact: {log: "{{ log + ['t'] }}"}
    roles/r/defaults/main.yml: |
      d: 1
    roles/r/tasks/main.yml: |
      - set_fact: {log: "{{ log + ['r'] }}"}
    roles/r/handlers/main.yml: |
      - {name: h, set_fact: {log: "{{ log + ['h'] }}"}}

- name: extended-loop-and-nested-names
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {include_tasks: inner.yml, loop: [a, b], loop_control: {loop_var: o, index_var: i, extended: true}}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ log }}
    inner.yml: |
      - {set_fact: {log: "{{ log | default([]) + [[o, i, item, ansible_loop.last, ansible_loop_var, ansible_index_var]] }}"}, loop: [1]}

- name: vars-named-like-keywords
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {name: n, port: 1, tags: [t], action: a, environment: e, range: r, lookup: l}
        tasks:
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ name }} {{ port }} {{ tags }} {{ action }} {{ environment }} {{ range }} {{ lookup | default(0) is string }}

- name: stat-of-links-and-directories
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - file: {path: "{{ root }}/etc/d/e", state: directory, mode: "u=rwx,g=rx,o="}
          - copy: {dest: "{{ root }}/etc/d/f", content: abc}
          - file: {src: d/f, dest: "{{ root }}/etc/l", state: link}
          - {stat: {path: "{{ root }}/etc/{{ item }}"}, loop: [d, l, d/f, d/none], register: s}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {% for r in s.results %}{{ r.stat | dict2items | selectattr("key", "in", ["exists", "isdir", "islnk", "lnk_target", "mode", "checksum", "executable"]) | sort(attribute="key") | items2dict }}
                {% endfor %}
    base/etc/keep: |
      k

- name: connection-keywords-show-as-variables
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars:
          show: "{% for n in ['host', 'ssh_host', 'user', 'ssh_user', 'port', 'timeout'] %}{{ [lookup('vars', 'ansible_' ~ n, default='-')] }}{% endfor %}"
        remote_user: deploy
        tasks:
          - {set_fact: {log: "{{ log | default([]) + [show] }}"}}
          - {set_fact: {log: "{{ log | default([]) + [show] }}"}, remote_user: "{{ ip }}", port: 2200}
          - {set_fact: {log: "{{ log | default([]) + [show] }}"}, when: ansible_user == 'deploy'}
          - {block: [{set_fact: {log: "{{ log | default([]) + [show] }}"}, vars: {ansible_ssh_user: own}}], remote_user: inner}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ log | join(" ") }} {{ hostvars.node1.ansible_user | default(0) }}

- name: connection-settings-show-as-variables
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars:
          show: "{% for n in ['host', 'ssh_host', 'user', 'ssh_user', 'port', 'timeout'] %}{{ [lookup('vars', 'ansible_' ~ n, default='-')] }}{% endfor %}"
        tasks:
          - {set_fact: {log: "{{ log | default([]) + [show] }}"}}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ log }}
    ansible.cfg: |
      [defaults]
      remote_user = cfg
      remote_port = 2222
      timeout = 30

- name: connection-variables-of-a-delegate
  files:
    site.yml: |
      - hosts: node1,node2
        gather_facts: false
        vars:
          show: "{% for n in ['host', 'ssh_host', 'user', 'ssh_user', 'port', 'timeout'] %}{{ [lookup('vars', 'ansible_' ~ n, default='-')] }}{% endfor %}"
        tasks:
          - {set_fact: {log: "{{ log | default([]) + [show] }}"}, delegate_to: "{{ item }}", loop: [node2, master1, localhost, stranger, "{{ inventory_hostname }}"]}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ log | join("\n") }}
    host_vars/node2.yml: |
      ansible_host: 192.0.2.22
      ansible_user: two
      ansible_port: 22

- name: first-found-of-include-vars-by-lookup
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - include_vars: "{{ lookup('first_found', params) }}"
            vars: {params: {files: [no.yml, v.yml], paths: [vars]}}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ v }}
    vars/v.yml: |
      v: 2

- name: environment-and-tags-as-variables
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        environment: {A: a}
        tasks:
          - set_fact: {a: "{{ environment }} {{ ansible_run_tags ~ ansible_skip_tags }}"}
            environment: {B: "{{ ip }}"}
          - set_fact: {b: "{{ ansible_run_tags | type_debug }}"}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }} {{ b }} {{ environment }}

- name: given-tags-as-variables
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tags: t
        tasks:
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ ansible_run_tags ~ ansible_skip_tags }}
  args:
  - --tags
  - t
  - --skip-tags
  - u

- name: delegated-template-sees-the-hosts-variables
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {template: {src: t.j2, dest: "{{ root }}/etc/t"}, vars: {v: 1}, become: false}
    templates/t.j2: |
      {{ v }} {{ environment }} {{ ansible_become | default(0) }} {{ ansible_become_user | default(0) }}

- name: facts-dictionary-without-gathering
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - set_fact: {a: 1, ansible_b: 2, cacheable: true}
          - set_fact: {ansible_c: 3}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ ansible_facts | dict2items | rejectattr("key", "match", "disc") | items2dict }} {{ ansible_b }} {{ hostvars.node1.ansible_facts.a | default(0) }}

- name: set-fact-of-special-names
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - set_fact: {inventory_hostname_short: x, groups: 1, group_names: [g], ansible_play_hosts: [], item: i, playbook_dir: p}
          - {set_fact: {b: "{{ item }}"}, loop: [l]}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ inventory_hostname_short }} {{ groups is mapping }} {{ group_names }} {{ ansible_play_hosts }} {{ item }} {{ b }} {{ playbook_dir == "p" }}

- name: extra-vars-of-special-names
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {set_fact: {b: "{{ item }}"}, loop: [l]}
          - {debug: {msg: m}, register: r}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ group_names }} {{ b }} {{ r }} {{ inventory_hostname_short }}
  args:
  - -e
  - group_names=g item=i r=x inventory_hostname_short=s

- name: play-vars-of-special-names
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {group_names: g, ansible_check_mode: c, ansible_managed: m}
        tasks:
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ inventory_hostname_short }} {{ group_names }} {{ ansible_check_mode }} {{ ansible_managed }} {{ inventory_dir == "d" }} {{ inventory_file == "f" }}
    group_vars/all.yml: |
      inventory_dir: d
    host_vars/node1.yml: |
      inventory_hostname_short: h
      inventory_file: f

- name: hostvars-after-a-failure-and-an-end
  files:
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - {meta: end_host, when: inventory_hostname == "node2"}
          - block: [{fail: {}, when: inventory_hostname == "master1"}, {set_fact: {a: "{{ ansible_play_hosts }}"}}]
            rescue: [{set_fact: {a: "{{ ansible_play_batch }}"}}]
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }} {{ ansible_play_hosts }} {{ ansible_play_hosts_all }}

- name: registered-skipped-include-and-role
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {include_tasks: a.yml, register: i}
          - {include_tasks: a.yml, register: s, when: false}
          - {include_role: {name: r}, register: r}
          - {group_by: {key: g}, register: g}
          - {add_host: {name: n}, register: h}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ i is skipped }} {{ i is changed }} {{ s is skipped }} {{ r is changed }} {{ g is changed }} {{ h is changed }} {{ g.add_group }} {{ h.add_host.host_name }}
    a.yml: |
      - debug:
    roles/r/tasks/main.yml: |
      - debug:

- name: role-defaults-reach-earlier-roles-and-handlers
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        roles: [a, b]
        tasks:
          - {debug: {}, changed_when: true, notify: "b : h"}
          - meta: flush_handlers
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ x }} {{ y }} {{ shared }}
    roles/a/tasks/main.yml: |
      - set_fact: {x: "{{ only_b }} {{ shared }} {{ bv }}"}
    roles/a/defaults/main.yml: |
      shared: a
    roles/b/defaults/main.yml: |
      shared: b
      only_b: 1
    roles/b/vars/main.yml: |
      bv: 2
    roles/b/handlers/main.yml: |
      - {name: h, set_fact: {y: "{{ role_name }} {{ shared }}"}}

- name: include-vars-inside-a-role-searches-the-role
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        roles: [r]
        tasks:
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ a }} {{ b }} {{ c }}
    roles/r/tasks/main.yml: |
      - include_vars: os.yml
      - include_vars: "{{ item }}"
        with_first_found: [none.yml, first.yml]
      - include_vars: ../defaults/extra.yml
    roles/r/vars/os.yml: |
      a: role
    vars/os.yml: |
      a: play
    roles/r/vars/first.yml: |
      b: vars
    roles/r/files/first.yml: |
      b: files
    roles/r/defaults/extra.yml: |
      c: 3

- name: fileglob-of-templates-in-a-role
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        roles: [r]
    roles/r/tasks/main.yml: |
      - template: {src: "{{ item }}", dest: "{{ root }}/etc/{{ item | basename | splitext | first }}"}
        with_fileglob: ["../templates/*.j2", "*.j2"]
    roles/r/templates/a.j2: |
      {{ item | basename }}
    roles/r/files/b.j2: |
      {{ ip }}

- name: omit-in-keywords-and-loops
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {copy: {dest: "{{ root }}/etc/{{ item.n }}", content: x, mode: "{{ item.m | default(omit) }}"}, loop: [{n: a}, {n: b, m: "0600"}, {n: c, m: 0640}, {n: d, m: 644}], delegate_to: "{{ omit }}", ignore_errors: "{{ omit }}"}
  modes: true

- name: no-log-keeps-results
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {debug: {msg: "{{ item }}"}, loop: [1], no_log: true, register: r}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ r.results[0].msg }} {{ r.results[0].item }}

- name: until-with-a-counter
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {set_fact: {n: "{{ n | default(0) + 1 }}"}, until: n >= 3, retries: 5, delay: 0, register: r, ignore_errors: true}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ n | default(0) }} {{ r.attempts }} {{ r is failed }}

- name: import-role-when-and-set-fact
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {import_role: {name: r}, when: x is undefined}
          - {include_role: {name: r}, when: z is undefined}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ x }} {{ y }}
    roles/r/tasks/main.yml: |
      - set_fact: {x: "{{ x | default(0) + 1 }}"}
      - set_fact: {y: "{{ y | default(0) + 1 }}", z: 1}

- name: lookup-template-converts-nothing
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - set_fact: {a: "{{ lookup('template', 't.j2') }}", b: "{{ lookup('template', 't.j2') | from_yaml }}", c: "{{ lookup('template', 'l.j2') }}"}
          - copy: {dest: "{{ root }}/etc/c", content: "{{ lookup('template', 't.j2') }}"}
          - copy:
              dest: "{{ root }}/etc/seen"
              content: |
                {{ [a, b, c] }}
    templates/t.j2: |
      {"a": {{ 1 }}}
    templates/l.j2: |
      {{ [1] }}

- name: include-of-an-expression-with-equals
  error_names: ["`{{ 'a.yml' if ip` is not an option of `include_tasks`"]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - include_tasks: "{{ 'a.yml' if ip == 1 else 'b.yml' }}"
    b.yml: |
      - debug:
