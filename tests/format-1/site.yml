# `out/` beside this file is a format-1 tree. Never render it again: later versions must still read it.
- hosts: all
  gather_facts: false
  handlers:
    - name: restart app
      service: {name: app, state: restarted}
  tasks:
    - name: Configure the app
      copy: {dest: /etc/app.conf, content: "port={{ port | default(80) }}\n", mode: "0644", owner: app, group: app}
      notify: restart app
    - copy: {dest: /etc/seed, content: "seed\n", force: false, setype: etc_t}
    - lineinfile: {path: /etc/hosts, regexp: " registry$", line: 192.0.2.1 registry}
    - blockinfile: {path: /etc/motd, block: Welcome, create: true}
    - replace: {path: /etc/fstab, regexp: "^(.* swap .*)$", replace: '# \1'}
    - ini_file: {path: /etc/app.ini, section: main, option: debug, value: 0}
    - file: {path: /etc, state: directory}
    - file: {path: /etc/flag, state: touch}
    - file: {path: /etc/key, mode: go-r}
    - file: {path: /etc/old.conf, state: absent}
