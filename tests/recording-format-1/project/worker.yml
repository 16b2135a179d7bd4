# The same command each time, with another answer.
- name: Count the workers so far
  shell: ls {{ root }} | wc -l
  register: count
- name: Write the worker's file
  copy: {dest: "{{ root }}/{{ worker }}.conf", content: "position={{ count.stdout }}\n", mode: "0644"}
