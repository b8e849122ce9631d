"""Short ways to write manifests. Keyword arguments go into the spec as they are."""

from .api import api_version_of


def manifest(kind, name, api_version=None, metadata=None, **fields):
    return {"apiVersion": api_version or api_version_of(kind), "kind": kind,
            "metadata": {"name": name, **(metadata or {})}, **fields}


def container(name="app", requests=None, limits=None, **fields):
    resources = {key: value for key, value in [("requests", requests), ("limits", limits)] if value}
    return {"name": name, "image": "registry.invalid/app:1", "resources": resources, **fields}


def pod_spec(requests=None, limits=None, **spec):
    return {"containers": [container(requests=requests, limits=limits)], **spec}


def pod(name, requests=None, limits=None, metadata=None, **spec):
    return manifest("Pod", name, metadata=metadata, spec=pod_spec(requests, limits, **spec))


def quota(name, hard, metadata=None, **spec):
    return manifest("ResourceQuota", name, metadata=metadata, spec={"hard": hard, **spec})


def scope_selector(scope, operator, *values):
    expression = {"scopeName": scope, "operator": operator}
    return {"matchExpressions": [{**expression, "values": list(values)} if values else expression]}


def claim_spec(size, **spec):
    return {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}, **spec}


def claim(name, size, metadata=None, **spec):
    return manifest("PersistentVolumeClaim", name, metadata=metadata, spec=claim_spec(size, **spec))


def service(name, service_type="ClusterIP", ports=1, **spec):
    entries = [{"name": f"port-{index}", "port": 8000 + index} for index in range(ports)]
    return manifest("Service", name, spec={"type": service_type, "ports": entries, **spec})


def limit_range(name, *limits):
    return manifest("LimitRange", name, spec={"limits": list(limits)})


def workload(kind, name, template_spec, **spec):
    """A Deployment, ReplicaSet, ReplicationController, StatefulSet or DaemonSet."""
    labels = {"app": name}
    selector = labels if kind == "ReplicationController" else {"matchLabels": labels}
    template = {"metadata": {"labels": labels}, "spec": template_spec}
    return manifest(kind, name, spec={"selector": selector, "template": template, **spec})


def deployment(name, replicas, requests=None, limits=None, **spec):
    return workload("Deployment", name, pod_spec(requests, limits), replicas=replicas, **spec)


def job_spec(template_spec, **spec):
    return {"template": {"spec": {**template_spec, "restartPolicy": "Never"}}, **spec}


def job(name, template_spec, metadata=None, **spec):
    return manifest("Job", name, metadata=metadata, spec=job_spec(template_spec, **spec))


def custom_resource_definition(kind, group, scope="Namespaced", **spec):
    plural = kind.lower() + "s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return manifest("CustomResourceDefinition", f"{plural}.{group}", spec={
        "group": group, "scope": scope, "names": {"kind": kind, "plural": plural},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}], **spec})


def owned_by(owner):
    """Metadata that makes a stored object the controller of a new one."""
    return {"ownerReferences": [{
        "apiVersion": owner["apiVersion"], "kind": owner["kind"], "controller": True,
        "name": owner["metadata"]["name"], "uid": owner["metadata"]["uid"]}]}
