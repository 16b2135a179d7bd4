- name: Restart the node
  ansible.builtin.systemd_service:
    name: "{{ noderender.service_type }}-node"
    state: restarted
    daemon_reload: true
  when: noderender_root == ''

- name: Restart dnsmasq
  ansible.builtin.systemd_service:
    name: dnsmasq
    state: restarted
    daemon_reload: true
  when: noderender_root == ''
