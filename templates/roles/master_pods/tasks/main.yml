- name: Make the master's configuration directory
  ansible.builtin.file:
    path: "{{ noderender_root }}/etc/origin/master"
    state: directory

# No service reads it. The static pods do, after `master-restart api` and `master-restart controllers`.
- name: Write the environment of the master's pods
  ansible.builtin.template:
    src: master.env.j2
    dest: "{{ noderender_root }}/etc/origin/master/master.env"
