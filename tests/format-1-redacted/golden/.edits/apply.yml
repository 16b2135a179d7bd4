# Written by noderender, and included by deploy.yml once for each round of edits.
# A file's edits keep their order: one that must wait for a later module here goes into the next round.
- name: Edit lines
  ansible.builtin.lineinfile:
    <<: &file
      path: "{{ nr_root }}{{ item.path }}"
      mode: "{{ omit if nr_found[item.path].exists else nr_mode }}"
      backup: "{{ 'backup' in nr_path.get('options', {}) }}"
      validate: "{{ nr_path.options.validate | default(omit) }}"
    create: "{{ nr_edit.create | default(omit) }}"
    state: "{{ nr_edit.state | default(omit) }}"
    regexp: "{{ nr_edit.regexp | default(omit) }}"
    search_string: "{{ nr_edit.search_string | default(omit) }}"
    line: "{{ nr_edit.line | default(omit) }}"
    backrefs: "{{ nr_edit.backrefs | default(omit) }}"
    firstmatch: "{{ nr_edit.firstmatch | default(omit) }}"
    insertafter: "{{ nr_edit.insertafter | default(omit) }}"
    insertbefore: "{{ nr_edit.insertbefore | default(omit) }}"
  loop: "{{ nr_plan.rounds[nr_round].lineinfile }}"
  register: nr_lines
  # 257 means that the file is missing, and that this edit is only for an existing one.
  failed_when: nr_lines is failed and nr_lines.rc | default(0) != 257
  <<: &each
    vars:
      nr_edit: "{{ nr_plan.texts[item.text] }}"
    loop_control: &by_path
      label: "{{ item.path }}"
    no_log: "{{ item.path | default('') in nr_secret }}"

- name: Edit blocks
  ansible.builtin.blockinfile:
    <<: *file
    create: "{{ nr_edit.create | default(omit) }}"
    state: "{{ nr_edit.state | default(omit) }}"
    block: "{{ nr_edit.block | default(omit) }}"
    marker: "{{ nr_edit.marker | default(omit) }}"
    marker_begin: "{{ nr_edit.marker_begin | default(omit) }}"
    marker_end: "{{ nr_edit.marker_end | default(omit) }}"
    insertafter: "{{ nr_edit.insertafter | default(omit) }}"
    insertbefore: "{{ nr_edit.insertbefore | default(omit) }}"
    prepend_newline: "{{ nr_edit.prepend_newline | default(omit) }}"
    append_newline: "{{ nr_edit.append_newline | default(omit) }}"
  loop: "{{ nr_plan.rounds[nr_round].blockinfile }}"
  register: nr_blocks
  failed_when: nr_blocks is failed and nr_blocks.rc | default(0) != 257
  <<: *each

- name: Replace text
  ansible.builtin.replace:
    <<: *file
    regexp: "{{ nr_edit.regexp | default(omit) }}"
    replace: "{{ nr_edit.replace | default(omit) }}"
    after: "{{ nr_edit.after | default(omit) }}"
    before: "{{ nr_edit.before | default(omit) }}"
    encoding: "{{ nr_edit.encoding | default(omit) }}"
  loop: "{{ nr_plan.rounds[nr_round]['replace'] }}"
  register: nr_replaced
  failed_when: nr_replaced is failed and nr_replaced.rc | default(0) != 257
  <<: *each

- name: Read the INI files
  ansible.builtin.slurp:
    src: "{{ nr_root }}{{ item }}"
  loop: "{{ nr_plan.rounds[nr_round].ini_file | map(attribute='path') | unique(case_sensitive=true) | list }}"
  register: nr_ini_files
  failed_when: nr_ini_files is failed and nr_found[item].exists
  no_log: true

