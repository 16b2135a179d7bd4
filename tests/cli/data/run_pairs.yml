# More pairs in the form of review_pairs.yml.

- name: plays-of-other-hosts-swapped
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: db
        tasks: [{command: migrate}]
      - hosts: web
        tasks: [{command: upgrade}]
  after:
    site.yml: |
      - hosts: web
        tasks: [{command: upgrade}]
      - hosts: db
        tasks: [{command: migrate}]
  expect: shown
  shows: moved

- name: tasks-of-other-hosts-swapped
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {command: migrate, when: "'db' in group_names"}
          - {command: upgrade, when: "'web' in group_names"}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {command: upgrade, when: "'web' in group_names"}
          - {command: migrate, when: "'db' in group_names"}
  expect: shown
  shows: moved

- name: serial-and-renames
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        serial: 1
        tasks:
          - {name: One, command: drain}
          - {name: Two, command: "join {{ inventory_hostname }}"}
  after:
    site.yml: |
      - hosts: all
        serial: 1
        tasks:
          - {name: Step One, command: drain}
          - {name: Step Two, command: "join {{ inventory_hostname }}"}
  expect: same

- name: max-fail-percentage
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        max_fail_percentage: 10
        tasks:
          - command: upgrade
  after:
    site.yml: |
      - hosts: all
        max_fail_percentage: 90
        tasks:
          - command: upgrade
  expect: shown
  shows: max_fail_percentage

- name: defaults-of-keywords
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {command: probe, register: r, until: r.rc == 0}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {command: probe, register: r, retries: 3, delay: 5, ignore_errors: no, until: r.rc == 0}
  expect: same

- name: tags-and-label
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {command: "open {{ item }}", loop: [1, 2]}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {command: "open {{ item }}", tags: [ports], loop_control: {label: port}, loop: [1, 2]}
  expect: same

- name: debug-added
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - command: upgrade
  after:
    site.yml: |
      - hosts: all
        tasks:
          - debug: {msg: now}
          - command: upgrade
  expect: same

- name: debug-that-fails
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {command: probe, register: r}
          - {debug: {msg: x}, failed_when: r.rc == 3}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {command: probe, register: r}
          - {debug: {msg: x}, failed_when: r.rc == 4}
  expect: shown
  shows: r.rc == 4

- name: copy-to-template
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {copy: {dest: /etc/a, content: "a\n"}}
          - command: reload
    templates/a.j2: |
      a
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {template: {dest: /etc/a, src: a.j2}}
          - command: reload
  expect: same

- name: dependent-files-swapped
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - command: install
          - {file: {path: /srv/a, state: absent}}
          - {file: {path: /srv/a/b, state: directory}}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - command: install
          - {file: {path: /srv/a/b, state: directory}}
          - {file: {path: /srv/a, state: absent}}
  expect: shown
  shows: /srv/a

- name: validated-file-swapped
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {copy: {dest: /etc/a, content: a}}
          - {copy: {dest: /etc/b, content: b, validate: "check %s"}}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {copy: {dest: /etc/b, content: b, validate: "check %s"}}
          - {copy: {dest: /etc/a, content: a}}
  expect: shown
  shows: moved

- name: result-renamed-in-a-draft
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {command: probe, register: probe}
          - {copy: {dest: /etc/a, content: "{{ probe.stdout }}"}}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {command: probe, register: found}
          - {copy: {dest: /etc/a, content: "{{ found.stdout }}"}}
  expect: same

- name: draft-reads-another-result
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {command: first, register: r}
          - {command: second, register: r}
          - {copy: {dest: /etc/a, content: "{{ r.stdout }}"}}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {command: first, register: r}
          - {command: second, register: other}
          - {copy: {dest: /etc/a, content: "{{ r.stdout }}"}}
  expect: shown
  shows: register

- name: task-reads-another-result
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {command: first, register: r}
          - {command: second, register: r}
          - command: "wipe {{ r.stdout }}"
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {command: first, register: r}
          - {command: second}
          - command: "wipe {{ r.stdout }}"
  expect: shown
  shows: register

