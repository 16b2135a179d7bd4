- name: case-and-padding
  vars: |
    l: [3, 1, 2, 1]
    d: {b: 1, C: 3, a: 2}
  template: |
    1 {{ 'a-b c_d (e) [f] {g} <h> i.j' | title }}
    2 {{ 'ǆx ßa' | capitalize }}
    3 {{ 'ÉCOLE ß İ' | lower }}
    4 {{ 'straße' | upper }}
    5 {{ none | title }}
    6 {{ 12 | center(6) }}
    7 {{ 'a' | center }}
    8 {{ 'ab' | center(width=5) }}
    9 {{ 'abc' | center(2) }}
    10 {{ 'xxaxx' | trim(chars='x') }}
    11 {{ none | trim }}
    12 {{ 'a' | trim(none) }}
    13 {{ l | upper }}
    14 {{ d | lower }}
    15 {{ (1, 2) | trim }}

- name: replace-and-format
  vars: |
    l: [3, 1, 2, 1]
    d: {b: 1, C: 3, a: 2}
    people: [{name: ann, age: 30, tags: [x], m: {z: e}}, {name: Bob, age: 25, tags: [], m: {z: w}}, {name: cy, age: 30, m: {z: E}}]
    day: 2024-03-09
  template: |
    1 {{ 'aaa' | replace('a', 'b', count=0) }}
    2 {{ 'aaa' | replace(old='a', new='bb', count=none) }}
    3 {{ 'aaa' | replace('a', none) }}
    4 {{ none | replace('N', 'n') }}
    5 {{ l | replace(', ', ';') }}
    6 {{ '%s' | format((1, 2)) }}
    7 {{ '%%' | format }}
    8 {{ '%5.2f|%-5d|%+d|% d|%#x|%c' | format(1.005, 3, 4, 5, 255, 65) }}
    9 {{ '%s' | format(a=1) }}
    10 {{ '%s' | format(none) }}
    11 {{ 5 | format }}
    12 {{ '%*d|%.*f' | format(4, 1, 2, 1.0) }}
    13 {{ '%s' % d }}
    14 {{ '%s' % l }}
    15 {{ '%(a)s %(b)03d' % d }}
    16 {{ 'x' % [] }}
    17 {{ '%s' % none }}
    18 {{ '%r %a' % ('é', 'é') }}
    19 {{ '%g %G %i %o' % (1e-5, 1e20, 2.9, 8) }}
    20 {{ '%s' % day }}
    21 {{ '%s|%s' % (people | groupby('age') | first) }}

- name: indent-truncate-wrap
  vars: |
    s: "the scheduler places pods on nodes"
    l: [3, 1, 2, 1]
    d: {b: 1, C: 3, a: 2}
    long: "{{ 'some words here and there ' * 5 }}"
  template: |
    1 {{ 'a\nb' | indent(0) }}
    2 {{ 'a\r\nb\n\n' | indent(2, blank=true) }}
    3 {{ '' | indent(2, true) }}
    4 {{ '\na' | indent(2) }}
    5 {{ 'a\nb' | indent(-1) }}
    6 {{ 'a\nb' | indent('2') }}
    7 {{ s | truncate(9, killwords=true, end='~', leeway=0) }}
    8 {{ s | truncate }}
    9 {{ l | truncate(5) }}
    10 {{ 'abcdefghijklmnop' | truncate(5, leeway=1) }}
    11 {{ s | wordwrap(10, wrapstring='|') }}
    12 {{ 'well-known long-winded x--y' | wordwrap(8, wrapstring='|') }}
    13 {{ 'well-known long-winded' | wordwrap(8, break_on_hyphens=false, wrapstring='|') }}
    14 {{ 'a\n\n b  c ' | wordwrap(3, wrapstring='|') }}
    15 {{ long | wordwrap | length }}
    16 {{ "it's a_b c-d é 12" | wordcount }}
    17 {{ 12 | wordcount }}

- name: pretty-printing
  vars: |
    d: {b: 1, C: 3, a: 2}
    day: 2024-03-09
    long: "{{ 'some words here and there ' * 5 }}"
  template: |
    1 {{ d | pprint }}
    2 {{ long | pprint }}
    3 {{ ('some words here and there ' * 5) | pprint }}
    4 {{ ('line one\n' * 12) | pprint }}
    5 {{ ([long] * 2) | pprint }}
    6 {{ {'z': long, 'a': [1, {'c': 1, 'b': 2}]} | pprint }}
    7 {{ (1, {'b': 1, 'a': 2}) | pprint }}
    8 {{ none | pprint }}
    9 {{ 1.0 | pprint }}
    10 {{ day | pprint }}
    11 {{ range(40) | list | pprint }}
    12 {{ range(3) | pprint }}
    13 {{ hostvars.node1.ip | pprint }}
    14 {{ (d | dictsort) | pprint }}

