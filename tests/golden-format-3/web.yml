- hosts: web
  tasks:
    - import_tasks: files.yml