- name: result-of-another-host-renamed
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {command: make, register: made, when: "inventory_hostname == 'db1'"}
          - command: "join {{ hostvars.db1.made.stdout }}"
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {command: make, register: token_made, when: "inventory_hostname == 'db1'"}
          - command: "join {{ hostvars.db1.token_made.stdout }}"
  expect: same

- name: handlers-swap-names
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {apt: {name: shop}, notify: A}
          - {apt: {name: db}, notify: B}
        handlers:
          - {name: A, command: reload}
          - {name: B, command: reboot}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {apt: {name: shop}, notify: A}
          - {apt: {name: db}, notify: B}
        handlers:
          - {name: B, command: reload}
          - {name: A, command: reboot}
  expect: shown
  shows: handler

- name: notify-to-listen
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {apt: {name: shop}, notify: reload}
        handlers:
          - {name: reload, command: reload, listen: shop changed}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {apt: {name: shop}, notify: shop changed}
        handlers:
          - {name: reload, command: reload, listen: shop changed}
  expect: same

- name: skipped-include
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /opt/db}, register: db}
          - {include_tasks: up.yml, when: db.stat.exists}
    up.yml: |
      - {command: version, register: v}
      - {command: upgrade, when: v.stdout == "1"}
  after:
    up.yml: |
      - {command: version, register: v}
      - {command: upgrade --drop, when: v.stdout == "1"}
  expect: shown
  shows: --drop

- name: skipped-role-variable
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /opt/db}, register: db}
          - {include_role: {name: up}, when: db.stat.exists}
    roles/up/tasks/main.yml: |
      - command: "upgrade {{ port }}"
    roles/up/defaults/main.yml: |
      port: 5432
  after:
    roles/up/defaults/main.yml: |
      port: 5433
  expect: shown
  shows: '5433'

- name: skipped-template
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /opt/db}, register: db}
          - {template: {src: a.j2, dest: /etc/a}, when: db.stat.exists}
    templates/a.j2: |
      port=80
  after:
    templates/a.j2: |
      port=81
  expect: shown
  shows: port=81

- name: guard-of-an-include
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /opt/db}, register: db}
          - {include_tasks: new.yml, when: not db.stat.exists}
    new.yml: |
      - command: wipe
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /opt/db}, register: db}
          - {include_tasks: new.yml}
  expect: shown
  shows: db.stat.exists

- name: guard-of-a-file
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /opt/db}, register: db}
          - {copy: {dest: /opt/db, content: new}, when: not db.stat.exists}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /opt/db}, register: db}
          - {copy: {dest: /opt/db, content: new}}
  expect: shown
  shows: db.stat.exists

- name: guard-through-a-fact
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /opt/db}, register: db}
          - set_fact: {is_new: "{{ not db.stat.exists }}"}
          - {command: wipe, when: is_new | bool}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /opt/db}, register: db}
          - set_fact: {is_new: "{{ not db.stat.exists }}"}
          - {command: wipe}
  expect: shown
  shows: db.stat.exists

- name: guard-through-a-skipped-fact
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /opt/db}, register: db}
          - set_fact: {is_new: true}
          - {set_fact: {is_new: false}, when: db.stat.exists}
          - {command: wipe, when: is_new}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /opt/db}, register: db}
          - set_fact: {is_new: true}
          - {set_fact: {is_new: true}, when: db.stat.exists}
          - {command: wipe, when: is_new}
  expect: shown
  shows: db.stat.exists

- name: guard-through-a-loop
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: "{{ item }}"}, register: dbs, loop: [/opt/a, /opt/b]}
          - {command: "wipe {{ item.item }}", loop: "{{ dbs.results }}", when: not item.stat.exists}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: "{{ item }}"}, register: dbs, loop: [/opt/a, /opt/b]}
          - {command: "wipe {{ item.item }}", loop: "{{ dbs.results }}"}
  expect: shown
  shows: stat.exists

