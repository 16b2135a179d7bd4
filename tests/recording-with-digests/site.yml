- hosts: all
  gather_facts: false
  tasks:
    - {command: "true {{ vault_pin }} {{ vault_pin | b64encode }}", register: asked}
    - {copy: {dest: /tmp/noderender-status, content: "{{ asked.rc }}"}}
