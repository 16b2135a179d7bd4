# Tasks that noderender does not evaluate, in alphabetical order. It writes this file.
---
hosts:
- "n1"
tasks:
- systemd:
    name: app
    state: reloaded
  handler: true
  when: it is notified