- name: markup
  vars: |
    l: [3, 1, 2, 1]
    s: "the scheduler places pods on nodes"
    d: {b: 1, C: 3, a: 2}
  template: |
    1 {{ '<' | escape }}
    2 {{ "it's" | tojson | quote }}
    3 {{ 'a\nb' | safe | comment(decoration='> ') }}
    4 {{ '<a>' | e | e }}
    5 {{ '<a>' | e | forceescape }}
    6 {{ '<a>' | safe | e }}
    7 {{ ('<' | safe) + '<' }}
    8 {{ '<' + ('<' | safe) }}
    9 {{ ('<' | safe) ~ '<' }}
    10 {{ ('<%s>' | safe) % '<' }}
    11 {{ '<%s>' | safe | format('&') }}
    12 {{ ('<{}>' | safe).format('&') }}
    13 {{ ('<' | safe).join(['<', '>']) }}
    14 {{ ('a<' | safe).replace('a', '&') }}
    15 {{ ('a<' | safe).replace('<', 'x') }}
    16 {{ ('a<b' | e).split('b')[0] is escaped }}
    17 {{ ('a' | e | upper) is escaped }}
    18 {{ ('a' | e | trim | indent | string | center(3) | capitalize | lower) is escaped }}
    19 {{ ('a' | e | title) is escaped }}
    20 {{ ('a' | e | replace('a', 'b')) is escaped }}
    21 {{ ('ab' | e | reverse) is escaped }}
    22 {{ ('ab' | e | first) is escaped }}
    23 {{ ('ab' | e)[:1] is escaped }}
    24 {{ (('ab' | e) * 2) is escaped }}
    25 {{ 'a' | e | type_debug }}
    26 {{ 'a' | e is string }}
    27 {{ 'a' | e == 'a' }}
    28 {{ 'a' | e | length }}
    29 {{ ['<' | e] }}
    30 {{ ['<' | e] | string }}
    31 {{ ['<' | e, '<'] | join('&') }}
    32 {{ '<' | e | to_json }}
    33 {{ 'a' | e | b64encode }}
    34 {{ 'a' | e | regex_replace('a', '<') + '<' }}
    35 {{ 'a' | e | quote + '<' }}
    36 {{ 'a' | e | default('x') + '<' }}
    37 {{ 'a b' | e | split }}
    38 {{ 'a b' | e | wordwrap(1) + '<' }}
    39 {{ 'a' | e | truncate(5) + '<' }}
    40 {{ 'a' | e in {'a': 1} }}
    41 {{ {'a': 1}['a' | e] }}
    42 {{ none | e }}
    43 {{ 1 | safe }}
    44 {{ l | e }}
    45 {{ true | forceescape }}
    46 {{ d | tojson }}
    47 {{ {'a': ['<', "'"]} | tojson(2) }}
    48 {{ d | tojson(indent=1) }}
    49 {{ 'x=' + ('a' | tojson) + '"' }}
    50 {{ none | tojson }}
    51 {{ (1, 2) | tojson }}
    52 {{ 'é' | tojson }}
    53 {{ hostvars.node1.group_names | tojson }}
    54 {{ {'a': 1, 'b': '<'} | xmlattr(false) }}
    55 {{ {} | xmlattr }}
    56 {{ {'a': true, 'b': [1]} | xmlattr(autospace=true) }}
    57 {{ '<p>a <!-- <b> -->\n b</p> &amp; &lt;c&gt; &#65;&#x42; R&D <' | striptags }}
    58 {{ '&nbsp;&copy;&quot;' | striptags }}
    59 {{ 12 | striptags }}
    60 {{ 'www.example.com, (http://a.org/x_(y)) me@example.com mailto:a@b.c example.org' | urlize }}
    61 {{ 'http://example.com/a/long/path' | urlize(12, true, '_blank') }}
    62 {{ 'tel:12 ftp://x' | urlize(rel='me', extra_schemes=['tel:', 'ftp://']) }}

- name: urls
  template: |
    1 {{ none | urlsplit('port') is none }}
    2 {{ 'a b' | urlencode }}
    3 {{ 12 | urlencode }}
    4 {{ none | urlencode }}
    5 {{ [('a', 'b c'), ['d', none]] | urlencode }}
    6 {{ ['ab', 'cd'] | urlencode }}
    7 {{ {'a': [1, 2], 'é': '/'} | urlencode }}
    8 {{ [] | urlencode }}
    9 {{ '%zz%41+%e9' | urldecode }}
    10 {{ '%e9' | urldecode('latin-1') }}
    11 {{ 'https://u@Ex.com:08/p;x?q#f' | urlsplit }}
    12 {{ '' | urlsplit }}
    13 {{ 'a:80' | urlsplit('scheme') }}
    14 {{ 'http://a/?x' | urlsplit(query='query') }}
    15 {{ '//[::1]:1' | urlsplit('port') }}
    16 {{ none | urlsplit('hostname') }}

- name: numbers
  vars: |
    day: 2024-03-09
  template: |
    1 {{ '0x1F' | int(base=16) }}
    2 {{ '1f' | int(0, 16) }}
    3 {{ 'z' | int(default='d') }}
    4 {{ '1.9e1' | int }}
    5 {{ 'inf' | int }}
    6 {{ 'nan' | int(3) }}
    7 {{ 'nan' | float | int }}
    8 {{ ' -1_0 ' | int }}
    9 {{ '1e400' | int }}
    10 {{ '12345678901234567890123' | int }}
    11 {{ 1e22 | int }}
    12 {{ '12' | int(base=2) }}
    13 {{ 12 | int(base=2) }}
    14 {{ {} | int }}
    15 {{ day | int }}
    16 {{ '' | int(none) }}
    17 {{ none | float }}
    18 {{ true | float }}
    19 {{ [1] | float(default='x') }}
    20 {{ '1_0.5' | float }}
    21 {{ 'Infinity' | float }}
    22 {{ '.5' | float }}
    23 {{ '5.' | float }}
    24 {{ -3 | abs }}
    25 {{ true | abs }}
    26 {{ -0.0 | abs }}
    27 {{ true | round }}
    28 {{ 25 | round(-1) }}
    29 {{ 35 | round(-1) }}
    30 {{ 0.5 | round }}
    31 {{ -0.4 | round }}
    32 {{ 1.5 | round(none) }}
    33 {{ 1.2345 | round(precision=2, method='ceil') }}
    34 {{ -1.2345 | round(2, 'floor') }}
    35 {{ 1234 | round(-2, 'floor') }}
    36 {{ 8 | log(base=2) }}
    37 {{ 100 | log(10.0) }}
    38 {{ 2 | pow(0.5) }}
    39 {{ 2 | pow(y=-1) }}
    40 {{ 27 | root(base=3) }}
    41 {{ 27 | root('3') }}
    42 {{ 34303267.24069976 ** 2 }}

