# Written by noderender. It does to the hosts what the rendered playbook would:
#
#   ansible-playbook -i INVENTORY deploy.yml [--check --diff]
#
#   --become                      needed for the built-in playbook
#   -e noderender_restart=false   run no handler
#   -e noderender_prune=true      take away what earlier deploys brought and this render lacks
#   -e noderender_root=DIR        a trial beneath DIR, which runs no handler
#   -e noderender_record=PATH     where a host keeps the record of what was deployed
- name: Check the tree before any host is touched
  hosts: all:localhost
  gather_facts: false
  strategy: linear
  tags: always
  roles:
    # It has no tasks. It holds the module.
    - ./.deploy
  tasks:
    - name: Check the tree against its manifest
      any_errors_fatal: true
      register: noderender_result
