# Written by noderender. It puts the files of this directory on their hosts:
#
#   ansible-playbook -i INVENTORY --become deploy.yml [--check --diff]
#
#   -e noderender_restart=false   leave systemd alone
#   -e noderender_root=DIR        work beneath DIR instead of /
#   -e noderender_record=PATH     where a host keeps the record of what was deployed
- name: Deploy the rendered files
  hosts: all:localhost
  gather_facts: false
  roles:
    # It has no tasks. It holds the module.
    - ./.deploy
  tasks:
    - name: Check the tree against its manifest
      noderender_deploy:
        only_verify: true
      any_errors_fatal: true

    - name: Carry out the plan
      noderender_deploy:
        root: "{{ noderender_root | default('') }}"
        record: "{{ noderender_record | default('') }}"
        restart: "{{ noderender_restart | default(true) | bool }}"
      register: noderender_result

    - name: Say what was done
      ansible.builtin.debug:
        msg: "{{ noderender_result.summary }}"
      when: noderender_result.summary | default([]) | length > 0