- name: sizes
  template: |
    1 {{ 0 | filesizeformat }}
    2 {{ 1000 | filesizeformat }}
    3 {{ '1024' | filesizeformat(binary=true) }}
    4 {{ 1e30 | filesizeformat }}
    5 {{ -5000 | filesizeformat }}
    6 {{ 1023 | human_readable }}
    7 {{ 1024 | human_readable(true, 'k') }}
    8 {{ 1e9 | human_readable(unit='G') }}
    9 {{ 2048 | human_readable(unit='MB') }}
    10 {{ -2048 | human_readable }}
    11 {{ 0.5 | human_readable(isbits=true) }}
    12 {{ 1 | human_to_bytes }}
    13 {{ 2.5 | human_to_bytes }}
    14 {{ '1 kilobyte' | human_to_bytes }}
    15 {{ '1k' | human_to_bytes }}
    16 {{ '1Kb' | human_to_bytes('M', true) }}
    17 {{ '.5G' | human_to_bytes }}
    18 {{ '1Y' | human_to_bytes }}
    19 {{ 1 | human_to_bytes('KB') }}

- name: booleans-and-choices
  vars: |
    s: "the scheduler places pods on nodes"
    n: 7
    l: [3, 1, 2, 1]
    d: {b: 1, C: 3, a: 2}
    people: [{name: ann, age: 30, tags: [x], m: {z: e}}, {name: Bob, age: 25, tags: [], m: {z: w}}, {name: cy, age: 30, m: {z: E}}]
    holed: [a, "{{ nope }}", b]
    day: 2024-03-09
  template: |
    1 {{ nope | default(range(3)) }}
    2 {{ ['True', 'tRUE', 'y', 1, -1, 0.0, 1.0, {}, [], none, omit] | map('bool') | list }}
    3 {{ nope | default('a', true) }}
    4 {{ '' | d('a', boolean=true) }}
    5 {{ nope | default(none) is none }}
    6 {{ nope | default(omit) == omit }}
    7 {{ omit | default('x', true) == omit }}
    8 {{ none | ternary(1, 2, none_val=3) }}
    9 {{ 0 | ternary(1, 2, 3) }}
    10 {{ nope | ternary(1, 2) | default(3) }}
    11 {{ true | ternary(1, 'x' | from_json) }}
    12 {{ none | mandatory }}
    13 {{ holed | mandatory | length }}
    14 {{ [none, true, 1, 1.5, 'a', [], {}, (1,), day, s, n, l, d, 2 ** 70] | map('type_debug') | list }}
    15 {{ nope | type_debug }}
    16 {{ omit | type_debug }}
    17 {{ range(2) | type_debug }}
    18 {{ d.keys() | type_debug }}
    19 {{ d.items() | first | type_debug }}
    20 {{ l | map('string') | type_debug }}
    21 {{ hostvars | type_debug }}
    22 {{ hostvars.node1 | type_debug }}
    23 {{ people | groupby('age') | first | type_debug }}
    24 {{ 'a'.encode() | type_debug }}

- name: sequences
  vars: |
    l: [3, 1, 2, 1]
    d: {b: 1, C: 3, a: 2}
    people: [{name: ann, age: 30, tags: [x], m: {z: e}}, {name: Bob, age: 25, tags: [], m: {z: w}}, {name: cy, age: 30, m: {z: E}}]
    day: 2024-03-09
  template: |
    1 {{ l | count }}
    2 {{ d | last }}
    3 {{ '' | first | default('-') }}
    4 {{ range(3) | last }}
    5 {{ (1, 2) | list }}
    6 {{ (1, 2) | reverse }}
    7 {{ d | reverse }}
    8 {{ range(3) | reverse }}
    9 {{ l | join(1) }}
    10 {{ l | join(none) }}
    11 {{ [none, (1, 2), {'a': (1,)}] | join('|') }}
    12 {{ people | join(', ', 'name') }}
    13 {{ people | join(attribute='m.z') }}
    14 {{ [[1, 2], [3, 4]] | join(',', attribute=1) }}
    15 {{ people | join(attribute='tags') | default('-') }}
    16 {{ [omit] | join }}
    17 {{ [day] | join }}
    18 {{ l | sum(start=0.5) }}
    19 {{ [true, true] | sum }}
    20 {{ [(1,), (2,)] | sum(start=()) }}
    21 {{ people | sum('age') }}
    22 {{ people | sum(attribute='nope') | default('-') }}
    23 {{ ([0.1] * 10) | sum }}
    24 {{ {1: 2, 3: 4} | sum }}
    25 {{ l | batch(3) | list }}
    26 {{ l | batch(linecount=3, fill_with=0) }}
    27 {{ 'abc' | batch(2) }}
    28 {{ [] | batch(2) }}
    29 {{ l | batch(2.0) }}
    30 {{ l | slice(2, 'x') }}
    31 {{ l | slice(6) }}
    32 {{ [] | slice(2) }}
    33 {{ d | items }}
    34 {{ nope | items | default('-') }}

