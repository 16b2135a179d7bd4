noderender_master_file: "{{ noderender_root }}/etc/sysconfig/{{ noderender.service_type }}-master"
noderender_listen: "--listen={{ 'https' if openshift.master.api_use_ssl else 'http' }}://{{ openshift.master.bind_addr }}"
noderender_api_env_vars: "{{ openshift.master.api_env_vars | default({}) }}"
noderender_controllers_env_vars: "{{ openshift.master.controllers_env_vars | default({}) }}"
