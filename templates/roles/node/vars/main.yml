noderender_node_service: "{{ noderender.service_type }}-node"
# The template's lines by name, so that of two with one name only the later is written.
noderender_node_lines: "{{ dict(lookup('template', 'node.env.j2') | split('\n') | select | map('split', '=', 1)) }}"
noderender_node_unset: "{{ noderender_proxy_names | reject('in', noderender_node_lines) | join('|') }}"
