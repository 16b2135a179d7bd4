- name: loops
  vars: |
    users:
      - {name: a, keys: [1, 2], db: {hosts: [h], port: 1}}
      - {name: b}
    others: [{db: {hosts: [h], port: 1}}, {db: 1}, {hosts: [i]}]
  template: |
    {{ [q('items')] }}
    {{ [q('items', 'ab', (1, 2), {'a': 1}, none)] }}
    {{ [q('list')] }}
    {{ [q('indexed_items', ['a', ['b']], 'c')] }}
    {{ [q('dict', {'a': 1}, {2: [3]})] }}
    {{ [q('nested', ['a', 'b'])] }}
    {{ [q('nested', [[1, [2]], [3]])] }}
    {{ [q('nested', [[1, [2, [3]]]], [[4, [5, [6]]]], [[7, [8, [9]]]])] }}
    {{ [q('nested', 'ab', {'k': 1})] }}
    {{ [q('nested', [1], [])] }}
    {{ [q('together', [[1, 2], 3], 'a', [])] }}
    {{ [q('cartesian', [1, [2, [3]]], ' ab ', 4, {'k': 1})] }}
    {{ [q('flattened', [1, [2, [3]]], ' a ', [[['b']]], (4, 5), none, {'k': [1]})] }}
    {{ [q('community.general.flattened', [1, 'None', 2], 3, ['null'], 4)] }}
    {{ [q('random_choice', 'only')] }}
    {{ [q('random_choice')] }}
    {{ [q('subelements', users, 'keys', {'skip_missing': true})] }}
    {{ [q('subelements', others, 'db.hosts', {'skip_missing': 'yes'})] }}
    {{ [q('subelements', {'x': {'keys': [3]}, 'y': {'skipped': true}}, 'keys')] }}
    {{ [q('subelements', {'skipped': true}, 'keys')] }}
    {{ [q('sequence', '3')] }}
    {{ [q('sequence', '0-10/5:host%03d')] }}
    {{ [q('sequence', '2:%x', '10-11')] }}
    {{ [q('sequence', 'start=010 end=12 format=%o')] }}
    {{ [q('sequence', 'start=-2 end=2 stride=2')] }}
    {{ [q('sequence', 'start=5 count=3 stride=-1')] }}
    {{ [q('sequence', 'count=2 format="a b%s"')] }}
    {{ [q('sequence', 'count=2', start=7, format='%.1f')] }}
    {{ [q('sequence', 'start=1 end=1 stride=0')] }}
    {{ [q('sequence', 'end=2.0')] }}
    {{ [q('sequence')] }}

- name: loops-rejected
  vars: |
    users:
      - {name: a, keys: [1, 2], db: {hosts: [h], port: 1}}
      - {name: b}
    others: [{db: {hosts: [h], port: 1}}, {db: 1}, {hosts: [i]}]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        ignore_errors: true
        tasks:
          - set_fact: {case_control: accepted}
          - set_fact: {case00: "x{{ [q('dict', [1])] }}"}
          - set_fact: {case01: "x{{ [q('nested', [1, 2])] }}"}
          - set_fact: {case02: "x{{ [q('nested', [1], 2)] }}"}
          - set_fact: {case03: "x{{ [q('nested')] }}"}
          - set_fact: {case04: "x{{ [q('together')] }}"}
          - set_fact: {case05: "x{{ [q('together', 1)] }}"}
          - set_fact: {case06: "x{{ [q('community.general.cartesian')] }}"}
          - set_fact: {case07: "x{{ [q('subelements', users, 'keys')] }}"}
          - set_fact: {case08: "x{{ [q('subelements', users, 'name')] }}"}
          - set_fact: {case09: "x{{ [q('subelements', [1], 'keys')] }}"}
          - set_fact: {case10: "x{{ [q('subelements', users)] }}"}
          - set_fact: {case11: "x{{ [q('sequence', 'start=0x10 end=0x12')] }}"}
          - set_fact: {case12: "x{{ [q('sequence', 'start=1 end=0')] }}"}
          - set_fact: {case13: "x{{ [q('sequence', 'start=1 end=3 stride=-1')] }}"}
          - set_fact: {case14: "x{{ [q('sequence', 'start=1')] }}"}
          - set_fact: {case15: "x{{ [q('sequence', 'end=2 count=2')] }}"}
          - set_fact: {case16: "x{{ [q('sequence', 'end=2 step=2')] }}"}
          - set_fact: {case17: "x{{ [q('sequence', 'end=2 format=x')] }}"}
          - set_fact: {case18: "x{{ [q('sequence', 3)] }}"}
          - copy: {content: "accepted: {{ q('varnames', '^case') }}", dest: "{{ root }}/etc/case"}

