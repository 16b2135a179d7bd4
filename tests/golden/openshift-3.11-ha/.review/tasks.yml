# What each host goes through, in order. noderender writes this file.
sets:
  compute1.example.com and others:
    - compute1.example.com
    - compute2.example.com
    - compute3.example.com
    - infra1.example.com
    - infra2.example.com
    - infra3.example.com
---
play: Configure the control plane, one host at a time
hosts: master1.example.com, master2.example.com, master3.example.com
settings:
  serial: 1
steps:
  - name: Make the master's configuration directory
    file:
      path: /etc/origin/master
      state: directory
  - name: Write the environment of the master's pods
    write: /etc/origin/master/master.env
  - name: Make the sysconfig directory
    file:
      path: /etc/sysconfig
      state: directory
  - name: Write cri-o's environment
    write: /etc/sysconfig/crio-network
    notify: Restart cri-o
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: OPTIONS=
      regexp: ^OPTIONS=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: DEBUG_LOGLEVEL=2
      regexp: ^DEBUG_LOGLEVEL=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: IMAGE_VERSION=v3.11.318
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
      line: NO_PROXY=.cluster.local,.corp.example.com,.svc,169.254.169.254,172.30.0.1,192.0.2.11,192.0.2.12,192.0.2.13,api.example.com,compute1.example.com,compute2.example.com,compute3.example.com,infra1.example.com,infra2.example.com,infra3.example.com,master1.example.com,master2.example.com,master3.example.com,registry.example.com,172.30.0.0/16,10.128.0.0/14
      regexp: ^NO_PROXY=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: KUBECONFIG=/etc/origin/node/bootstrap.kubeconfig
      regexp: ^KUBECONFIG=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: BOOTSTRAP_CONFIG_NAME=node-config-master-crio
      regexp: ^BOOTSTRAP_CONFIG_NAME=
    notify: Restart the node
  - name: Make dnsmasq's drop-in directory
    file:
      path: /etc/systemd/system/dnsmasq.service.d
      state: directory
  - name: Write dnsmasq's drop-in
    write: /etc/systemd/system/dnsmasq.service.d/override.conf
    notify: Restart dnsmasq
  - name: Make the drop-in directories
    file:
      path: /etc/systemd/system/atomic-openshift-node.service.d
      state: directory
  - name: Start services once the host has its addresses
    write: /etc/systemd/system/atomic-openshift-node.service.d/10-network.conf
    notify: Reload systemd
  - name: Restart cri-o
    systemd:
      name: cri-o
      daemon_reload: true
      state: restarted
    handler: Restart cri-o
  - name: Restart the node
    systemd:
      name: atomic-openshift-node
      daemon_reload: true
      state: restarted
    handler: Restart the node
  - name: Restart dnsmasq
    systemd:
      name: dnsmasq
      daemon_reload: true
      state: restarted
    handler: Restart dnsmasq
  - name: Reload systemd
    systemd:
      daemon_reload: true
    handler: Reload systemd
---
play: Configure the other hosts
hosts: compute1.example.com and others
steps:
  - name: Make the sysconfig directory
    file:
      path: /etc/sysconfig
      state: directory
  - name: Write cri-o's environment
    write: /etc/sysconfig/crio-network
    notify: Restart cri-o
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: OPTIONS=
      regexp: ^OPTIONS=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: DEBUG_LOGLEVEL=2
      regexp: ^DEBUG_LOGLEVEL=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: IMAGE_VERSION=v3.11.318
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
      line: NO_PROXY=.cluster.local,.corp.example.com,.svc,169.254.169.254,172.30.0.1,192.0.2.11,192.0.2.12,192.0.2.13,api.example.com,compute1.example.com,compute2.example.com,compute3.example.com,infra1.example.com,infra2.example.com,infra3.example.com,master1.example.com,master2.example.com,master3.example.com,registry.example.com,172.30.0.0/16,10.128.0.0/14
      regexp: ^NO_PROXY=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: KUBECONFIG=/etc/origin/node/bootstrap.kubeconfig
      regexp: ^KUBECONFIG=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: BOOTSTRAP_CONFIG_NAME=node-config-compute-crio
      regexp: ^BOOTSTRAP_CONFIG_NAME=
    notify: Restart the node
    hosts: compute1.example.com, compute2.example.com, compute3.example.com
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/atomic-openshift-node
      create: true
      line: BOOTSTRAP_CONFIG_NAME=node-config-infra-crio
      regexp: ^BOOTSTRAP_CONFIG_NAME=
    notify: Restart the node
    hosts: infra1.example.com, infra2.example.com, infra3.example.com
  - name: Make dnsmasq's drop-in directory
    file:
      path: /etc/systemd/system/dnsmasq.service.d
      state: directory
  - name: Write dnsmasq's drop-in
    write: /etc/systemd/system/dnsmasq.service.d/override.conf
    notify: Restart dnsmasq
  - name: Make the drop-in directories
    file:
      path: /etc/systemd/system/atomic-openshift-node.service.d
      state: directory
  - name: Start services once the host has its addresses
    write: /etc/systemd/system/atomic-openshift-node.service.d/10-network.conf
    notify: Reload systemd
  - name: Restart cri-o
    systemd:
      name: cri-o
      daemon_reload: true
      state: restarted
    handler: Restart cri-o
  - name: Restart the node
    systemd:
      name: atomic-openshift-node
      daemon_reload: true
      state: restarted
    handler: Restart the node
  - name: Restart dnsmasq
    systemd:
      name: dnsmasq
      daemon_reload: true
      state: restarted
    handler: Restart dnsmasq
  - name: Reload systemd
    systemd:
      daemon_reload: true
    handler: Reload systemd