# ini_file is not a builtin module, so its rules are spelled out here.
- name: Edit the INI files
  vars:
    nr_read: "{{ nr_ini_files.results | selectattr('item', 'eq', item.path) | first }}"
    nr_before: "{{ nr_read.content | b64decode if 'content' in nr_read else none }}"
    nr_after: >-
      {%- set file = namespace(text=nr_before) -%}
      {%- set lead, tail = '^[ \t]*([#;]?)[ \t]*', '[ \t]*(?:=|$)[ \t]*(.*)' -%}
      {%- for edit in nr_plan.rounds[nr_round].ini_file | selectattr('path', 'eq', item.path) | map(attribute='text') | map('extract', nr_plan.texts) -%}
        {%- set text = (file.text or '') | regex_replace('\\A\ufeff', '') | regex_replace('\r\n?', '\n') -%}
        {%- set lines = ['['] + (text | regex_replace('\n\\Z', '')).split('\n') -%}
        {%- set original = lines | list -%}
        {%- set equals = '=' if edit.no_extra_spaces else ' = ' -%}
        {%- set heads = [] -%}
        {%- for line in lines -%}
          {%- set _ = heads.extend([loop.index0] if line.startswith('[') else []) -%}
        {%- endfor -%}
        {%- set sections = [] -%}
        {%- for start, end in heads | zip(heads[1:] + [lines | length])
              if (lines[start] is match('\\[\\s*' ~ edit.section | trim | regex_escape ~ '\\s*]') if edit.section else start == 0) -%}
          {%- set unmet = [] -%}
          {%- for need in edit.section_has_values -%}
            {%- set settings = [] -%}
            {%- for line in lines[start:end] -%}{%- set _ = settings.extend(line | regex_findall(lead ~ need.option | regex_escape ~ tail)) -%}{%- endfor -%}
            {%- set _ = unmet.extend([] if (settings | map('last') | intersect(need['values']) if need['values'] else settings) else [need]) -%}
          {%- endfor -%}
          {%- set _ = sections.extend([] if unmet else [[start, end]]) -%}
        {%- endfor -%}
        {%- set pending = edit['values'] | list -%}
        {%- set start, end = sections[0] if sections else [lines | length, lines | length] -%}
        {%- set section = lines[start:end] -%}
        {%- set settings = {} -%}
        {%- for line in section if edit.option -%}
          {%- set setting = line | regex_findall(lead ~ edit.option | regex_escape ~ tail) -%}
          {%- if setting and (not setting[0][0] or (edit.modify_inactive_option and edit.state == 'present')) -%}
            {%- set _ = settings.update({loop.index0: setting[0]}) -%}
          {%- endif -%}
        {%- endfor -%}
        {%- set dropped, given, added = [], {}, [] -%}
        {%- if edit.state == 'absent' -%}
          {%- for at, setting in settings.items() if edit.exclusive or setting[1] in pending -%}
            {%- set _ = dropped.append(at) -%}
          {%- endfor -%}
          {%- set _ = dropped.extend([] if edit.option else range(0 if start else 1, section | length)) -%}
        {%- else -%}
          {%- set scan = namespace(done=false) -%}
          {%- for at, setting in settings.items() -%}
            {%- if setting[1] in pending -%}
              {%- set _ = pending.remove(setting[1]) -%}
              {%- set _ = given.update({at: none if edit.allow_no_value and not setting[1] else setting[1]}) -%}
            {%- elif edit.allow_no_value and not pending and not scan.done -%}
              {%- set _ = given.update({at: none}) -%}
              {%- set scan.done = true -%}
            {%- endif -%}
          {%- endfor -%}
          {%- for at in settings | reject('in', given) | list if edit.exclusive and not edit.allow_no_value -%}
            {%- set _ = given.update({at: pending.pop(0)}) if pending else dropped.append(at) -%}
          {%- endfor -%}
          {%- for at, value in given.items()
                if not (edit.ignore_spaces and not settings[at][0] and settings[at][1] == (value or '').lstrip(' \t')) -%}
            {%- set _ = section.pop(at) -%}
            {%- set _ = section.insert(at, edit.option if value is none else edit.option ~ equals ~ value) -%}
          {%- endfor -%}
          {%- if not sections -%}
            {%- set _ = added.append('[' ~ edit.section ~ ']') -%}
            {%- for need in edit.section_has_values -%}
              {%- if need.option != edit.option -%}
                {%- for value in need['values'] -%}{%- set _ = added.append(need.option ~ equals ~ value) -%}{%- endfor -%}
                {%- set _ = added.extend([need.option] if edit.allow_no_value and not need['values'] else []) -%}
              {%- elif not edit.exclusive -%}
                {%- set _ = pending.extend(need['values'] | reject('in', pending) | list) -%}
              {%- endif -%}
            {%- endfor -%}
          {%- endif -%}
          {%- for value in pending if edit.option -%}{%- set _ = added.append(edit.option ~ equals ~ value) -%}{%- endfor -%}
          {%- set _ = added.extend([edit.option] if edit.option and edit.allow_no_value and not pending and none not in given.values() else []) -%}
        {%- endif -%}
        {%- set kept = [] -%}
        {%- set last = namespace(setting=0) -%}
        {%- for line in section -%}
          {%- if loop.index0 not in dropped -%}
            {%- set _ = kept.append(line) -%}
            {%- set last.setting = last.setting if line is match('[ \t]*([#;]|$)') else kept | length -%}
          {%- endif -%}
        {%- endfor -%}
        {%- set lines = lines[:start] + kept[:last.setting] + added + kept[last.setting:] + lines[end:] -%}
        {%- if (file.text is not none or edit.get('create')) and (lines != original or (text and not text.endswith('\n'))) -%}
          {%- set file.text = (lines[1:] + ['']) | join('\n') -%}
        {%- endif -%}
      {%- endfor -%}
      {{ {'text': file.text} }}
  ansible.builtin.copy:
    dest: "{{ nr_root }}{{ item.path }}"
    content: "{{ nr_after.text }}"
    mode: "{{ nr_mode }}"
    backup: "{{ 'backup' in nr_path.get('options', {}) }}"
  loop: "{{ nr_plan.rounds[nr_round].ini_file | unique(case_sensitive=true, attribute='path') | list }}"
  loop_control: *by_path
  when: nr_after.text != nr_before
  diff: "{{ ansible_diff_mode and item.path not in nr_secret }}"
  register: nr_options

- name: Remember what this round changed
  ansible.builtin.set_fact:
    nr_earlier: "{{ nr_changed }}"
