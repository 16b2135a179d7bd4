- {command: "echo {{ '{{' }} not_a_template }}", register: said, changed_when: false, tags: always}
- {set_fact: {strong: fact}, tags: always}
- name: Configure
  TASKS: {file: "{{ file | default('config.yml') }}"}
  notify: inherited
