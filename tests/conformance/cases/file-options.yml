- name: copy-content-types
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - copy: {dest: "{{ root }}/etc/int", content: 0}
          - copy: {dest: "{{ root }}/etc/float", content: 1.50}
          - copy: {dest: "{{ root }}/etc/false", content: false}
          - copy: {dest: "{{ root }}/etc/date", content: 2020-01-02}
          - copy: {dest: "{{ root }}/etc/empty-list", content: []}
          - copy: {dest: "{{ root }}/etc/nested", content: {b: [é, null, 1.0], 1: x}}
          - copy: {dest: "{{ root }}/etc/tuple", content: "{{ (1, 'a') }}"}
          - copy: {dest: "{{ root }}/etc/json-text", content: '{"a":1}'}
          - copy: {dest: "{{ root }}/etc/checked", content: "x", checksum: 11f6ad8ec52a2984abaafd7c3b516503785c2072}
          - copy: {dest: "{{ root }}/etc/loose", content: "x", force: maybe}
          - copy: {dest: "{{ root }}/etc/empty-src", content: "x", src: ""}
    base/etc/loose: old

- name: copy-directory-modes
  modes: true
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - copy: {src: tree, dest: "{{ root }}/etc/a", mode: "0640", directory_mode: "0750"}
          - copy: {src: tree/, dest: "{{ root }}/etc/b/c/", mode: preserve}
          - copy: {src: tree/, dest: "{{ root }}/etc/kept", force: false, mode: "0600"}
          - copy: {src: tree/sub/y, dest: "{{ root }}/etc/d/e/", directory_mode: "0700"}
          - copy: {src: tree/sub, dest: "{{ root }}/etc/kept/"}
          - stat: {path: "{{ root }}/etc/{{ item }}"}
            loop: [a, a/tree, a/tree/sub, b, b/c/sub, d, d/e, kept]
            register: dirs
          - copy: {dest: "{{ root }}/etc/report", content: "{{ dirs.results | map(attribute='stat.mode') | join(' ') }}"}
    files/tree/x: x
    files/tree/.hidden: h
    files/tree/sub/y: y
    base/etc/kept/x: old

- name: copy-remote-directories
  modes: true
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - file: {path: "{{ root }}/etc/src/x", mode: "0700"}
          - file: {path: "{{ root }}/etc/src/sub/y", mode: "0600"}
          - file: {src: x, dest: "{{ root }}/etc/src/link", state: link}
          - copy: {src: "{{ root }}/etc/src", dest: "{{ root }}/etc/new", remote_src: true}
          - copy: {src: "{{ root }}/etc/src/", dest: "{{ root }}/etc/new-contents", remote_src: true}
          - copy: {src: "{{ root }}/etc/src/", dest: "{{ root }}/etc/old", remote_src: true}
          - copy: {src: "{{ root }}/etc/src", dest: "{{ root }}/etc/old", remote_src: true, local_follow: true}
          - copy: {src: "{{ root }}/etc/src/x", dest: "{{ root }}/etc/old/sub", remote_src: true, mode: "u+x"}
          - copy: {src: "{{ root }}/etc/src/x", dest: "{{ root }}/etc/made/", remote_src: true}
    base/etc/src/x: x
    base/etc/src/sub/y: y
    base/etc/old/x: old
    base/etc/old/other: other

- name: copy-and-template-over-links
  modes: true
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - file: {src: "{{ item.0 }}", dest: "{{ root }}/etc/{{ item.1 }}", state: link, force: true, follow: false}
            loop: [[a, to-a], [b, to-b], [c, to-c], [dir, to-dir], [nothing, dangling], [nothing, dangling-kept], [d, same]]
          - copy: {dest: "{{ root }}/etc/to-a", content: new, follow: true, mode: "0600"}
          - template: {src: t.j2, dest: "{{ root }}/etc/to-b", follow: true}
          - template: {src: t.j2, dest: "{{ root }}/etc/to-c"}
          - template: {src: t.j2, dest: "{{ root }}/etc/to-dir"}
          - copy: {dest: "{{ root }}/etc/to-dir/inner", content: inner}
          - copy: {dest: "{{ root }}/etc/dangling", content: new, follow: true}
          - copy: {dest: "{{ root }}/etc/dangling-kept", content: new, force: false}
          - copy: {dest: "{{ root }}/etc/same", content: d}
    templates/t.j2: "{{ ip }}"
    base/etc/a: a
    base/etc/b: b
    base/etc/c: c
    base/etc/d: d
    base/etc/dir/x: x

