# The proxy, sysconfig and drop-in files of an OpenShift 3.2 to 3.11 cluster.
# `noderender facts` prints the two variables that the roles read: `noderender` and `openshift`.

# Ansible stops at a batch in which every host has failed, so here at the first host that does.
- name: Configure the control plane, one host at a time
  hosts: masters:new_masters:etcd:new_etcd
  gather_facts: false
  serial: 1
  tasks:
    - name: Configure the host
      ansible.builtin.import_tasks: openshift-host.yml

- name: Configure the other hosts
  hosts: nodes:new_nodes:lb:nfs:!masters:!new_masters:!etcd:!new_etcd
  gather_facts: false
  tasks:
    - name: Configure the host
      ansible.builtin.import_tasks: openshift-host.yml