- name: ini
  files:
    files/ansible.ini: |
      [DEFAULT]
      base = /srv

      [db]
      Host = one ; not a comment
      path = %(base)s/db 100%%
      long = first
        second

        # skipped
        third

      empty =
      key with spaces: a=b

      [two words]
      k = v
      [raw]
      rate = 5%
      [global]
      g = 1
    bare.ini: "[s]\r\nflag\r\nk = v\r\n"
    twice.ini: |
      [s]
      k=1
      K=2
    app.properties: |
      # note
      user.name=Zoë
      url=http://h:1/
  template: |
    {{ [q('ini', 'g')] }}
    {{ [q('ini', 'host', 'path', 'long', 'empty', 'base', 'absent', section='db')] }}
    {{ [q('ini', 'key with spaces section=db')] }}
    {{ [q('ini', 'k section=two words')] }}
    {{ [q('ini', 'k section=two words', 'k')] }}
    {{ [q('ini', 'host', 'Host', section='db', case_sensitive=true, default='none')] }}
    {{ [q('ini', '.*', section='db', re=true)] }}
    {{ [q('ini', 'h|p section=db re=yes')] }}
    {{ [q('ini', 'base', section='DEFAULT')] }}
    {{ [q('ini', 'path', section='db', interpolation=false)] }}
    {{ [q('ini', 'rate', section='raw', interpolation=false)] }}
    {{ [q('ini', 'absent', default=[1, 2])] }}
    {{ [q('ini', 'absent', default=none)] }}
    {{ [q('ini', 'absent', default=5)] }}
    {{ [q('ini', 'flag', 'k', file='bare.ini', section='s', allow_no_value=true)] }}
    {{ [q('ini', '.*', file='bare.ini', section='s', allow_none=true, re=true)] }}
    {{ [q('ini', 'user.name', 'url', type='properties', file='app.properties', encoding='latin-1')] }}

- name: ini-rejected
  files:
    files/ansible.ini: |
      [DEFAULT]
      base = /srv

      [db]
      Host = one ; not a comment
      path = %(base)s/db 100%%
      long = first
        second

        # skipped
        third

      empty =
      key with spaces: a=b

      [two words]
      k = v
      [raw]
      rate = 5%
      [global]
      g = 1
    bare.ini: "[s]\r\nflag\r\nk = v\r\n"
    twice.ini: |
      [s]
      k=1
      K=2
    app.properties: |
      # note
      user.name=Zoë
      url=http://h:1/
    site.yml: |
      - hosts: node1
        gather_facts: false
        ignore_errors: true
        tasks:
          - set_fact: {case_control: accepted}
          - set_fact: {case00: "x{{ [q('ini', 'rate', section='raw')] }}"}
          - set_fact: {case01: "x{{ [q('ini', 'g', section='absent')] }}"}
          - set_fact: {case02: "x{{ [q('ini', 'g', file='absent.ini')] }}"}
          - set_fact: {case03: "x{{ [q('ini', 'g colour=red')] }}"}
          - set_fact: {case04: "x{{ [q('ini', 'section=db')] }}"}
          - set_fact: {case05: "x{{ [q('ini', 'g', type='yaml')] }}"}
          - set_fact: {case06: "x{{ [q('ini', 'k', file='bare.ini', section='s')] }}"}
          - set_fact: {case07: "x{{ [q('ini', 'k', file='twice.ini', section='s')] }}"}
          - set_fact: {case08: "x{{ [q('ini', 'user.name', file='app.properties')] }}"}
          - copy: {content: "accepted: {{ q('varnames', '^case') }}", dest: "{{ root }}/etc/case"}