- name: installed-package
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - package_facts:
          - {command: stop-old, when: "'old' in ansible_facts.packages"}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - package_facts:
          - {command: purge-old, when: "'old' in ansible_facts.packages"}
  expect: shown
  shows: purge-old

- name: loop-over-nothing
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {find: {paths: /opt/old}, register: old}
          - {command: "keep {{ item.path }}", loop: "{{ old.files }}"}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {find: {paths: /opt/old}, register: old}
          - {command: "shred {{ item.path }}", loop: "{{ old.files }}"}
  expect: shown
  shows: shred

- name: assert-on-the-host
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /opt/db}, register: db}
          - assert: {that: not db.stat.exists}
          - command: wipe
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /opt/db}, register: db}
          - assert: {that: db.stat is defined}
          - command: wipe
  expect: shown
  shows: assert

- name: assert-on-variables
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        vars: {port: 80}
        tasks:
          - assert: {that: port > 0}
          - command: start
  after:
    site.yml: |
      - hosts: all
        vars: {shop_port: 80}
        tasks:
          - assert: {that: shop_port > 0}
          - command: start
  expect: same

- name: rescue-of-files
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - block: [{copy: {dest: /etc/a, content: a}}]
            rescue: [{command: undo}]
  after:
    site.yml: |
      - hosts: all
        tasks:
          - block: [{copy: {dest: /etc/a, content: a}}]
            rescue: [{command: undo --all}]
  expect: shown
  shows: --all

- name: user-of-a-task
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {command: upgrade, vars: {ansible_user: admin}}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {command: upgrade, vars: {ansible_user: root}}
  expect: shown
  shows: ansible_user

- name: user-of-the-settings
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - command: upgrade
    ansible.cfg: |
      [defaults]
      remote_user = admin
  after:
    ansible.cfg: |
      [defaults]
      remote_user = root
  expect: shown
  shows: remote_user

- name: module-of-another-role
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        roles: [tools, shop]
    roles/tools/library/tenant.py: |
      mode = 750
    roles/tools/tasks/main.yml: |
      []
    roles/shop/tasks/main.yml: |
      - tenant: {name: a}
  after:
    roles/tools/library/tenant.py: |
      mode = 777
  expect: shown
  shows: tenant

- name: code-that-a-module-imports
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - tenant: {name: a}
    library/tenant.py: |
      import x
    module_utils/x.py: |
      mode = 750
  after:
    module_utils/x.py: |
      mode = 777
  expect: shown
  shows: module_utils

- name: script-on-the-controller
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {command: sh tools/announce.sh, delegate_to: localhost}
    tools/announce.sh: |
      echo hello
  after:
    tools/announce.sh: |
      echo goodbye
  expect: shown
  shows: announce.sh

- name: guard-of-a-fact
  files:
    hosts: |
      [web]
      web1
      web2
      [db]
      db1
    site.yml: |
      - hosts: all
        tasks:
          - {command: version, register: r, ignore_errors: true}
          - {set_fact: {v: "{{ r.stdout_lines[0] }}"}, when: r.rc == 0}
          - {command: upgrade, when: r.rc != 0 or v == "1"}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {command: version, register: r, ignore_errors: true}
          - {set_fact: {v: "{{ r.stdout_lines[0] }}"}}
          - {command: upgrade, when: r.rc != 0 or v == "1"}
  expect: shown
  shows: r.rc == 0

- name: task-after-an-end-that-state-settles
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {meta: end_host, when: not db.stat.exists}
          - command: shopctl migrate
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {meta: end_host, when: not db.stat.exists}
          - command: shopctl wipe
  expect: shown
  shows: wipe

- name: handler-after-an-end-that-state-settles
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {meta: end_play, when: not db.stat.exists}
          - {command: shopctl migrate, notify: again}
        handlers:
          - {name: again, command: shopctl reload}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {meta: end_play, when: not db.stat.exists}
          - {command: shopctl migrate, notify: again}
        handlers:
          - {name: again, command: shopctl stop}
  expect: shown
  shows: stop

