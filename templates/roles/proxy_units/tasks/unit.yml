# A handler sees no loop item, so each service is named in a fact and restarted before the next.
- name: Name the service
  ansible.builtin.set_fact:
    noderender_unit: "{{ item }}"

- name: Make the service's drop-in directory
  ansible.builtin.file:
    path: "{{ noderender_units }}/{{ noderender_unit }}.service.d"
    state: directory
  when: noderender_has_proxy

- name: Write the service's proxy drop-in
  ansible.builtin.template:
    src: http-proxy.conf.j2
    dest: "{{ noderender_units }}/{{ noderender_unit }}.service.d/http-proxy.conf"
  when: noderender_has_proxy
  notify: Restart the proxied service

- name: Remove the service's proxy drop-in
  ansible.builtin.file:
    path: "{{ noderender_units }}/{{ noderender_unit }}.service.d/http-proxy.conf"
    state: absent
  when: not noderender_has_proxy
  notify: Restart the proxied service

- name: Restart the service if its drop-in changed
  ansible.builtin.meta: flush_handlers
