# The proxy and start-up drop-ins of a kubespray cluster.
# `noderender facts` prints the variable that the roles read: `noderender`.

# Ansible stops at a batch in which every host has failed, so here at the first host that does.
- name: Configure the control plane, one host at a time
  hosts: kube_control_plane:etcd
  gather_facts: false
  serial: 1
  roles:
    - role: controller_manager
      when: "'kube_control_plane' in group_names and noderender.controller_manager is not none"
    - role: federation
      when: "'kube_control_plane' in group_names and noderender.federated_types != {}"
    - after_network
    - proxy_units  # the container runtime is the first of them

- name: Configure the other nodes
  hosts: k8s_cluster:!kube_control_plane:!etcd
  gather_facts: false
  roles:
    - after_network
    - proxy_units
