# What each host goes through, in order. noderender writes this file.
---
play: Configure the control plane, one host at a time
hosts: master1.example.org, master2.example.org
settings:
  serial: 1
steps:
  - name: Make the sysconfig directory
    file:
      path: /etc/sysconfig
      state: directory
  - name: Write the master's environment
    write: /etc/sysconfig/origin-master
    notify: Restart the master
  - name: Write the API's environment
    write: /etc/sysconfig/origin-master-api
    notify: Restart the API
  - name: Write the controllers' environment
    write: /etc/sysconfig/origin-master-controllers
    notify: Restart the controllers
  - name: Set Docker's proxy
    lineinfile:
      path: /etc/sysconfig/docker
      create: true
      line: HTTP_PROXY=http://proxy.example.org:8080
      regexp: ^HTTP_PROXY=
    notify: Restart docker
  - name: Set Docker's proxy
    lineinfile:
      path: /etc/sysconfig/docker
      create: true
      line: HTTPS_PROXY=http://proxy.example.org:8080
      regexp: ^HTTPS_PROXY=
    notify: Restart docker
  - name: Set Docker's proxy
    lineinfile:
      path: /etc/sysconfig/docker
      create: true
      line: NO_PROXY=.cluster.local,.example.org,.svc,172.24.0.1,198.51.100.9,etcd1.example.org,git.example.net,master1.example.org,master2.example.org,node1.example.org,node2.example.org,172.24.0.0/16,10.128.0.0/14
      regexp: ^NO_PROXY=
    notify: Restart docker
  - name: Set Docker's registries and options, if it has the file
    lineinfile:
      path: /etc/sysconfig/docker
      line: INSECURE_REGISTRY="--insecure-registry registry.example.org:5000"
      regexp: ^INSECURE_REGISTRY=
    failed_when: not (noderender_edit.rc | default(0) in [0, 257])
    register: noderender_edit
    notify: Restart docker
  - name: Set Docker's MTU, if it has the file
    lineinfile:
      path: /etc/sysconfig/docker-network
      line: DOCKER_NETWORK_OPTIONS=" --mtu=1400"
      regexp: ^DOCKER_NETWORK_OPTIONS=
    failed_when: not (noderender_edit.rc | default(0) in [0, 257])
    register: noderender_edit
    notify: Restart docker
  - name: Make Docker's drop-in directory
    file:
      path: /etc/systemd/system/docker.service.d
      state: directory
  - name: Write Docker's iptables drop-in
    write: /etc/systemd/system/docker.service.d/custom.conf
    notify: Restart docker
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/origin-node
      create: true
      line: OPTIONS=--loglevel=2
      regexp: ^OPTIONS=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/origin-node
      create: true
      line: CONFIG_FILE=/etc/origin/node/node-config.yaml
      regexp: ^CONFIG_FILE=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/origin-node
      create: true
      line: IMAGE_VERSION=v3.9.0
      regexp: ^IMAGE_VERSION=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/origin-node
      create: true
      line: HTTP_PROXY=http://proxy.example.org:8080
      regexp: ^HTTP_PROXY=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/origin-node
      create: true
      line: HTTPS_PROXY=http://proxy.example.org:8080
      regexp: ^HTTPS_PROXY=
    notify: Restart the node
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/origin-node
      create: true
      line: NO_PROXY=.cluster.local,.example.org,.svc,172.24.0.1,198.51.100.9,etcd1.example.org,git.example.net,master1.example.org,master2.example.org,node1.example.org,node2.example.org,172.24.0.0/16,10.128.0.0/14
      regexp: ^NO_PROXY=
    notify: Restart the node
  - name: Make the drop-in directories
    file:
      path: /etc/systemd/system/origin-node.service.d
      state: directory
  - name: Start services once the host has its addresses
    write: /etc/systemd/system/origin-node.service.d/10-network.conf
    notify: Reload systemd
  - name: Restart the API
    systemd:
      name: origin-master-api
      daemon_reload: true
      state: restarted
    handler: Restart the API
  - name: Restart the controllers
    systemd:
      name: origin-master-controllers
      daemon_reload: true
      state: restarted
    handler: Restart the controllers
  - name: Restart docker
    systemd:
      name: docker
      daemon_reload: true
      state: restarted
    handler: Restart docker
  - name: Restart the node
    systemd:
      name: origin-node
      daemon_reload: true
      state: restarted
    handler: Restart the node
  - name: Reload systemd
    systemd:
      daemon_reload: true
    handler: Reload systemd
