# Tasks that noderender does not evaluate, in alphabetical order. It writes this file.
---
hosts:
- "cp1"
- "node1"
tasks:
- systemd_service:
    daemon_reload: true
  handler: true
  when: it is notified
- systemd_service:
    name: crio
    daemon_reload: true
    state: restarted
  handler: true
  when: it is notified
- systemd_service:
    name: kubelet
    daemon_reload: true
    state: restarted
  handler: true
  when: it is notified
