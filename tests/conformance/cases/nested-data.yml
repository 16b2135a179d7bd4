- name: utils-keep-keys
  vars: &tree |
    tree:
      name: top
      names: {name: inner, port: 1}
      ports: [{name: a, port: 80, tls: {port: 443, on_by: 0}}, {other: 1}, 7, [], [0], 0, ""]
      empty: [{other: 1}]
      5: five
    flat: [{eth_name: a, eth_speed: 1, mtu: 2, sub: {eth_name: b, x_name: c}}]
  template: |
    {{ tree | ansible.utils.keep_keys(target=['name']) }}
    {{ tree | ansible.utils.keep_keys(['name', 'names']) }}
    {{ tree | ansible.utils.keep_keys(['names', 'name']) }}
    {{ tree | ansible.utils.keep_keys('empty,port') }}
    {{ tree | ansible.utils.keep_keys(['absent']) }}
    {{ flat | ansible.utils.keep_keys(['eth', 'su'], matching_parameter='starts_with') }}
    {{ flat | ansible.utils.keep_keys(['^.*_n'], 'regex') }}

- name: utils-remove-keys
  vars: *tree
  template: |
    {{ tree | ansible.utils.remove_keys(target=['name', 'other']) }}
    {{ flat | ansible.utils.remove_keys('name', matching_parameter='ends_with') }}

- name: utils-remove-keys-leaves-its-input
  vars: *tree
  template: |
    {{ flat | ansible.utils.remove_keys(['mtu']) }} {{ flat }}

- name: utils-replace-keys
  vars: *tree
  template: |
    {{ tree | ansible.utils.replace_keys(target=[{'before': 'name', 'after': 'id'}, {'before': 'port', 'after': 'name'}]) }}
    {{ flat | ansible.utils.replace_keys([{'before': 'eth', 'after': 'mtu'}], 'starts_with') }}

- name: utils-keys-by-prefix-of-a-number
  error_names: [remove_keys]
  vars: *tree
  template: "{{ tree | ansible.utils.remove_keys(['n'], 'starts_with') }}"

- name: utils-keys-of-text
  error_names: [keep_keys]
  template: "{{ 'text' | ansible.utils.keep_keys(['a']) }}"

- name: utils-keys-matched-as-equal
  error_names: [matching_parameter]
  template: "{{ {'a': 1} | ansible.utils.keep_keys(['a'], 'equal') }}"

- name: utils-keys-matched-by-none
  error_names: [matching_parameter]
  template: "x {{ {'a': 1, 'ab': 2} | ansible.utils.keep_keys(['a'], none) }}"

- name: utils-consolidate
  vars: &sources |
    sources:
      - {name: links, match_key: id, data: [{id: b, up: true}, {id: a, up: false}]}
      - {name: vlans, match_key: link, data: [{link: a, vlan: 1}, {link: a, vlan: 2}, {vlan: 3}]}
  template: |
    {{ sources[:1] | ansible.utils.consolidate }}
    {{ sources | ansible.utils.consolidate(false, false, fail_duplicate=false) }}

- name: utils-consolidate-with-a-repeat
  error_names: [two items]
  vars: *sources
  template: "{{ sources | ansible.utils.consolidate(false, false) }}"

- name: utils-to-xml
  vars: |
    doc:
      server:
        "@id": "a \"b\" <c>"
        "@both": "it's \"x\"\n"
        port: [80, {"@tls": true, "#text": 443}]
        none: []
        blank:
        mixed: {"#text": "a & b > 'c'", inner: {deep: 1.5}}
  template: |
    {{ doc | ansible.utils.to_xml }}
    {{ doc | ansible.utils.to_xml(indent='spaces', indent_width=2) }}
    {{ {'a': [1, 2], 'b': {'c': false}} | ansible.utils.to_xml(full_document=false) }}

- name: utils-to-xml-with-two-roots
  error_names: [one root]
  template: "{{ {'a': 1, 'b': 2} | ansible.utils.to_xml }}"

- name: utils-from-xml
  vars: |
    text: |
      <?xml version="1.0"?>
      <!-- note -->
      <a xmlns:n="urn:n" id="1 &amp; 2">one <b/><c>x &lt; &#121;</c> two<b k="v"> t </b><n:d><![CDATA[<raw>]]></n:d></a>
  template: "{{ text | ansible.utils.from_xml }}"

- name: utils-from-xml-unclosed
  error_names: [not valid]
  template: "{{ '<a><b></b>' | ansible.utils.from_xml }}"

- name: unicode-normalize
  vars: 'word: "\u00e9\ufb01 e\u0301"'
  template: |
    {% for form in ['NFC', 'NFD', 'NFKC', 'NFKD'] %}{{ word | community.general.unicode_normalize(form) | to_json }} {% endfor %}
    {{ word | community.general.unicode_normalize | length }}
