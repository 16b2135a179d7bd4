- name: number-like-scalars
  kind: inventory
  files:
    inventory.yml: |
      all:
        hosts:
          node1:
            integers: [0_7, -0x1F, +0b1_1, 1__0, 1_, 00, -010, 1:2:3, -1:05, 190:20:30]
            floats: [1_.5, 0.5_, 1:2.5, 09.5, 1.e+2, .5E-1, -0.0, +1.]
            text: [0X1F, 0b2, _1, 1:60, 0:30, 1.2.3, -.5, +.nan, ., ._, 1.5e3, 1e+3, 1:2.5e+1, +, "1,000", 12e03]

- name: timestamps
  kind: inventory
  files:
    inventory.yml: |
      all:
        hosts:
          node1:
            short_date: 2020-1-2
            short_with_time: 2020-1-2 1:02:03
            zulu: 2020-01-02T01:02:03Z
            fraction: 2020-01-02t01:02:03.1234567 -5
            offset: 2020-01-02 01:02:03.5+05:30
            no_seconds: 2020-01-02 01:02
            compact_offset: 2020-01-02T01:02:03+0100

- {name: impossible-date, kind: inventory, error_names: ["inventory.yml:3"], files: {inventory.yml: "all:\n  vars:\n    day: 2020-13-01\n"}}
- {name: lone-equals-sign, kind: inventory, error_names: ["inventory.yml:3"], files: {inventory.yml: "all:\n  vars:\n    operator: =\n"}}
- {name: unknown-tag, kind: inventory, error_names: ["!secret"], files: {inventory.yml: "all:\n  vars:\n    a: !secret x\n"}}
- {name: undefined-alias, kind: inventory, error_names: [alias], files: {inventory.yml: "all:\n  vars:\n    a: *nope\n"}}
- {name: duplicate-anchor, kind: inventory, error_names: [anchor], files: {inventory.yml: "all:\n  vars:\n    a: &x 1\n    b: &x 2\n"}}
- {name: merge-of-a-scalar, kind: inventory, error_names: ["<<"], files: {inventory.yml: "all:\n  vars:\n    <<: 1\n"}}
- {name: two-documents, kind: inventory, error_names: [document], files: {inventory.yml: "a:\n---\nb:\n"}}
- {name: tab-indentation, kind: inventory, error_names: [tab], files: {inventory.yml: "all:\n\thosts:\n\t\tnode1:\n"}}
- {name: only-a-document-marker, kind: inventory, error_names: [inventory.yml], files: {inventory.yml: "---\n"}}
- {name: empty-file, kind: inventory, files: {inventory.yml: ""}}
- {name: list-at-the-top, kind: inventory, error_names: [inventory.yml], files: {inventory.yml: "- node1\n- node2\n"}}
- {name: numeric-host-name, kind: inventory, error_names: ["101"], files: {inventory.yml: "all:\n  hosts:\n    101:\n"}}
- {name: numeric-group-name, kind: inventory, error_names: ["2024"], files: {inventory.yml: "2024:\n  hosts:\n    a:\n"}}
- {name: host-variables-are-text, kind: inventory, error_names: [node1], files: {inventory.yml: "all:\n  hosts:\n    node1: a=1\n"}}
- {name: vars-are-a-list, kind: inventory, error_names: [vars], files: {inventory.yml: "all:\n  vars:\n    - a: 1\n"}}
- {name: children-are-a-list, kind: inventory, error_names: [children], files: {inventory.yml: "all:\n  children:\n    - a\n"}}
- {name: hosts-are-an-empty-list, kind: inventory, error_names: [nodes], files: {inventory.yml: "nodes:\n  hosts: []\n"}}
- {name: child-is-a-list, kind: inventory, error_names: [nodes], files: {inventory.yml: "all:\n  children:\n    nodes: [a]\n"}}
- {name: yaml-in-a-file-of-another-name, kind: inventory, sources: [hosts.prod], error_names: [hosts.prod], files: {hosts.prod: "all:\n  hosts:\n    a:\n"}}
- {name: block-scalar-ends-the-file, kind: inventory, files: {inventory.yml: "all:\n  hosts:\n    a:\n      b: |\n        one\n        two"}}
- {name: kept-block-scalar-ends-in-spaces, kind: inventory, files: {inventory.yml: "all:\n  hosts:\n    a:\n      b: >+\n        one\n\n     "}}
- {name: byte-order-mark-and-crlf, kind: inventory, files: {inventory.yml: "\uFEFFall:\r\n  hosts:\r\n    a:\r\n      b: |\r\n        one\r\n        two\r\n"}}
- {name: json-indented-with-tabs, kind: inventory, sources: [hosts], files: {hosts: "{\n\t\"all\": {\n\t\t\"hosts\": {\"a\": {\"b\": 1E2, \"c\": {\"__ansible_unsafe\": \"d\"}}}\n\t}\n}"}}