- name: csvfile
  files:
    files/ansible.csv: "a\t1\tx\n\nb\t2\t y \na\t3\tz\n"
    e.csv: "Li,3,\"6,94 \"\"u\"\"\"\r\ntwo words,4,last\r\nBe,\"multi\r\nline\"x\r\n"
  template: |
    {{ [q('csvfile', 'a')] }}
    {{ [q('csvfile', 'a', 'b', 'absent', col=2)] }}
    {{ [q('csvfile', 'absent', default='d')] }}
    {{ [lookup('csvfile', 'absent')] }}
    {{ [q('csvfile', 'Li file=e.csv delimiter=, col=2')] }}
    {{ [q('csvfile', 'two words', file='e.csv', delimiter=',', col='-1')] }}
    {{ [q('csvfile', '3', file='e.csv', delimiter=',', keycol=1, col=0)] }}
    {{ [q('csvfile', 'Be', file='e.csv', delimiter=',')] }}

- name: csvfile-rejected
  files:
    files/ansible.csv: "a\t1\tx\n\nb\t2\t y \na\t3\tz\n"
    e.csv: "Li,3,\"6,94 \"\"u\"\"\"\r\ntwo words,4,last\r\nBe,\"multi\r\nline\"x\r\n"
    site.yml: |
      - hosts: node1
        gather_facts: false
        ignore_errors: true
        tasks:
          - set_fact: {case_control: accepted}
          - set_fact: {case00: "x{{ [q('csvfile', 3, file='e.csv', delimiter=',', keycol=1, col=0)] }}"}
          - set_fact: {case01: "x{{ [q('csvfile', 'a', col=9)] }}"}
          - set_fact: {case02: "x{{ [q('csvfile', 'a', delimiter='::')] }}"}
          - set_fact: {case03: "x{{ [q('csvfile', 'a colour=red')] }}"}
          - set_fact: {case04: "x{{ [q('csvfile', 'a', file='absent.csv')] }}"}
          - set_fact: {case05: "x{{ [q('csvfile', 'col=1')] }}"}
          - set_fact: {case06: "x{{ [q('csvfile')] }}"}
          - copy: {content: "accepted: {{ q('varnames', '^case') }}", dest: "{{ root }}/etc/case"}

