"""Fills a control plane with Deployments as Helm, their controllers and kubelets would leave them.

Only the quota controller may be running. The same seed gives the same objects.
"""

import base64
import random
from concurrent.futures import ThreadPoolExecutor

from support import objects

GROUP = "bench.example.com"
WHEN = "2026-03-02T08:00:00Z"
SIZES = [("50m", "96Mi"), ("200m", "256Mi"), ("300m", "750M"), ("1", "2Gi"), ("1500m", "3Gi")]
CONDITIONS = ["PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady",
              "PodScheduled"]


def noise(dice, length):
    return dice.randbytes(length // 2).hex()


def container(name, dice):
    cpu, memory = dice.choice(SIZES)
    probe = {"httpGet": {"path": "/health", "port": 8080}}
    return objects.container(
        name, {"cpu": cpu, "memory": memory}, {"cpu": "2", "memory": memory},
        env=[{"name": f"SETTING_{n}", "value": noise(dice, 20)} for n in range(dice.randint(3, 9))],
        ports=[{"containerPort": 8080}], livenessProbe=probe, readinessProbe=probe,
        volumeMounts=[{"name": "settings", "mountPath": "/etc/settings"}])


def pod_spec(name, dice):
    spec = {"containers": [container("app", dice)],
            "volumes": [{"name": "settings", "configMap": {"name": name}}]}
    if dice.random() < 0.3:
        spec["initContainers"] = [{**container("mesh", dice), "restartPolicy": "Always"}]
    if dice.random() < 0.25:
        spec["priorityClassName"] = "important"
    return spec


def running(spec, dice):
    def statuses(containers):
        return [{"name": each["name"], "image": each["image"], "ready": True, "restartCount": 0,
                 "imageID": f"sha256:{noise(dice, 64)}", "resources": each["resources"],
                 "containerID": f"containerd://{noise(dice, 64)}",
                 "allocatedResources": each["resources"]["requests"],
                 "state": {"running": {"startedAt": WHEN}}} for each in containers]
    return {"phase": "Running", "startTime": WHEN, "hostIP": "192.0.2.1", "podIP": "192.0.2.2",
            "conditions": [{"type": each, "status": "True", "lastTransitionTime": WHEN}
                           for each in CONDITIONS],
            "containerStatuses": statuses(spec["containers"]),
            "initContainerStatuses": statuses(spec.get("initContainers", []))}


def add_application(api, name, replicas, dice):
    spec = pod_spec(name, dice)
    deployment = api.create(objects.workload("Deployment", name, spec, replicas=replicas))
    revision = objects.workload("ReplicaSet", name, spec, replicas=replicas)
    revision["metadata"] = {"name": f"{name}-{noise(dice, 10)}", "labels": {"app": name},
                            **objects.owned_by(deployment)}
    revision = api.create(revision)
    counts = dict.fromkeys(["replicas", "readyReplicas", "availableReplicas"], replicas)
    api.patch_status("ReplicaSet", revision["metadata"]["name"], counts)
    api.patch_status("Deployment", name, {**counts, "updatedReplicas": replicas})
    for _ in range(replicas):
        metadata = {**objects.owned_by(revision), "annotations": {"checksum": noise(dice, 64)},
                    "labels": {"app": name, "team": api.namespace, "managed-by": "Helm"}}
        pod = f"{revision['metadata']['name']}-{noise(dice, 8)}"
        api.create(objects.manifest("Pod", pod, metadata=metadata,
                                    spec={**spec, "nodeName": f"node-{dice.randrange(400)}"}))
        api.patch_status("Pod", pod, running(spec, dice))
    secret = base64.b64encode(dice.randbytes(dice.choice([40, 40, 4000]))).decode()
    api.create(objects.manifest("Secret", name, data={"key": secret}))
    api.create(objects.manifest("ConfigMap", name, data={"settings": noise(dice, 2500)}))
    for share, extra in [(0.7, objects.service(name)), (0.3, objects.claim(name, "20Gi")),
                         (0.4, objects.manifest("Gadget", name, f"{GROUP}/v1"))]:
        if dice.random() < share:
            api.create(extra)


def add_quotas(api, pods):
    room = 2 * pods + 20
    important = objects.scope_selector("PriorityClass", "In", "important")
    for quota in [
        objects.quota("compute", {"pods": room, "requests.cpu": room, "limits.cpu": 3 * room,
                                  "requests.memory": f"{2 * room}Gi",
                                  "limits.memory": f"{2 * room}Gi", "requests.nvidia.com/gpu": 2}),
        objects.quota("objects", {
            "secrets": room, "configmaps": room, "services": room, "services.nodeports": 2,
            "services.loadbalancers": 1, "persistentvolumeclaims": room,
            "requests.storage": f"{10 * room}Gi", f"count/gadgets.{GROUP}": room}),
        objects.quota("important", {"pods": room, "requests.cpu": room}, scopeSelector=important),
    ]:
        api.create(quota)


def fill(cluster, namespaces, pods, seed=1):
    """Returns the number of pods in each namespace: a few are large, and most are small."""
    dice = random.Random(seed)
    names = [f"team-{number:03}" for number in range(namespaces)]
    drawn = dice.choices(names, [1 / (rank + 1) for rank in range(namespaces)], k=pods)
    sizes = {name: drawn.count(name) for name in names}
    cluster.api.create(objects.manifest("PriorityClass", "important", value=1000))
    cluster.define(objects.custom_resource_definition("Gadget", GROUP))
    applications = []
    for namespace, left in sizes.items():
        cluster.api.create(objects.manifest("Namespace", namespace))
        while left:
            replicas = min(left, dice.choice([1, 2, 3, 3, 4, 6, 10, 25]))
            applications.append((cluster.api.within(namespace), f"app-{left}", replicas,
                                 random.Random(dice.random())))
            left -= replicas
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda application: add_application(*application), applications))
        list(pool.map(lambda name: add_quotas(cluster.api.within(name), sizes[name]), names))
    return sizes
