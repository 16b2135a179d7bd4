- name: Make haproxy's drop-in directory
  ansible.builtin.file:
    path: "{{ noderender_units }}/haproxy.service.d"
    state: directory

- name: Raise haproxy's limit of open files
  ansible.builtin.template:
    src: limits.conf.j2
    dest: "{{ noderender_units }}/haproxy.service.d/limits.conf"
    mode: "0660"
  notify: Restart haproxy
