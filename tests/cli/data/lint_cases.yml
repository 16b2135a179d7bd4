# With the `files` of a case, lint fails and prints each of `finds`. With `fixed` laid over them, it passes.

# A comma is left before the brace, on the host that has no mirror.
- name: invalid-json
  files:
    hosts: |
      [nodes]
      n1.example.com mirror=https://mirror.example.com
      n2.example.com
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - template: {src: daemon.json.j2, dest: /etc/docker/daemon.json}
    templates/daemon.json.j2: |
      {
        "data-root": "/srv/docker",
      {% if mirror is defined %}
        "registry-mirrors": ["{{ mirror }}"]
      {% endif %}
      }
  args: [hosts, --playbook, site.yml]
  finds: [/etc/docker/daemon.json, n2.example.com]
  fixed:
    templates/daemon.json.j2: |
      {
      {% if mirror is defined %}
        "registry-mirrors": ["{{ mirror }}"],
      {% endif %}
        "data-root": "/srv/docker"
      }

# A bare word as a value.
- name: invalid-toml
  files:
    hosts: |
      [nodes]
      n1.example.com
    group_vars/nodes.yml: |
      shim_settings: {Program: /opt/shim/run, Workers: 4}
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - template: {src: config.toml.j2, dest: /etc/containerd/config.toml}
    templates/config.toml.j2: |
      [shim.options]
      {% for name in shim_settings %}
      {{ name }} = {{ shim_settings[name] }}
      {% endfor %}
  args: [hosts, --playbook, site.yml]
  finds: [/etc/containerd/config.toml]
  fixed:
    templates/config.toml.j2: |
      [shim.options]
      {% for name in shim_settings %}
      {{ name }} = {{ shim_settings[name] | to_json }}
      {% endfor %}

# An unquoted value ends in a colon.
- name: invalid-yaml
  files:
    hosts: |
      [nodes]
      n1.example.com
    group_vars/nodes.yml: |
      login_prefix: "sso:"
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - template: {src: api.j2, dest: /etc/kubernetes/api.yaml}
    templates/api.j2: |
      flags:
        login-prefix: {{ login_prefix }}
        port: "6443"
  args: [hosts, --playbook, site.yml]
  finds: [/etc/kubernetes/api.yaml]
  fixed:
    templates/api.j2: |
      flags:
        login-prefix: {{ login_prefix | to_json }}
        port: "6443"

# The template and the user's extra flags both give one YAML key.
- name: duplicate-key
  files:
    hosts: |
      [nodes]
      n1.example.com
    group_vars/nodes.yml: |
      more_flags: {audit-log-maxage: "7"}
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - template: {src: api.j2, dest: /etc/kubernetes/api.yaml}
    templates/api.j2: |
      flags:
        audit-log-maxage: "30"
      {% for name, value in more_flags.items() %}
        {{ name }}: "{{ value }}"
      {% endfor %}
  args: [hosts, --playbook, site.yml]
  finds: [/etc/kubernetes/api.yaml, audit-log-maxage]
  fixed:
    group_vars/nodes.yml: |
      more_flags: {audit-log-maxsize: "7"}

# Valid JSON, but Docker wants a boolean here.
- name: mistyped-value
  files:
    hosts: |
      [nodes]
      n1.example.com
      [nodes:vars]
      keep_running=true
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - template: {src: daemon.json.j2, dest: /etc/docker/daemon.json}
    templates/daemon.json.j2: |
      {{ {'live-restore': keep_running} | to_nice_json }}
  args: [hosts, --playbook, site.yml]
  finds: [/etc/docker/daemon.json, live-restore]
  fixed:
    templates/daemon.json.j2: |
      {{ {'live-restore': keep_running | bool} | to_nice_json }}

# The newline after endif is dropped, so Restart= becomes part of the command.
- name: joined-lines
  files:
    hosts: |
      [nodes]
      n1.example.com
    site.yml: |
      - hosts: nodes
        gather_facts: false
        vars: {chatty: true}
        tasks:
          - template: {src: relay.service.j2, dest: /etc/systemd/system/relay.service}
    templates/relay.service.j2: |
      [Service]
      ExecStart=/usr/bin/relay{% if chatty %} --verbose{% endif %}
      Restart=always
  args: [hosts, --playbook, site.yml]
  finds: [/etc/systemd/system/relay.service, Restart]
  fixed:
    templates/relay.service.j2: |
      [Service]
      ExecStart=/usr/bin/relay{% if chatty %} --verbose{% endif +%}
      Restart=always