- name: template-encodings-and-names
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - template: {src: t.j2, dest: "{{ root }}/etc/{{ item }}", output_encoding: "{{ item }}"}
            loop: [latin-1, cp1252, ISO-8859-15, utf-16, utf-16-be, utf_32_le, utf-8-sig]
          - template: {src: sub/u.j2, dest: "{{ root }}/etc/new/dir/"}
          - template: {src: sub/u.j2, dest: "{{ root }}/etc", comment_start_string: "<#", comment_end_string: "#>", newline_sequence: "\r"}
          - template: {src: t.j2, dest: "{{ root }}/etc/validated", validate: "true %s", unsafe_writes: true, backup: true}
    templates/t.j2: "é {{ 1 }}\n"
    templates/sub/u.j2: "a{# b #}<# c #>\nd\n"

- name: results-of-writes
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - copy: {dest: "{{ root }}/etc/a", content: "one\n", mode: "0640"}
            register: first
          - copy: {dest: "{{ root }}/etc/a", content: "one\n"}
            register: same
          - copy: {dest: "{{ root }}/etc/a", content: "one\n", mode: "0600"}
            register: chmod
          - copy: {dest: "{{ root }}/etc/a", content: two, force: false}
            register: kept
          - copy: {dest: "{{ root }}/etc/dry", content: x}
            check_mode: true
            register: dry
          - file: {path: "{{ root }}/etc/d", state: directory}
            register: made
          - file: {path: "{{ root }}/etc/d", state: directory}
            register: again
          - file: {path: "{{ root }}/etc/a", state: touch, access_time: preserve, modification_time: preserve}
            register: touched
          - file: {path: "{{ root }}/etc/never", state: absent}
            register: absent
          - lineinfile: {path: "{{ root }}/etc/a", regexp: "^o", state: absent}
            register: removed
          - lineinfile: {path: "{{ root }}/etc/a", line: x}
            register: added
          - replace: {path: "{{ root }}/etc/a", regexp: x, replace: y}
            register: replaced
          - lineinfile: {path: "{{ root }}/etc/never", line: x}
            register: missing
            failed_when: false
          - copy:
              dest: "{{ root }}/etc/report"
              content: |
                {{ [first, same, chmod, kept, dry, made, again, touched, absent, removed, added, replaced] | map(attribute='changed') | join(' ') }}
                {{ first.checksum }} {{ first.md5sum }} {{ first.size }} {{ first.mode }} {{ first.state }} {{ first.dest | basename }}
                {{ same.checksum }} {{ same.path | basename }} {{ same.md5sum is defined }} {{ kept.checksum is defined }} {{ kept.mode is defined }}
                {{ made.state }} {{ made.mode }} {{ made.path | basename }} {{ touched.dest | basename }} {{ absent.state }}
                {{ removed.found }} {{ removed.msg }}; {{ added.msg }} [{{ added.backup }}]; {{ replaced.msg }} {{ replaced.rc }}; {{ missing.rc }}

