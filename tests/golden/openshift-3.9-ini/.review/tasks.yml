# Tasks that noderender does not evaluate, in alphabetical order. It writes this file.
---
hosts:
- "master1.example.org"
- "master2.example.org"
- "node1.example.org"
- "node2.example.org"
tasks:
- systemd_service:
    daemon_reload: true
  handler: true
  when: it is notified
- systemd_service:
    name: docker
    daemon_reload: true
    state: restarted
  handler: true
  when: it is notified
- systemd_service:
    name: origin-node
    daemon_reload: true
    state: restarted
  handler: true
  when: it is notified
---
hosts:
- "master1.example.org"
- "master2.example.org"
tasks:
- systemd_service:
    name: origin-master-api
    daemon_reload: true
    state: restarted
  handler: true
  when: it is notified
- systemd_service:
    name: origin-master-controllers
    daemon_reload: true
    state: restarted
  handler: true
  when: it is notified
---
hosts:
- "lb.example.org"
tasks:
- systemd_service:
    name: haproxy
    daemon_reload: true
    state: restarted
  handler: true
  when: it is notified
