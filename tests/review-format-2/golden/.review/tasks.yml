# What each host goes through, in order. noderender writes this file.
---
hosts: a
steps:
  - reached_by:
      host: 192.0.2.1
---
play: Set up the shop
hosts: a, b
settings:
  serial: 1
become: true
steps:
  - environment:
      LANG: C
    steps:
      - name: Probe
        command: shopctl status
        changed_when: false
        register: probe
      - apt:
          name: shop
          update_cache: true
        notify: Restart the shop
      - sysctl:
          name: vm.swappiness
          value: 10
        hosts: a
      - stat:
          path: /opt/db
        register: db
      - command: shopctl init
        become_user: shop
        when: not db.stat.exists
      - command: shopctl upgrade
        when: db.stat.exists
        skipped: true
  - user:
      name: <redacted>#190534fe
      password: <redacted>#72ee1828
    no_log: true
    environment:
      LANG: <redacted>#0e3459f2
  - begin: block
  - environment:
      LANG: C
    steps:
      - command: shopctl migrate
        when: not (probe.rc == 1)
      - begin: rescue
      - command: shopctl undo
      - end: block
      - command: 'shopctl drop «unknown: tenant»'
        loop_var: tenant
        when: tenant in probe.stdout_lines
      - meta: end_host
        when: (probe.rc == 2) or (probe.rc == 3)
      - when:
          - not (probe.rc == 2)
          - not (probe.rc == 3)
        steps:
          - meta: end_host
            when:
              - probe.rc == 4
              - probe.failed or (probe.stdout == 'x')
          - when: (not (probe.rc == 4)) or ((not probe.failed) and (not (probe.stdout == 'x')))
            steps:
              - write: /etc/shop.yml
              - command: last
              - name: Restart the shop
                systemd:
                  name: shop
                  state: restarted
                handler: Restart the shop
