root: /tmp/noderender-sample/{{ inventory_hostname }}
