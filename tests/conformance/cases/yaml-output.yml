- name: anchors-for-variables-used-twice
  vars: |
    ports: [80]
    labels: {zone: east, tags: [a]}
    lazy: {address: "{{ ip }}"}
  template: |
    {{ {'a': ports, 'b': ports} | to_yaml }}
    {{ [labels, labels, labels.tags] | to_nice_yaml }}
    {{ [lazy, lazy] | to_yaml }}
    {{ [ports] | product([1, 2]) | list | to_yaml }}
    {{ ([[1]] * 2) | to_yaml }}

- name: anchors-in-a-list-built-by-a-loop
  vars: |
    labels: {zone: east}
  template: |
    {% set pods = [] %}
    {% for name in ['a', 'b'] %}{% set _ = pods.append({'name': name, 'labels': labels}) %}{% endfor %}
    {{ pods | to_nice_yaml(indent=2) }}

- name: no-anchors-for-equal-values-reached-in-different-ways
  vars: |
    labels: {zone: east}
    one: {x: "{{ labels }}"}
    two: {y: "{{ labels }}"}
    aliased: {x: &shared [1], y: *shared}
  template: |
    {{ one | combine(two) | to_yaml }}
    {{ groups.nodes | map('extract', hostvars, 'labels') | list | to_yaml }}
    {{ aliased | combine({'z': 1}) | to_yaml }}
    {{ aliased | dict2items | to_yaml }}

- name: styles-and-document-options
  vars: |
    data: [a, 1, null, 2020-01-02, 2020-01-02 03:04:05.5 +01:00, {k: "v\nw\n"}]
  template: |
    {{ data | to_yaml }}
    {{ data | to_yaml(default_style='"') }}
    {{ data | to_nice_yaml(default_style='|') }}
    {{ data | to_yaml(canonical=true) }}
    {{ ['a'] | to_yaml(explicit_end=true, version=(1, 1)) }}
    {{ ['a', 'b'] | to_nice_yaml(line_break='\r\n') | to_json }}
    {{ {'a': {'b': 1}} | to_nice_yaml(indent=12) }}
    {{ {'b': 2, 1: 3, 'a': 1} | to_nice_yaml }}
    {{ {(1, 2): 2} | to_yaml }}

- name: characters-above-the-basic-plane-wrap-as-escapes
  template: |
    {{ {'k': 'é😀 word ' * 12} | to_nice_yaml }}
