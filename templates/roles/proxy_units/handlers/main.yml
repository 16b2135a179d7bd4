- name: Restart the proxied service
  ansible.builtin.systemd_service:
    name: "{{ noderender_unit }}"
    state: restarted
    daemon_reload: true
  when: noderender_root == ''
