- name: Make the sysconfig directory
  ansible.builtin.file:
    path: "{{ noderender_root }}/etc/sysconfig"
    state: directory

- name: Write cri-o's environment
  ansible.builtin.template:
    src: crio-network.j2
    dest: "{{ noderender_root }}/etc/sysconfig/crio-network"
  notify: Restart cri-o
