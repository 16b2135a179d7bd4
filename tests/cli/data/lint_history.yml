# Each has the shape of a fault that a public project shipped. `hosts` and `site.yml` are filled in where a case has none.

- name: lookup-of-a-template-that-was-renamed
  files:
    roles/app/defaults/main.yml: "cloud: none\n"
    roles/app/templates/cloud.yml.j2: "a: 1\n"
    roles/app/tasks/main.yml: |
      - {set_fact: {secret: "{{ lookup('template', 'cloud.j2') }}"}, when: "groups.clouds is defined"}
  finds: [missing-source, cloud.j2]
  fixed:
    roles/app/templates/cloud.j2: "a: 1\n"

- name: include-that-does-not-exist
  files:
    roles/app/tasks/main.yml: "- {include_tasks: upgrade.yml, when: groups.old is defined}\n"
  finds: [missing-source, upgrade.yml]
  fixed:
    roles/app/tasks/upgrade.yml: "- command: upgrade\n"

- name: unreached-template-that-does-not-parse
  files:
    roles/app/tasks/main.yml: "- {template: {src: a.j2, dest: /etc/a}, when: groups.old is defined}\n"
    roles/app/templates/a.j2: "{% if true %}\n"
  finds: [broken-template, a.j2]
  fixed:
    roles/app/templates/a.j2: "{% if true %}\n{% endif %}\n"

- name: unreached-file-of-tasks-that-does-not-load
  files:
    roles/app/tasks/main.yml: "- {include_tasks: old.yml, when: groups.old is defined}\n"
    roles/app/tasks/old.yml: "- {command: a, wen: true}\n"
  finds: [broken-task, wen]
  fixed:
    roles/app/tasks/old.yml: "- {command: a, when: true}\n"

- name: test-used-as-a-filter
  files:
    roles/app/tasks/main.yml: |
      - {command: a, register: a}
      - {command: b, when: groups.old is defined and a | changed}
  finds: [broken-template, changed]
  fixed:
    roles/app/tasks/main.yml: |
      - {command: a, register: a}
      - {command: b, when: groups.old is defined and a is changed}

- name: loop-repeats-a-key-for-the-second-item-of-a-documented-list
  files:
    roles/app/defaults/main.yml: |
      runtime: plain
      # app_logins:
      #   - registry: 10.0.0.2:5000
      #     user: me
    roles/app/tasks/main.yml: "- {template: {src: a.j2, dest: /etc/app/config.json}, when: runtime == 'other'}\n"
    roles/app/templates/a.j2: |
      {
      {% for login in app_logins | default([]) %}
        "auths": {"{{ login.registry }}": "{{ login.user }}"}{{ "," if not loop.last else "" }}
      {% endfor %}
      }
  finds: [repeated-key, auths, '"runtime": "other"', "10.0.0.2:5001"]
  fixed:
    roles/app/templates/a.j2: |
      {"auths": {
      {% for login in app_logins | default([]) %}
        "{{ login.registry }}": "{{ login.user }}"{{ "," if not loop.last else "" }}
      {% endfor %}
      }}

- name: comma-missing-before-a-second-item
  files:
    roles/app/defaults/main.yml: "mirrors: [one.test]\n"
    roles/app/tasks/main.yml: "- template: {src: a.j2, dest: /etc/app/config.json}\n"
    roles/app/templates/a.j2: "[\n{% for it in mirrors %}\n\"{{ it }}\"\n{% endfor %}\n]\n"
  finds: [invalid-syntax, a.j2:3]
  fixed:
    roles/app/templates/a.j2: "{{ mirrors | to_json }}\n"

- name: comma-under-one-mix-of-switches-in-a-play-chosen-by-group-by
  files:
    group_vars/all.yml: "enable_app: 'no'\napp_tls: 'no'\ncopy_ca: 'no'\n"
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks: [{group_by: {key: "app_{{ enable_app | bool }}"}}]
      - {hosts: app_True, gather_facts: false, roles: [app]}
    roles/app/tasks/main.yml: "- template: {src: a.j2, dest: /etc/app/config.json}\n"
    roles/app/templates/a.j2: '[{% if app_tls | bool %}"tls"{% endif %}{% if copy_ca | bool %}, "ca"{% endif %}]'
  finds: [invalid-syntax, '{"copy_ca": "yes", "enable_app": "yes"}']
  fixed:
    roles/app/templates/a.j2: '["base"{% if app_tls | bool %}, "tls"{% endif %}{% if copy_ca | bool %}, "ca"{% endif %}]'

- name: lines-joined-behind-a-derived-switch
  files:
    roles/app/defaults/main.yml: "cache: false\nboard: '{{ cache | bool }}'\n"
    roles/app/tasks/main.yml: "- template: {src: a.j2, dest: /etc/app.conf}\n"
    roles/app/templates/a.j2: "{% if board %}\nhosts = {% for it in groups.all %}{{ it }}{% endfor %}\nport = 1\n{% endif %}\n"
  finds: [joined-lines, '{"cache": true}']
  fixed:
    roles/app/templates/a.j2: "{% if board %}\nhosts = {{ groups.all | join }}\nport = 1\n{% endif %}\n"

- name: setting-defined-under-a-misspelt-name
  files:
    group_vars/all.yml: "eutron_interface: eth1\n"
    roles/app/README.md: "Set `neutron_interface`.\n"
    roles/app/tasks/main.yml: "- {command: 'up {{ neutron_interface }}', when: groups.old is defined}\n"
  finds: [misspelt-variable, "`eutron_interface`"]
  fixed:
    group_vars/all.yml: "neutron_interface: eth1\n"

