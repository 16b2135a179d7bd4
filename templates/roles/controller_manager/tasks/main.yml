- name: Make Kubernetes' configuration directory
  ansible.builtin.file:
    path: "{{ noderender_root }}/etc/kubernetes"
    state: directory

# Nothing is restarted: neither installer gives the controller manager a unit of its own.
- name: Write the controller manager's flags and configuration
  ansible.builtin.template:
    src: "{{ item }}.j2"
    dest: "{{ noderender_root }}/etc/kubernetes/{{ item }}"
  loop:
    - controller-manager
    - controller-manager-config.yaml
