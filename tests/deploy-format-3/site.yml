# `out/` beside this file holds plays and a plan of format 2, and `root/` is a host after its deploy, with a record of format 3.
# Never make them again: later versions must still read them. The host had /etc/whole and /etc/lines beforehand.
- hosts: all
  gather_facts: false
  serial: 1
  handlers:
    - {name: app, systemd: {name: app, state: reloaded}}
  tasks:
    - {copy: {dest: /etc/whole, content: "ours\n", mode: "0640"}, notify: app}
    - copy: {dest: /etc/new, content: "new\n", validate: "test -s %s"}
    - lineinfile: {path: /etc/new, line: edited}
    - lineinfile: {path: /etc/lines, regexp: "^V=", line: V=1}
    - file: {path: /etc/gone, state: absent}
