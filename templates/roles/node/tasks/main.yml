- name: Set the node's environment
  ansible.builtin.lineinfile:
    path: "{{ noderender_root }}/etc/sysconfig/{{ noderender_node_service }}"
    regexp: "^{{ item.key }}="
    line: "{{ item.key }}={{ item.value }}"
    create: true
  loop: "{{ noderender_node_lines | dict2items }}"
  loop_control:
    label: "{{ item.key }}"
  notify: Restart the node

- name: Remove the node's unset proxy variables, and the keys that an instance profile replaces
  ansible.builtin.lineinfile:
    path: "{{ noderender_root }}/etc/sysconfig/{{ noderender_node_service }}"
    regexp: "^({{ noderender_node_unset }})="
    state: absent
  when: noderender_node_unset != ''
  notify: Restart the node

- name: Pin the node's address, if it has a configuration yet
  ansible.builtin.lineinfile:
    path: "{{ noderender_root }}{{ noderender.config_base }}/node/node-config.yaml"
    regexp: "^nodeIP:"
    line: "nodeIP: {{ noderender_address | to_json if ':' in noderender_address else noderender_address }}"
  vars:
    noderender_address: "{{ noderender.node.pinned_address }}"
  register: noderender_edit
  failed_when: noderender_edit.rc | default(0) not in [0, 257]  # 257: no such file
  when: noderender.node.pinned_address is not none
  notify: Restart the node

- name: Raise dnsmasq's limit of open files
  when: noderender.release is version('3.10', '>=')
  block:
    - name: Make dnsmasq's drop-in directory
      ansible.builtin.file:
        path: "{{ noderender_units }}/dnsmasq.service.d"
        state: directory

    - name: Write dnsmasq's drop-in
      ansible.builtin.copy:
        src: dnsmasq.conf
        dest: "{{ noderender_units }}/dnsmasq.service.d/override.conf"
      notify: Restart dnsmasq

- name: Start the node after cloud-init
  when: noderender.release is version('3.10', '>=') and noderender.node.has_cloud_init
  block:
    - name: Make the node's drop-in directory
      ansible.builtin.file:
        path: "{{ noderender_units }}/{{ noderender_node_service }}.service.d"
        state: directory

    - name: Write the node's cloud-init drop-in
      ansible.builtin.copy:
        src: cloud-init.conf
        dest: "{{ noderender_units }}/{{ noderender_node_service }}.service.d/override.conf"
