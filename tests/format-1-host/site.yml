# `root/` beside this file is a host after release 0.1.0 deployed this playbook and failed to restart `app`.
# It had /etc/hosts and /etc/sshd_config beforehand. Never make it again: later versions must still read its record.
- hosts: all
  gather_facts: false
  handlers:
    - {name: app, service: {name: app, state: restarted}}
  tasks:
    - {copy: {dest: /etc/kept, content: "kept\n"}, notify: app}
    - copy: {dest: /etc/sshd_config, content: "UseDNS no\n"}
    - copy: {dest: /etc/secret, content: "http://me:hunter2@proxy\n"}
    - copy: {dest: /etc/seed, content: "seed\n", force: false}
    - lineinfile: {path: /etc/hosts, line: 127.0.0.1 localhost}
    - lineinfile: {path: /etc/hosts, regexp: " registry$", line: 192.0.2.1 registry}
    - file: {path: /etc, state: directory}
