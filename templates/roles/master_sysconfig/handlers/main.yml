- name: Restart the master
  ansible.builtin.systemd_service:
    name: "{{ noderender.service_type }}-master"
    state: restarted
    daemon_reload: true
  when: noderender_root == '' and noderender.master.runs_as_one_service

- name: Restart the API
  ansible.builtin.systemd_service:
    name: "{{ noderender.service_type }}-master-api"
    state: restarted
    daemon_reload: true
  when: noderender_root == ''

- name: Restart the controllers
  ansible.builtin.systemd_service:
    name: "{{ noderender.service_type }}-master-controllers"
    state: restarted
    daemon_reload: true
  when: noderender_root == ''
