- name: Restart the controller manager
  ansible.builtin.systemd_service:
    name: kube-controller-manager
    state: restarted
    daemon_reload: true
  when: noderender_root == ''
