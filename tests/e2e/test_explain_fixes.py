"""Every change that explain suggests is applied, and the real server must then admit the object."""

import copy
import re
from random import Random

import pytest

from support import objects, random_pods
from support.answers import explain, explain_manifests
from support.quantities import quantity_of, value_of
from support.random_cluster import SEED
from support.waiting import wait_until


def edited(manifest, edits):
    """Applies edits, whose paths look like spec.containers[0].resources.limits.example.com/gpu."""
    manifest = copy.deepcopy(manifest)
    for edit in edits:
        head, resource = re.fullmatch(r"(.*?(?:requests|limits|$))\.?(.*)", edit["path"]).groups()
        steps = [int(step) if step.isdigit() else step for step in re.findall(r"\w+", head)]
        *parents, last = steps + ([resource] if resource else [])
        target = manifest
        for step in parents:
            target = target[step] if isinstance(step, int) else target.setdefault(step, {})
        plain = {"false": False}.get(edit["value"], edit["value"])
        target[last] = int(plain) if not resource and edit["value"].isdigit() else plain
    return manifest


def test_edits_get_random_pods_admitted(cluster, record_property):
    random, namespace = Random(SEED), cluster.namespace()
    namespace.create(objects.limit_range("defaults", {
        "type": "Container", "default": {"cpu": "2", "memory": "2Gi"}, "min": {"cpu": "5m"}}))
    namespace.add_quota("compute", {"requests.cpu": "900m", "limits.memory": "1700Mi"})
    cluster.admission.catch_up()
    tried = 0
    for _ in range(40):
        pod = objects.manifest("Pod", "random", spec=random_pods.random_containers(random, 0.5))
        [explained] = explain_manifests(namespace, [pod], "--dry-run=client", expect=None)
        for fix in (each for each in explained["fixes"] if each["edits"]):
            assert not namespace.try_create(pod, dryRun="All").ok
            reply = namespace.try_create(edited(pod, fix["edits"]), dryRun="All")
            assert reply.ok, (pod, fix, reply.message)
            tried += 1
    record_property("edits", tried)
    assert tried >= 10


@pytest.mark.parametrize("hard, manifest", [
    ({"requests.cpu": "1"}, objects.pod("a", limits={"cpu": "1250m"})),
    ({"requests.example.com/gpu": "2"}, objects.pod("a", limits={"example.com/gpu": "4"})),
    ({"requests.storage": "5Gi"}, objects.claim("a", "8Gi")),
    ({"services.nodeports": "1"}, objects.service("a", "LoadBalancer", ports=2)),
], ids=["cpu", "gpu", "storage", "node ports"])
def test_either_edit_the_object_or_raise_the_quota_by_just_enough(namespace, hard, manifest):
    namespace.add_quota("tight", hard)
    assert not namespace.ask_admission(manifest).ok
    [explained] = explain_manifests(namespace, [manifest], expect=1)
    edit, raise_limit = explained["fixes"]
    assert namespace.ask_admission(edited(manifest, edit["edits"])).ok

    namespace.run_commands(raise_limit["commands"])
    wait_until(lambda: namespace.ask_admission(manifest).ok, "the raised limit to admit it")
    [(key, raised)] = namespace.status("tight")["hard"].items()
    less = value_of(raised) - value_of("1m" if key.endswith("cpu") else "1")
    namespace.patch("ResourceQuota", "tight", {"spec": {"hard": {key: quantity_of(less)}}})
    wait_until(lambda: not namespace.ask_admission(manifest).ok, "a lower limit to refuse it")


def test_one_raise_makes_room_for_a_whole_bundle(namespace):
    namespace.add_quota("compute", {"requests.cpu": "1", "pods": "2"})
    namespace.add_quota("storage", {"requests.storage": "1Gi"})
    database = objects.workload(
        "StatefulSet", "database", objects.pod_spec({"cpu": "300m"}), replicas=2,
        podManagementPolicy="Parallel",
        volumeClaimTemplates=[{"metadata": {"name": "data"}, "spec": objects.claim_spec("1.5Gi")}])
    bundle = [objects.deployment("web", 3, {"cpu": "400m"}), database]
    explained = explain_manifests(namespace, bundle, expect=1)
    namespace.run_commands(explained[0]["fixes"][-1]["commands"])
    wait_until(lambda: namespace.status("storage")["hard"] == {"requests.storage": "3Gi"}
               and namespace.status("compute")["hard"] == {"requests.cpu": "1800m", "pods": "5"},
               "the new limits")
    namespace.cluster.admission.catch_up()
    for manifest in bundle:
        namespace.create(manifest)
    namespace.await_pods(5)


@pytest.mark.parametrize("choice", ["lower", "run only", "raise"])
def test_each_command_unblocks_a_live_deployment(namespace, choice):
    namespace.add_quota("compute", {"requests.cpu": "1"})
    namespace.cluster.admission.catch_up()
    namespace.create(objects.deployment("web", 4, {"cpu": "400m"}))
    namespace.await_pods(2)
    namespace.await_event("FailedCreate", "quota")
    [explained] = explain(namespace, "deploy/web", expect=1)
    [fix] = [each for each in explained["fixes"] if each["description"].startswith(choice)]
    namespace.run_commands(fix["commands"])

    def rolled_out():
        namespace.mark_ready(namespace.list("Pod"))
        deployment = namespace.get("Deployment", "web")
        return {deployment["status"].get(field) for field in (
            "replicas", "updatedReplicas", "readyReplicas")} == {deployment["spec"]["replicas"]}
    wait_until(rolled_out, "every replica to run the present template")
    explain(namespace, "deploy/web", expect=0)
