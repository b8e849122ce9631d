"""How many pods we say fit, against how many the real controllers manage to create."""

import collections
from random import Random

import pytest

from support import objects, random_cluster, random_pods, random_requests
from support.answers import as_list, explain, explain_manifests, fit, refusal_messages
from support.random_cluster import SEED
from support.waiting import wait_until

KINDS = ["Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job"]
NODES = {"a-1": "a", "a-2": "a", "a-3": "a", "b-1": "b", "b-2": "b"}
TAINT = {"key": "reserved", "effect": "NoSchedule"}


@pytest.fixture(scope="module")
def cluster(new_cluster):
    """With nodes, which would change what other tests see. b-2 has a taint."""
    with new_cluster() as own:
        random_cluster.add_pod_classes(own)
        for name, zone in NODES.items():
            own.api.create(objects.manifest("Node", name, metadata={"labels": {"zone": zone}}))
            own.api.patch("Node", name, {"spec": {"taints": [TAINT] if name == "b-2" else []}})
        yield own


def random_workload(random, kind):
    template = random_pods.random_pod_spec(random, completeness=0.95)
    replicas = random.randint(1, 7)
    if kind == "Job":
        completions = random.choice([{}, {"completions": random.randint(1, 7)}])
        return objects.job("work", template, parallelism=replicas, **completions)
    # Validation keeps a deadline from pods that run for ever.
    template.pop("activeDeadlineSeconds", None)
    if kind == "DaemonSet":
        template["nodeSelector"] = random.choice([{}, {"zone": "a"}, {"zone": "b"}])
        template["tolerations"] = random.choice([[], [{"operator": "Exists"}]])
        return objects.workload(kind, "work", template)
    workload = objects.workload(kind, "work", template, replicas=replicas)
    if kind == "StatefulSet":
        workload["spec"]["podManagementPolicy"] = random.choice(["Parallel", "OrderedReady"])
        workload["spec"]["volumeClaimTemplates"] = [
            {"metadata": {"name": "data"}, "spec": objects.claim_spec("1Gi")}]
    return workload


def random_tenant(random, cluster):
    namespace = cluster.namespace("workload")
    if random.random() < 0.4:
        namespace.create(objects.limit_range(
            "defaults", {"type": "Container", **random_requests.CONTAINER_LIMITS[0]}))
    keys = random.sample(["pods", "requests.cpu", "limits.cpu", "requests.memory"], 2)
    namespace.add_quota("all", {key: random_requests.random_limit(random, key)
                                for key in [*keys, "requests.storage"]})
    return namespace


def finished(namespace, wanted):
    """Whether the controller has made all its pods or been refused. Ordered ones are let on."""
    events = namespace.list("Event", fieldSelector="reason=FailedCreate")
    refused = any("forbidden" in each["message"] or "invalid" in each["message"] for each in events)
    pods = namespace.list("Pod")
    namespace.mark_ready(pod for pod in pods if pod["metadata"]["ownerReferences"][0]["kind"]
                         == "StatefulSet")
    return refused or len(pods) >= wanted


def test_fit_is_what_the_controllers_create(cluster, record_property):
    random = Random(SEED)
    tenants = [(random_tenant(random, cluster), random_workload(random, kind))
               for kind in KINDS for _ in range(10)]
    for namespace, workload in tenants:
        workload["metadata"]["namespace"] = namespace.name
    cluster.admission.catch_up()
    predictions = cluster.plugin("explain", "-f", "-", "--dry-run=client", "-o", "json",
                                 stdin=as_list(each for _, each in tenants)).json()["objects"]
    assert len(predictions) == len(tenants)
    for namespace, workload in tenants:
        namespace.create(workload)

    outcomes = collections.Counter()
    for (namespace, workload), predicted in zip(tenants, predictions):
        fitting, wanted = fit(predicted)
        wait_until(lambda: finished(namespace, wanted) and len(namespace.list("Pod")) >= fitting,
                   f"{workload} to get the pods of {predicted}", timeout=60)
        assert predicted["verdict"] == ("admitted" if fitting == wanted else "refused")
        outcomes["all" if fitting == wanted else "some" if fitting else "none"] += 1
    record_property("outcomes", dict(outcomes))
    assert min(outcomes[each] for each in ("all", "some", "none")) >= 5, outcomes

    for (namespace, workload), predicted in zip(tenants, predictions):
        assert len(namespace.list("Pod")) == predicted["replicas"]["fit"], (workload, predicted)
        [live] = explain(namespace, f"{workload['kind']}/work", "--dry-run=client", expect=None)
        assert (live["verdict"], fit(live)) == (predicted["verdict"], fit(predicted))
        # One workload is read by name and selector, and two from the namespace's lists.
        listed, _ = explain(namespace, workload["kind"], "work", "work", "--dry-run=client",
                            expect=None)
        assert {**listed, "notes": None} == {**live, "notes": None}


