- hosts: node1
  gather_facts: false
  tasks:
    - template: {src: case.j2, dest: "{{ root }}/etc/case"}
