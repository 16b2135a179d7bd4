# Tasks that noderender does not evaluate, in alphabetical order. It writes this file.
---
hosts:
- "a"
- "b"
tasks:
- command: make-token
---
hosts:
- "a"
tasks:
- sysctl:
    name: net.ipv4.ip_local_reserved_ports
    value: 6443
