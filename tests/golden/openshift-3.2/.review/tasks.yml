# Tasks that noderender does not evaluate, in alphabetical order. It writes this file.
---
hosts:
- "master.example.com"
- "node1.example.com"
tasks:
- systemd_service:
    daemon_reload: true
  handler: true
  when: it is notified
- systemd_service:
    name: atomic-openshift-node
    daemon_reload: true
    state: restarted
  handler: true
  when: it is notified
- systemd_service:
    name: docker
    daemon_reload: true
    state: restarted
  handler: true
  when: it is notified
---
hosts:
- "master.example.com"
tasks:
- systemd_service:
    name: atomic-openshift-master
    daemon_reload: true
    state: restarted
  handler: true
  when: it is notified