- name: whole-file-failures
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - copy: {dest: "{{ root }}/etc/x"}
            register: r0
            ignore_errors: true
          - copy: {dest: "{{ root }}/etc/x", content: [2020-01-02]}
            register: r1
            ignore_errors: true
          - copy: {dest: "{{ root }}/etc/x", src: f, content: x}
            register: r2
            ignore_errors: true
          - copy: {dest: "{{ root }}/etc/x/", content: x}
            register: r3
            ignore_errors: true
          - copy: {dest: "{{ root }}/etc/dir", content: x}
            register: r4
            ignore_errors: true
          - copy: {dest: "{{ root }}/etc/no/x", src: f}
            register: r5
            ignore_errors: true
          - copy: {dest: "{{ root }}/etc/file/x", src: f}
            register: r6
            ignore_errors: true
          - copy: {dest: "{{ root }}/etc/x", src: "{{ root }}/etc/no", remote_src: true}
            register: r7
            ignore_errors: true
          - copy: {dest: "{{ root }}/etc/x", content: x, checksum: "00"}
            register: r8
            ignore_errors: true
          - copy: {dest: "{{ root }}/etc/x", content: x, validate: "true"}
            register: r9
            ignore_errors: true
          - copy: {dest: "{{ root }}/etc/file", content: file, validate: "true"}
            register: r10
            ignore_errors: true
          - template: {dest: "{{ root }}/etc/x", src: f, state: present}
            register: r11
            ignore_errors: true
          - template: {dest: "{{ root }}/etc/x", src: f, newline_sequence: x}
            register: r12
            ignore_errors: true
          - template: {dest: "{{ root }}/etc/x", src: f, output_encoding: ascii}
            register: r13
            ignore_errors: true
          - template: {dest: "{{ root }}/etc/x", src: f, trim_blocks: maybe}
            register: r14
            ignore_errors: true
          - assemble: {dest: "{{ root }}/etc/x", src: "{{ root }}/etc/file"}
            register: r15
            ignore_errors: true
          - assemble: {dest: "{{ root }}/etc/no/x", src: "{{ root }}/etc/dir"}
            register: r16
            ignore_errors: true
          - slurp: {src: "{{ root }}/etc/dir"}
            register: r17
            ignore_errors: true
          - stat: {path: "{{ root }}/etc/file", checksum_algorithm: crc}
            register: r18
            ignore_errors: true
          - copy: {dest: "{{ root }}/etc/failed", content: "{{ [r0, r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, r13, r14, r15, r16, r17, r18] | map(attribute='failed') | join(' ') }}"}
    f: é
    base/etc/dir/x: x
    base/etc/file: file

- name: edit-and-state-failures
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - lineinfile: {path: "{{ root }}/etc/file"}
            register: r0
            ignore_errors: true
          - lineinfile: {path: "{{ root }}/etc/file", state: absent}
            register: r1
            ignore_errors: true
          - lineinfile: {path: "{{ root }}/etc/file", line: x, backrefs: true}
            register: r2
            ignore_errors: true
          - lineinfile: {path: "{{ root }}/etc/file", line: x, regexp: a, search_string: b}
            register: r3
            ignore_errors: true
          - lineinfile: {path: "{{ root }}/etc/file", line: x, insertafter: a, insertbefore: b}
            register: r4
            ignore_errors: true
          - lineinfile: {path: "{{ root }}/etc/file", line: x, regexp: "("}
            register: r5
            ignore_errors: true
          - lineinfile: {path: "{{ root }}/etc/file", line: x, create: perhaps}
            register: r6
            ignore_errors: true
          - lineinfile: {path: "{{ root }}/etc/file", line: x, follow: true}
            register: r7
            ignore_errors: true
          - lineinfile: {path: "{{ root }}/etc/dir", line: x}
            register: r8
            ignore_errors: true
          - blockinfile: {path: "{{ root }}/etc/no", state: absent}
            register: r9
            ignore_errors: true
          - replace: {path: "{{ root }}/etc/no", regexp: x}
            register: r10
            ignore_errors: true
          - replace: {path: "{{ root }}/etc/file", regexp: f, replace: '\2'}
            register: r11
            ignore_errors: true
          - ini_file: {path: "{{ root }}/etc/no", option: a, value: b, create: false}
            register: r12
            ignore_errors: true
          - ini_file: {path: "{{ root }}/etc/file", section: s}
            register: r13
            ignore_errors: true
          - file: {path: "{{ root }}/etc/no"}
            register: r14
            ignore_errors: true
          - file: {path: "{{ root }}/etc/file", state: directory}
            register: r15
            ignore_errors: true
          - file: {path: "{{ root }}/etc/file", recurse: true}
            register: r16
            ignore_errors: true
          - file: {path: "{{ root }}/etc/file", mode: "u+q"}
            register: r17
            ignore_errors: true
          - file: {path: "{{ root }}/etc/file", state: present}
            register: r18
            ignore_errors: true
          - file: {path: "{{ root }}/etc/no/x", state: touch}
            register: r19
            ignore_errors: true
          - file: {path: "{{ root }}/etc/link", src: nothing, state: link}
            register: r20
            ignore_errors: true
          - file: {path: "{{ root }}/etc/file", src: dir, state: link}
            register: r21
            ignore_errors: true
          - file: {path: "{{ root }}/etc/dir", src: x, state: link, force: true}
            register: r22
            ignore_errors: true
          - copy: {dest: "{{ root }}/etc/failed", content: "{{ [r0, r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, r13, r14, r15, r16, r17, r18, r19, r20, r21, r22] | map(attribute='failed') | join(' ') }}"}
    base/etc/dir/x: x
    base/etc/file: file

