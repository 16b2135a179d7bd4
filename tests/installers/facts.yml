# Writes our facts, for compare.py to hold against those of the installer's own module.
- hosts: all
  gather_facts: false
  vars:
    roles: "{{ openshift | reject('eq', 'provider') | list }}"  # only the cloud knows that one
  tasks:
    - copy: {dest: /facts, content: "{{ dict(roles | zip(roles | map('extract', openshift))) | to_json }}"}
