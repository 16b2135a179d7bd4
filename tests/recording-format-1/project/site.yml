- hosts: all
  tasks:
    - file: {path: "{{ root }}", state: directory}
    - name: Ask for a greeting
      command: echo hello {{ inventory_hostname }}
      register: greeting
    - name: Ask for each port
      command: expr {{ item }} + 8000
      loop: [80, 443]
      register: ports
    - name: Look for a missing program
      command: sh -c 'exit 3'
      register: probe
      failed_when: false
    - name: Look for a shell
      stat: {path: /bin/sh, follow: true, get_checksum: false, get_mime: false, get_attributes: false}
      register: shell
    - name: Print a secret
      command: echo {{ database_word }}
      register: printed
    - name: Say nothing
      command: echo whispered
      no_log: true
      register: quiet
    - name: Write the settings
      template: {src: app.conf.j2, dest: "{{ root }}/app.conf", mode: "0600"}
      notify: Note the change
    - include_tasks: worker.yml
      loop: [mail, jobs]
      loop_control: {loop_var: worker}
  handlers:
    - name: Note the change
      copy: {dest: "{{ root }}/changed", content: "yes\n", mode: "0644"}

- hosts: web1
  gather_facts: false
  tasks:
    - name: Ask the database
      command: echo {{ item.stdout }}0
      loop: "{{ ports.results }}"
      delegate_to: db1
      register: answers
    - name: Tell the database
      copy: {dest: "{{ hostvars.db1.root }}/clients", content: "{{ answers.results | map(attribute='stdout') | join(',') }}\n", mode: "0644"}
      delegate_to: db1
    - name: Read a file that no task wrote
      slurp: {src: /proc/sys/kernel/ostype}
      register: kernel
    - copy: {dest: "{{ root }}/kernel", content: "{{ kernel.content | b64decode | trim }}\n", mode: "0644"}
    - copy: {dest: "{{ root }}/database", content: "{{ hostvars.db1.greeting.stdout }}\n", mode: "0644"}
