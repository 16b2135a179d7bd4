- hosts: web
  gather_facts: false
  module_defaults:
    copy: {mode: "0604"}
  roles: [shop]
