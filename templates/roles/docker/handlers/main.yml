- name: Restart docker
  ansible.builtin.systemd_service:
    name: docker
    state: restarted
    daemon_reload: true
  when: noderender_root == ''
