- name: string-methods
  vars: |
    s: "the scheduler places pods on nodes"
    n: 7
    l: [3, 1, 2, 1]
    words: [b, A, a, C]
    d: {b: 1, C: 3, a: 2}
    day: 2024-03-09
  template: |
    1 {{ '{[0]}{.real}'.format(l, n) }}
    2 {{ ' a '.lstrip() ~ ' a '.rstrip() ~ 'aB'.lower() ~ 'aB'.upper() ~ 'ΣaΣ'.swapcase() }}
    3 {{ 'a b  c'.rsplit(maxsplit=1) }}
    4 {{ ' a b '.split(none, 0) }}
    5 {{ 'a\x0bb\x85c\r'.splitlines(true) }}
    6 {{ 'a'.partition('x') | string }}
    7 {{ 'a=b=c'.rpartition('=') }}
    8 {{ 'abc'.endswith(('b', 'x'), 0, 2) }}
    9 {{ 'abc'.startswith('', 4) }}
    10 {{ 'abcb'.rindex('b') }}
    11 {{ 'abc'.count('') }}
    12 {{ 'abc'.find('c', -1) }}
    13 {{ '-'.join('abc') }}
    14 {{ '-'.join(d) }}
    15 {{ '-'.join(words | map('upper')) }}
    16 {{ 'Straße'.casefold() }}
    17 {{ 'a\tbc\td'.expandtabs(4) }}
    18 {{ 'a\tb'.expandtabs(tabsize=0) }}
    19 {{ '+1'.zfill(4) }}
    20 {{ 'abc'.translate(''.maketrans('ab', 'xy', 'c')) }}
    21 {{ 'abc'.translate({97: 'AA', 98: none}) }}
    22 {{ 'é'.isalpha() ~ 'é'.isascii() ~ '٣'.isdecimal() ~ '²'.isdigit() ~ '½'.isnumeric() ~ '_a1'.isidentifier() ~ '\n'.isprintable() ~ 'Ab Cd'.istitle() ~ 'A1'.isupper() }}
    23 {{ 'a'.nope | default('-') }}
    24 {{ 'a'.__len__ is defined }}
    25 {{ '{a}{b}'.format_map(d) }}
    26 {{ '{a}'.format(**d) }}
    27 {{ '{}{}'.format(*l) }}
    28 {{ '{:{}.{}f}|{:{w}}'.format(1.5, 6, 2, 'a', w=3) }}
    29 {{ '{:+08,.1f}|{:#_b}|{:e}|{:g}|{:c}|{:=+5}|{:.3}|{:n}'.format(1234.56, 255, 1.5, 1e6, 65, 3, 100.0, 1234) }}
    30 {{ '{!s:>5}|{!a}|{:5}|{}'.format(none, 'é', true, true) }}
    31 {{ '{:%Y/%m}'.format(day) }}
    32 {{ '{}'.format((1, 2)) }}
    33 {{ '{}'.format(nope) | default('-') }}
    34 {{ s.split()[1:3] }}
    35 {{ s[::-3] ~ s[-5:] ~ s[5:2] }}

- name: container-methods
  vars: |
    l: [3, 1, 2, 1]
    d: {b: 1, C: 3, a: 2}
  template: |
    1 {{ [1, 2, 1].count(1) }}
    2 {{ (1, 2, 1).count(1) }}
    3 {{ l.index(1, 2) }}
    4 {{ (1, 2).index(2) }}
    5 {{ l.copy() }}
    6 {{ d.get('z', default=1) }}
    7 {{ {}.fromkeys(l) }}
    8 {{ d.keys()[0] }}
    9 {{ d.keys() + ['z'] }}
    10 {{ d.items() | string }}
    11 {{ l[1:] }}
    12 {{ l[::-2] }}
    13 {{ (1, 2, 3)[1:] | string }}
    14 {{ range(5)[1:3] | list }}
    15 {{ range(1, 5, 2).step }}

