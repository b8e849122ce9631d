# Read-only roles for kubectl quota. Neither may list Secrets; permissions.md says why.
# kubectl-quota-audit is enough for audit, top and monitoring.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-quota-audit
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list]
  # The kinds that quotas usually count. Add any other that yours count, and drop those they do not.
  - apiGroups: [""]
    resources:
      [resourcequotas, pods, services, persistentvolumeclaims, configmaps, replicationcontrollers]
    verbs: [list]
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets, daemonsets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [list]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims, deviceclasses]
    verbs: [list]
---
# Bind this one as well for explain, snapshot and browse.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-quota-explain
rules:
  - apiGroups: [""]
    resources: [limitranges, events, nodes]
    verbs: [list]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    verbs: [list]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaimtemplates]
    verbs: [list]
