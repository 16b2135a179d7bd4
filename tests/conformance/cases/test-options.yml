- name: kinds
  vars: |
    s: "the scheduler places pods on nodes"
    n: 7
    nothing: null
    l: [3, 1, 2, 1]
    d: {b: 1, C: 3, a: 2}
    day: 2024-03-09
  template: |
    1 {{ [n, s, l, d, nothing, day, range(2), omit, hostvars, hostvars.node1, d.keys(), l | map('abs')] | select('iterable') | length }}
    2 {{ [n, s, l, d, nothing, day, range(2), omit, hostvars, hostvars.node1, d.keys(), l | map('abs')] | select('sequence') | length }}
    3 {{ [n, s, l, d, hostvars, hostvars.node1, groups, vars] | select('mapping') | length }}
    4 {{ [n, true, 1.0, '1', 2 ** 70, none] | select('number') }}
    5 {{ [n, true, 1.0, '1', 2 ** 70] | select('integer') }}
    6 {{ omit is string }}
    7 {{ omit is defined }}
    8 {{ omit is truthy }}
    9 {{ s.upper is callable }}
    10 {{ lookup is callable }}
    11 {{ nope is none | default('-') }}
    12 {{ nope is callable | default('-') }}
    13 {{ 'a' is nan }}
    14 {{ ('nan' | float) is isnan }}
    15 {{ 'abc' is all }}
    16 {{ d is any }}
    17 {{ ['No', ' off ', 'f', 'N', '0', '0.0', 'none', 0.0, 2, [0]] | select('falsy', true) }}
    18 {{ 'no' is falsy(convert_bool=true) }}
    19 {{ none is lower }}
    20 {{ 1 is upper }}
    21 {{ 'É1' is upper }}
    22 {{ 1.5 is odd }}
    23 {{ true is odd }}
    24 {{ 1.5 is divisibleby 0.5 }}
    25 {{ 'a' is sameas 'b' }}
    26 {{ 1 is sameas true }}
    27 {{ nothing is sameas none }}
    28 {{ 'a' is in(seq=d) }}
    29 {{ l is contains(value=3) }}
    30 {{ 'ab' is subset('abc') }}
    31 {{ d is superset(['a']) }}
    32 {{ l is issuperset([1.0]) }}
    33 {{ [1, 2, 3] | select('>=', 2) | select('<=', 2) | select('==', 2) | select('<', 3) }}
    34 {{ 'upper' is filter }}
    35 {{ 'ansible.builtin.upper' is filter }}
    36 {{ 'ansible.builtin.d' is filter }}
    37 {{ 'json_query' is filter }}
    38 {{ 'community.general.json_query' is filter }}
    39 {{ 'defined' is filter }}
    40 {{ '==' is test }}
    41 {{ 'exists' is test }}
    42 {{ 'nope' is test }}
    43 {{ 1 is ansible.builtin.odd }}
    44 {{ 'a' is vault_encrypted }}
    45 {{ 1 is vault_encrypted }}
    46 {{ '$ANSIBLE_VAULT;1.1;AES256\n00' is vault_encrypted }}

- name: results-and-text-tests
  vars: |
    l: [3, 1, 2, 1]
  template: |
    1 {{ {'failed': 'no'} is failure }}
    2 {{ {} is successful }}
    3 {{ {'results': [{'changed': false}, {'changed': true}]} is change }}
    4 {{ {'changed': false, 'results': [{'changed': true}]} is changed }}
    5 {{ {'results': ['a']} is changed }}
    6 {{ {'skipped': 1} is skip }}
    7 {{ {'unreachable': true} is reachable }}
    8 {{ {'unreachable': true} is unreachable }}
    9 {{ {} is started }}
    10 {{ {'started': 0} is started }}
    11 {{ {} is finished }}
    12 {{ {'finished': 1} is finished }}
    13 {{ {'timedout': {'period': 5}} is timedout }}
    14 {{ {} is timedout }}
    15 {{ 12 is match('1') }}
    16 {{ none is search('None') }}
    17 {{ l is search('3') }}
    18 {{ 'a' is match }}
    19 {{ 'a' is regex('A', true) }}
    20 {{ 'a\nb' is regex('^b', multiline=true) }}
    21 {{ 'ab' is regex('a|ab', match_type='fullmatch') }}
    22 {{ '' is abs }}
    23 {{ '/a' is is_abs }}
    24 {{ 'C:\\a' is abs }}
    25 {{ 'file:///a' is url }}
    26 {{ 'a' is uri }}
    27 {{ 'a' is uri(schemes=['x']) }}
    28 {{ 'http://a' is url(schemes='https') }}
    29 {{ 1 is uri }}
    30 {{ none is uri }}
    31 {{ none is url }}
    32 {{ 'URN:a' is urn }}
    33 {{ 'http://[' is url }}

- name: versions
  template: |
    1 {{ '1.0' is version(version='1', operator='gt') }}
    2 {{ '1.0a' is version('1.0b', '<') }}
    3 {{ '0' is version('1', '<') }}
    4 {{ true is version('True') }}
    5 {{ '1.0' is version('1.0.0', '==', false) }}
    6 {{ '1.0a2' is version('1.0b1', '<', true) }}
    7 {{ '1.0.0-2' is version('1.0.0-10', '<', version_type='semver') }}
    8 {{ '1.0.0-a' is version('1.0.0-1', '>', version_type='semver') }}
    9 {{ 'v1.0' is version('1', version_type='pep440') }}
    10 {{ '1!1.0' is version('2.0.post1', '>', version_type='pep440') }}
    11 {{ '1.0+a' is version('1.0', '>', version_type='pep440') }}
    12 {{ '5.14.0-362.el9.x86_64' is version('5.14.0-70', '>=') }}
    13 {{ '1.10' is version(1.9, '>', version_type='loose') }}

- name: version-empty
  error_names: ["version", "a version cannot be empty"]
  template: |
    x {{ '' is version('1') }}

- name: version-not-semver
  error_names: ["version", "version comparison of '1.0' and '1.0.0' failed"]
  template: |
    x {{ '1.0' is version('1.0.0', version_type='semver') }}

- name: result-not-a-dict
  error_names: ["failed", "expected a dictionary, not 'str'"]
  template: |
    x {{ 'a' is failed }}

- name: subset-unhashable
  error_names: ["subset", "'list'"]
  template: |
    x {{ [[1]] is subset([[1]]) }}
