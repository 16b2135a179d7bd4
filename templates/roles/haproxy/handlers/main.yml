- name: Restart haproxy
  ansible.builtin.systemd_service:
    name: haproxy
    state: restarted
    daemon_reload: true
  when: noderender_root == ''
