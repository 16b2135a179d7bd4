- name: Set up the shop
  hosts: all
  serial: 1
  become: yes
  environment: {LANG: C}
  vars: {port: 6443}
  tasks:
    - {name: Probe, command: "shopctl   status", register: probe, changed_when: false}
    - apt: pkg=shop state=present update_cache=yes
      notify: Restart the shop
    - ansible.posix.sysctl: {name: vm.swappiness, value: 10}
      when: inventory_hostname == 'a'
    - {stat: {path: /opt/db}, register: db}
    - {command: shopctl init, become_user: shop, when: not db.stat.exists}
    - {command: shopctl upgrade, when: db.stat.exists}
    - {user: {name: shop, password: "!", state: present}, no_log: true}
    - block:
        - {command: {cmd: shopctl migrate}, when: not (probe.rc == 1)}
      rescue:
        - command: shopctl undo
    - {command: "shopctl drop {{ tenant }}", loop: "{{ probe.stdout_lines }}", loop_control: {loop_var: tenant}}
    - {meta: end_host, when: probe.rc == 2 or probe.rc == 3}
    - {meta: end_host, when: [probe.rc == 4, probe is failed or probe.stdout == "x"]}
    - include_vars: "{{ probe.stdout }}.yml"
    - copy: {dest: /etc/shop.yml, content: "port: {{ port }}\n{% if not probe.rc %}id: {{ probe['stdout'] }}\n{% endif %}"}
    - command: last
  handlers:
    - {name: Restart the shop, systemd: {name: shop, state: restarted}}
