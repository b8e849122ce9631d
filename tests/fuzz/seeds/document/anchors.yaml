apiVersion: v1
kind: Pod
metadata: {name: web, labels: &labels {app: web, 1: yes}}
spec:
  containers:
  - &first
    name: app
    env: &env [{name: A, value: !!str 1}]
    resources: {requests: {cpu: 0.1, memory: 1e9}}
  - <<: [*first, *labels]
    args: *env
--- # next
---
apiVersion: v1
kind: ConfigMap
data:
  text: |
    two
    lines
numbers: [010, 0x1F, 0b11, 1_000, -.5, 99999999999999999999, ~, "a\0b", 1:30, !!float 1]
