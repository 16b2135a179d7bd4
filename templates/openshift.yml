# The proxy, sysconfig and drop-in files of an OpenShift 3.2 to 3.11 cluster.
# `noderender facts` prints the two variables that the roles read: `noderender` and `openshift`.

- name: Configure the masters
  hosts: masters:new_masters
  gather_facts: false
  roles:
    - role: master_sysconfig
      when: noderender.release is version('3.10', '<')
    - role: master_pods
      when: noderender.release is version('3.10', '>=')
    - role: controller_manager
      when: noderender.controller_manager is not none
    - role: federation
      when: noderender.federated_types != {}

- name: Configure the container runtimes
  hosts: nodes:new_nodes:masters:new_masters:etcd:new_etcd:lb:nfs
  gather_facts: false
  tasks:
    - name: Configure Docker
      ansible.builtin.include_role:
        name: docker
      when: noderender.docker is not none

    - name: Configure cri-o
      ansible.builtin.include_role:
        name: crio
      when: noderender.crio

- name: Configure the nodes
  hosts: nodes:new_nodes
  gather_facts: false
  roles:
    - node
    - after_network
    - proxy_units

- name: Configure the load balancers
  hosts: lb
  gather_facts: false
  roles:
    - role: haproxy
      when: not (openshift.common.is_containerized and noderender.release is version('3.5', '>='))
