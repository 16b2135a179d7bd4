# What each host goes through, in order. noderender writes this file.
---
play: null
hosts: web1, web2
steps:
  - write: /etc/app.conf
  - write: /etc/id
  - write: /srv/web1/.gitignore
    hosts: web1
  - write: /srv/web2/.gitignore
    hosts: web2
  - lineinfile:
      path: /etc/hosts
      line: 127.0.1.1 web1
    hosts: web1
  - lineinfile:
      path: /etc/hosts
      line: 127.0.1.1 web2
    hosts: web2
  - file:
      path: /etc/app
      src: /etc/app.conf
      state: link
