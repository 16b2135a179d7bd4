- name: json-query
  vars: |
    d: "{{ text | from_json }}"
    text: |
      {"hosts": [{"name": "b", "role": "master", "port": 443, "tags": ["x", "y"]}, {"name": "a", "role": "node", "port": 1, "tags": []},
       {"name": "c", "role": "master", "port": 443, "off": true, "tags": ["z"]}], "map": {"z": {"v": 1}, "a": {"v": 2}}, "odd key": {"x": "é"}}
  template: |
    {{ [d | json_query("hosts[*].name")] }}
    {{ [d | json_query("hosts[?role=='master'].name | [0]")] }}
    {{ [d | json_query("hosts[?role==`master`].{z: name, a: port}")] }}
    {{ [d | json_query("hosts[?port > `80` && !off].name")] }}
    {{ [d | json_query("hosts[?name >= 'b' || off == `true`].[name, off]")] }}
    {{ [d | json_query("hosts[?port == `true`]")] }}
    {{ [d | json_query("hosts[].tags[]")] }}
    {{ [d | json_query("hosts[*].tags[0]")] }}
    {{ [d | json_query("hosts[::-1].name")] }}
    {{ [d | json_query("hosts[1:].name")] }}
    {{ [d | json_query("hosts[-1].name")] }}
    {{ [d | json_query("hosts[9]")] }}
    {{ [d | json_query("map.*")] }}
    {{ [d | json_query("map.*.v")] }}
    {{ [d | json_query("keys(map)")] }}
    {{ [d | json_query("values(map)")] }}
    {{ [d | json_query("\"odd key\".x")] }}
    {{ [d | json_query("absent.x")] }}
    {{ [d | json_query("absent.[a]")] }}
    {{ [d | json_query("`{\"z\": 1, \"a\": [1.0, 100000000000000000000]}`")] }}
    {{ [d | json_query("'it\\'s `raw`'")] }}
    {{ [d | json_query("hosts[?contains(tags, 'x')].name")] }}
    {{ [d | json_query("hosts[?starts_with(name, 'a') || ends_with(name, 'c')].name")] }}
    {{ [d | json_query("join(', ', hosts[].name)")] }}
    {{ [d | json_query("length(hosts)")] }}
    {{ [d | json_query("sort(hosts[].port)")] }}
    {{ [d | json_query("reverse(sort(hosts[].name))")] }}
    {{ [d | json_query("reverse('abc')")] }}
    {{ [d | json_query("sort_by(hosts, &port)[].name")] }}
    {{ [d | json_query("max_by(hosts, &port).name")] }}
    {{ [d | json_query("min_by(hosts, &name).name")] }}
    {{ [d | json_query("[sum(hosts[].port), avg(hosts[].port), max(hosts[].port), min(hosts[].name), avg(`[]`), max(`[]`), sum(`[]`)]")] }}
    {{ [d | json_query("[abs(`-2`), abs(`-2.5`), ceil(`1.2`), floor(`-1.2`), ceil(`3`)]")] }}
    {{ [d | json_query("map(&off, hosts)")] }}
    {{ [d | json_query("merge(map, `{\"z\": 0, \"n\": 1}`)")] }}
    {{ [d | json_query("not_null(absent, `null`, map.a)")] }}
    {{ [d | json_query("[to_array(map.a), to_array(`[1]`), to_string(map), to_string('s'), to_number('12'), to_number('1e3'), to_number('x'), to_number(`true`)]")] }}
    {{ [d | json_query("[type(map), type(hosts), type('s'), type(`1`), type(`true`), type(absent)]")] }}
    {{ [d | json_query("[!`0`, !'', `0` || 'b', `[]` || 'b', 'a' && 'b']")] }}
    {{ [[1, 2] | community.general.json_query('[@, @][]')] }}
    {{ ['text' | json_query('a')] }}

- name: json-query-rejected
  vars: |
    d: "{{ text | from_json }}"
    text: |
      {"hosts": [{"name": "b", "role": "master", "port": 443, "tags": ["x", "y"]}, {"name": "a", "role": "node", "port": 1, "tags": []},
       {"name": "c", "role": "master", "port": 443, "off": true, "tags": ["z"]}], "map": {"z": {"v": 1}, "a": {"v": 2}}, "odd key": {"x": "é"}}
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        ignore_errors: true
        tasks:
          - set_fact: {case_control: accepted}
          - set_fact: {case00: "x{{ [d | json_query(\"hosts[?name < `1`]\")] }}"}
          - set_fact: {case01: "x{{ [d | json_query(\"hosts[::0]\")] }}"}
          - set_fact: {case02: "x{{ [d | json_query(\"length(absent)\")] }}"}
          - set_fact: {case03: "x{{ [d | json_query(\"sort(hosts)\")] }}"}
          - set_fact: {case04: "x{{ [d | json_query(\"join(',', hosts[].port)\")] }}"}
          - set_fact: {case05: "x{{ [d | json_query(\"nonsense(@)\")] }}"}
          - set_fact: {case06: "x{{ [d | json_query(\"hosts[\")] }}"}
          - copy: {content: "accepted: {{ q('varnames', '^case') }}", dest: "{{ root }}/etc/case"}

