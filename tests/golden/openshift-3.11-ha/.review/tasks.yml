# Tasks that noderender does not evaluate, in alphabetical order. It writes this file.
---
hosts:
- "compute1.example.com"
- "compute2.example.com"
- "compute3.example.com"
- "infra1.example.com"
- "infra2.example.com"
- "infra3.example.com"
- "master1.example.com"
- "master2.example.com"
- "master3.example.com"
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
    name: cri-o
    daemon_reload: true
    state: restarted
  handler: true
  when: it is notified
- systemd_service:
    name: dnsmasq
    daemon_reload: true
    state: restarted
  handler: true
  when: it is notified
