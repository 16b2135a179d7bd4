- hosts: all
  gather_facts: false
  tasks:
    - copy:
        dest: /etc/app.conf
        content: |
          port={{ port }}
          auth={{ auth }}
          encoded={{ auth | b64encode }}
          proxy=http://me:made-up-3@proxy:3128
    - copy:
        dest: /etc/named.conf
        content: "requirepass {{ db_password }}\n"
    - blockinfile:
        path: /etc/keys
        block: "{{ key }}"
        create: true
