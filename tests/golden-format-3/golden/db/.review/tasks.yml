# What each host goes through, in order. noderender writes this file.
---
play: null
hosts: db1
steps:
  - write: /etc/app.conf
  - write: /etc/id
  - write: /srv/db1/.gitignore
  - lineinfile:
      path: /etc/hosts
      line: 127.0.1.1 db1
  - file:
      path: /etc/app
      src: /etc/app.conf
      state: link
