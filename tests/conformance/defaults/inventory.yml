all:
  children:
    masters:
      hosts:
        master1: {ip: 192.0.2.10}
    nodes:
      hosts:
        master1:
        node1: {ip: 192.0.2.21}
        node2: {ip: 192.0.2.22}