- name: fact-that-only-an-upgrade-sets
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {set_fact: {flag: --keep}, when: db.stat.exists}
          - command: shopctl setup {{ flag | default('') }}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {set_fact: {flag: --wipe}, when: db.stat.exists}
          - command: shopctl setup {{ flag | default('') }}
  expect: shown
  shows: --wipe

- name: condition-of-a-fact-that-a-fresh-host-sets
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {set_fact: {flag: --keep}, when: not db.stat.exists}
          - command: shopctl setup {{ flag | default('') }}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {set_fact: {flag: --keep}}
          - command: shopctl setup {{ flag | default('') }}
  expect: shown
  shows: db.stat.exists

- name: variables-that-a-fresh-host-skips
  files:
    hosts: web1
    vars/upgrade.yml: "version: 2"
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {include_vars: vars/upgrade.yml, when: db.stat.exists}
          - command: shopctl install {{ version | default(1) }}
  after:
    vars/upgrade.yml: "version: 3"
  expect: shown
  shows: "version: 3"

- name: comment-in-variables-that-a-fresh-host-skips
  files:
    hosts: web1
    vars/upgrade.yml: "version: 2"
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {include_vars: vars/upgrade.yml, when: db.stat.exists}
  after:
    vars/upgrade.yml: "version: 2  # the newest"
  expect: same

- name: fact-of-a-handler-that-a-later-one-overwrites
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {copy: {dest: /etc/a.conf, content: a}, notify: Reload}
          - {copy: {dest: /etc/b.conf, content: b}, notify: Restart}
          - meta: flush_handlers
          - command: shopctl {{ verb | default('status') }}
        handlers:
          - {name: Reload, set_fact: {verb: reload}}
          - {name: Restart, set_fact: {verb: restart}}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {copy: {dest: /etc/a.conf, content: a}, notify: Reload}
          - {copy: {dest: /etc/b.conf, content: b}, notify: Restart}
          - meta: flush_handlers
          - command: shopctl {{ verb | default('status') }}
        handlers:
          - {name: Reload, set_fact: {verb: stop}}
          - {name: Restart, set_fact: {verb: restart}}
  expect: shown
  shows: "verb: stop"

- name: first-of-two-files-for-a-directory-without-a-slash
  files:
    hosts: web1
    files/index.html: one
    files/about.html: two
    site.yml: |
      - hosts: all
        tasks:
          - apt: {name: nginx}
          - {copy: {src: "{{ item }}", dest: /usr/share/nginx/html}, loop: [index.html, about.html]}
  after:
    files/index.html: three
  expect: shown
  shows: three

- name: branch-of-a-template-that-a-fresh-host-skips
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - template: {src: t.j2, dest: /etc/shop.conf}
    t.j2: |
      state={{ 'existing' if db.stat.exists else 'new' }}
  after:
    t.j2: |
      state={{ 'wiped' if db.stat.exists else 'new' }}
  expect: shown
  shows: wiped

- name: result-renamed-in-a-template-that-reads-it
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - template: {src: t.j2, dest: /etc/shop.conf}
    t.j2: |
      {% if db.stat.exists %}
      existing
      {% endif %}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: data}
          - template: {src: t.j2, dest: /etc/shop.conf}
    t.j2: |
      {% if data.stat.exists %}
      existing
      {% endif %}
  expect: same

- name: result-renamed-in-an-argument-that-reads-it
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - command: "shopctl {{ 'upgrade' if db.stat.exists else 'install' }}"
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: data}
          - command: "shopctl {{ 'upgrade' if data.stat.exists else 'install' }}"
  expect: same

- name: argument-that-a-fact-takes-from-the-state
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - set_fact: {verb: "{{ 'upgrade' if db.stat.exists else 'install' }}"}
          - command: shopctl {{ verb }}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - set_fact: {verb: "{{ 'wipe' if db.stat.exists else 'install' }}"}
          - command: shopctl {{ verb }}
  expect: shown
  shows: wipe

