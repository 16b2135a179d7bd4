# A federated namespace lives inside the namespace that it describes.
noderender_federated_scope: "{{ 'Namespaced' if item.key == 'namespaces' else item.value.scope }}"
