# OpenShift 3.11 on OpenStack, behind a proxy: three masters, three infra nodes and three compute nodes.
# The cluster's settings are in group_vars/OSEv3.yml.
OSEv3:
  children:
    masters:
      hosts:
        master1.example.com: {openshift_ip: 192.0.2.11}
        master2.example.com: {openshift_ip: 192.0.2.12}
        master3.example.com: {openshift_ip: 192.0.2.13}
      vars:
        openshift_node_group_name: node-config-master-crio
    etcd:
      children:
        masters:
    nodes:
      children:
        masters:
        infra:
          hosts:
            infra1.example.com: {openshift_ip: 192.0.2.21}
            infra2.example.com: {openshift_ip: 192.0.2.22}
            infra3.example.com: {openshift_ip: 192.0.2.23}
          vars:
            openshift_node_group_name: node-config-infra-crio
        compute:
          hosts:
            compute1.example.com: {openshift_ip: 192.0.2.31}
            compute2.example.com: {openshift_ip: 192.0.2.32}
            compute3.example.com: {openshift_ip: 192.0.2.33}
          vars:
            openshift_node_group_name: node-config-compute-crio
