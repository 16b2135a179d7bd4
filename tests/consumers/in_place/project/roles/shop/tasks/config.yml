- name: Write {{ port }}
  template: {src: shop.j2, dest: "{{ root }}/shop.conf", mode: "0640", validate: "grep -q hello %s"}
  vars: {weak: task, strong: task}
  notify: shop
- {copy: {dest: "{{ site_path }}", content: "{{ item }}\n"}, loop: "{{ sites }}", notify: sites, tags: sites}
- {command: never, when: false, notify: never}
- import_tasks: sub/nested.yml
  vars: {line: "PORT={{ port }}"}
- include_tasks: sub/included.yml
  loop: [one]
- {copy: {dest: "{{ root }}/hidden", content: hunter2}, no_log: true, notify: []}
