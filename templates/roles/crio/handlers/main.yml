- name: Restart cri-o
  ansible.builtin.systemd_service:
    name: cri-o
    state: restarted
    daemon_reload: true
  when: noderender_root == ''
