- name: open-slice
  kind: inventory
  sources: [hosts]
  args: [--limit, "nodes[3:]"]
  files: &files
    some: "nodes\n\n !node2 \n"
    hosts: |
      [masters]
      master[1:2]
      [nodes]
      master1
      node[1:4]
      infra1.example.com
      [east]
      node3
      node1
      [empty]
      [dc.one]
      node4
      [odd]
      dc.one
      2001:db8::1
      east
      [cluster:children]
      masters
      nodes

- name: slice-to-zero
  kind: inventory
  sources: [hosts]
  args: [--limit, "nodes[2:0]"]
  files: *files

- name: dashed-slice
  kind: inventory
  sources: [hosts]
  args: [--limit, "nodes[1-2]"]
  files: *files

- name: slice-past-the-end
  kind: inventory
  sources: [hosts]
  args: [--limit, "nodes[4:99],masters[7:9]"]
  files: *files

- name: index-past-the-end
  error_names: ["'masters[2]' is past the last host of 'masters'"]
  kind: inventory
  sources: [hosts]
  args: [--limit, "masters[2]"]
  files: *files

- name: negative-index-past-the-end
  error_names: ["'masters[-3]' is past the last host of 'masters'"]
  kind: inventory
  sources: [hosts]
  args: [--limit, "masters[-3]"]
  files: *files

- name: index-of-a-parent
  kind: inventory
  sources: [hosts]
  args: [--limit, "cluster[2],all[-1]"]
  files: *files

- name: index-of-a-glob
  kind: inventory
  sources: [hosts]
  args: [--limit, "node*[0]"]
  files: *files

- name: index-of-an-empty-group
  kind: inventory
  sources: [hosts]
  args: [--limit, "empty[0],node1"]
  files: *files

- name: character-class
  kind: inventory
  sources: [hosts]
  args: [--limit, "node[!12],maste[rx]1"]
  files: *files

- name: digits-in-brackets-are-an-index
  kind: inventory
  sources: [hosts]
  args: [--limit, "node[12]"]
  files: *files

- name: blanks-separate
  kind: inventory
  sources: [hosts]
  args: [--limit, "node1 node2\tmaster2"]
  files: *files

- name: blanks-round-commas
  kind: inventory
  sources: [hosts]
  args: [--limit, " node1 , node2 ,"]
  files: *files

- name: semicolon-does-not-separate
  kind: inventory
  sources: [hosts]
  args: [--limit, "node1;node2"]
  files: *files

- name: address-with-colons
  kind: inventory
  sources: [hosts]
  args: [--limit, "2001:db8::1"]
  files: *files

- name: name-and-number
  kind: inventory
  sources: [hosts]
  args: [--limit, "node1:2"]
  files: *files

- name: slice-among-colons
  kind: inventory
  sources: [hosts]
  args: [--limit, "nodes[0:2]:!masters"]
  files: *files

- name: host-beats-group
  kind: inventory
  sources: [hosts]
  args: [--limit, "east"]
  files: *files

- name: group-beats-host-when-excluding
  kind: inventory
  sources: [hosts]
  args: [--limit, "!east"]
  files: *files

- name: dotted-name-is-both
  kind: inventory
  sources: [hosts]
  args: [--limit, "&dc.one"]
  files: *files

- name: regex-is-anchored-at-the-start
  kind: inventory
  sources: [hosts]
  args: [--limit, "~ode,~.*\\.com"]
  files: *files

- name: regex-with-brackets
  kind: inventory
  sources: [hosts]
  args: [--limit, "~node[1-2]$"]
  files: *files

- name: negated-regex
  kind: inventory
  sources: [hosts]
  args: [--limit, "all:!~m"]
  files: *files

- name: invalid-regex
  error_names: ["missing ), unterminated subpattern"]
  kind: inventory
  sources: [hosts]
  args: [--limit, "~("]
  files: *files

- name: double-star
  kind: inventory
  sources: [hosts]
  args: [--limit, "n**2"]
  files: *files

- name: localhost
  kind: inventory
  sources: [hosts]
  args: [--limit, "localhost,node1"]
  files: *files

- name: star
  kind: inventory
  sources: [hosts]
  args: [--limit, "*:!nodes"]
  files: *files

- name: intersection-alone
  kind: inventory
  sources: [hosts]
  args: [--limit, "&nodes:&masters"]
  files: *files

- name: bare-negation
  error_names: ["a host pattern needs a name after `!` or `&`"]
  kind: inventory
  sources: [hosts]
  args: [--limit, "all,!"]
  files: *files

- name: file
  kind: inventory
  sources: [hosts]
  args: [--limit, "@some,master2"]
  files: *files

- name: missing-file
  error_names: ["nope does not exist"]
  kind: inventory
  sources: [hosts]
  args: [--limit, "@nope"]
  files: *files

- name: mismatch-is-an-error
  kind: inventory
  sources: [hosts]
  args: [--limit, "nodes,nope"]
  env: {ANSIBLE_HOST_PATTERN_MISMATCH: error}
  error_names: [nope]
  files: *files
