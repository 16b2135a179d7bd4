- hosts: all
  gather_facts: false
  tasks:
    - copy: {src: tls.key, dest: /etc/tls.key}
    - copy: {dest: /etc/site.conf, content: "proxy_pass {{ proxy_pass }};\nauth {{ db_password }}\n"}
    - lineinfile: {path: /etc/other.conf, line: "proxy_pass {{ proxy_pass }};", create: true}
