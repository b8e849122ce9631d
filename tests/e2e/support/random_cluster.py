"""Fills a cluster with random objects and quotas, and has the real controller count them."""

import os
import time
from random import Random

from . import objects, random_objects, random_pods
from .waiting import wait_until

SEED = os.environ.get("QUOTA_TEST_SEED", "1")
GROUP = "counting.example.com"
LEGACY_COUNT_KEYS = ["configmaps", "secrets", "replicationcontrollers", "resourcequotas"]
COUNT_KEYS = ["count/configmaps", "count/secrets", "count/replicationcontrollers",
              "count/resourcequotas", "count/deployments.apps", "count/jobs.batch",
              "count/roles.rbac.authorization.k8s.io", f"count/widgets.{GROUP}"]
UNSERVED_KEYS = ["count/deployments", f"limits.{random_pods.GPU}", "count/nodes"]
DUMPED_KINDS = ["resourcequotas", "pods", "services", "persistentvolumeclaims", "configmaps",
                "secrets", "replicationcontrollers", "deployments", "jobs", "roles", "widgets"]
HELD = {"finalizers": ["example.com/held"]}


def add_pod(random, namespace, name):
    spec = random_pods.random_pod_spec(random)
    fate = random.choice(["pending"] * 4 + ["resizing"] * 4 + [
        "Running", "Unknown", "Succeeded", "Failed", "in grace", "past grace", "finalizing"])
    if fate.endswith("grace"):
        # Only a pod on a node is deleted gracefully.
        spec["nodeName"] = "lost"
    metadata = {"labels": {"team": random.choice("abc")}, **(HELD if fate == "finalizing" else {})}
    namespace.create(objects.manifest("Pod", name, metadata=metadata, spec=spec))
    if fate == "resizing":
        namespace.patch_status("Pod", name, random_pods.random_resize_status(random, spec))
    elif fate[0].isupper():
        namespace.patch_status("Pod", name, {"phase": fate})
    elif fate != "pending":
        namespace.delete("Pod", name, gracePeriodSeconds=86400 if fate == "in grace" else 1)


def add_service(random, namespace, name, node_ports):
    service = random_objects.random_service(random, name, node_ports)
    # Before 1.28 the server allocates from the whole range, and may have taken the fixed port.
    while "already allocated" in (reply := namespace.try_create(service)).message:
        service["spec"]["ports"][0]["nodePort"] = next(node_ports)
    reply.value()


def add_claim(random, namespace, name):
    namespace.create(random_objects.random_claim(random, name))
    namespace.patch_status("PersistentVolumeClaim", name,
                           random_objects.random_claim_status(random))
    if random.random() < 0.15:
        # The protection finalizer keeps it, since its controller is not running.
        namespace.delete("PersistentVolumeClaim", name)


def add_counted_objects(random, namespace):
    makers = [
        lambda name: objects.manifest("ConfigMap", name, metadata=HELD),
        lambda name: objects.manifest("Secret", name),
        lambda name: objects.manifest("Role", name),
        lambda name: objects.manifest("Widget", name, f"{GROUP}/v1"),
        lambda name: objects.deployment(name, 0),
        lambda name: objects.job(name, objects.pod_spec()),
        lambda name: objects.workload("ReplicationController", name, objects.pod_spec())]
    for make in makers:
        for index in range(random.randint(0, 2)):
            namespace.create(make(f"counted-{index}"))
    namespace.create(makers[0]("finalizing"))
    namespace.delete("ConfigMap", "finalizing")


def add_quota(random, namespace, name):
    other_keys = COUNT_KEYS + UNSERVED_KEYS + random_objects.DEVICE_KEYS
    scopes, keys = random_objects.random_quota_shape(random, namespace.cluster.minor, other_keys)
    keys = keys if scopes else keys + LEGACY_COUNT_KEYS
    chosen = random.sample(keys, len(keys) * 4 // 5)
    namespace.create(objects.quota(name, dict.fromkeys(chosen, "1P"), **scopes))


def fill_namespace(random, namespace, node_ports, has_devices):
    for index in range(24):
        add_pod(random, namespace, f"pod-{index}")
    for index in range(5):
        add_service(random, namespace, f"service-{index}", node_ports)
    for index in range(8):
        add_claim(random, namespace, f"claim-{index}")
    for index in range(3 if has_devices else 0):
        namespace.create(random_objects.random_resource_claim(random, f"devices-{index}"))
    add_counted_objects(random, namespace)
    for index in range(20):
        add_quota(random, namespace, f"quota-{index}")


def fill(cluster, seed, namespaces):
    """Leaves the controllers stopped, so the quotas have no status and refuse nothing."""
    cluster.controllers("stop")
    random, node_ports = Random(seed), random_objects.fixed_node_ports()
    cluster.define(objects.custom_resource_definition("Widget", GROUP))
    add_pod_classes(cluster)
    has_devices = cluster.api.request("GET", "/apis/resource.k8s.io/v1").ok
    for _ in range(namespaces):
        fill_namespace(random, cluster.namespace("random"), node_ports, has_devices)
    # One second of grace ends the charge after two, and the server's clock shows whole seconds.
    time.sleep(3)


def add_pod_classes(cluster):
    for manifest in random_pods.cluster_objects():
        cluster.api.create(manifest)
    # Admission reads classes from a cache, which gets them in the order of their creation.
    probe = objects.pod("probe", priorityClassName=list(random_pods.PRIORITY_CLASSES)[-1],
                        runtimeClassName=list(random_pods.OVERHEADS)[-1])
    namespace = cluster.namespace("probe")
    wait_until(lambda: namespace.try_create(probe, dryRun="All").ok, "admission to see classes")


def count(cluster, *controller_flags):
    """Runs the controller until every quota has its first status, and returns the quotas."""
    def counted():
        quotas = cluster.api.list("ResourceQuota")
        return all(quota["status"].get("hard") for quota in quotas) and quotas
    cluster.controllers("start", *controller_flags)
    quotas = wait_until(counted, "the controller to count every quota")
    cluster.controllers("stop")
    return quotas


def stored_usage(quotas):
    """status.used by (namespace, quota, resource), with None for a key that it lacks."""
    return {(quota["metadata"]["namespace"], quota["metadata"]["name"], key):
            quota["status"].get("used", {}).get(key)
            for quota in quotas for key in quota["spec"]["hard"]}