- name: files
  env:
    SITE: one
  vars: |
    paths: [top.cfg, files, absent, '', /]
  files:
    files/a.txt: " a \n"
    files/crlf.txt: "a\r\nb\r\n"
    files/empty.txt: ''
    top.cfg: |
      t
    files/sub/a.conf: |
      a
    files/sub/b.conf: |
      b
    files/sub/.hidden: |
      h
    templates/odd.j2: |
      [% ip %] {{ ip }} <# c #>{# d #}
    templates/blocks.j2: |
      {% if true %}
      x
      {% endif %}
    templates/path.j2: |
      {{ template_path }} {{ template_fullpath | basename }} {{ ansible_managed }} {{ extra }}
    files/tree/d/x: '1'
    files/tree/y: '2'
    files/other/y: '3'
    files/other/z: '4'
  template: |
    {{ [q('file', 'a.txt', lstrip='yes', rstrip='no')] }}
    {{ [q('file', 'crlf.txt', 'empty.txt', './sub/../a.txt', '~/files/a.txt')] }}
    {{ [q('file', 'files/a.txt', colour=1)] }}
    {{ [q('file')] }}
    {{ [q('unvault', 'a.txt')] }}
    {{ [q('template', 'odd.j2', variable_start_string='[%', variable_end_string='%]', comment_start_string='<#', comment_end_string='#>')] }}
    {{ [q('template', 'blocks.j2', 'blocks.j2', trim_blocks=false)] }}
    {{ [q('template', 'blocks.j2', convert_data=false)] }}
    {{ [q('template', 'path.j2', template_vars={'extra': ip})] }}
    {{ [q('fileglob', '*.txt', 'sub/[a-b].c?nf', 'sub/.*', 'sub/**', 'sub/[!a]*', 'sub/[', 'absent/*', '*/a.conf') | map('relpath', playbook_dir) | sort] }}
    {{ [q('fileglob', playbook_dir ~ '/files/sub/a.conf', '~/top.*', 'top.*') | map('relpath', playbook_dir)] }}
    {{ [q('first_found', 'absent', 'top.cfg') | map('relpath', playbook_dir)] }}
    {{ [q('first_found', 'absent,top.cfg') | map('relpath', playbook_dir)] }}
    {{ [q('first_found', 'a.txt', skip=true)] }}
    {{ [q('first_found', files=['x', 'b.conf', 'a.conf'], paths='none:files/sub') | map('relpath', playbook_dir)] }}
    {{ [q('first_found', ['a.conf'], paths=['files/./sub/']) | map('relpath', playbook_dir)] }}
    {{ [q('first_found', [{'files': 'x', 'paths': 'files'}, 'a.txt']) | map('relpath', playbook_dir)] }}
    {{ [q('first_found', {'files': ['x'], 'skip': true})] }}
    {{ [q('first_found', 'files') | map('basename')] }}
    {{ [lookup('first_found', 'x', errors='ignore')] }}
    {{ [q('filetree', 'tree', 'other/') | map(attribute='path') | sort] }}
    {{ [q('community.general.filetree', 'tree') | sort(attribute='path') | map('community.general.dict') | community.general.keep_keys(['path', 'state', 'mode'])] }}
    {{ [q('filetree', 'other/') | map(attribute='src') | map('relpath', playbook_dir) | sort] }}
    {{ [q('filetree', 'absent')] }}
    {{ ['files/*/*.conf' | fileglob | sort] }}
    {{ ['./files/a.*' | fileglob] }}
    {{ ['files/sub/../a.txt' | realpath | relpath(playbook_dir)] }}
    {{ ['/absent/../x/./y' | realpath] }}
    {{ ['/a/b/c' | relpath('/a/d')] }}
    {{ ['/a' | relpath(start='/a/')] }}
    {{ ['~/x' | expanduser | relpath(playbook_dir)] }}
    {{ [['~no-such-user/x', 'a~', '~root'] | map('expanduser')] }}
    {{ ['$SITE ${SITE}x $SITEx ${UNSET} $ $$SITE' | expandvars] }}
    {{ [paths | select('exists')] }}
    {{ [paths | select('file')] }}
    {{ [paths | select('is_dir')] }}
    {{ [paths | select('link')] }}
    {{ [paths | select('link_exists')] }}
    {{ [paths | select('mount')] }}
    {{ ['top.cfg' is same_file('files/../top.cfg')] }}
    {{ ['top.cfg' is vaulted_file] }}

- name: files-rejected
  env:
    SITE: one
  vars: |
    paths: [top.cfg, files, absent, '', /]
  files:
    files/a.txt: " a \n"
    files/crlf.txt: "a\r\nb\r\n"
    files/empty.txt: ''
    top.cfg: |
      t
    files/sub/a.conf: |
      a
    files/sub/b.conf: |
      b
    files/sub/.hidden: |
      h
    templates/odd.j2: |
      [% ip %] {{ ip }} <# c #>{# d #}
    templates/blocks.j2: |
      {% if true %}
      x
      {% endif %}
    templates/path.j2: |
      {{ template_path }} {{ template_fullpath | basename }} {{ ansible_managed }} {{ extra }}
    files/tree/d/x: '1'
    files/tree/y: '2'
    files/other/y: '3'
    files/other/z: '4'
    site.yml: |
      - hosts: node1
        gather_facts: false
        ignore_errors: true
        tasks:
          - set_fact: {case_control: accepted}
          - set_fact: {case00: "x{{ [q('file', 'sub')] }}"}
          - set_fact: {case01: "x{{ [q('file', 5)] }}"}
          - set_fact: {case02: "x{{ [q('file', ['a.txt'])] }}"}
          - set_fact: {case03: "x{{ [q('unvault', 'absent')] }}"}
          - set_fact: {case04: "x{{ [q('template', 'absent.j2')] }}"}
          - set_fact: {case05: "x{{ [q('first_found', {'files': ['x']}, skip=true)] }}"}
          - set_fact: {case06: "x{{ [q('first_found', 5)] }}"}
          - set_fact: {case07: "x{{ [q('first_found', [])] }}"}
          - set_fact: {case08: "x{{ ['top.cfg' is is_same_file('absent')] }}"}
          - copy: {content: "accepted: {{ q('varnames', '^case') }}", dest: "{{ root }}/etc/case"}