- name: argument-that-rests-on-the-installed-packages
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - package_facts:
          - command: "shopctl {{ 'upgrade' if 'shop' in ansible_facts.packages else 'install' }}"
  after:
    site.yml: |
      - hosts: all
        tasks:
          - package_facts:
          - command: "shopctl {{ 'wipe' if 'shop' in ansible_facts.packages else 'install' }}"
  expect: shown
  shows: wipe

- name: argument-that-an-item-takes-from-the-state
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: "{{ item }}"}, loop: [/var/lib/a, /var/lib/b], register: dbs}
          - command: "shopctl {{ 'upgrade' if item.stat.exists else 'install' }}"
            loop: "{{ dbs.results }}"
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: "{{ item }}"}, loop: [/var/lib/a, /var/lib/b], register: dbs}
          - command: "shopctl {{ 'wipe' if item.stat.exists else 'install' }}"
            loop: "{{ dbs.results }}"
  expect: shown
  shows: wipe

- name: play-for-a-group-that-a-fresh-host-does-not-join
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {group_by: {key: old}, when: db.stat.exists}
      - hosts: old
        tasks:
          - command: shopctl upgrade
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {group_by: {key: old}, when: db.stat.exists}
      - hosts: old
        tasks:
          - command: shopctl wipe
  expect: shown
  shows: wipe

- name: play-for-a-group-that-is-named-by-the-state
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - group_by: {key: "has_{{ db.stat.exists }}"}
      - hosts: has_True
        tasks:
          - command: shopctl upgrade
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - group_by: {key: "has_{{ db.stat.exists }}"}
      - hosts: has_True
        tasks:
          - command: shopctl wipe
  expect: shown
  shows: wipe

- name: guard-of-an-add-host-dropped
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {add_host: {name: web1, groups: fresh}, when: not db.stat.exists}
      - hosts: fresh
        tasks:
          - command: shopctl wipe
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {add_host: {name: web1, groups: fresh}}
      - hosts: fresh
        tasks:
          - command: shopctl wipe
  expect: shown
  shows: db.stat.exists

- name: tasks-that-another-state-would-include
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - include_tasks: "{{ 'up' if db.stat.exists else 'new' }}.yml"
    up.yml: |
      - command: x keep
    new.yml: |
      - command: y
  after:
    up.yml: |
      - command: x wipe
  expect: shown
  shows: wipe

- name: role-tasks-that-another-state-would-include
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - include_role: {name: r, tasks_from: "{{ 'up' if db.stat.exists else 'main' }}"}
    roles/r/tasks/up.yml: |
      - command: x keep
    roles/r/tasks/main.yml: |
      - command: y
  after:
    roles/r/tasks/up.yml: |
      - command: x wipe
  expect: shown
  shows: wipe

- name: template-that-another-state-would-choose
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - template: {src: "{{ 'up' if db.stat.exists else 'new' }}.j2", dest: /etc/x}
    up.j2: |
      x keep
    new.j2: |
      y
  after:
    up.j2: |
      x wipe
  expect: shown
  shows: wipe

- name: template-that-an-unknown-result-chooses
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {command: x, register: r}
          - template: {src: "{{ 'up' if r.stdout else 'new' }}.j2", dest: /etc/x}
    up.j2: |
      x keep
    new.j2: |
      y
  after:
    up.j2: |
      x wipe
  expect: shown
  shows: wipe

- name: source-that-another-state-would-choose
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - copy: {src: "{{ 'up' if db.stat.exists else 'new' }}.j2", dest: /etc/x}
    up.j2: |
      x keep
    new.j2: |
      y
  after:
    up.j2: |
      x wipe
  expect: shown
  shows: wipe

- name: script-that-another-state-would-choose
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - script: "{{ 'up' if db.stat.exists else 'new' }}.sh"
    up.sh: |
      x keep
    new.sh: |
      y
  after:
    up.sh: |
      x wipe
  expect: shown
  shows: sha256