- name: community
  vars: |
    a: [{name: y, l: [1], d: {p: 1}}, {name: x, l: [2]}]
    b: [{name: y, l: [3, 1], d: {q: 2}}, {other: 1}]
    lines: "one\ntwo"
    ini: "[DEFAULT]\nd = 1\n[s]\nKey = 5%\n"
    csv: "a,b\n1,\"2,3\"\n\n4\n5,6,7\n"
  template: |
    {{ [[1, 2, 3] | community.general.accumulate] }}
    {{ ['abc' | community.general.accumulate] }}
    {{ [['a', 'b', 'a'] | community.general.counter] }}
    {{ ['test' | community.general.crc32] }}
    {{ [[['a', 1], ('b', 2)] | community.general.dict] }}
    {{ [['a', 'b'] | map('community.general.dict_kv', 'k')] }}
    {{ [a | community.general.groupby_as_dict('name')] }}
    {{ [a | community.general.keep_keys(target=['na', 'x'], matching_parameter='starts_with')] }}
    {{ [a | community.general.remove_keys('me', 'ends_with')] }}
    {{ [a | community.general.remove_keys(['n.m'], 'regex')] }}
    {{ [a | community.general.replace_keys([{'before': 'name', 'after': 'id'}])] }}
    {{ [[3, 1, 3] | community.general.lists_union([2, 1], [[4]])] }}
    {{ [[3, 1, 3, 2] | community.general.lists_intersect([2, 3])] }}
    {{ [[3, 1, 3, 2] | community.general.lists_difference([2])] }}
    {{ [[[3, 1], [1, 2], [2, 5]] | community.general.lists_symmetric_difference(flatten=true)] }}
    {{ [[1, 1] | community.general.lists_union] }}
    {{ [a | community.general.lists_mergeby(b, 'name')] }}
    {{ [[a, b] | community.general.lists_mergeby('name', recursive=true, list_merge='append')] }}
    {{ [[a, b, a] | community.general.lists_mergeby('name', list_merge='prepend_rp')] }}
    {{ [a | community.general.lists_mergeby([], 'name')] }}
    {{ [['1.10', '1.2.1', '1.2', '1.2-rc1', '1.2rc1'][:3] | community.general.version_sort] }}
    {{ [['v1.10-a', 'v1.9-b', 'v1.9-a'] | community.general.version_sort(reverse=true)] }}
    {{ [{'s': {'Key': 1, 'm': lines}, 'DEFAULT': {'d': true}, 'e': {}} | community.general.to_ini] }}
    {{ [ini | community.general.from_ini] }}
    {{ [csv | community.general.from_csv] }}
    {{ [csv | community.general.from_csv(fieldnames=['x'], delimiter=';')] }}
    {{ ['a, b' | community.general.from_csv(fieldnames='xy', skipinitialspace=true)] }}
    {{ ['1h 30m' | community.general.to_seconds] }}
    {{ ['90s -500ms' | community.general.to_minutes] }}
    {{ ['1y 2months' | community.general.to_days(year=360, month=30)] }}
    {{ [['0', '1day'] | map('community.general.to_milliseconds')] }}
    {{ ['10d' | community.general.to_time_unit('weeks')] }}
    {{ [['400d' | community.general.to_months, '400d' | community.general.to_years(year=365)]] }}
    {{ ['52:54:00' | random_mac(seed=inventory_hostname)] }}
    {{ ['AA' | community.general.random_mac(seed=1)] }}

- name: community-rejected
  vars: |
    a: [{name: y, l: [1], d: {p: 1}}, {name: x, l: [2]}]
    b: [{name: y, l: [3, 1], d: {q: 2}}, {other: 1}]
    lines: "one\ntwo"
    ini: "[DEFAULT]\nd = 1\n[s]\nKey = 5%\n"
    csv: "a,b\n1,\"2,3\"\n\n4\n5,6,7\n"
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        ignore_errors: true
        tasks:
          - set_fact: {case_control: accepted}
          - set_fact: {case00: "x{{ [[[1]] | community.general.counter] }}"}
          - set_fact: {case01: "x{{ [(a + a) | community.general.groupby_as_dict('name')] }}"}
          - set_fact: {case02: "x{{ [a | community.general.keep_keys([])] }}"}
          - set_fact: {case03: "x{{ [a | community.general.lists_mergeby([1], 'name')] }}"}
          - set_fact: {case04: "x{{ [['1.a', '1.1'] | community.general.version_sort] }}"}
          - set_fact: {case05: "x{{ [{'s': {'k': none}} | community.general.to_ini] }}"}
          - set_fact: {case06: "x{{ [{} | community.general.to_ini] }}"}
          - set_fact: {case07: "x{{ ['k=v' | community.general.from_ini] }}"}
          - set_fact: {case08: "x{{ ['2 h' | community.general.to_hours] }}"}
          - set_fact: {case09: "x{{ ['1fortnight' | community.general.to_weeks] }}"}
          - set_fact: {case10: "x{{ ['xx' | community.general.random_mac(seed=1)] }}"}
          - copy: {content: "accepted: {{ q('varnames', '^case') }}", dest: "{{ root }}/etc/case"}
