openshift_deployment_type: openshift-enterprise
openshift_release: "3.11"
openshift_image_tag: v3.11.318
openshift_master_cluster_hostname: api.example.com

openshift_use_crio: true
openshift_use_crio_only: true
openshift_cloudprovider_kind: openstack

proxy_host: proxy.example.com
openshift_http_proxy: "http://{{ proxy_host }}:3128"
openshift_https_proxy: "{{ openshift_http_proxy }}"
openshift_no_proxy:
  - .corp.example.com
  - registry.example.com
