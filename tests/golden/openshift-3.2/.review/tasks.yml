# What each host goes through, in order. noderender writes this file.
---
play: Configure the control plane, one host at a time
hosts: master.example.com
settings:
  serial: 1
steps:
  - name: Make the sysconfig directory
    file:
      path: /etc/sysconfig
      state: directory
  - name: Write the master's environment
    write: /etc/sysconfig/atomic-openshift-master
    notify: Restart the master
  - name: Set Docker's proxy
    lineinfile:
      path: /etc/sysconfig/docker
      create: true
      line: HTTP_PROXY=http://proxy.example.com:3128
      regexp: ^HTTP_PROXY=
    notify: Restart docker
  - name: Set Docker's proxy
    lineinfile:
      path: /etc/sysconfig/docker
      create: true
      line: HTTPS_PROXY=http://proxy.example.com:3128
      regexp: ^HTTPS_PROXY=
    notify: Restart docker
  - name: Set Docker's proxy
    lineinfile:
      path: /etc/sysconfig/docker
      create: true
      line: NO_PROXY=.cluster.local,169.254.169.254,master.example.com,node1.example.com,172.30.0.0/16,10.1.0.0/16,172.30.124.220
      regexp: ^NO_PROXY=
    notify: Restart docker
  - name: Set Docker's registries and options, if it has the file
    lineinfile:
      path: /etc/sysconfig/docker
      line: ADD_REGISTRY="--add-registry registry.access.redhat.com"
      regexp: ^ADD_REGISTRY=
    failed_when: not (noderender_edit.rc | default(0) in [0, 257])
    register: noderender_edit
    notify: Restart docker
  - name: Set Docker's registries and options, if it has the file
    lineinfile:
      path: /etc/sysconfig/docker
      line: OPTIONS=" --selinux-enabled --insecure-registry=172.30.0.0/16 --log-driver=json-file --log-opt max-size=50m"
      regexp: ^OPTIONS=
    failed_when: not (noderender_edit.rc | default(0) in [0, 257])
    register: noderender_edit
    notify: Restart docker
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: OPTIONS=--loglevel=2
      regexp: ^OPTIONS=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: CONFIG_FILE=/etc/origin/node/node-config.yaml
      regexp: ^CONFIG_FILE=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: IMAGE_VERSION=v3.2.1.15
      regexp: ^IMAGE_VERSION=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: HTTP_PROXY=http://proxy.example.com:3128
      regexp: ^HTTP_PROXY=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: HTTPS_PROXY=http://proxy.example.com:3128
      regexp: ^HTTPS_PROXY=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: NO_PROXY=.cluster.local,169.254.169.254,master.example.com,node1.example.com,172.30.0.0/16,10.1.0.0/16
      regexp: ^NO_PROXY=
    notify: Restart the node
  - name: Make the drop-in directories
    file:
      path: /etc/systemd/system/atomic-openshift-node.service.d
      state: directory
  - name: Start services once the host has its addresses
    write: /etc/systemd/system/atomic-openshift-node.service.d/10-network.conf
    notify: Reload systemd
  - name: Restart the master
    systemd:
      name: atomic-openshift-master
      daemon_reload: true
      state: restarted
    handler: Restart the master
  - name: Restart docker
    systemd:
      name: docker
      daemon_reload: true
      state: restarted
    handler: Restart docker
  - name: Restart the node
    systemd:
      name: atomic-openshift-node
      daemon_reload: true
      state: restarted
    handler: Restart the node
  - name: Reload systemd
    systemd:
      daemon_reload: true
    handler: Reload systemd
---
play: Configure the other hosts
hosts: node1.example.com
steps:
  - name: Set Docker's proxy
    lineinfile:
      path: /etc/sysconfig/docker
      create: true
      line: HTTP_PROXY=http://proxy.example.com:3128
      regexp: ^HTTP_PROXY=
    notify: Restart docker
  - name: Set Docker's proxy
    lineinfile:
      path: /etc/sysconfig/docker
      create: true
      line: HTTPS_PROXY=http://proxy.example.com:3128
      regexp: ^HTTPS_PROXY=
    notify: Restart docker
  - name: Set Docker's proxy
    lineinfile:
      path: /etc/sysconfig/docker
      create: true
      line: NO_PROXY=.cluster.local,169.254.169.254,master.example.com,node1.example.com,172.30.0.0/16,10.1.0.0/16,172.30.124.220
      regexp: ^NO_PROXY=
    notify: Restart docker
  - name: Set Docker's registries and options, if it has the file
    lineinfile:
      path: /etc/sysconfig/docker
      line: ADD_REGISTRY="--add-registry registry.access.redhat.com"
      regexp: ^ADD_REGISTRY=
    failed_when: not (noderender_edit.rc | default(0) in [0, 257])
    register: noderender_edit
    notify: Restart docker
  - name: Set Docker's registries and options, if it has the file
    lineinfile:
      path: /etc/sysconfig/docker
      line: OPTIONS=" --selinux-enabled --insecure-registry=172.30.0.0/16 --log-driver=json-file --log-opt max-size=50m"
      regexp: ^OPTIONS=
    failed_when: not (noderender_edit.rc | default(0) in [0, 257])
    register: noderender_edit
    notify: Restart docker
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: OPTIONS=--loglevel=2
      regexp: ^OPTIONS=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: CONFIG_FILE=/etc/origin/node/node-config.yaml
      regexp: ^CONFIG_FILE=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: IMAGE_VERSION=v3.2.1.15
      regexp: ^IMAGE_VERSION=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: HTTP_PROXY=http://proxy.example.com:3128
      regexp: ^HTTP_PROXY=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: HTTPS_PROXY=http://proxy.example.com:3128
      regexp: ^HTTPS_PROXY=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: NO_PROXY=.cluster.local,169.254.169.254,master.example.com,node1.example.com,172.30.0.0/16,10.1.0.0/16
      regexp: ^NO_PROXY=
    notify: Restart the node
  - name: Make the drop-in directories
    file:
      path: /etc/systemd/system/atomic-openshift-node.service.d
      state: directory
  - name: Start services once the host has its addresses
    write: /etc/systemd/system/atomic-openshift-node.service.d/10-network.conf
    notify: Reload systemd
  - name: Restart docker
    systemd:
      name: docker
      daemon_reload: true
      state: restarted
    handler: Restart docker
  - name: Restart the node
    systemd:
      name: atomic-openshift-node
      daemon_reload: true
      state: restarted
    handler: Restart the node
  - name: Reload systemd
    systemd:
      daemon_reload: true
    handler: Reload systemd
