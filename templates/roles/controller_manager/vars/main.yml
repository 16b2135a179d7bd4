noderender_default_flags:
  allocate-node-cidrs: ["{{ noderender.controller_manager.allocate_node_cidrs | string | lower }}"]
  cluster-cidr: ["{{ noderender.controller_manager.cluster_cidr }}"]
  configure-cloud-routes: ["{{ noderender.controller_manager.configure_cloud_routes | string | lower }}"]
  service-cluster-ip-range: ["{{ noderender.controller_manager.portal_net }}"]

noderender_controller_flags: >-
  {{ noderender_default_flags
     | combine(noderender.controller_manager.mask_args, noderender.controller_manager.extra_args) }}