- name: variables
  env:
    SITE: one
    ANSIBLE_TIMEOUT: '30'
  vars: |
    part_b: [2]
    part_a: [1]
    broken: '{{ nope }}'
    nothing:
    one__conf: {k: 1, l: [1], d: {a: 1}}
    two__conf: {k: 2, l: [2], d: {b: 2}}
  files:
    secrets/db: |
      hunter2
    secrets/salted: |
      hunter3 salt=abcdefgh
    ansible.cfg: |
      [defaults]
      forks = 20
      host_key_checking = no
      [privilege_escalation]
      become_user = admin
  template: |
    {{ [q('env', 'SITE ignored', 'UNSET', default=5)] }}
    {{ [q('env', 'UNSET', default=none)] }}
    {{ [lookup('env', 'UNSET', default=undef()) | default('undefined')] }}
    {{ [lookup('env', 'SITE', default=nope)] }}
    {{ [lookup('vars', 'broken', default='d') | default('still undefined')] }}
    {{ [lookup('vars', 'nope', default=none) | default('undefined')] }}
    {{ [lookup('vars', 'nothing', default='d')] }}
    {{ [lookup('vars', 'inventory_hostname', 'ip')] }}
    {{ [q('varnames', '^part_', '_b$')] }}
    {{ [q('inventory_hostnames', 'masters', 'node2')] }}
    {{ [q('inventory_hostnames', 'nodes:!masters', '!node2')] }}
    {{ [q('inventory_hostnames', '~node[12]')] }}
    {{ [q('inventory_hostnames', 'nodes[1:]')] }}
    {{ [q('inventory_hostnames', 'nodes[9]')] }}
    {{ [q('inventory_hostnames', 'ungrouped')] }}
    {{ [q('inventory_hostnames', 'localhost')] }}
    {{ [q('config', 'DEFAULT_HASH_BEHAVIOUR', 'DEFAULT_BECOME_USER', 'DEFAULT_BECOME', 'DEFAULT_FORKS', 'DEFAULT_REMOTE_USER', 'DEFAULT_TIMEOUT', 'HOST_KEY_CHECKING')] }}
    {{ [lookup('config', 'DEFAULT_ROLES_PATH') | map('relpath', playbook_dir) | first] }}
    {{ [lookup('community.general.merge_variables', '^part_')] }}
    {{ [lookup('community.general.merge_variables', 'part_', pattern_type='prefix', initial_value=[0])] }}
    {{ [lookup('community.general.merge_variables', '__conf', pattern_type='suffix', override='ignore')] }}
    {{ [lookup('community.general.merge_variables', '^absent')] }}
    {{ [q('password', 'secrets/db', 'secrets/salted')] }}
    {{ [q('password', 'secrets/salted encrypt=md5_crypt')] }}
    {{ [q('password', '/dev/null', seed=inventory_hostname)] }}
    {{ [q('password', '/dev/null length=12 chars=digits,,x seed=a')] }}
    {{ [q('password', '/dev/null', length=30, chars=['punctuation', 'hexdigits'], seed=5)] }}