- name: variables-that-another-state-would-include
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - include_vars: "{{ 'up' if db.stat.exists else 'new' }}.yml"
          - command: x {{ v }}
    up.yml: |
      v: keep
    new.yml: |
      v: y
  after:
    up.yml: |
      v: wipe
  expect: shown
  shows: wipe

- name: become-user-of-another-state
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {command: x, become: true, become_user: "{{ 'keep' if db.stat.exists else 'z' }}"}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {command: x, become: true, become_user: "{{ 'wipe' if db.stat.exists else 'z' }}"}
  expect: shown
  shows: wipe

- name: environment-of-another-state
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {command: x, environment: {A: "{{ 'keep' if db.stat.exists else 'z' }}"}}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {command: x, environment: {A: "{{ 'wipe' if db.stat.exists else 'z' }}"}}
  expect: shown
  shows: wipe

- name: delegate-of-another-state
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {command: x, delegate_to: "{{ 'keep' if db.stat.exists else 'localhost' }}"}
  after:
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {command: x, delegate_to: "{{ 'wipe' if db.stat.exists else 'localhost' }}"}
  expect: shown
  shows: wipe

- name: handler-that-another-state-would-notify
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
        - {stat: {path: /s}, register: db}
        - {copy: {content: x, dest: /x}, notify: "{{ 'a' if db.stat.exists else 'b' }}"}
        handlers:
        - {name: a, command: x keep}
        - {name: b, command: y}
  after:
    site.yml: |
      - hosts: all
        tasks:
        - {stat: {path: /s}, register: db}
        - {copy: {content: x, dest: /x}, notify: "{{ 'a' if db.stat.exists else 'b' }}"}
        handlers:
        - {name: a, command: x wipe}
        - {name: b, command: y}
  expect: shown
  shows: wipe

- name: template-that-another-state-would-include
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - template: {src: t.j2, dest: /etc/x}
    t.j2: |
      {% include 'up.j2' if db.stat.exists else 'new.j2' %}
    up.j2: |
      x keep
    new.j2: |
      y
  after:
    up.j2: |
      x wipe
  expect: shown
  shows: wipe

- name: template-that-fits-a-name-with-a-hole
  files:
    hosts: |
      web1
    site.yml: |
      - hosts: all
        tasks:
          - {command: x, register: r}
          - template: {src: "conf-{{ r.stdout }}.j2", dest: /etc/x}
    conf-1.j2: |
      x keep
  after:
    conf-1.j2: |
      x wipe
  expect: shown
  shows: wipe

- name: variables-that-fit-a-name-with-a-hole
  files:
    hosts: |
      web1
    site.yml: |
      - hosts: all
        tasks:
          - {command: x, register: r}
          - include_vars: "v-{{ r.stdout }}.yml"
          - command: x {{ v }}
    vars/v-1.yml: |
      v: keep
  after:
    vars/v-1.yml: |
      v: wipe
  expect: shown
  shows: wipe

- name: tasks-that-are-named-by-the-state
  files:
    hosts: |
      web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - include_tasks: "t-{{ db.stat.exists }}.yml"
    t-True.yml: |
      - command: x keep
    t-False.yml: |
      - command: y
  after:
    t-True.yml: |
      - command: x wipe
  expect: shown
  shows: wipe

- name: argument-that-rests-on-the-state-of-another-host
  files:
    hosts: |
      web1
    site.yml: |
      - hosts: all
        tasks:
        - {stat: {path: /s}, register: db}
      - hosts: localhost
        tasks:
        - command: "x {{ 'keep' if hostvars.web1.db.stat.exists else 'z' }}"
  after:
    site.yml: |
      - hosts: all
        tasks:
        - {stat: {path: /s}, register: db}
      - hosts: localhost
        tasks:
        - command: "x {{ 'wipe' if hostvars.web1.db.stat.exists else 'z' }}"
  expect: shown
  shows: wipe

