- name: Make Kubernetes' configuration directory
  ansible.builtin.file:
    path: "{{ noderender_root }}/etc/kubernetes"
    state: directory

- name: Write the controller manager's flags and configuration
  ansible.builtin.template:
    src: "{{ item }}.j2"
    dest: "{{ noderender_root }}/etc/kubernetes/{{ item }}"
  loop:
    - controller-manager
    - controller-manager-config.yaml
  notify: Restart the controller manager