- name: variables-rejected
  env:
    SITE: one
    ANSIBLE_TIMEOUT: '30'
  vars: |
    part_b: [2]
    part_a: [1]
    broken: '{{ nope }}'
    nothing:
    one__conf: {k: 1, l: [1], d: {a: 1}}
    two__conf: {k: 2, l: [2], d: {b: 2}}
  files:
    secrets/db: |
      hunter2
    secrets/salted: |
      hunter3 salt=abcdefgh
    ansible.cfg: |
      [defaults]
      forks = 20
      host_key_checking = no
      [privilege_escalation]
      become_user = admin
    site.yml: |
      - hosts: node1
        gather_facts: false
        ignore_errors: true
        tasks:
          - set_fact: {case_control: accepted}
          - set_fact: {case00: "x{{ [lookup('env', '')] }}"}
          - set_fact: {case01: "x{{ [lookup('vars', 5)] }}"}
          - set_fact: {case02: "x{{ [q('varnames', '(')] }}"}
          - set_fact: {case03: "x{{ [q('varnames', 5)] }}"}
          - set_fact: {case04: "x{{ [lookup('community.general.merge_variables', '__conf')] }}"}
          - set_fact: {case05: "x{{ [q('password', '/dev/null colour=1')] }}"}
          - copy: {content: "accepted: {{ q('varnames', '^case') }}", dest: "{{ root }}/etc/case"}

- name: loops-in-a-role
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {seen: []}
        roles: [r]
        post_tasks:
          - copy: {content: "{{ seen | to_nice_json }}", dest: "{{ root }}/etc/seen"}
    roles/r/tasks/main.yml: |
      - include_tasks: sub/inner.yml
      - set_fact: {seen: "{{ seen + [item | relpath(playbook_dir)] }}"}
        with_first_found: ["{{ nope }}.txt", absent.txt, both.txt]
      - set_fact: {seen: "{{ seen + [item | relpath(playbook_dir)] }}"}
        with_first_found: [{files: ["{{ nope }}", top.txt], paths: [absent, .]}]
      - set_fact: {seen: "{{ seen + ['never'] }}"}
        with_first_found: [{files: absent.txt, skip: true}]
      - template: {src: "{{ item }}", dest: "{{ root }}/etc/found"}
        with_first_found: [absent.j2, both.txt]
      - include_vars: "{{ item }}"
        with_first_found: [absent.yml, more.yml]
      - set_fact: {seen: "{{ seen + [more, item | relpath(playbook_dir)] }}"}
        with_fileglob: ["b*.txt", "t*.txt"]
      - set_fact: {seen: "{{ seen + [item] }}"}
        with_file: [both.txt, top.txt]
      - set_fact: {seen: "{{ seen + [item] }}"}
        with_template: both.txt
      - set_fact: {seen: "{{ seen + [item.path, item.state] }}"}
        with_filetree: ../templates/
      - set_fact: {seen: "{{ seen + [item] }}"}
        with_flattened: [[1, [2]], "{{ groups.masters }}"]
      - set_fact: {seen: "{{ seen + [item] }}"}
        with_cartesian: [[1, 2], [a]]
      - set_fact: {seen: "{{ seen + [item] }}"}
        with_sequence: start=1 end={{ groups.nodes | length }} format=n%d
      - set_fact: {seen: "{{ seen + [item] }}"}
        with_inventory_hostnames: ["nodes:!masters"]
      - set_fact: {seen: "{{ seen + [item] }}"}
        with_list: [[1], 2]
      - set_fact: {seen: "{{ seen + [item] }}"}
        with_ini: ["k section=s file=app.ini"]
      - set_fact: {seen: "{{ seen + [item] }}"}
        with_vars: [ip]
    roles/r/tasks/sub/inner.yml: |
      - set_fact: {seen: "{{ seen + q('file', 'both.txt', 'beside.txt', 'in_tasks.txt', 'top.txt') }}"}
    roles/r/tasks/sub/beside.txt: |
      beside
    roles/r/tasks/in_tasks.txt: |
      in tasks
    roles/r/files/both.txt: |
      role file
    roles/r/templates/both.txt: |
      role template {{ ip }}
    roles/r/vars/more.yml: |
      more: yes
    files/both.txt: |
      play file
    files/top.txt: |
      top
    app.ini: |
      [s]
      k=v
