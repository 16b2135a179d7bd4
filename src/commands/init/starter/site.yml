- name: Configure the container runtime
  hosts: nodes
  gather_facts: false
  tasks:
    - name: Create the drop-in directory
      ansible.builtin.file:
        path: /etc/systemd/system/containerd.service.d
        state: directory
        mode: "0755"

    - name: Set the proxy
      ansible.builtin.template:
        src: http-proxy.conf.j2
        dest: /etc/systemd/system/containerd.service.d/http-proxy.conf
        mode: "0644"
      notify: Restart containerd

  handlers:
    - name: Restart containerd
      ansible.builtin.systemd_service:
        name: containerd
        state: restarted
        daemon_reload: true
