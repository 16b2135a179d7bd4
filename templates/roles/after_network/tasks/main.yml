- name: Make the drop-in directories
  ansible.builtin.file:
    path: "{{ noderender_units }}/{{ item }}.service.d"
    state: directory
  loop: "{{ noderender.after_network }}"

# The order matters only at the next boot, so nothing is restarted.
- name: Start services once the host has its addresses
  ansible.builtin.copy:
    src: 10-network.conf
    dest: "{{ noderender_units }}/{{ item }}.service.d/10-network.conf"
  loop: "{{ noderender.after_network }}"
  notify: Reload systemd
