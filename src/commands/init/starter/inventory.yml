all:
  vars:
    proxy_url: http://proxy.example.com:3128
    service_cidr: 172.30.0.0/16
  children:
    masters:
      vars:
        pod_cidr: 10.128.0.0/14
      hosts:
        master1.example.com:
    nodes:
      hosts:
        master1.example.com:
        node[1:2].example.com:
