- hosts: all
  vars: {port: 6443}
  tasks:
    - {command: make-token, register: token}
    - sysctl: {name: net.ipv4.ip_local_reserved_ports, value: "{{ port }}"}
      when: inventory_hostname == 'a'
    - copy: {dest: /etc/app.yml, content: "port: {{ port }}\ntoken: {{ token.stdout }}\n"}
