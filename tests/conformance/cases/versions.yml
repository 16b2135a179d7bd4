# Inputs on which releases of ansible-core differ.
- name: var-arith-type
  vars: |
    {a: '{{ 1 + 1 }}'}
  template: |
    {{ a | type_debug }} {{ {'n': a} | to_json }}
- name: var-int-to-yaml
  vars: |
    {p: 80, cfg: {port: '{{ p | int }}', next: '{{ p + 1 }}', same: '{{ p }}'}}
  template: |
    {{ cfg | to_nice_yaml }}
- name: var-zero-truthy
  vars: |
    {n: '{{ [] | length }}'}
  template: |
    {{ 'yes' if n else 'no' }}
- name: var-eq
  vars: |
    {n: '{{ [1] | length }}'}
  template: |
    {{ n == 1 }} {{ n == '1' }}
- name: block-builds-dict
  vars: |
    {d: "{ {% for i in [1,2] %}'h{{ i }}': {{ i }},{% endfor %} }"}
  template: |
    {{ d | to_json }}
- name: block-bool
  vars: |
    {b: '{% if 1 > 2 %}True{% else %}False{% endif %}'}
  template: |
    {{ 'on' if b else 'off' }}
- name: json-string-var
  vars: |
    {j: '{"a": {{ 1 }}}'}
  template: |
    {{ j }}
- name: none-in-template
  vars: |
    {n: null}
  template: |
    a={{ n }};
- name: none-var
  vars: |
    {n: null, m: '{{ n }}', k: '{{ none }}'}
  template: |
    {{ m | type_debug }} {{ k | type_debug }} {{ k | to_json }}
- name: none-regex-search
  vars: |
    {m: "{{ 'a' | regex_search('b') }}"}
  template: |
    {{ m | to_json }} {{ m is none }}
- name: empty-block-var-join
  vars: |
    {m: '{% if false %}x{% endif %}'}
  template: |
    {{ ['a', m] | join(',') }}|{{ 'x' ~ m }}|{{ m == '' }}
- name: inline-if-var
  error_names: ["to_json"]
  vars: |
    {m: "{{ 'x' if false }}"}
  template: |
    {{ m | to_json }}
- name: tuple
  vars: |
    {t: '{{ {"a": 1} | dictsort }}'}
  template: |
    {{ t }} {{ {'a': 1} | dictsort }} {{ [1] | zip([2]) | list }}
- name: range-var
  error_names: ["'range'"]
  vars: |
    {r: '{{ range(3) }}'}
  template: |
    {{ r }}
- name: managed
  template: |
    # {{ ansible_managed }}
- name: lone-list
  vars: |
    {l: [a, true, null]}
  template: |
    {{ l }}
- name: undefined-in-dict
  vars: |
    {d: {a: 1, b: '{{ nope }}'}}
  template: |
    {{ d.a }} {{ d is defined }}
- name: undefined-in-dict-default
  vars: |
    {d: {a: 1, b: '{{ nope }}'}}
  template: |
    {{ d.a | default('dflt') }}
- name: date-var
  vars: |
    {d: 2020-01-02, e: '{{ d }}'}
  template: |
    {{ e }} {{ {'d': d} | to_json }}
- name: float-var
  vars: |
    {v: '{{ 1.10 }}', w: '{{ "1.10" }}'}
  template: |
    {{ [v, w] | to_json }}
- name: omit-in-list
  vars: |
    {l: [a, '{{ omit }}']}
  template: |
    {{ l | length }}
- name: mutate-var
  vars: |
    {l: [1], m: '{{ l }}'}
  template: |
    {% set _ = m.append(2) %}{{ m }} {{ l }}
- name: copy-lookup-json
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
        - copy:
            dest: '{{ root }}/etc/a'
            content: '{{ lookup(''template'', ''j.j2'') }}'
    j.j2: |
      {"a":{{ 1 }},
        "b": "x"}
- name: copy-none
  error_names: ["src (or content) is required"]
  vars: |
    {n: null}
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
        - copy:
            dest: '{{ root }}/etc/a'
            content: '{{ none }}'
- name: set-fact-yes
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
        - set_fact: sg=false sh=yes
        - set_fact:
            si: 'false'
            sj: '{{ ''no'' }}'
        - copy:
            dest: '{{ root }}/etc/a'
            content: x {{ [sg, sh, si, sj] | to_json }}
- name: mode-templated-int
  vars: |
    {m: 0644}
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
        - copy:
            dest: '{{ root }}/etc/a'
            content: x
            mode: '{{ m | default(0) }}'
        - stat:
            path: '{{ root }}/etc/a'
          register: st
        - copy:
            dest: '{{ root }}/etc/a'
            content: mode {{ st.stat.mode }}
- name: when-string
  error_names: ["must give a boolean"]
  vars: |
    {s: abc}
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
        - copy:
            dest: '{{ root }}/etc/a'
            content: ran
          when: s
- name: when-list
  error_names: ["must give a boolean"]
  vars: |
    {s: [1]}
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
        - copy:
            dest: '{{ root }}/etc/a'
            content: ran
          when: s
- name: loop-built-string
  vars: |
    {l: "[{% for i in [1,2] %}'h{{ i }}',{% endfor %}]"}
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
        - lineinfile:
            path: '{{ root }}/etc/a'
            line: '{{ item }}'
            create: true
          with_items: '{{ l }}'
- name: line-looks-like-list
  vars: |
    {s: main}
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
        - lineinfile:
            path: '{{ root }}/etc/a'
            line: '["{{ s }}"]'
            create: true
- name: lookup-convert-data-arg
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
        - copy:
            dest: '{{ root }}/etc/a'
            content: x {{ lookup('template', 'j.j2', convert_data=false) | type_debug }}
    j.j2: |
      {"a":{{ 1 }},
        "b": "x"}
- name: register-projection
  error_names: ["not a valid variable name"]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
        - debug:
            msg: hi
          register:
            said: _task.result.msg
        - copy:
            dest: '{{ root }}/etc/a'
            content: x {{ said }}
- name: task-object
  error_names: ["`_task` is undefined"]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
        - copy:
            dest: '{{ root }}/etc/a'
            content: x
          changed_when: _task.result.changed
- name: lineinfile-encoding
  error_names: ["encoding"]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
        - lineinfile:
            path: '{{ root }}/etc/a'
            line: x
            create: true
            encoding: utf-8
- name: blockinfile-encoding
  error_names: ["encoding"]
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
        - blockinfile:
            path: '{{ root }}/etc/a'
            block: x
            create: true
            encoding: utf-8
- name: failed-when-exception
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
        - fail:
            msg: x
          failed_when: false
          register: fw
        - copy:
            dest: '{{ root }}/etc/a'
            content: x {{ 'exception' in fw }}
- name: skipped-key
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
        - debug:
            msg: x
          loop:
          - 1
          register: sk
        - copy:
            dest: '{{ root }}/etc/a'
            content: x {{ sk.keys() | sort }}
- name: to-nice-yaml-str
  template: |
    {{ 'a' | to_nice_yaml }}{{ {'b': 1, 'a': 'x
    y'} | to_nice_yaml }}