- name: ordering
  vars: |
    words: [b, A, a, C]
    d: {b: 1, C: 3, a: 2}
    people: [{name: ann, age: 30, tags: [x], m: {z: e}}, {name: Bob, age: 25, tags: [], m: {z: w}}, {name: cy, age: 30, m: {z: E}}]
  template: |
    1 {{ words | sort(true, true) }}
    2 {{ words | sort(attribute=none) }}
    3 {{ d | sort }}
    4 {{ 'bCa' | sort }}
    5 {{ [none, none] | sort }}
    6 {{ [{'a': 1}, {'a': 1}] | sort }}
    7 {{ [{'a': 1}] | sort }}
    8 {{ [[2, 'b'], [1, 'B'], [1, 'a']] | sort }}
    9 {{ [[2, 'b'], [1, 'B'], [1, 'a']] | sort(attribute=1) }}
    10 {{ [[2, 'b'], [1, 'B'], [1, 'a']] | sort(attribute='0,1') }}
    11 {{ people | sort(attribute='age,name', reverse=true) | map(attribute='name') }}
    12 {{ people | sort(attribute='tags') | default('-') }}
    13 {{ people | sort(attribute='m.z', case_sensitive=true) | map(attribute='name') }}
    14 {{ d.items() | sort }}
    15 {{ d | dictsort(false, 'value') }}
    16 {{ d | dictsort(reverse=true) }}
    17 {{ words | min }}
    18 {{ words | max(case_sensitive=true) }}
    19 {{ words | min(true) }}
    20 {{ people | min(attribute='age') }}
    21 {{ people | max(attribute='age') }}
    22 {{ people | max(attribute='tags') | default('-') }}
    23 {{ [[1, 2], [1]] | min }}
    24 {{ 'abc' | max }}
    25 {{ d | max }}
    26 {{ [none] | min is none }}
    27 {{ people | groupby('age') }}
    28 {{ people | groupby('age') | string }}
    29 {{ people | groupby('m.z') | map(attribute='grouper') }}
    30 {{ people | groupby('m.z', case_sensitive=true) | map('first') }}
    31 {{ people | groupby('tags', default=[]) | default('-') }}
    32 {{ [{'a': 1}, {}] | groupby('a', 0) | default('-') }}
    33 {{ [[1, 'a'], [1, 'b']] | groupby(0) }}
    34 {{ [[1, 'a']] | groupby(0) | to_json }}
    35 {{ dict([[1, 'a']] | groupby(0)) }}
    36 {{ ([[1, 'a']] | groupby(0))[0][1] }}
    37 {{ ([[1, 'a']] | groupby(0))[0]['list'] }}
    38 {{ ([[1, 'a']] | groupby(0))[0] | length }}
    39 {{ ([[1, 'a']] | groupby(0))[0] == (1, [[1, 'a']]) }}
    40 {{ [[1, 'a']] | groupby(0) | flatten }}
    41 {{ [] | groupby('a') }}
    42 {{ people | groupby('name') | map('last') | map('length') }}

- name: map-and-select
  vars: |
    l: [3, 1, 2, 1]
    words: [b, A, a, C]
    d: {b: 1, C: 3, a: 2}
    deep: {x: {p: 1, l: [1, 2]}, y: [1]}
    people: [{name: ann, age: 30, tags: [x], m: {z: e}}, {name: Bob, age: 25, tags: [], m: {z: w}}, {name: cy, age: 30, m: {z: E}}]
    broken: [1, "{{ 1 / 0 }}"]
    day: 2024-03-09
  template: |
    1 {{ [1, 2.0, 'a', [3], 40] | select('in', (range(9) | list) + [[3]]) }}
    2 {{ none | map('upper') }}
    3 {{ '' | select }}
    4 {{ 0 | selectattr('a') }}
    5 {{ 'ab' | map('upper') }}
    6 {{ d | map('upper') }}
    7 {{ [] | map('no_such') }}
    8 {{ [] | select('no_such') }}
    9 {{ l | map(attribute='x', default=0) }}
    10 {{ l | map(attribute='x', default=none) | select('defined') }}
    11 {{ l | map(attribute='x.y', default={'y': 5}) }}
    12 {{ people | map(attribute='tags.0', default='-') }}
    13 {{ people | map('attr', 'name') | select('defined') }}
    14 {{ [[1, 2]] | map(attribute=-1) }}
    15 {{ [[1, 2]] | map(attribute='-1') | select('defined') }}
    16 {{ [{'0': 1}] | map(attribute='0') | select('defined') }}
    17 {{ [{'a.b': 1}] | map(attribute='a.b') | select('defined') }}
    18 {{ [day] | map(attribute='year') }}
    19 {{ [{'items': 1}] | map(attribute='items') }}
    20 {{ ['1', 'x'] | map('from_json') | first }}
    21 {{ ['1', 'x'] | map('from_json') | length }}
    22 {{ broken | map(attribute='real', default=0) }}
    23 {{ [[1, 2], [3]] | map('map', 'string') | map('join', '+') }}
    24 {{ [[1, 0]] | map('select') | map('list') }}
    25 {{ l | map('round', precision=1) }}
    26 {{ l | map('ternary', 'a', 'b') }}
    27 {{ l | map('default', nope) | default('-') }}
    28 {{ l | select('in', [1, 2]) }}
    29 {{ l | reject('divisibleby', num=3) }}
    30 {{ l | select('lt', 2) }}
    31 {{ words | select('match', 'a', ignorecase=true) }}
    32 {{ l | reject }}
    33 {{ people | selectattr('tags', 'defined') | rejectattr('tags') | map(attribute='name') }}
    34 {{ people | selectattr('tags', 'undefined') | length }}
    35 {{ people | selectattr('tags', 'eq', []) | default('-') }}
    36 {{ people | selectattr('age', 'in', [25]) | length }}
    37 {{ people | selectattr('name', 'ansible.builtin.regex', '^[A-Z]') | length }}
    38 {{ [[1, 0], [0, 1]] | selectattr(0) }}
    39 {{ d.items() | selectattr('1', 'gt', 1) }}
    40 {{ d | dict2items | rejectattr('key', 'upper') | items2dict }}
    41 {{ 'a' | extract(d) }}
    42 {{ 'z' | extract(d) | default('-') }}
    43 {{ 5 | extract(l) | default('-') }}
    44 {{ 'x' | extract(deep, morekeys=['l', -1]) }}
    45 {{ 'x' | extract(container=deep, morekeys='p') }}
    46 {{ 'z' | extract(deep, ['a', 'b']) | default('-') }}
    47 {{ 'x' | extract(deep, none) }}
    48 {{ groups.nodes | map('extract', hostvars, 'ip') | join(',') }}
    49 {{ groups.nodes | map('extract', hostvars) | map(attribute='ip') }}
    50 {{ groups.nodes | map('extract', hostvars) | selectattr('ip', 'search', '2$') | map(attribute='inventory_hostname') }}
    51 {{ groups.nodes | map('extract', hostvars, ['nope']) | select('defined') }}
    52 {{ hostvars | dict2items | map(attribute='value.ip') | sort }}
    53 {{ hostvars.values() | map(attribute='ip') | sort }}
    54 {{ hostvars | length }}
    55 {{ hostvars | list | sort }}
    56 {{ day | attr('year') }}
    57 {{ d | attr('a') | default('-') }}
    58 {{ (d | attr('keys'))() }}
    59 {{ 'a' | attr('__class__') is defined }}

