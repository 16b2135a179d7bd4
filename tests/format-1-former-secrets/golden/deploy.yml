# Written by noderender. This tree is for review, and cannot be deployed.
- name: Deploy the rendered files
  hosts: all:localhost
  gather_facts: false
  tasks:
    - name: Refuse the tree
      ansible.builtin.fail:
        msg: Its secrets are redacted. Render it again, without --redact.