- name: handler-notifies-another-in-the-wrong-case
  files:
    roles/app/tasks/main.yml: "- command: a\n"
    roles/app/handlers/main.yml: |
      - {name: Restart, command: b, notify: wait for it}
      - {name: Wait for it, command: c}
  finds: [unanswered-notify, wait for it]
  fixed:
    roles/app/handlers/main.yml: |
      - {name: Restart, command: b, notify: wait for it}
      - {name: Wait for it, command: c, listen: wait for it}

- name: until-reads-a-result-that-is-not-registered
  files:
    roles/app/tasks/main.yml: |
      - {command: a, register: result}
      - {command: b, until: result.rc == 0}
  finds: [unknown-result-key, result.rc]
  fixed:
    roles/app/tasks/main.yml: "- {command: b, register: result, until: result.rc == 0}\n"

- name: output-of-a-loop-read-as-one-result
  files:
    roles/app/tasks/main.yml: |
      - {command: "ask {{ item }}", loop: [a, b], register: asked}
      - {command: "tell {{ asked.stdout }}", when: groups.old is defined}
  finds: [unknown-result-key, results]
  fixed:
    roles/app/tasks/main.yml: |
      - {command: "ask {{ item }}", loop: [a, b], register: asked, changed_when: asked.stdout != ''}
      - {command: "tell {{ asked.results[0].stdout }}", when: groups.old is defined}

- name: fact-that-is-set-only-under-a-condition
  files:
    group_vars/all.yml: "endpoint: 192.0.2.1\n"
    roles/app/tasks/main.yml: |
      - {set_fact: {san: "--san={{ endpoint }}"}, when: endpoint != inventory_hostname}
      - command: "serve {{ san }}"
  finds: [undefined-name, "`san`"]
  fixed:
    roles/app/tasks/main.yml: |
      - {set_fact: {san: "--san={{ endpoint }}"}, when: endpoint != inventory_hostname}
      - command: "serve {{ san | default('') }}"

- name: result-of-a-task-that-a-switch-skips
  files:
    roles/app/defaults/main.yml: "audit: true\n"
    roles/app/tasks/main.yml: |
      - {command: audit, register: audited, when: audit}
      - {command: mend, when: audited.stdout != ''}
  finds: [failing-task, '{"audit": false}']
  fixed:
    roles/app/tasks/main.yml: |
      - {command: audit, register: audited, when: audit}
      - {command: mend, when: audit and audited.stdout != ''}

- name: environment-file-of-the-other-unit
  files:
    roles/app/tasks/main.yml: |
      - command: install
      - copy:
          dest: /etc/systemd/system/app-agent.service
          content: "[Service]\nEnvironmentFile=-/etc/systemd/system/app-agent.service.env\nExecStart=/bin/a\n"
      - lineinfile: {path: "/etc/systemd/system/{{ unit }}.service.env", line: "{{ item }}"}
        loop: "{{ more_environment }}"
        when: more_environment is defined
    roles/app/vars/main.yml: "unit: app\n"
  finds: [absent-unit, app.service.env]
  fixed:
    roles/app/vars/main.yml: "unit: app-agent\n"

- name: condition-that-2-19-refuses
  files:
    roles/app/defaults/main.yml: "includes: []\n"
    roles/app/tasks/main.yml: "- {command: a, when: includes | length}\n"
  args: [--ansible-version, "2.18"]
  finds: [failing-task, --ansible-version 2.19]
  fixed:
    roles/app/tasks/main.yml: "- {command: a, when: includes | length > 0}\n"

- name: file-chosen-by-a-variable
  files:
    roles/app/defaults/main.yml: "method: package\n"
    roles/app/tasks/main.yml: "- include_tasks: by_{{ method }}.yml\n"
    roles/app/tasks/by_package.yml: "- command: install\n"
    roles/app/tasks/by_source.yml: "- shell: cd /src && && make\n"
  finds: [by_source.yml]
  fixed:
    roles/app/tasks/by_source.yml: "- shell: cd /src && make\n"

- name: stray-quote-in-a-health-check
  files:
    roles/app/defaults/main.yml: "check: [CMD-SHELL, 'curl http://a/health\"']\n"
    roles/app/tasks/main.yml: "- community.docker.docker_container: {name: a, healthcheck: {test: '{{ check }}'}}\n"
  finds: [shell-syntax, health check]
  fixed:
    roles/app/defaults/main.yml: "check: [CMD-SHELL, 'curl http://a/health']\n"

- name: keys-that-dockerd-refuses
  files:
    roles/app/tasks/main.yml: "- copy: {dest: /etc/docker/daemon.json, src: daemon.json}\n"
    roles/app/files/daemon.json: |
      {"graph": "/a", "cluster-store": "b", "log-drivr": "c", "default-ulimits": {"nofile": {"Hard": "1"}},
       "default-address-pools": [{"base": "10.0.0.0/8", "size": "24"}]}
  finds: ["`graph`", "`cluster-store`", "`log-drivr`", "`Hard`", "`size`"]
  fixed:
    roles/app/files/daemon.json: |
      {"data-root": "/a", "log-driver": "c", "default-ulimits": {"nofile": {"Hard": 1}}, "some-new-key": 1,
       "default-address-pools": [{"base": "10.0.0.0/8", "size": 24}]}

- name: null-that-became-text
  files:
    roles/app/defaults/main.yml: "proxy:\n"
    roles/app/tasks/main.yml: "- copy: {dest: /etc/default/app, content: \"{{ 'HTTP_PROXY=' ~ proxy }}\\n\"}\n"
  args: [--ansible-version, "2.18"]
  finds: [python-text, HTTP_PROXY]
  fixed:
    roles/app/defaults/main.yml: "proxy: ''\n"
