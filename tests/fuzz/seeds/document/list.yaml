apiVersion: v1
items:
- metadata: {name: a}
- {apiVersion: v1, kind: Service}
kind: PodList