- name: undefined-elements
  vars: |
    d: {b: 1, C: 3, a: 2}
    holed: [a, "{{ nope }}", b]
    holedd: {k: 1, u: "{{ nope }}"}
    nested_hole: {k: {u: "{{ nope }}"}}
    broken: [1, "{{ 1 / 0 }}"]
    omitted: {a: 1, b: "{{ omit }}"}
  template: |
    1 {% for k, v in {'a': 1, 'b': nope}.items() if v is defined %}{{ k }}{% endfor %}
    2 {{ holed | length }}
    3 {{ holed | first }}
    4 {{ holed | last }}
    5 {{ holed | list | length | default('-') }}
    6 {{ holed | reverse | first | default('-') }}
    7 {{ holed | join | default('-') }}
    8 {{ holed | sort | default('-') }}
    9 {{ holed | unique | default('-') }}
    10 {{ holed | flatten | default('-') }}
    11 {{ holed | batch(2) | length | default('-') }}
    12 {{ holed | zip([1]) | default('-') }}
    13 {{ [1] | zip(holed) | default('-') }}
    14 {{ holed | union([]) | default('-') }}
    15 {{ holed | string | default('-') }}
    16 {{ holed | to_json | default('-') }}
    17 {{ holed | to_yaml | default('-') }}
    18 {{ holed | select('defined') }}
    19 {{ holed | select | default('-') }}
    20 {{ holed | reject('undefined') }}
    21 {{ holed | map('upper') | map('default', '-') }}
    22 {{ holed | max | default('-') }}
    23 {{ holed is any }}
    24 {{ holed is all | default('-') }}
    25 {{ (holed is contains('a')) | default('-') }}
    26 {{ ('a' is in holed) | default('-') }}
    27 {{ holed is sequence }}
    28 {{ (holed + ['c']) | length }}
    29 {{ (holed * 2)[2:] | first }}
    30 {{ holed[::2] }}
    31 {{ holed.index('a') | default('-') }}
    32 {{ holed.copy() | length | default('-') }}
    33 {{ ','.join(holed) | default('-') }}
    34 {{ holedd | length }}
    35 {{ holedd | list }}
    36 {{ holedd | dict2items | length | default('-') }}
    37 {{ holedd | dictsort | length | default('-') }}
    38 {{ holedd | items | length | default('-') }}
    39 {{ holedd.items() | length | default('-') }}
    40 {{ holedd.values() | length | default('-') }}
    41 {{ holedd.keys() }}
    42 {{ holedd.get('k') }}
    43 {{ holedd.get('u', 1) | default('-') }}
    44 {{ holedd.copy().k | default('-') }}
    45 {{ {'a': nope}.items() | length | default('-') }}
    46 {{ {'a': nope}.values() | select('defined') | default('-') }}
    47 {{ (holedd | combine({'u': 1})) | default('-') }}
    48 {{ ({'u': 1} | combine(holedd)).k | default('-') }}
    49 {{ ({} | combine(holedd)).k | default('-') }}
    50 {{ (holedd | combine({})).k | default('-') }}
    51 {{ (nested_hole | combine({'j': 1})).j | default('-') }}
    52 {{ (nested_hole | combine({'k': {'u': 1}})).k | default('-') }}
    53 {{ (nested_hole | combine({'k': {'v': 1}}, recursive=true)).k.v | default('-') }}
    54 {{ [holedd] | map(attribute='k') }}
    55 {{ [holedd] | sort(attribute='k') | length }}
    56 {{ [holedd] | rekey_on_member('k') | list }}
    57 {{ [{'key': 1, 'value': nope}] | items2dict | length | default('-') }}
    58 {{ d.get('z', nope) | default('-') }}
    59 {{ d.get('a', nope) | default('-') }}
    60 {{ broken | first }}
    61 {{ omitted | dict2items }}
    62 {{ omitted | combine({'c': omit}) }}
    63 {{ [1, omit] | length }}
    64 {{ [1, omit] | reject('eq', omit) }}
    65 {{ [1, omit] | flatten | length }}
    66 {{ omit | string }}

- name: sets
  vars: |
    l: [3, 1, 2, 1]
    words: [b, A, a, C]
    d: {b: 1, C: 3, a: 2}
    people: [{name: ann, age: 30, tags: [x], m: {z: e}}, {name: Bob, age: 25, tags: [], m: {z: w}}, {name: cy, age: 30, m: {z: E}}]
  template: |
    1 {{ words | unique(true) }}
    2 {{ words | unique(false) }}
    3 {{ 'aAb' | unique }}
    4 {{ d | unique }}
    5 {{ [[1], 'a', 'A', [1]] | unique }}
    6 {{ [[1], [1]] | unique(case_sensitive=true) }}
    7 {{ people | unique(attribute='m.z') | length }}
    8 {{ [(1, 2), (1, 2), none, none] | unique }}
    9 {{ [1, 2, 5, 3, 4] | union([11, 99, 2]) }}
    10 {{ [443, 80, 8080, 22] | difference([22]) }}
    11 {{ [443, 80, 8080, 22] | intersect([22, 80, 443]) }}
    12 {{ [1, 2, 5] | symmetric_difference([2, 11, 99]) }}
    13 {{ range(20) | difference([3, 4]) }}
    14 {{ [1.5, -1, true] | union([1]) }}
    15 {{ 'ab' | union('bc') | sort }}
    16 {{ d | intersect(['a']) }}
    17 {{ ['a', 'A'] | union([]) | sort(case_sensitive=true) }}
    18 {{ [[1], [2], [1]] | difference([[2]]) }}
    19 {{ [[1], 'a'] | intersect(['a', [1]]) }}
    20 {{ [[1], 2] | symmetric_difference([[1], [3]]) }}
    21 {{ ['a'] | difference({'a': [1]}) }}
    22 {{ l | union(b=[9]) }}

