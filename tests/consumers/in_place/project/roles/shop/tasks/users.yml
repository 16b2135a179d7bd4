- copy: {dest: "{{ root }}/login", content: x}
- copy: {dest: "{{ root }}/root", content: x, validate: "sh -c 'test -n \"$SUDO_USER\"' %s"}
  become: true
- {copy: {dest: "{{ root }}/nobody", content: x}, become: true, become_user: nobody}
