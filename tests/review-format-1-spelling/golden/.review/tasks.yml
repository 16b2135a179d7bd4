# Tasks that noderender does not evaluate, in alphabetical order. It writes this file.
---
hosts:
- "a"
- "b"
tasks:
- apt:
    pkg: shop
    state: present
    update_cache: 'yes'
  become: true
  environment:
    LANG: C
- command:
    cmd: shopctl migrate
  become: true
  environment:
    LANG: C
  when: not (probe.rc == 1)
- command: 'shopctl drop «unknown: tenant»'
  become: true
  environment:
    LANG: C
  when: tenant in probe.stdout_lines
- command: last
  become: true
  environment:
    LANG: C
  when: (not ((probe.rc == 2) or (probe.rc == 3))) and (not ((not ((probe.rc == 2) or (probe.rc == 3))) and (probe.rc == 4) and ((probe is failed) or (probe.stdout == 'x'))))
- command: shopctl   status
  become: true
  environment:
    LANG: C
- command: shopctl init
  become: true
  become_user: shop
  environment:
    LANG: C
- command: shopctl undo
  become: true
  environment:
    LANG: C
  when: a task of the block fails
- systemd:
    name: shop
    state: restarted
  become: true
  environment:
    LANG: C
  handler: true
  when: (not ((probe.rc == 2) or (probe.rc == 3))) and (not ((not ((probe.rc == 2) or (probe.rc == 3))) and (probe.rc == 4) and ((probe is failed) or (probe.stdout == 'x'))))
- user:
    name: <redacted>
    password: <redacted>
    state: <redacted>
  become: true
  environment:
    LANG: <redacted>
  no_log: true
---
hosts:
- "a"
tasks:
- ansible.posix.sysctl:
    name: vm.swappiness
    value: 10
  become: true
  environment:
    LANG: C
