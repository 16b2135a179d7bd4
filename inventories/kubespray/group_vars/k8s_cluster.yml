container_manager: containerd
kube_service_addresses: 10.96.0.0/16
kube_pods_subnet: 10.244.0.0/16