- name: unit-key-in-wrong-section
  files:
    hosts: |
      [nodes]
      n1.example.com
    site.yml: |
      - hosts: nodes
        gather_facts: false
        vars: {chatty: true}
        tasks:
          - template: {src: relay.service.j2, dest: /etc/systemd/system/relay.service}
    templates/relay.service.j2: |
      [Unit]
      Description=Relay
      [Service]
      ExecStart=/usr/bin/relay
      StartLimitIntervalSec=45
  args: [hosts, --playbook, site.yml]
  finds: [/etc/systemd/system/relay.service, StartLimitIntervalSec]
  fixed:
    templates/relay.service.j2: |
      [Unit]
      Description=Relay
      StartLimitIntervalSec=45
      [Service]
      ExecStart=/usr/bin/relay

# Each run appends the word again.
- name: edit-repeats
  files:
    hosts: |
      [nodes]
      n1.example.com
    base/etc/default/grub: |
      GRUB_CMDLINE_LINUX="quiet"
    group_vars/nodes.yml: |
      cmdline_pattern: '^(GRUB_CMDLINE_LINUX=".*)"$'
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - replace: {path: /etc/default/grub, regexp: "{{ cmdline_pattern }}", replace: '\1 nosmt"'}
  args: [hosts, --playbook, site.yml, --base, base]
  finds: [/etc/default/grub]
  fixed:
    group_vars/nodes.yml: |
      cmdline_pattern: '^(?!.*nosmt)(GRUB_CMDLINE_LINUX=".*)"$'

# No regexp, so the host's old line stays beside the new one.
- name: edit-leaves-old-value
  files:
    hosts: |
      [nodes]
      n1.example.com
    base/etc/environment: |
      HTTPS_PROXY=http://old.example.com:3128
    site.yml: |
      - hosts: nodes
        gather_facts: false
        vars: {proxy: "http://proxy.example.com:3128"}
        tasks:
          - lineinfile: {path: /etc/environment, line: "HTTPS_PROXY={{ proxy }}"}
  args: [hosts, --playbook, site.yml, --base, base]
  finds: [/etc/environment, HTTPS_PROXY]
  fixed:
    site.yml: |
      - hosts: nodes
        gather_facts: false
        vars: {proxy: "http://proxy.example.com:3128"}
        tasks:
          - lineinfile: {path: /etc/environment, regexp: ^HTTPS_PROXY=, line: "HTTPS_PROXY={{ proxy }}"}

# Two roles, which meet only on the host that is in both groups.
- name: file-written-twice
  files:
    hosts: |
      [web]
      w1.example.com
      both.example.com
      [db]
      d1.example.com
      both.example.com
    site.yml: |
      - {hosts: web, gather_facts: false, roles: [web]}
      - {hosts: db, gather_facts: false, roles: [db]}
    roles/web/tasks/main.yml: |
      - copy: {dest: /etc/sysctl.d/90-tuning.conf, content: "net.core.somaxconn = 4096\n"}
    roles/db/tasks/main.yml: |
      - copy: {dest: /etc/sysctl.d/90-tuning.conf, content: "vm.swappiness = 1\n"}
  args: [hosts, --playbook, site.yml]
  finds: [/etc/sysctl.d/90-tuning.conf, both.example.com]
  fixed:
    roles/db/tasks/main.yml: |
      - copy: {dest: /etc/sysctl.d/90-db.conf, content: "vm.swappiness = 1\n"}

# A loop shares one marker, so only the last block stays.
- name: edit-undone
  files:
    hosts: |
      [nodes]
      n1.example.com
    group_vars/nodes.yml: |
      block_label: peers
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - blockinfile: {path: /etc/relay.peers, create: true, marker: "# {mark} {{ block_label }}", block: "peer {{ item }}"}
            loop: [192.0.2.5, 192.0.2.6]
  args: [hosts, --playbook, site.yml]
  finds: [/etc/relay.peers]
  fixed:
    group_vars/nodes.yml: |
      block_label: "{{ item }}"

# The role's vars/ beats the inventory on every host.
- name: setting-never-wins
  files:
    hosts: |
      [nodes]
      n1.example.com
    group_vars/nodes.yml: |
      relay_port: 9090
    site.yml: |
      - {hosts: nodes, gather_facts: false, roles: [relay]}
    roles/relay/vars/main.yml: |
      relay_port: 8080
    roles/relay/tasks/main.yml: |
      - copy: {dest: /etc/relay.conf, content: "port {{ relay_port }}\n"}
  args: [hosts, --playbook, site.yml]
  finds: [relay_port, roles/relay/vars/main.yml]
  fixed:
    roles/relay/vars/main.yml: |
      {}
    roles/relay/defaults/main.yml: |
      relay_port: 8080

