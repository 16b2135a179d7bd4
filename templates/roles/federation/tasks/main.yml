- name: Make the directory of federated types
  ansible.builtin.file:
    path: "{{ noderender_root }}/etc/kubernetes/federation"
    state: directory

- name: Write each federated type
  ansible.builtin.template:
    src: type.yaml.j2
    dest: "{{ noderender_root }}/etc/kubernetes/federation/{{ item.key }}.yaml"
  loop: "{{ noderender.federated_types | dict2items }}"

- name: Write the CRD of each federated type
  ansible.builtin.template:
    src: crd.yaml.j2
    dest: "{{ noderender_root }}/etc/kubernetes/federation/federated{{ item.value.plural }}.types.kubefed.io.yaml"
  loop: "{{ noderender.federated_types | dict2items }}"
