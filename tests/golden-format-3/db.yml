- hosts: db
  tasks:
    - import_tasks: files.yml
