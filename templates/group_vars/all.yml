# Put before every path, to try the playbook in a scratch directory. Nothing is restarted unless it is empty.
noderender_root: ""

noderender_units: "{{ noderender_root }}/etc/systemd/system"
noderender_has_proxy: "{{ noderender.http_proxy is not none or noderender.https_proxy is not none }}"

# The names that an edited file loses when its template gives them no value.
noderender_proxy_names: >-
  {{ ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY']
     + (['http_proxy', 'https_proxy', 'no_proxy'] if noderender.proxy_lowercase else []) }}
