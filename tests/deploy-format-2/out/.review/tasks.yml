# Tasks that noderender does not evaluate, in alphabetical order. It writes this file.
---
hosts:
- "n1"
tasks:
- service:
    name: app
    state: restarted
  handler: true
  when: it is notified