- name: tuples-from-lists
  vars: |
    l: [3, 1, 2, 1]
    d: {b: 1, C: 3, a: 2}
  template: |
    1 {{ l | zip }}
    2 {{ 'ab' | zip(d, range(9)) }}
    3 {{ [1] | zip([2], strict=true) }}
    4 {{ [1] | zip_longest([], [1, 2]) }}
    5 {{ [1, 2] | product }}
    6 {{ [1, 2] | product('ab', [0]) }}
    7 {{ [1] | product([], repeat=2) }}
    8 {{ [1] | product(repeat=0) }}
    9 {{ 'abc' | permutations(2) | map('join') }}
    10 {{ [1, 2] | permutations(r=3) }}
    11 {{ [1, 2] | permutations(0) }}
    12 {{ 'abcd' | combinations(r=3) | map('join') }}
    13 {{ l | zip(l) | first | string }}

- name: nesting
  vars: |
    d: {b: 1, C: 3, a: 2}
    people: [{name: ann, age: 30, tags: [x], m: {z: e}}, {name: Bob, age: 25, tags: [], m: {z: w}}, {name: cy, age: 30, m: {z: E}}]
  template: |
    1 {{ [1, (2, [3]), range(2), 'ab'] | flatten }}
    2 {{ [[[1]], none] | flatten(0) }}
    3 {{ [[[1, none]], [none]] | flatten(levels=1) }}
    4 {{ [[[1]]] | flatten(2, false) }}
    5 {{ [[[1]]] | flatten(-1) }}
    6 {{ 'ab' | flatten }}
    7 {{ d | flatten }}
    8 {{ people | subelements('tags', true) }}
    9 {{ people[:2] | subelements(['tags']) | map('last') }}
    10 {{ {'k': {'a': {'b': [1, 2]}}} | subelements('a.b') | map('last') }}

- name: dicts
  vars: |
    d: {b: 1, C: 3, a: 2}
    deep: {x: {p: 1, l: [1, 2]}, y: [1]}
    people: [{name: ann, age: 30, tags: [x], m: {z: e}}, {name: Bob, age: 25, tags: [], m: {z: w}}, {name: cy, age: 30, m: {z: E}}]
  template: |
    1 {{ d | combine }}
    2 {{ [] | combine }}
    3 {{ [d, none] | combine(none, {'z': 1}) }}
    4 {{ none | combine({'a': 1}) }}
    5 {{ d | combine([{'a': 0}, {'q': 1}]) }}
    6 {{ 'a' | combine }}
    7 {{ {'a': 1, 'b': 2} | combine({'b': 2, 'a': 1}) }}
    8 {{ {'l': [1]} | combine({'l': [1]}, list_merge='append') }}
    9 {{ {'l': [1], 'k': 1} | combine({'l': [1]}, list_merge='append') }}
    10 {{ deep | combine({'x': {'l': [2, 3]}, 'y': [0]}, recursive=true, list_merge='prepend_rp') }}
    11 {{ deep | combine({'x': {'l': [2, 3]}, 'y': [0]}, list_merge='append') }}
    12 {{ deep | combine({'x': 1}, {'x': {'q': 1}}, recursive=true) }}
    13 {{ deep | combine({'x': none, 'y': (2,)}, recursive=true, list_merge='append') }}
    14 {{ deep | combine({'x': {}}, recursive='no') }}
    15 {{ {'l': [1]} | combine({'l': [2]}, {'l': [1, 3]}, list_merge='append_rp') }}
    16 {{ {'l': [{'a': 1}]} | combine({'l': [{'a': 1}, 2]}, list_merge='append_rp') }}
    17 {{ d | dict2items('k', 'v') }}
    18 {{ d | dict2items(key_name='k', value_name='k') }}
    19 {{ [{'k': 1, 'v': 2}] | items2dict('k', 'v') }}
    20 {{ [[1, 2]] | items2dict(0, 1) }}
    21 {{ people | rekey_on_member('age', 'overwrite') | list }}
    22 {{ {'p': {'k': 1}} | rekey_on_member(key='k') }}

- name: serialising
  vars: |
    l: [3, 1, 2, 1]
    d: {b: 1, C: 3, a: 2}
    deep: {x: {p: 1, l: [1, 2]}, y: [1]}
    people: [{name: ann, age: 30, tags: [x], m: {z: e}}, {name: Bob, age: 25, tags: [], m: {z: w}}, {name: cy, age: 30, m: {z: E}}]
  template: |
    1 {{ d | to_json(indent='\t') }}
    2 {{ d | to_json(indent=0) }}
    3 {{ d | to_json(indent=none, sort_keys=true) }}
    4 {{ d | to_json(vault_to_text=true, preprocess_unsafe=false) }}
    5 {{ d | to_json(separators=[';', '=']) }}
    6 {{ 'nan' | float | to_json }}
    7 {{ d | to_json(check_circular=false) }}
    8 {{ range(2) | to_json }}
    9 {{ d.keys() | to_json }}
    10 {{ d | to_nice_json(2, false) }}
    11 {{ d | to_nice_json(separators=(',', ':'), ensure_ascii=false) }}
    12 {{ d | to_nice_json(indent='2') }}
    13 {{ {1: 'a', 'b': 2} | to_nice_json }}
    14 {{ d | to_nice_yaml(2, 5) }}
    15 {{ d | to_yaml(2) }}
    16 {{ deep | to_yaml(indent=8, width=10) }}
    17 {{ deep | to_nice_yaml(default_flow_style=none) }}
    18 {{ 'a' | to_yaml(default_style='"') }}
    19 {{ d | to_yaml(explicit_end=true, sort_keys=false) }}
    20 {{ (1, 2) | to_yaml }}
    21 {{ {'a': l, 'b': l} | to_yaml }}
    22 {{ {'a': l, 'b': l | list} | to_yaml }}
    23 {{ {'a': l, 'b': l | default([])} | to_yaml }}
    24 {{ {'a': deep.y, 'b': deep} | to_yaml }}
    25 {{ [deep | combine({'q': 1}), deep] | to_yaml }}
    26 {{ ([d] * 2) | to_yaml }}
    27 {{ ([[1]] * 2) | to_yaml }}
    28 {{ people | product([1, 2]) | first | to_yaml }}
    29 {{ people[:1] | product([1, 2]) | to_yaml }}
    30 {{ [d.keys(), d.keys()] | to_yaml }}
    31 {{ '1' | from_json }}
    32 {{ ' [NaN, -Infinity, 1E2] ' | from_json }}
    33 {{ '{"a": 1, "a": 2}' | from_json }}
    34 {{ none | from_yaml is none }}
    35 {{ 1 | from_yaml }}
    36 {{ '- &x [1]\n- *x' | from_yaml }}
    37 {{ '2024-01-02' | from_yaml | type_debug }}
    38 {{ none | from_yaml_all }}
    39 {{ '' | from_yaml_all }}
    40 {{ l | from_yaml_all }}

