# Further inputs on which releases of ansible-core differ.

- name: which-text-is-read-as-data
  vars: |
    n: 5
    word: abc
    section: "[{{ word }}]"
    address: "[::{{ n }}]:80"
    json: '{"a": {{ true | lower }}, "b": null}'
    two: "[{{ n }}], [2]"
    commented: "[{{ n }}] # five"
    padded: "[0{{ n }}]"
    lines: |
      [
      {% for i in [1, 2] %}
        "h{{ i }}",  # one a line
      {% endfor %}
      ]
    indented: " [{{ n }}]"
    ends_in_blanks: "[{{ n }}]\n  "
    broken_quote: "['a\n{{ n }}']"
    lower: "{{ 'true' }}"
    nothing: "{{ 'None' }}"
  template: |
    {% for v in [section, address, json, two, commented, padded, lines, indented, ends_in_blanks, broken_quote, lower, nothing] %}
    {{ [v] | string }}
    {% endfor %}

- name: a-bare-name-keeps-only-a-written-scalar
  vars: |
    n: 5
    once: "{{ n }}"
    twice: "{{ once }}"
    block: |
      {{ n }}
    day: 2020-01-02
    days: "{{ [day] }}"
  template: |
    x {{ [once, twice, block, days is string] | to_json }}

- name: json-text-stays-text-while-it-is-handed-on
  vars: |
    d: {a: 1}
    made: "{{ d | to_json }}"
    passed: "{{ made }}"
    chosen: "{{ nope | default(made) }}"
    joined: "{{ made ~ '' }}"
    qualified: "{{ d | ansible.builtin.to_json }}"
    kept: "{{ '[1]' | string }}"
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - set_fact: {fact: "{{ made }}"}
          - set_fact: {again: "{{ fact }}"}
          - copy:
              dest: "{{ root }}/etc/out"
              content: "x {{ [made, passed, chosen, joined, qualified, kept, again] | to_json }}"
          - copy: {dest: "{{ root }}/etc/nice", content: "{{ d | to_nice_json }}"}

- name: macros-and-blocks-inside-a-variable
  vars: |
    of_block: "{% set x %}[1]{% endset %}{{ x | length }}"
    of_macro: "{% macro m() %}[1, 2]{% endmacro %}{{ m() | length }}"
  template: |
    {% set x %}[1]{% endset %}
    {{ of_block }} {{ of_macro }} {{ x | length }}

- name: jinja2-native
  files:
    ansible.cfg: |
      [defaults]
      jinja2_native = true
    templates/t.j2: |
      {{ [sum, digits] | to_json }} [{{ none }}]
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars:
          sum: "{{ 1 + 1 }}"
          digits: "{{ '12' }}"
          quoted: "'{{ 1 }}'"
          text: "{{ 12 | string }}"
          empty: "{% if false %}x{% endif %}"
        tasks:
          - set_fact: {word: "yes"}
          - copy: {dest: "{{ root }}/etc/out", content: "x {{ [sum, digits, quoted, text, empty, word] | to_json }}"}
          - template: {src: t.j2, dest: "{{ root }}/etc/t"}

- name: undefined-elements-are-moved-about
  template: |
    x {{ [{'a': 1}, {}] | map(attribute='a') | select('defined') | list }} {{ {'a': 1}.get('b', nope) | default(3) }}

- name: undefined-values-survive-list-and-dict2items
  template: |
    x {{ [{'a': 1}, {}] | map(attribute='a') | list | length }} {{ dict(a=nope, b=1).b }}
    {{ {'a': nope, 'b': 1} | dict2items | selectattr('value', 'defined') | items2dict }} {{ nope | items | list }}
  error_names: ["no key 'a'"]

- name: an-undefined-part-spoils-the-vars-lookup
  vars: |
    part: {ok: 1, bad: "{{ nope }}"}
  template: |
    x {{ lookup('vars', 'part', default={'ok': 'default'}).ok }} {{ hostvars.node2.part.ok }}

- name: omit-is-dropped-from-arguments-and-kept-in-items
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {given: [a, "{{ omit }}"]}
        tasks:
          - set_fact:
              conf: {a: 1, b: "{{ omit }}", deep: [{c: "{{ omit }}", d: 2}]}
          - copy: {dest: "{{ root }}/etc/a", content: "x {{ conf }} {{ given | reject('eq', omit) | list }}", mode: "{{ nope | default(omit) }}"}
          - copy: {dest: "{{ root }}/etc/b", content: x, mode: "{{ item.mode | default(omit) }}"}
            loop: [{mode: "{{ omit }}"}]
  modes: true

- name: braces-in-a-fact
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {guarded: !unsafe "{{ ip }}"}
        tasks:
          - set_fact:
              raw: "{% raw %}{{ ip }}{% endraw %}"
              copied: "{{ guarded }}"
          - copy: {dest: "{{ root }}/etc/out", content: "x {{ raw }} {{ copied }}"}

- name: conditions-made-of-templates
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: {n: 2, blank: "", name: ip}
        tasks:
          - {copy: {dest: "{{ root }}/etc/a", content: x}, when: "{{ n }} > 1"}
          - {copy: {dest: "{{ root }}/etc/b", content: x}, when: "{{ blank }}"}
          - {copy: {dest: "{{ root }}/etc/c", content: x}, when: "{{ name }} is defined"}
  error_names: [syntax]

- name: pprint-of-nested-data
  template: |
    {{ {'k' * 30: ['x' * 30, 'y' * 30, {'z': 'some words ' * 9}], 'a': [1]} | pprint }}

- name: old-spellings-of-include-and-vars
  files:
    more.yml: |
      - copy: {dest: "{{ root }}/etc/out", content: "x {{ a }}"}
    site.yml: |
      - hosts: node1
        gather_facts: false
        vars: [{a: 1}]
        tasks:
          - include: more.yml
  error_names: [no longer accepts]

- name: set-filters-and-later-filters
  template: |
    x {{ [30, 1, 2] | union([9, 0]) }} {{ [30, 1, 2] | difference([2]) }} {{ ([0.1] * 10) | sum }}

- name: a-dict-in-register
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - debug: {msg: hi}
            register: {whole: _task.result, loud: _task.result.msg | upper}
            failed_when: loud != 'HI'
          - copy: {dest: "{{ root }}/etc/out", content: "x {{ whole.msg }} {{ loud }}"}
  error_names: [not a valid variable name]

- name: results-of-skipped-tasks
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - {debug: {msg: x}, when: false, register: by_condition}
          - {debug: {msg: x, verbosity: 1}, register: by_verbosity}
          - {debug: {msg: x}, loop: [1], when: false, register: by_items}
          - {group_by: {key: a b}}
          - copy:
              dest: "{{ root }}/etc/out"
              content: "x {{ [by_condition, by_verbosity, by_items] | map('list') | map('sort') | list }} {{ group_names }}"
- name: json-text-inside-yaml
  vars: |
    ports: "{{ [80] | to_json }}"
    conf: {ports: "{{ [80] | to_json }}"}
  template: |
    {{ conf | to_yaml }}{{ ports | to_nice_yaml }}{{ {'a': [1] | to_json} | to_nice_yaml }}
