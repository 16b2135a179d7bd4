apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: federateddeployments.types.kubefed.io
spec:
  group: types.kubefed.io
  names:
    kind: FederatedDeployment
    plural: federateddeployments
  scope: Namespaced
  versions:
  - name: v1beta1
    served: true
    storage: true
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            properties:
              template: {type: object, x-kubernetes-preserve-unknown-fields: true}
              placement: {type: object, x-kubernetes-preserve-unknown-fields: true}
              overrides:
                type: array
                items: {type: object, x-kubernetes-preserve-unknown-fields: true}
              retainReplicas: {type: boolean}
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
