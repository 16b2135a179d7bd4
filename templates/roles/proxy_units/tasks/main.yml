- name: Give services the proxy
  ansible.builtin.include_tasks: unit.yml
  loop: "{{ noderender.proxy_units }}"
