apiVersion: kubecontrolplane.config.openshift.io/v1
kind: KubeControllerManagerConfig
extendedArguments:
  allocate-node-cidrs:
  - "true"
  cluster-cidr:
  - "10.233.64.0/18"
  configure-cloud-routes:
  - "false"
  controllers:
  - "*"
  - "-ttl-controller"
  leader-elect:
  - "false"
  node-cidr-mask-size-ipv4:
  - "24"
  node-monitor-period:
  - "10s"
  service-cluster-ip-range:
  - "10.233.0.0/18"
