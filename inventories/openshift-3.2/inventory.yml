# OpenShift Enterprise 3.2 behind a proxy: one master, and a node that is not a master.
# The plain node has no `openshift.master` facts, which is how Red Hat bug 1375031 came about.
OSEv3:
  children:
    masters:
      hosts:
        master.example.com:
          openshift_ip: 192.0.2.10
    nodes:
      hosts:
        master.example.com:
        node1.example.com:
          openshift_ip: 192.0.2.21
  vars:
    deployment_type: openshift-enterprise
    openshift_release: v3.2
    openshift_image_tag: v3.2.1.15

    openshift_http_proxy: http://proxy.example.com:3128
    openshift_https_proxy: http://proxy.example.com:3128
    openshift_no_proxy: 169.254.169.254
    # From `oc get service docker-registry`. Without it, pushes would go to the proxy.
    openshift_hosted_registry_clusterip: 172.30.124.220

    # A gathered fact, stated here so that Docker's OPTIONS can be written offline.
    ansible_selinux: {status: enabled}
