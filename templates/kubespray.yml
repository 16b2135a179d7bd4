# The proxy and start-up drop-ins of a kubespray cluster.
# `noderender facts` prints the variable that the roles read: `noderender`.

- name: Configure the control plane
  hosts: kube_control_plane
  gather_facts: false
  roles:
    - role: controller_manager
      when: noderender.controller_manager is not none
    - role: federation
      when: noderender.federated_types != {}

- name: Configure the nodes, and the etcd hosts that have a container runtime
  hosts: k8s_cluster:etcd
  gather_facts: false
  roles:
    - after_network
    - proxy_units  # the container runtime is the first of them
