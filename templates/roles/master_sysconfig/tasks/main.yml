- name: Make the sysconfig directory
  ansible.builtin.file:
    path: "{{ noderender_root }}/etc/sysconfig"
    state: directory

- name: Write the master's environment
  ansible.builtin.template:
    src: master.j2
    dest: "{{ noderender_master_file }}"
  vars:
    noderender_flags: []
    noderender_env_vars: "{{ noderender_api_env_vars | combine(noderender_controllers_env_vars) }}"
  notify: Restart the master

- name: Write the API's environment
  ansible.builtin.template:
    src: master.j2
    dest: "{{ noderender_master_file }}-api"
  vars:
    noderender_flags:
      - "{{ noderender_listen }}:{{ openshift.master.api_port }}"
      - "--master={{ openshift.master.loopback_api_url }}"
    noderender_env_vars: "{{ noderender_api_env_vars }}"
  when: noderender.master.runs_as_two_services
  notify: Restart the API

- name: Write the controllers' environment
  ansible.builtin.template:
    src: master.j2
    dest: "{{ noderender_master_file }}-controllers"
  vars:
    noderender_flags:
      - "{{ noderender_listen }}:{{ openshift.master.controllers_port }}"
    noderender_env_vars: "{{ noderender_controllers_env_vars }}"
  when: noderender.master.runs_as_two_services
  notify: Restart the controllers
