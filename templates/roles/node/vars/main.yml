noderender_node_service: "{{ noderender.service_type }}-node"
# The template's lines by name, so that of two with one name only the later is written.
noderender_node_lines: "{{ dict(lookup('template', 'node.env.j2') | split('\n') | select | map('split', '=', 1)) }}"
noderender_node_aws_names: "{{ ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY'] if noderender.node.uses_instance_profile else [] }}"
noderender_node_unset: "{{ (noderender_proxy_names + noderender_node_aws_names) | reject('in', noderender_node_lines) | join('|') }}"
