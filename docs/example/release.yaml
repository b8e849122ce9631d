# Two Deployments that a server dry run passes, and that do not fit namespace "mail" together.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: filter
spec:
  replicas: 2
  selector:
    matchLabels: {app: filter}
  template:
    metadata:
      labels: {app: filter}
    spec:
      containers:
      - name: app
        image: filter:1
        resources:
          requests: {cpu: 400m, memory: 512Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: webmail
spec:
  replicas: 3
  selector:
    matchLabels: {app: webmail}
  template:
    metadata:
      labels: {app: webmail}
    spec:
      containers:
      - name: app
        image: webmail:1
        resources:
          limits: {cpu: 300m, memory: 256Mi}