- name: lineinfile-types-aliases-and-bytes
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - lineinfile: {destfile: "{{ root }}/etc/a", value: "{{ item }}"}
            loop: [5, 1.0, true, [x, 1], {k: v}, "", "two\nlines", 2020-01-02]
          - lineinfile: {name: "{{ root }}/etc/dos", regex: "^one$", line: ONE}
          - lineinfile: {name: "{{ root }}/etc/dos", line: two}
          - lineinfile: {path: "{{ root }}/etc/utf", regexp: '^a.b$', line: characters}
          - lineinfile: {path: "{{ root }}/etc/utf", regexp: '^(a..)b$', line: '\1 bytes', backrefs: "yes"}
          - lineinfile: {path: "{{ root }}/etc/late", insertafter: "^a", line: c, firstmatch: true}
          - lineinfile: {path: "{{ root }}/etc/late", insertafter: "^a", line: c, firstmatch: true}
          - lineinfile: {path: "{{ root }}/etc/late", insertafter: BOF, line: top}
          - lineinfile: {path: "{{ root }}/etc/not-made", regexp: x, line: y, backrefs: true, create: true}
    base/etc/a: ""
    base/etc/dos: "one\r\ntwo\r\n"
    base/etc/utf: "aéb\n"
    base/etc/late: "a\nb\nc\n"

- name: blockinfile-and-replace-corners
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - blockinfile: {path: "{{ root }}/etc/multi", insertafter: '(?m)^a\nb', block: x}
          - blockinfile: {path: "{{ root }}/etc/reversed", marker: "{mark}", block: x}
          - blockinfile: {path: "{{ root }}/etc/half", marker: "{mark}", block: 5}
          - blockinfile: {path: "{{ root }}/etc/made-empty", create: true}
          - blockinfile: {path: "{{ root }}/etc/not-made", create: true, state: absent}
          - replace: {path: "{{ root }}/etc/dos", regexp: 'e$', replace: E}
          - replace: {path: "{{ root }}/etc/dos", regexp: '(?P<w>t\w+)', replace: '<\g<w>>', after: one}
          - replace: {path: "{{ root }}/etc/latin", regexp: '^.', replace: é, encoding: latin-1}
    base/etc/multi: "a\nb\nc\n"
    base/etc/reversed: "END\nold\nBEGIN\nz"
    base/etc/half: "BEGIN\nold"
    base/etc/dos: "one\r\ntwo three\n"
    base/etc/latin: "ab\n"

