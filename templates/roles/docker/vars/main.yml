# Each template's lines by name. A template that writes nothing gives null.
noderender_docker_proxy: "{{ dict((lookup('template', 'proxy.env.j2') or '') | split('\n') | select | map('split', '=', 1)) }}"
noderender_docker_options: "{{ dict((lookup('template', 'options.env.j2') or '') | split('\n') | select | map('split', '=', 1)) }}"
noderender_docker_unset: "{{ noderender_proxy_names | reject('in', noderender_docker_proxy) | join('|') }}"