- name: changing-literals
  vars: |
    s: "the scheduler places pods on nodes"
    d: {b: 1, C: 3, a: 2}
  template: |
    1 {% set x = [3, 1, 2] %}{{ x.sort(reverse=true) }}{{ x | string }}{{ x.insert(-1, 0) }}{{ x.insert(99, 9) }}{{ x | string }}{{ x.clear() }}{{ x | string }}.
    2 {% set x = [1] %}{{ x.extend(x) }}{{ x.extend('ab') }}{{ x.extend(d) }}{{ x.pop(-2) }}{{ x }}.
    3 {% set x = [1] %}{% set y = x.copy() %}{{ y.append(2) }}{{ x }}{{ y }}.
    4 {% set x = [] %}{% set _ = x.pop() %}ok.
    5 {% set x = {'a': 1} %}{{ x.update([('b', 2)], c=3) }}{{ x.popitem() }}{{ x.setdefault('z') }}{{ x | string }}{{ x.clear() }}{{ x }}.
    6 {% set x = {} %}{{ x.update(d) }}{{ x.update(x) }}{{ x }}.
    7 {% set x = {} %}{% set y = [] %}{{ x.update({'k': y}) }}{{ y.append(1) }}{{ x }}.
    8 {% set x = [] %}{% set y = [] %}{{ x.append(y) }}{{ y.append(1) }}{{ x }}.
    9 {% set x = [] %}{% set y = [] %}{{ x.append(y) }}{{ x[0].append(1) }}{{ y }}{{ x }}.
    10 {% set x = {} %}{{ x.setdefault('k', []).append(1) }}{{ x.setdefault('k', []).append(2) }}{{ x }}.
    11 {% set x = {'k': []} %}{{ x.get('k').append(1) }}{{ x }}.
    12 {% set x = {'k': []} %}{% for k, v in x.items() %}{{ v.append(1) }}{% endfor %}{{ x }}.
    13 {% set x = [[]] %}{{ (x | first).append(1) }}{{ x }}.
    14 {% set x = [] %}{% set y = x | default([]) %}{{ y.append(1) }}{{ x }}.
    15 {% set y = s.split() %}{{ y.pop(0) }}{{ y.reverse() }}{{ y }}.

- name: default-keeps-the-same-list
  vars: |
    l: [3, 1, 2, 1]
  template: |
    x {% set y = l | default([]) %}{{ y.append(1) }}{{ l }}

- name: list-makes-a-copy
  vars: |
    l: [3, 1, 2, 1]
  template: |
    x {% set y = l | list %}{{ y.append(1) }}{{ l }}{{ y }}

- name: combine-shares-inner-lists
  vars: |
    deep: {x: {p: 1, l: [1, 2]}, y: [1]}
  template: |
    x {% set y = deep | combine({'q': 1}) %}{{ y.y.append(2) }}{{ deep.y }}{{ y.y }}

- name: changing-selected-items
  vars: |
    people: [{name: ann, age: 30, tags: [x], m: {z: e}}, {name: Bob, age: 25, tags: [], m: {z: w}}, {name: cy, age: 30, m: {z: E}}]
  template: |
    x {% for p in people | selectattr('age', 'eq', 30) %}{{ p.update(k=1) }}{% endfor %}{{ people | map(attribute='k', default=0) }}

- name: number-methods-and-operators
  vars: |
    n: 7
    l: [3, 1, 2, 1]
  template: |
    1 {{ n.bit_length() ~ n.bit_count() ~ n.real ~ n.imag ~ n.numerator ~ n.denominator ~ n.conjugate() ~ n.as_integer_ratio() }}
    2 {{ n.__and__(3) ~ n.__or__(8) ~ n.__xor__(1) ~ n.__lshift__(70) ~ n.__rshift__(1) }}
    3 {{ true.real }}
    4 {{ (1.5).is_integer() ~ (2.0).is_integer() ~ (0.75).as_integer_ratio() ~ (1.5).real ~ (1.5).imag }}
    5 {{ [7 // 2, -7 // 2, 7 // -2, 7 % -2, -7.5 // 2, -7.5 % 2, 6 / 3, 2 ** -1, 2 ** 0.5, 0 ** 0, 10 ** 20 / 3, 10 ** 20 // 3] }}
    6 {{ [9223372036854775807 + 1, -9223372036854775807 - 2, 2 ** 62 * 4, -true, +true, 1e308 * 10] }}
    7 {{ (1,) + (2,) }}
    8 {{ (1,) * 2 }}
    9 {{ true * 'a' }}
    10 {{ l * 0 }}

- name: join-of-numbers
  error_names: ["join", "expected a string, not 'int'"]
  vars: |
    l: [3, 1, 2, 1]
  template: |
    x {{ '-'.join(l) }}

- name: format-field-is-no-attribute
  error_names: ["format", "there is no value for the field '{0.b}'"]
  vars: |
    d: {b: 1, C: 3, a: 2}
  template: |
    x {{ '{0.b}'.format(d) }}

- name: percent-with-a-list
  error_names: ["not enough arguments for format string"]
  template: |
    x {{ '%s %s' % [1, 2] }}

- name: list-plus-tuple
  error_names: ["'list' and 'tuple'"]
  vars: |
    l: [3, 1, 2, 1]
  template: |
    x {{ l + (1,) }}
