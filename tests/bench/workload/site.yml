- hosts: nodes
  gather_facts: false
  tasks:
    - template: {src: "{{ item }}.j2", dest: "{{ root }}/etc/{{ item }}"}
      loop: [proxy.env, kubelet.yaml, daemon.json]
    - template: {src: proxy.conf.j2, dest: "{{ root }}/etc/{{ item }}-proxy.conf"}
      loop: [docker, crio, kubelet]
    - lineinfile:
        path: "{{ root }}/etc/node"
        regexp: "^{{ item.key }}="
        line: "{{ item.key }}={{ item.value }}"
        create: true
      with_dict:
        OPTIONS: "--loglevel={{ log_level }}"
        NODE_IP: "{{ ip }}"
        NO_PROXY: "{{ bypass | join(',') }}"
    - template: {src: "{{ hosts_template | default('hosts.j2') }}", dest: "{{ root }}/etc/hosts"}
      when: fanout | bool