- name: digests
  vars: |
    l: [3, 1, 2, 1]
  template: |
    1 {{ 'a' | b64encode('utf-16') }}
    2 {{ 'é' | b64encode('latin-1') }}
    3 {{ '??>>' | b64encode(urlsafe=true) }}
    4 {{ 'Pz8-Pg==' | b64decode(urlsafe=true) }}
    5 {{ 'aABpAA==' | b64decode('utf-16-le') }}
    6 {{ '6Q==' | b64decode(encoding='latin-1') }}
    7 {{ 'YQ==YQ==' | b64decode }}
    8 {{ '' | b64decode }}
    9 {{ none | b64encode }}
    10 {{ l | b64encode }}
    11 {{ true | b64encode }}
    12 {{ 'a' | hash('sha224') }}
    13 {{ 'a' | hash('sha384') }}
    14 {{ 'a' | hash(hashtype='SHA256') }}
    15 {{ 'a' | hash('sha-1') }}
    16 {{ 'a' | hash('sha3_224') ~ 'a' | hash('sha3_256') }}
    17 {{ 'a' | hash('sha3_384') ~ 'a' | hash('sha3_512') }}
    18 {{ 'a' | hash('sha512_224') ~ 'a' | hash('sha512_256') }}
    19 {{ 'a' | hash('blake2b') ~ 'a' | hash('blake2s') }}
    20 {{ none | md5 }}
    21 {{ l | sha1 }}
    22 {{ 1.0 | checksum }}
    23 {{ 1 | to_uuid }}
    24 {{ 'é' | to_uuid('{6BA7B810-9DAD-11D1-80B4-00C04FD430C8}') }}
    25 {{ 'a' | to_uuid('6ba7b8109dad11d180b400c04fd430c8') }}
    26 {{ 'é'.encode('utf-8') | b64encode }}
    27 {{ 'é'.encode() | length }}
    28 {{ 'é'.encode('utf-16-le').hex() }}
    29 {{ 'aé'.encode('ascii', 'ignore').decode() }}
    30 {{ 'aé'.encode('ascii', errors='replace').decode('ascii') }}
    31 {{ 'a'.encode() | hash }}
    32 {{ 'a'.encode() == 'a' }}
    33 {{ 'a'.encode() is string }}
    34 {{ 'a'.encode()[0] }}

- name: comments-and-quoting
  vars: |
    d: {b: 1, C: 3, a: 2}
  template: |
    1 {{ 'a' | comment('c', decoration='-- ') }}
    2 {{ 'a\n' | comment }}
    3 {{ '' | comment }}
    4 {{ 'a' | comment(style='xml', prefix='', postfix='') }}
    5 {{ 'a' | comment(beginning='B', end='E', postfix_count=2, prefix_count=0) }}
    6 {{ 'a|b' | comment(newline='|') }}
    7 {{ 'a' | comment(prefix='\n', prefix_count='2') }}
    8 {{ 'a' | comment('cblock', postfix_count=0, whatever=1) }}
    9 {{ 'a # \nb' | comment }}
    10 {{ 1.5 | quote }}
    11 {{ 'a\nb' | quote }}
    12 {{ '~' | quote }}
    13 {{ d | quote }}
    14 {{ 'a b' | split(none) }}
    15 {{ 'a,b,c' | split(sep=',', maxsplit=1) }}

- name: paths
  template: |
    1 {{ 'a/' | basename }}
    2 {{ '//a' | dirname }}
    3 {{ 'a.' | splitext }}
    4 {{ '..a.b' | splitext }}
    5 {{ 'a.b/c' | splitext }}
    6 {{ 'a.b' | splitext | string }}
    7 {{ '//a/../..' | normpath }}
    8 {{ '' | normpath }}
    9 {{ '../a/../../b' | normpath }}
    10 {{ 'a' | path_join }}
    11 {{ ('a', '') | path_join }}
    12 {{ ['a/b', 'a/./b/c'] | commonpath }}
    13 {{ '\\\\srv\\share\\a\\b' | win_splitdrive }}
    14 {{ 'C:/a/' | win_dirname }}
    15 {{ 'C:a' | win_basename }}

