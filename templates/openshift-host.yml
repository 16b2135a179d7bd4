# What one host of an OpenShift cluster gets. Its services restart in this order.

- name: Configure a master
  when: "'masters' in group_names or 'new_masters' in group_names"
  block:
    - name: Configure the master's services
      ansible.builtin.include_role:
        name: master_sysconfig
      when: noderender.release is version('3.10', '<')

    - name: Configure the master's pods
      ansible.builtin.include_role:
        name: master_pods
      when: noderender.release is version('3.10', '>=')

    - name: Configure the controller manager
      ansible.builtin.include_role:
        name: controller_manager
      when: noderender.controller_manager is not none

    - name: Configure the federation
      ansible.builtin.include_role:
        name: federation
      when: noderender.federated_types != {}

- name: Configure Docker
  ansible.builtin.include_role:
    name: docker
  when: noderender.docker is not none

- name: Configure cri-o
  ansible.builtin.include_role:
    name: crio
  when: noderender.crio

- name: Configure a node
  when: "'nodes' in group_names or 'new_nodes' in group_names"
  block:
    - name: Configure the node's service
      ansible.builtin.include_role:
        name: node

    - name: Order services after the network
      ansible.builtin.include_role:
        name: after_network

    - name: Give services the proxy
      ansible.builtin.include_role:
        name: proxy_units

- name: Configure a load balancer
  ansible.builtin.include_role:
    name: haproxy
  when:
    - "'lb' in group_names"
    - not (openshift.common.is_containerized and noderender.release is version('3.5', '>='))