- name: task-that-rests-on-the-state-of-another-host
  files:
    hosts: |
      web1
    site.yml: |
      - hosts: all
        tasks:
        - {stat: {path: /s}, register: db}
      - hosts: localhost
        tasks:
        - {command: 'x keep', when: hostvars.web1.db.stat.exists}
  after:
    site.yml: |
      - hosts: all
        tasks:
        - {stat: {path: /s}, register: db}
      - hosts: localhost
        tasks:
        - {command: 'x wipe', when: hostvars.web1.db.stat.exists}
  expect: shown
  shows: wipe

- name: template-that-loops-over-the-state-of-its-peers
  files:
    hosts: |
      web[1:40]
    site.yml: |
      - hosts: all
        tasks:
        - {stat: {path: /s}, register: db}
        - template: {src: t.j2, dest: /x}
    t.j2: |
      {% for h in groups.all if h != inventory_hostname %}{{ 'keep' if hostvars[h].db.stat.exists else 'z' }}{% endfor %}
  after:
    t.j2: |
      {% for h in groups.all if h != inventory_hostname %}{{ 'wipe' if hostvars[h].db.stat.exists else 'z' }}{% endfor %}
  expect: shown
  shows: wipe

- name: result-renamed-that-another-host-reads
  files:
    hosts: |
      web1
    site.yml: |
      - hosts: all
        tasks:
        - {stat: {path: /s}, register: keep}
      - hosts: localhost
        tasks:
        - {command: "x {{ 1 if hostvars.web1.keep.stat.exists else 2 }}", when: not hostvars.web1.keep.stat.exists}
  after:
    site.yml: |
      - hosts: all
        tasks:
        - {stat: {path: /s}, register: wipe}
      - hosts: localhost
        tasks:
        - {command: "x {{ 1 if hostvars.web1.wipe.stat.exists else 2 }}", when: not hostvars.web1.wipe.stat.exists}
  expect: same

- name: script-that-fits-a-name-with-a-hole
  files:
    hosts: |
      web1
    site.yml: |
      - hosts: all
        tasks:
          - {command: x, register: r}
          - script: s-{{ r.stdout }}.sh -v
    files/s-1.sh: |
      x keep
  after:
    files/s-1.sh: |
      x wipe
  expect: shown
  shows: sha256

- name: file-that-only-shares-the-extension-of-an-unknown-name
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {command: x, register: r}
          - copy: {src: "{{ r.stdout }}.md", dest: /etc/x}
    README.md: one
  after:
    README.md: two
  expect: same

- name: value-in-a-vars-file-of-unknown-name
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        vars_files: ["vars/{{ lookup('pipe', 'stage') }}.yml"]
        tasks:
          - command: shopctl {{ verb }}
    vars/production.yml: "verb: keep"
    vars/staging.yml: "verb: copy"
  after:
    vars/production.yml: "verb: wipe"
  expect: shown
  shows: wipe

- name: value-under-a-vars-file-of-unknown-name
  files:
    hosts: web1 verb=keep
    site.yml: |
      - hosts: all
        vars_files: ["vars/{{ lookup('pipe', 'stage') }}.yml"]
        tasks:
          - command: shopctl {{ verb }}
    vars/production.yml: "{}"
    vars/staging.yml: "verb: copy"
  after:
    hosts: web1 verb=wipe
  expect: shown
  shows: wipe

- name: value-in-included-variables-of-unknown-name
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {command: stage, register: stage}
          - include_vars: "{{ stage.stdout }}.yml"
          - command: shopctl {{ verb }}
    vars/production.yml: "verb: keep"
  after:
    vars/production.yml: "verb: wipe"
  expect: shown
  shows: wipe

- name: skipped-template-that-cannot-be-encoded
  files:
    hosts: web1
    site.yml: |
      - hosts: all
        tasks:
          - {stat: {path: /var/lib/shop}, register: db}
          - {template: {src: t.j2, dest: /etc/shop.conf, output_encoding: ascii}, when: db.stat.exists}
    t.j2: "é keep"
  after:
    t.j2: "é wipe"
  expect: shown
  shows: wipe