- name: regular-expressions
  vars: |
    l: [3, 1, 2, 1]
  template: |
    1 {{ 'ab' | regex_replace }}
    2 {{ 'aB' | regex_replace('b', 'x', true) }}
    3 {{ 'a\na' | regex_replace('a$', 'x', false, true, 1) }}
    4 {{ 'aa' | regex_replace(pattern='a', replacement='b', mandatory_count=2) }}
    5 {{ 'aa' | regex_replace('a', 'b', count=-1) }}
    6 {{ 'a' | regex_replace('a', '\\.\\-\\\\\\t\\101\\0') | to_json }}
    7 {{ 'a:]' | regex_replace('[[:alpha:]]', '-') }}
    8 {{ none | regex_replace('N', 'n') }}
    9 {{ l | regex_replace('[][]', '') }}
    10 {{ 'é-1_²' | regex_replace('\\w', 'w') }}
    11 {{ 'é-1' | regex_replace('(?a)\\w', 'w') }}
    12 {{ 'é b' | regex_replace('\\b', '|') }}
    13 {{ 'a b' | regex_replace('(?x) a \\  b  # c', 'x') }}
    14 {{ 'aAb' | regex_replace('(?i:a)(?-i:A)', 'x') }}
    15 {{ 'aaab' | regex_replace('a++b|(?>a)', 'x') }}
    16 {{ '<a>b' | regex_replace('(<)?\\w(?(1)>|$)', 'x') }}
    17 {{ 'ab' | regex_replace('|a', '-') }}
    18 {{ 'a&~-' | regex_replace('[a&&~-]', '') }}
    19 {{ 'aaa' | regex_replace('a{,2}', 'x') }}
    20 {{ 'a<b>' | regex_replace('\\<|\\>', '/') }}
    21 {{ 'aa' | regex_search('(a*)*', '\\1') }}
    22 {{ 'ab' | regex_search('(a)|(b)', '\\2', '\\0') }}
    23 {{ 'ab' | regex_search('z', '\\1') is none }}
    24 {{ 'ab' | regex_search(regex='B', ignorecase=true, other=1) }}
    25 {{ 'ab' | regex_search('x*') | length }}
    26 {{ 'A\na' | regex_findall('^a', true) }}
    27 {{ 'A\na' | regex_findall('^a', multiline=true, ignorecase=true) }}
    28 {{ 'ab' | regex_findall('') }}
    29 {{ 'ab' | regex_findall('(a)(x)?') | string }}
    30 {{ 12 | regex_findall('\\d') }}
    31 {{ 1.5 | regex_escape }}
    32 {{ 'a\\b\n é' | regex_escape(re_type='python') }}

- name: indent-of-a-number
  error_names: ["indent", "expected a string, not 'int'"]
  template: |
    x {{ 1 | indent }}

- name: indent-old-keyword
  error_names: ["indent", "got an unexpected keyword argument 'indentfirst'"]
  template: |
    x {{ 'a\nb' | indent(indentfirst=true) }}

- name: format-surplus-argument
  error_names: ["format", "not all arguments converted during string formatting"]
  template: |
    x {{ '%s' | format(1, 2) }}

- name: default-boolean-must-be-boolean
  error_names: ["default", "expected true or false for 'boolean', not 'str'"]
  template: |
    x {{ '' | default('a', 'true') }}

- name: sort-attribute-given-as-reverse
  error_names: ["sort", "expected an integer, not 'str'"]
  vars: |
    people: [{name: ann, age: 30, tags: [x], m: {z: e}}, {name: Bob, age: 25, tags: [], m: {z: w}}, {name: cy, age: 30, m: {z: E}}]
  template: |
    x {{ people | sort('name') }}

- name: groupby-default-is-never-used
  error_names: ["the dict has no key 'a'"]
  template: |
    x {{ [{'a': 1}, {}] | groupby('a', default=0) }}

- name: combine-of-hostvars
  error_names: ["combine", "expected a dictionary, not 'HostVarsVars'"]
  template: |
    x {{ (hostvars.node1 | combine({'q': 1})).ip }}

- name: combine-of-a-string
  error_names: ["combine", "expected a dictionary, not 'str'"]
  vars: |
    d: {b: 1, C: 3, a: 2}
  template: |
    x {{ d | combine('a') }}

- name: rekey-duplicate
  error_names: ["rekey_on_member", "the key 30 is not unique"]
  vars: |
    people: [{name: ann, age: 30, tags: [x], m: {z: e}}, {name: Bob, age: 25, tags: [], m: {z: w}}, {name: cy, age: 30, m: {z: E}}]
  template: |
    x {{ people | rekey_on_member('age') }}

- name: subelements-missing
  error_names: ["subelements", "could not find ['tags'] in an item"]
  vars: |
    people: [{name: ann, age: 30, tags: [x], m: {z: e}}, {name: Bob, age: 25, tags: [], m: {z: w}}, {name: cy, age: 30, m: {z: E}}]
  template: |
    x {{ people | subelements('tags') }}

- name: zip-strict
  error_names: ["zip", "the sequences differ in length"]
  vars: |
    l: [3, 1, 2, 1]
  template: |
    x {{ l | zip([1], strict=true) }}

- name: b64decode-padding
  error_names: ["b64decode", "incorrect padding"]
  template: |
    x {{ 'YQ' | b64decode }}

- name: regex-mandatory-count
  error_names: ["regex_replace", "'a' should match 1 times, but matches 2"]
  template: |
    x {{ 'aa' | regex_replace('a', 'b', mandatory_count=1) }}

- name: regex-replacement-not-text
  error_names: ["regex_replace", "expected a string, not 'int'"]
  template: |
    x {{ 'a1' | regex_replace('a', 2) }}

- name: regex-bad-escape
  error_names: ["regex_replace", "bad escape \\p"]
  template: |
    x {{ 'a' | regex_replace('\\p{L}', '') }}

- name: regex-variable-look-behind
  error_names: ["regex_replace", "look-behind requires fixed-width pattern"]
  template: |
    x {{ 'ab' | regex_replace('(?<=a+)b', '') }}

- name: round-of-text
  error_names: ["round", "expected a number, not 'str'"]
  template: |
    x {{ '1.5' | round }}

- name: urlsplit-bad-port
  error_names: ["urlsplit", "the URL's port is not a number from 0 to 65535"]
  template: |
    x {{ 'http://a:b/' | urlsplit('path') }}

- name: to-json-of-omit
  error_names: ["to_json", "object of type '_OmitType' is not JSON serializable"]
  vars: |
    omitted: {a: 1, b: "{{ omit }}"}
  template: |
    x {{ omitted | to_json }}