@pytest.mark.parametrize("kind, names", [
    ("Deployment", ["deploy", "deployments.apps"]), ("ReplicaSet", ["rs"]),
    ("ReplicationController", ["rc"]), ("StatefulSet", ["sts"]), ("DaemonSet", ["ds"])])
def test_kubectls_short_names(namespace, kind, names):
    namespace.add_quota("none", {"pods": "0"})
    namespace.create(objects.workload(kind, "work", objects.pod_spec()))
    for name in names:
        [explained] = explain(namespace, f"{name}/work", expect=1)
        assert (explained["kind"], explained["replicas"]["fit"]) == (kind, 0)


def test_an_ephemeral_volumes_claim_is_charged(namespace):
    namespace.add_quota("storage", {"requests.storage": "5Gi"})
    volume = {"name": "scratch",
              "ephemeral": {"volumeClaimTemplate": {"spec": objects.claim_spec("2Gi")}}}
    workload = objects.workload("Deployment", "cache", objects.pod_spec(volumes=[volume]),
                                replicas=3)
    [predicted] = explain_manifests(namespace, [workload], expect=1)
    # The third pod is created, and then waits for a claim that is refused.
    assert fit(predicted) == (3, 3)

    namespace.create(workload)
    assert refusal_messages(predicted)[0] in namespace.await_event("FailedBinding", "quota")
    namespace.await_pods(3)
    wait_until(lambda: len(namespace.list("PersistentVolumeClaim")) == 2, "two claims")
    [live] = explain(namespace, "deploy/cache", expect=1)
    assert refusal_messages(live) == refusal_messages(predicted)


def test_the_replica_set_of_a_deployment_is_charged(namespace):
    namespace.add_quota("objects", {"count/replicasets.apps": "0"})
    [predicted] = explain_manifests(namespace, [objects.deployment("web", 2)], expect=1)
    assert fit(predicted) == (0, 2)
    namespace.create(objects.deployment("web", 2))
    assert refusal_messages(predicted)[0] in namespace.await_event("ReplicaSetCreateError", "quota")
    [live] = explain(namespace, "deploy/web", expect=1)
    assert refusal_messages(live) == refusal_messages(predicted)


def test_a_manifest_is_charged_net_of_the_pods_that_exist(namespace):
    namespace.add_quota("compute", {"requests.cpu": "1"})
    namespace.create(objects.deployment("web", 4, {"cpu": "200m"}))
    namespace.await_pods(4)
    for replicas, fitting in [(2, 2), (4, 4), (5, 5), (6, 5)]:
        [predicted] = explain_manifests(
            namespace, [objects.deployment("web", replicas, {"cpu": "200m"})],
            expect=0 if fitting == replicas else 1)
        assert fit(predicted) == (fitting, replicas)


def test_explain_alone_finds_what_is_blocked_now_and_nothing_else(cluster):
    blocked, healthy = cluster.namespace("blocked"), cluster.namespace("healthy")
    for namespace in (blocked, healthy):
        namespace.add_quota("compute", {"requests.cpu": "1"})
        namespace.create(objects.deployment("small", 1, {"cpu": "100m"}))
        namespace.await_pods(1)
    blocked.create(objects.deployment("large", 3, {"cpu": "400m"}))
    blocked.await_pods(3)
    blocked.create(objects.job("nightly", objects.pod_spec({"cpu": "300m"})))
    blocked.await_event("FailedCreate", "nightly")

    expected = [("Deployment", "large", 2), ("Job", "nightly", 0)]
    everywhere = cluster.plugin("explain", "-A", "-o", "json", expect=1).json()["objects"]
    for found in (explain(blocked, expect=1),
                  [each for each in everywhere if each["namespace"] == blocked.name]):
        assert sorted((each["kind"], each["name"], each["replicas"]["fit"])
                      for each in found) == expected
    assert explain(healthy, expect=0) == []


def test_a_stale_failure_is_checked_against_the_present(cluster, namespace):
    namespace.add_quota("pods", {"pods": "0"})
    namespace.create(objects.deployment("web", 2))
    namespace.await_event("FailedCreate", "quota")
    with cluster.frozen():
        raised = {"hard": {"pods": "5"}}
        namespace.patch("ResourceQuota", "pods", {"spec": raised})
        namespace.patch_status("ResourceQuota", "pods", raised)
        cluster.admission.catch_up()
        [explained] = explain(namespace, expect=0)
        assert (explained["name"], explained["verdict"]) == ("web", "admitted")
        assert "retr" in namespace.plugin("explain", expect=0).prose
    namespace.await_pods(2)
