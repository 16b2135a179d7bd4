# `out/` beside this file holds a plan of format 1, and `root/` is a host after its deploy, with a record of format 2.
# Never make them again: later versions must still read them. The host had /etc/whole and /etc/lines beforehand.
- hosts: all
  gather_facts: false
  handlers:
    - {name: app, service: {name: app, state: restarted}}
  tasks:
    - {copy: {dest: /etc/whole, content: "ours\n", mode: "0640"}, notify: app}
    - copy: {dest: /etc/new, content: "new\n", validate: "test -s %s"}
    - lineinfile: {path: /etc/lines, regexp: "^V=", line: V=1, create: true}
    - blockinfile: {path: /etc/lines, block: inside}
    - file: {path: /etc/directory, state: directory, mode: "0750", recurse: true}
    - file: {path: /etc/gone, state: absent}