- name: ini-file-switches
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - ini_file: {path: "{{ root }}/etc/a", section: s, option: tight, value: 1, ignore_spaces: true}
          - ini_file: {path: "{{ root }}/etc/a", section: s, option: sample, value: 2, modify_inactive_option: false}
          - ini_file: {path: "{{ root }}/etc/a", section: s, option: bare, allow_no_value: true}
          - ini_file: {path: "{{ root }}/etc/a", section: s, option: many, values: "3,1", exclusive: false}
          - ini_file: {path: "{{ root }}/etc/a", section: s, option: many, value: 2, exclusive: false, state: absent}
          - ini_file: {path: "{{ root }}/etc/a", section: s, option: flag, value: yes}
          - ini_file: {path: "{{ root }}/etc/a", section: s, option: empty, value: ""}
          - ini_file: {path: "{{ root }}/etc/peers", section: Peer, section_has_values: [{option: Key, value: "{{ item }}"}], option: IP, value: "ip-{{ item }}"}
            loop: [b, c]
          - ini_file: {path: "{{ root }}/etc/peers", section: Peer, section_has_values: [{option: Key, values: [a]}], state: absent}
          - ini_file: {path: "{{ root }}/etc/only-section", section: s, allow_no_value: true}
          - ini_file: {path: "{{ root }}/etc/no-section", option: a, value: b}
          - ini_file: {path: "{{ root }}/etc/dos", section: s, option: a, value: 2}
          - file: {src: target, dest: "{{ root }}/etc/{{ item }}", state: link}
            loop: [followed, replaced]
          - ini_file: {path: "{{ root }}/etc/followed", option: a, value: 1, follow: true}
          - ini_file: {path: "{{ root }}/etc/replaced", option: b, value: 2}
    base/etc/a: "[s]\ntight=1\nmany = 1\nmany = 2\n# sample = 1\n\n[t]\nx = 1"
    base/etc/peers: "[Peer]\nKey = a\n\n[Peer]\nKey = b\n"
    base/etc/dos: "\uFEFF[s]\r\na=1\r\n"
    base/etc/target: "t = 0\n"

- name: file-symbolic-modes
  modes: true
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - copy: {dest: "{{ root }}/etc/{{ item }}", content: x, mode: "{{ item }}"}
            loop: ["+x", "=rwx", "a=r", "u+s,g+s", "o+t", "g=u", "u=rwx,go=u-w", "u+x,g+X", "go-r+w", "0o600", "2755"]
          - file: {path: "{{ root }}/etc/hard", src: "{{ root }}/etc/+x", state: hard}
          - file: {path: "{{ root }}/etc/hard", mode: "0700"}
          - file: {path: "{{ root }}/etc/link", src: "a=r", state: link, mode: "0400"}
          - file: {path: "{{ root }}/etc/unfollowed", src: "g=u", state: link, mode: "0400", follow: false}

- name: assemble-options
  modes: true
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - assemble: {src: parts, dest: "{{ root }}/etc/local", remote_src: false, delimiter: '\n--\t\x41', mode: "0600"}
          - assemble: {src: parts, dest: "{{ root }}/etc/visible", remote_src: false, ignore_hidden: true}
          - assemble: {src: "{{ root }}/etc/parts", dest: "{{ root }}/etc/remote", delimiter: "é\n", ignore_hidden: yes}
          - assemble: {src: "{{ root }}/etc/parts", dest: "{{ root }}/etc/none", regexp: nothing}
    files/parts/.a: hidden
    files/parts/b: ""
    files/parts/C: "c\n"
    files/parts/sub/d: d
    base/etc/parts/.a: hidden
    base/etc/parts/b: b
    base/etc/parts/c: c

- name: stat-fields
  files:
    site.yml: |
      - hosts: node1
        gather_facts: false
        tasks:
          - file: {src: a, dest: "{{ root }}/etc/link", state: link}
          - stat: {path: "{{ root }}/etc/link"}
            register: link
          - stat: {name: "{{ root }}/etc/link", follow: true, checksum_algo: sha256}
            register: followed
          - stat: {dest: "{{ root }}/etc/a", get_checksum: false, get_mime: false}
            register: bare
          - slurp: {path: "{{ root }}/etc/link"}
            register: text
          - copy:
              dest: "{{ root }}/etc/report"
              content: |
                {{ link.stat.islnk }} {{ link.stat.isreg }} {{ link.stat.lnk_target }} {{ link.stat.lnk_source | basename }} {{ link.stat.mode }} {{ link.stat.size }}
                {{ followed.stat.islnk }} {{ followed.stat.checksum }} {{ followed.stat.wusr }} {{ followed.stat.xoth }} {{ followed.stat.executable }}
                {{ bare.stat.checksum is defined }} {{ bare.stat.mimetype is defined }} {{ bare.changed }} {{ text.content }} {{ text.source | basename }}
    base/etc/a: "é\n"
