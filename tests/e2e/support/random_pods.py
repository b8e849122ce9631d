"""Random valid pods that use everything that bears on a pod's charge or scopes.

An older server drops the fields that it does not know, so the same pods serve every version.
"""

import math

from . import objects
from .quantities import value_of

PRIORITY_CLASSES = {"low": 10, "medium": 100, "high": 1000}
OVERHEADS = {"sandbox": {"cpu": "110m", "memory": "48Mi"}, "light": {"memory": "10M"}}
GPU = "example.com/gpu"

# Ascending, so that a later entry is always a valid limit for an earlier request.
AMOUNTS = {
    "cpu": ["0", "100u", "5m", "0.05", "100m", "250m", ".5", "0.7501", "1", "1.500", "2e0"],
    "memory": ["0", "0.1Ki", "1e6", "32Mi", "50M", "0.1Gi", "128974848", "256Mi", "1G", "1.5Gi"],
    "ephemeral-storage": ["0", "500k", "100Mi", "1E9", "2Gi"],
}
# For these a request must equal the limit.
FIXED_AMOUNTS = {"hugepages-2Mi": ["2Mi", "8Mi", "64Mi"], "hugepages-1Gi": ["1Gi"],
                 GPU: ["0", "1", "2"], "vendor.example.org/fpga": ["1", "3"]}

# Above the total of any pod's containers, as validation demands.
POD_LEVEL = {"requests": {"cpu": ["12", "12500m"], "memory": ["10Gi", "11G"]},
             "limits": {"cpu": ["13", "14.25"], "memory": ["12Gi", "14G"]}}


def cluster_objects():
    for name, value in PRIORITY_CLASSES.items():
        yield objects.manifest("PriorityClass", name, value=value)
    for name, overhead in OVERHEADS.items():
        yield objects.manifest("RuntimeClass", name, handler=name, overhead={"podFixed": overhead})


def random_resources(random, completeness):
    """Requests and limits. cpu and memory each have both with the chance of completeness."""
    requests, limits = {}, {}
    for name, amounts in AMOUNTS.items():
        low, high = sorted(random.choices(range(len(amounts)), k=2))
        complete = name != "ephemeral-storage" and random.random() < completeness
        shape = random.choice(["both", "both", "limit"] if complete else
                              ["both", "request", "limit", "none", "none"])
        if shape in ("both", "request"):
            requests[name] = amounts[low]
        if shape in ("both", "limit"):
            limits[name] = amounts[high]
    for name, amounts in FIXED_AMOUNTS.items():
        # Validation allows huge pages only beside cpu or memory.
        if random.random() < 0.1 and (name == GPU or "memory" in {**requests, **limits}):
            limits[name] = random.choice(amounts)
    return requests, limits


def random_containers(random, completeness):
    best_effort = random.random() < 0.15

    def container(name, **fields):
        if best_effort:
            return objects.container(name, limits=random.choice([{}, {GPU: "1"}, {"cpu": "0"}]),
                                     **fields)
        return objects.container(name, *random_resources(random, completeness), **fields)

    sidecar = {"restartPolicy": "Always"}
    return {"containers": [container(name) for name in ["web", "agent"][:random.randint(1, 2)]],
            "initContainers": [container(name, **random.choice([{}, sidecar]))
                               for name in ["unpack", "mesh", "check"][:random.randint(0, 3)]
                               if random.random() < 0.7]}


def random_pod_level(random):
    resources = {}
    for side, choices in POD_LEVEL.items():
        chosen = {name: random.choice(amounts) for name, amounts in choices.items()
                  if random.random() < 0.55}
        if chosen:
            resources[side] = chosen
    if len(resources.get("limits", {})) == 2 and random.random() < 0.4:
        resources["limits"]["hugepages-2Mi"] = "512Mi"
    return resources


def random_affinity(random):
    reach = random.choice([{}, {"namespaces": []}, {"namespaces": ["elsewhere"]},
                           {"namespaceSelector": {}},
                           {"namespaceSelector": {"matchLabels": {"team": "a"}}}])
    term = {"topologyKey": "zone", "labelSelector": {"matchLabels": {"app": "peer"}}, **reach}
    terms = random.choice([
        {"requiredDuringSchedulingIgnoredDuringExecution": [term]},
        {"preferredDuringSchedulingIgnoredDuringExecution": [
            {"weight": 5, "podAffinityTerm": term}]}])
    return {random.choice(["podAffinity", "podAntiAffinity"]): terms}


def round_cpu_up(spec):
    """The server totals a pod-level request before it rounds, and then finds it too small."""
    for container in spec["containers"] + spec["initContainers"]:
        for amounts in container["resources"].values():
            if "cpu" in amounts:
                amounts["cpu"] = f"{math.ceil(value_of(amounts['cpu']) * 1000)}m"


def random_pod_spec(random, completeness=0.3):
    spec = random_containers(random, completeness)
    optional = {
        "priorityClassName": (0.55, lambda: random.choice(list(PRIORITY_CLASSES))),
        "runtimeClassName": (0.25, lambda: random.choice(list(OVERHEADS))),
        "activeDeadlineSeconds": (0.3, lambda: 86400),
        "affinity": (0.35, lambda: random_affinity(random)),
        "resources": (0.15, lambda: random_pod_level(random)),
    }
    for field, (chance, make) in optional.items():
        if random.random() < chance:
            spec[field] = make()
    if "resources" in spec:
        round_cpu_up(spec)
    return spec


def random_container_status(random, container):
    def amounts():
        return {name: random.choice(AMOUNTS[name][2:]) for name in ("cpu", "memory")
                if random.random() < 0.8}
    status = {"name": container["name"], "image": container["image"], "imageID": "",
              "ready": False, "restartCount": 0}
    if random.random() < 0.8:
        status["resources"] = {"requests": amounts(), "limits": amounts()}
    if random.random() < 0.6:
        status["allocatedResources"] = amounts()
    return status


def random_resize_status(random, spec):
    """What a kubelet reports in the middle of an in-place resize."""
    status = {field: [random_container_status(random, each) for each in spec[source][::-1]]
              for field, source in [("containerStatuses", "containers"),
                                    ("initContainerStatuses", "initContainers")]}
    reason = random.choice([None, "Deferred", "Infeasible"])
    if reason:
        status["resize"] = reason
        status["conditions"] = [{"type": "PodResizePending", "status": "True", "reason": reason}]
    return status
