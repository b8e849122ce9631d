"""Random services, claims and quotas."""

from . import objects
from .random_pods import GPU, PRIORITY_CLASSES

STORAGE_CLASSES = ["fast", "slow"]
ATTRIBUTES_CLASSES = ["gold", "silver", "copper"]
DEVICE_CLASSES = ["gpu.example.com", "nic.example.com"]
CLAIM_SIZES = ["1500m", "1e6", "0.1Gi", "500M", "1Gi", "2.5Gi", "4G"]
BETA_CLASS = "volume.beta.kubernetes.io/storage-class"

COMPUTE_KEYS = [prefix + name for prefix in ("", "requests.", "limits.")
                for name in ("cpu", "memory")]
SCOPED_POD_KEYS = ["pods", "count/pods", f"requests.{GPU}", "requests.vendor.example.org/fpga"]
UNSCOPED_POD_KEYS = ["ephemeral-storage", "requests.ephemeral-storage", "limits.ephemeral-storage",
                     "hugepages-2Mi", "requests.hugepages-2Mi", "requests.hugepages-1Gi"]
SERVICE_KEYS = ["services", "count/services", "services.nodeports", "services.loadbalancers"]
CLAIM_KEYS = ["persistentvolumeclaims", "count/persistentvolumeclaims", "requests.storage"] + [
    f"{name}.storageclass.storage.k8s.io/{key}" for name in STORAGE_CLASSES
    for key in ("persistentvolumeclaims", "requests.storage")]
DEVICE_KEYS = [f"{name}.deviceclass.resource.k8s.io/devices" for name in DEVICE_CLASSES]

OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist"]
POD_SCOPE_CHOICES = [["BestEffort", "NotBestEffort"], ["Terminating", "NotTerminating"],
                     ["CrossNamespacePodAffinity"], ["PriorityClass"], ["PriorityClass"]]

# Fixed ports come from the low end of the range, which the server allocates last.
NODE_PORT_FLAG = "--service-node-port-range=20000-32767"


def fixed_node_ports():
    return iter(range(20000, 20128))


def random_service(random, name, node_ports):
    """node_ports yields numbers that no other service has."""
    service_type = random.choice(["ClusterIP", "ExternalName", "NodePort"] + ["LoadBalancer"] * 2)
    service = objects.service(name, service_type, random.randint(1, 3))
    spec = service["spec"]
    if service_type == "ExternalName":
        spec["externalName"] = "elsewhere.invalid"
    if service_type == "LoadBalancer":
        spec["externalTrafficPolicy"] = random.choice(["Cluster", "Local"])
        if random.random() < 0.6:
            spec["allocateLoadBalancerNodePorts"] = random.random() < 0.25
    if service_type in ("NodePort", "LoadBalancer") and random.random() < 0.3:
        spec["ports"][0]["nodePort"] = next(node_ports)
    return service


def random_claim(random, name):
    claim = objects.claim(name, random.choice(CLAIM_SIZES))
    if random.random() < 0.7:
        claim["spec"]["storageClassName"] = random.choice([*STORAGE_CLASSES, *STORAGE_CLASSES, ""])
    elif random.random() < 0.5:
        claim["metadata"]["annotations"] = {BETA_CLASS: random.choice([*STORAGE_CLASSES, ""])}
    if random.random() < 0.6:
        claim["spec"]["volumeAttributesClassName"] = random.choice(ATTRIBUTES_CLASSES)
    return claim


def random_claim_status(random):
    status = {"phase": random.choice(["Pending", "Bound", "Lost"]), "capacity": {"storage": "9Gi"}}
    if random.random() < 0.5:
        status["allocatedResources"] = {"storage": random.choice(CLAIM_SIZES)}
    if random.random() < 0.4:
        status["currentVolumeAttributesClassName"] = random.choice(ATTRIBUTES_CLASSES)
    if random.random() < 0.3:
        status["modifyVolumeStatus"] = {
            "status": "InProgress",
            "targetVolumeAttributesClassName": random.choice(ATTRIBUTES_CLASSES)}
    return status


def random_resource_claim(random, name):
    def devices():
        amount = random.choice([{}, {"count": 2}, {"count": 5}, {"allocationMode": "All"}])
        return {"deviceClassName": random.choice(DEVICE_CLASSES), **amount}

    def request(index):
        if random.random() < 0.6:
            return {"name": f"request-{index}", "exactly": devices()}
        return {"name": f"request-{index}",
                "firstAvailable": [{"name": each, **devices()} for each in "abc"]}
    requests = [request(index) for index in range(random.randint(1, 3))]
    return objects.manifest("ResourceClaim", name, spec={"devices": {"requests": requests}})


def class_expression(random, scope, names):
    expression = {"scopeName": scope, "operator": random.choice(OPERATORS)}
    if expression["operator"] in ("In", "NotIn"):
        expression["values"] = random.sample(list(names), random.randint(1, 2))
    return expression


def place_scopes(random, expressions, bare_priority_class):
    """Writes each expression into spec.scopes or spec.scopeSelector."""
    scopes, selected = [], []
    for expression in expressions:
        name = expression["scopeName"]
        may_be_bare = name != "PriorityClass" or bare_priority_class
        if expression["operator"] == "Exists" and may_be_bare and random.random() < 0.6:
            scopes.append(name)
        else:
            selected.append(expression)
    return {"scopes": scopes, "scopeSelector": {"matchExpressions": selected} if selected else None}


def random_pod_scopes(random):
    """Scope expressions, and the keys that validation allows under them."""
    names = [random.choice(choices)
             for choices in random.sample(POD_SCOPE_CHOICES, random.choice([1, 1, 2]))]
    expressions = [class_expression(random, name, PRIORITY_CLASSES) if name == "PriorityClass"
                   else {"scopeName": name, "operator": "Exists"} for name in names]
    return expressions, SCOPED_POD_KEYS + ([] if "BestEffort" in names else COMPUTE_KEYS)


def random_quota_shape(random, minor, other_keys=()):
    """The scope fields of a quota that this minor version accepts, and keys that may go with them.

    other_keys hold a slash, and so pass validation under any scope.
    """
    choice = random.random()
    if choice < 0.3:
        return {}, [*COMPUTE_KEYS, *SCOPED_POD_KEYS, *UNSCOPED_POD_KEYS, *SERVICE_KEYS,
                    *CLAIM_KEYS, *other_keys]
    if choice < 0.5 and minor >= 33:
        expressions = [class_expression(random, "VolumeAttributesClass", ATTRIBUTES_CLASSES)]
        keys = CLAIM_KEYS
    else:
        expressions, keys = random_pod_scopes(random)
    # Up to 1.27 the controller miscounts scopes: [PriorityClass], which has a test of its own.
    scopes = place_scopes(random, expressions, bare_priority_class=minor >= 28)
    return scopes, keys + random.sample(other_keys, min(1, len(other_keys)))
