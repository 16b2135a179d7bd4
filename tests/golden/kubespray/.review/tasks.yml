# Tasks that noderender does not evaluate, in alphabetical order. It writes this file.
---
hosts:
- "cp1.example.com"
- "worker1.example.com"
- "worker2.example.com"
tasks:
- systemd_service:
    daemon_reload: true
  handler: true
  when: it is notified
- systemd_service:
    name: containerd
    daemon_reload: true
    state: restarted
  handler: true
  when: it is notified