# The folder keeps the group's old spelling; built-in playbook.
- name: vars-file-for-nobody
  files:
    hosts: |
      [kube_control_plane]
      cp1 ip=192.0.2.1
      [etcd]
      cp1
      [kube_node]
      w1 ip=192.0.2.2
      [k8s_cluster:children]
      kube_control_plane
      kube_node
    group_vars/all.yml: |
      http_proxy: http://proxy.example.com:3128
      https_proxy: http://proxy.example.com:3128
    group_vars/k8s-cluster/net.yml: |
      kube_service_addresses: 10.96.0.0/16
  args: [hosts]
  finds: [group_vars/k8s-cluster]
  fixed:
    hosts: |
      [kube-master]
      cp1 ip=192.0.2.1
      [etcd]
      cp1
      [kube-node]
      w1 ip=192.0.2.2
      [k8s-cluster:children]
      kube-master
      kube-node

- name: decimal-mode
  files:
    hosts: |
      [nodes]
      n1.example.com
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - copy: {dest: /etc/relay.conf, content: "port 8080\n", mode: 640}
  args: [hosts, --playbook, site.yml]
  finds: [/etc/relay.conf, mode]
  fixed:
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - copy: {dest: /etc/relay.conf, content: "port 8080\n", mode: "0640"}

# Real Ansible writes these lines in another order on each run.
- name: unstable-order
  files:
    hosts: |
      [nodes]
      n1.example.com
    group_vars/nodes.yml: |
      banned: [alpha, bravo, charlie, delta, echo, foxtrot]
      needed: [delta]
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - template: {src: deny.j2, dest: /etc/modprobe.d/deny.conf}
    templates/deny.j2: |
      {% for module in banned | difference(needed) %}
      blacklist {{ module }}
      {% endfor %}
  args: [hosts, --playbook, site.yml]
  finds: [difference]
  fixed:
    templates/deny.j2: |
      {% for module in banned | difference(needed) | sort %}
      blacklist {{ module }}
      {% endfor %}

# As a flag in a drop-in and in daemon.json; dockerd refuses that.
- name: docker-option-given-twice
  files:
    hosts: |
      [nodes]
      n1.example.com
    group_vars/nodes.yml: |
      daemon_settings: {log-driver: journald}
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - copy: {dest: /etc/docker/daemon.json, content: "{{ daemon_settings | to_json }}\n"}
          - copy:
              dest: /etc/systemd/system/docker.service.d/start.conf
              content: "[Service]\nExecStart=\nExecStart=/usr/bin/dockerd --log-driver=json-file\n"
  args: [hosts, --playbook, site.yml]
  finds: [/etc/docker/daemon.json, log-driver]
  fixed:
    group_vars/nodes.yml: |
      daemon_settings: {data-root: /srv/docker}

# The new line has less indentation than the one it replaces; the result still parses.
- name: edit-moves-yaml-key
  files:
    hosts: |
      [nodes]
      n1.example.com
    base/etc/relay/client.yaml: |
      upstream:
          tls:
              ca: /etc/relay/ca.pem
              url: https://192.0.2.1:8443
    group_vars/nodes.yml: |
      url_line: "    url: https://192.0.2.9:8443"
    site.yml: |
      - hosts: nodes
        gather_facts: false
        tasks:
          - lineinfile: {path: /etc/relay/client.yaml, regexp: "url:", line: "{{ url_line }}"}
  args: [hosts, --playbook, site.yml, --base, base]
  finds: [/etc/relay/client.yaml]
  fixed:
    group_vars/nodes.yml: |
      url_line: "        url: https://192.0.2.9:8443"

# Passes with one server; a second would read a role default through hostvars.
- name: undefined-for-second-host
  files:
    hosts: |
      [nodes]
      n1.example.com
    site.yml: |
      - {hosts: nodes, gather_facts: false, roles: [quorum]}
    roles/quorum/defaults/main.yml: |
      peer_port: 7000
    roles/quorum/tasks/main.yml: |
      - template: {src: quorum.j2, dest: /etc/quorum.conf}
    roles/quorum/templates/quorum.j2: |
      {% if inventory_hostname == groups.nodes | first %}
      lead
      {% else %}
      follow {{ groups.nodes[0] }}:{{ hostvars[groups.nodes[0]].peer_port }}
      {% endif %}
  args: [hosts, --playbook, site.yml]
  finds: [peer_port]
  fixed:
    group_vars/nodes.yml: |
      peer_port: 7000
