- name: Set Docker's proxy
  ansible.builtin.lineinfile:
    path: "{{ noderender_root }}/etc/sysconfig/docker"
    regexp: "^{{ item.key }}="
    line: "{{ item.key }}={{ item.value }}"
    create: true
  loop: "{{ noderender_docker_proxy | dict2items }}"
  loop_control:
    label: "{{ item.key }}"
  notify: Restart docker

- name: Remove Docker's unset proxy variables
  ansible.builtin.lineinfile:
    path: "{{ noderender_root }}/etc/sysconfig/docker"
    regexp: "^({{ noderender_docker_unset }})="
    state: absent
  when: noderender_docker_unset != ''
  notify: Restart docker

- name: Set Docker's registries and options, if it has the file
  ansible.builtin.lineinfile:
    path: "{{ noderender_root }}/etc/sysconfig/docker"
    regexp: "^{{ item.key }}="
    line: "{{ item.key }}={{ item.value }}"
  loop: "{{ noderender_docker_options | dict2items }}"
  register: noderender_edit
  failed_when: noderender_edit.rc | default(0) not in [0, 257]  # 257: no such file
  notify: Restart docker

- name: Set Docker's MTU, if it has the file
  ansible.builtin.lineinfile:
    path: "{{ noderender_root }}/etc/sysconfig/docker-network"
    regexp: "^DOCKER_NETWORK_OPTIONS="
    line: 'DOCKER_NETWORK_OPTIONS=" --mtu={{ noderender.docker.mtu }}"'
  register: noderender_edit
  failed_when: noderender_edit.rc | default(0) not in [0, 257]
  when: noderender.docker.mtu is not none
  notify: Restart docker

- name: Tie Docker to iptables
  when: noderender.release is version('3.4', '>=') and not noderender.docker.uses_firewalld
  block:
    - name: Make Docker's drop-in directory
      ansible.builtin.file:
        path: "{{ noderender_units }}/docker.service.d"
        state: directory

    - name: Write Docker's iptables drop-in
      ansible.builtin.template:
        src: custom.conf.j2
        dest: "{{ noderender_units }}/docker.service.d/custom.conf"
      notify: Restart docker