- name: tags
  kind: inventory
  files:
    inventory.yml: |
      all:
        hosts:
          node1:
            unsafe_plain: !unsafe text
            unsafe_anchored: &secret !unsafe text
            unsafe_alias: *secret
            unsafe_number: !unsafe "123"
            unsafe_empty: !unsafe ""
            unsafe_list: !unsafe [a, 1, "{{ b }}", {c: d}]
            unsafe_block: !unsafe |
              {{ a }}
            non_specific: ! "12"
            boolean: !!bool yEs
            octal: !!int "0o17"
            none: !!null anything
            typed: [!!map {a: 1}, !!seq [], !<tag:yaml.org,2002:str> 5]
            pairs: !!omap [a: 1, b: 2]
            excited: hello!, world
            vault: !vault |
              $ANSIBLE_VAULT;1.1;AES256
              3030

# Record it with PyYAML 6.0.3 or earlier, as distributions ship. Later ones depart from the specification.
- name: merge-keys-in-the-structure-by-the-specification
  kind: inventory
  files:
    inventory.yml: |
      east: &site
        hosts: &machines
          node1: &first {a: 1, <<: {b: 2, a: 0}}
        vars: {site: east}
      west:
        <<: *site
        vars: {site: west}
      north:
        hosts:
          node2: {<<: *first, <<: {b: 3}, "<<": quoted, =: equals}
          <<: *machines

- name: empty-values-count-as-no-variables
  kind: inventory
  files:
    inventory.yml: |
      all:
        hosts: {a: "", b: [], c: 0, d: false}
        vars: lonely

- name: variable-names-that-are-not-text
  kind: inventory
  files:
    inventory.yml: |
      all:
        hosts:
          node1: {80: http, on: up, with space: 1}

- name: child-that-is-not-a-mapping-but-exists
  kind: inventory
  files:
    inventory.yml: |
      nodes: {hosts: {node1: }}
      cluster:
        children:
          nodes: yes

- name: children-before-hosts-and-priority
  kind: inventory
  files:
    inventory.yml: |
      outer:
        children:
          b: {hosts: {node2: , node1: }, vars: {who: b}}
          a: {hosts: {node1: }, vars: {who: a, ansible_group_priority: 2.9}}
        hosts: {node3: , "two words": }

- name: groups-nested-under-a-second-all
  kind: inventory
  files:
    inventory.yml: |
      all:
        children:
          ungrouped:
            hosts: {loose: }
            vars: {a: 1}
          nodes:
            hosts: {node1: }
      more:
        hosts: {node1: {b: 2}}

# Record it with PyYAML 6.0.3 or earlier, as distributions ship. Later ones depart from the specification.
- name: merge-of-mappings-with-a-common-base-by-the-specification
  kind: inventory
  files:
    inventory.yml: |
      all:
        hosts:
          base: &base {k: base, j: base}
          plain: &plain {<<: *base}
          changed: &changed {<<: *base, k: changed}
          plain_first: {<<: [*plain, *changed]}
          changed_first: {<<: [*changed, *plain]}
          base_first: {<<: [*base, *changed]}