---
play: Configure the other hosts
hosts: lb.example.org, node1.example.org, node2.example.org
steps:
  - hosts: node1.example.org, node2.example.org
    steps:
      - name: Set Docker's proxy
        lineinfile:
          path: /etc/sysconfig/docker
          create: true
          line: HTTP_PROXY=http://proxy.example.org:8080
          regexp: ^HTTP_PROXY=
        notify: Restart docker
      - name: Set Docker's proxy
        lineinfile:
          path: /etc/sysconfig/docker
          create: true
          line: HTTPS_PROXY=http://proxy.example.org:8080
          regexp: ^HTTPS_PROXY=
        notify: Restart docker
      - name: Set Docker's proxy
        lineinfile:
          path: /etc/sysconfig/docker
          create: true
          line: NO_PROXY=.cluster.local,.example.org,.svc,172.24.0.1,198.51.100.9,etcd1.example.org,git.example.net,master1.example.org,master2.example.org,node1.example.org,node2.example.org,172.24.0.0/16,10.128.0.0/14
          regexp: ^NO_PROXY=
        notify: Restart docker
      - name: Set Docker's registries and options, if it has the file
        lineinfile:
          path: /etc/sysconfig/docker
          line: INSECURE_REGISTRY="--insecure-registry registry.example.org:5000"
          regexp: ^INSECURE_REGISTRY=
        failed_when: not (noderender_edit.rc | default(0) in [0, 257])
        register: noderender_edit
        notify: Restart docker
      - name: Set Docker's MTU, if it has the file
        lineinfile:
          path: /etc/sysconfig/docker-network
          line: DOCKER_NETWORK_OPTIONS=" --mtu=1400"
          regexp: ^DOCKER_NETWORK_OPTIONS=
        failed_when: not (noderender_edit.rc | default(0) in [0, 257])
        register: noderender_edit
        notify: Restart docker
      - name: Make Docker's drop-in directory
        file:
          path: /etc/systemd/system/docker.service.d
          state: directory
      - name: Write Docker's iptables drop-in
        write: /etc/systemd/system/docker.service.d/custom.conf
        notify: Restart docker
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/origin-node
      create: true
      line: OPTIONS=--loglevel=2
      regexp: ^OPTIONS=
    notify: Restart the node
    hosts: node1.example.org
  - name: Set the node's environment
    lineinfile:
      path: /etc/sysconfig/origin-node
      create: true
      line: OPTIONS=--loglevel=4
      regexp: ^OPTIONS=
    notify: Restart the node
    hosts: node2.example.org
  - hosts: node1.example.org, node2.example.org
    steps:
      - name: Set the node's environment
        lineinfile:
          path: /etc/sysconfig/origin-node
          create: true
          line: CONFIG_FILE=/etc/origin/node/node-config.yaml
          regexp: ^CONFIG_FILE=
        notify: Restart the node
      - name: Set the node's environment
        lineinfile:
          path: /etc/sysconfig/origin-node
          create: true
          line: IMAGE_VERSION=v3.9.0
          regexp: ^IMAGE_VERSION=
        notify: Restart the node
      - name: Set the node's environment
        lineinfile:
          path: /etc/sysconfig/origin-node
          create: true
          line: HTTP_PROXY=http://proxy.example.org:8080
          regexp: ^HTTP_PROXY=
        notify: Restart the node
      - name: Set the node's environment
        lineinfile:
          path: /etc/sysconfig/origin-node
          create: true
          line: HTTPS_PROXY=http://proxy.example.org:8080
          regexp: ^HTTPS_PROXY=
        notify: Restart the node
      - name: Set the node's environment
        lineinfile:
          path: /etc/sysconfig/origin-node
          create: true
          line: NO_PROXY=.cluster.local,.example.org,.svc,172.24.0.1,198.51.100.9,etcd1.example.org,git.example.net,master1.example.org,master2.example.org,node1.example.org,node2.example.org,172.24.0.0/16,10.128.0.0/14
          regexp: ^NO_PROXY=
        notify: Restart the node
  - name: Pin the node's address, if it has a configuration yet
    lineinfile:
      path: /etc/origin/node/node-config.yaml
      line: 'nodeIP: 198.51.100.21'
      regexp: '^nodeIP:'
    failed_when: not (noderender_edit.rc | default(0) in [0, 257])
    register: noderender_edit
    notify: Restart the node
    hosts: node1.example.org
  - name: Make the drop-in directories
    file:
      path: /etc/systemd/system/origin-node.service.d
      state: directory
    hosts: node1.example.org, node2.example.org
  - name: Start services once the host has its addresses
    write: /etc/systemd/system/origin-node.service.d/10-network.conf
    notify: Reload systemd
    hosts: node1.example.org, node2.example.org
  - name: Make haproxy's drop-in directory
    file:
      path: /etc/systemd/system/haproxy.service.d
      state: directory
    hosts: lb.example.org
  - name: Raise haproxy's limit of open files
    write:
      path: /etc/systemd/system/haproxy.service.d/limits.conf
      mode: '0660'
    notify: Restart haproxy
    hosts: lb.example.org
  - hosts: node1.example.org, node2.example.org
    steps:
      - name: Restart docker
        systemd:
          name: docker
          daemon_reload: true
          state: restarted
        handler: Restart docker
      - name: Restart the node
        systemd:
          name: origin-node
          daemon_reload: true
          state: restarted
        handler: Restart the node
      - name: Reload systemd
        systemd:
          daemon_reload: true
        handler: Reload systemd
  - name: Restart haproxy
    systemd:
      name: haproxy
      daemon_reload: true
      state: restarted
    handler: Restart haproxy
    hosts: lb.example.org
