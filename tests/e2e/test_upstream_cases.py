"""Known Kubernetes faults and features, each on a server of the version that has it."""

import pytest

from support import objects
from support.answers import (as_list, audit, explain_manifests, refusal_messages, server_reason,
                             summary)
from support.waiting import wait_until


def test_a_custom_resource_from_before_its_definition_until_it_is_counted(start_cluster):
    """kubernetes#64201"""
    cluster = start_cluster(controllers=["resourcequota"])
    namespace, key = cluster.namespace(), "count/backups.storage.example.com"
    backups = [objects.manifest("Backup", name, "storage.example.com/v1") for name in "abc"]
    namespace.add_quota("objects", {key: "2"})
    assert summary(audit(namespace, expect=0)["objects", key]) == (
        "inert", "UnknownKey", None, None)

    cluster.controllers("stop")
    cluster.define(objects.custom_resource_definition("Backup", "storage.example.com"))
    assert summary(audit(namespace, expect=1)["objects", key]) == (
        "drift", "NotCountedYet", None, "0")
    [explained] = explain_manifests(namespace, backups[:1], "--dry-run=client", expect=1)
    assert explained["refusals"][0]["reason"] == "StatusUnknown"
    assert refusal_messages(explained) == [server_reason(namespace.ask_admission(backups[0]))]

    cluster.controllers("start")
    namespace.await_used("objects", {key: "0"})
    cluster.admission.catch_up()
    namespace.create(backups[0])
    namespace.create(backups[1])
    namespace.await_used("objects", {key: "2"})
    assert summary(audit(namespace, expect=0)["objects", key]) == ("ok", None, "2", "2")
    [explained] = explain_manifests(namespace, backups[2:], "--dry-run=client", expect=1)
    assert refusal_messages(explained) == [server_reason(namespace.ask_admission(backups[2]))]


def test_a_claim_moves_through_volume_attributes_classes(namespace):
    """kubernetes/website#50082"""
    classes, kind = ["gold", "silver", "copper"], "PersistentVolumeClaim"
    for name in classes:
        namespace.add_quota(
            name, {"persistentvolumeclaims": "5", "requests.storage": "50Gi"},
            scopeSelector=objects.scope_selector("VolumeAttributesClass", "In", name))

    def want(name):
        namespace.patch(kind, "data", {"spec": {"volumeAttributesClassName": name}})

    def report(current, target=None):
        change = target and {"targetVolumeAttributesClassName": target, "status": "InProgress"}
        namespace.patch_status(kind, "data", {
            "phase": "Bound", "currentVolumeAttributesClassName": current,
            "modifyVolumeStatus": change})

    def assert_counted_in(*holding):
        expected = {name: {"persistentvolumeclaims": "1" if name in holding else "0",
                           "requests.storage": "2Gi" if name in holding else "0"}
                    for name in classes}
        for name, used in expected.items():
            namespace.await_used(name, used)
        assert {key: row["actual"] for key, row in audit(namespace, expect=0).items()} == {
            (name, key): value for name, used in expected.items() for key, value in used.items()}

    namespace.create(objects.claim("data", "2Gi", volumeAttributesClassName="gold"))
    report("gold")
    assert_counted_in("gold")
    want("silver")
    assert_counted_in("gold", "silver")
    report("gold", target="silver")
    want("copper")
    assert_counted_in("gold", "silver", "copper")
    report("silver", target="copper")
    assert_counted_in("silver", "copper")
    report("copper")
    assert_counted_in("copper")


@pytest.fixture(scope="module")
def older(new_cluster):
    with new_cluster("1.25.3") as cluster:
        yield cluster


@pytest.mark.parametrize("limits", [["256Mi", None], ["600Mi", "600Mi"], ["1Gi", "0.1Ki"]])
def test_a_limit_range_totals_a_pod_in_another_way_on_1_25(cluster, older, limits):
    pod = objects.manifest("Pod", "pair", spec={"containers": [
        objects.container(name, limits=limit and {"memory": limit})
        for name, limit in zip("ab", limits)]})
    answers = []
    for namespace in (older.namespace(), cluster.namespace()):
        namespace.create(objects.limit_range("total", {"type": "Pod", "max": {"memory": "1Gi"}}))
        reply = namespace.ask_admission(pod)
        answers.append([] if reply.ok else [server_reason(reply)])
        [explained] = explain_manifests(namespace, [pod], "--dry-run=client", expect=None)
        assert refusal_messages(explained) == answers[-1]
    assert answers[0] != answers[1]


def test_a_bare_priority_class_scope_is_stored_as_zero_on_1_25(older):
    """kubernetes#117677"""
    namespace = older.namespace()
    namespace.create(objects.pod("important", priorityClassName="system-cluster-critical"))
    namespace.create(objects.pod("ordinary"))
    namespace.add_quota("selector", {"pods": "9"}, used={"pods": "1"},
                        scopeSelector=objects.scope_selector("PriorityClass", "Exists"))
    namespace.add_quota("bare", {"pods": "9"}, scopes=["PriorityClass"])

    rows = audit(namespace, expect=1)
    assert summary(rows["selector", "pods"]) == ("ok", None, "1", "1")
    assert summary(rows["bare", "pods"]) == ("drift", "PriorityClassScopeBug", "0", "1")
    assert not rows["bare", "pods"]["cause"].get("commands"), "a recount makes this one worse"
    prose = namespace.plugin("audit", expect=1).prose
    for fact in ["117677", "1.24.14", "1.25.10", "1.26.5", "1.27.2", "scopeSelector"]:
        assert fact in prose


@pytest.fixture(scope="module")
def ancient(new_cluster):
    with new_cluster("1.9.8") as cluster:
        yield cluster


def test_uninitialized_objects_on_1_9(ancient):
    namespace = ancient.namespace()
    namespace.add_quota("pods", {"pods": "5"}, used={"pods": "0"})
    waiting = {"initializers": {"pending": [{"name": "setup.example.com"}]}}
    with ancient.frozen():
        namespace.create(objects.pod("first", metadata=waiting), includeUninitialized=1)
        namespace.create(objects.pod("second", metadata=waiting), includeUninitialized=1)
        assert namespace.list("Pod") == []
        assert summary(audit(namespace, expect=0)["pods", "pods"]) == ("ok", None, "2", "2")

        namespace.delete("Pod", "second")
        row = audit(namespace, expect=1)["pods", "pods"]
        assert (row["state"], row["stored"], row["actual"]) == ("drift", "2", "1")

    namespace.await_used("pods", {"pods": "0"})
    row = audit(namespace, expect=1)["pods", "pods"]
    assert summary(row) == ("drift", "Uninitialized", "0", "1")
    assert not row["cause"].get("commands"), "a recount is what dropped them"


def test_no_dry_run_goes_to_a_server_that_would_really_create(ancient):
    namespace = ancient.namespace()
    namespace.add_quota("objects", {"pods": "5", "services": "5"}, used={"pods": "0"})
    explained = explain_manifests(namespace, [objects.pod("a"), objects.service("b")], expect=0)
    assert [each["verdict"] for each in explained] == ["admitted", "admitted"]
    assert namespace.list("Pod") == namespace.list("Service") == []

    namespace.create(objects.pod("proof"), dryRun="All")
    assert wait_until(lambda: namespace.list("Pod"), "1.9 to ignore dryRun")


SERVICE_KEYS = ["services", "services.nodeports", "services.loadbalancers"]
SERVICES = [objects.service("new"), objects.service("new", "NodePort"),
            objects.service("new", "LoadBalancer"),
            objects.service("new", "LoadBalancer", allocateLoadBalancerNodePorts=False)]


def stage_service_quota(namespace, hard, used):
    """With the controllers frozen."""
    hard, used = ({key: str(value) for key, value, limit in zip(SERVICE_KEYS, values, hard)
                   if limit is not None} for values in (hard, used))
    namespace.create(objects.quota("network", hard))
    namespace.patch_status("ResourceQuota", "network", {"hard": hard, "used": used})


@pytest.mark.parametrize("hard, used, admitted", [
    ((None, 0, None), (2, 2, 0), "YNNY"),
    ((2, None, None), (3, 0, 0), "NNNN"),
    ((4, 2, None), (4, 2, 0), "NNNN"),
    ((4, 2, None), (5, 1, 0), "NNNN"),
    ((4, 2, None), (3, 2, 0), "YNNY"),
    ((4, 2, 1), (3, 2, 1), "YNNN"),
])
def test_the_node_port_table(cluster, namespace, hard, used, admitted):
    """kubernetes#97451"""
    with cluster.frozen():
        stage_service_quota(namespace, hard, used)
        for service, fits in zip(SERVICES, admitted):
            reply = namespace.ask_admission(service)
            assert reply.ok == (fits == "Y")
            [explained] = explain_manifests(namespace, [service], "--dry-run=client",
                                            expect=0 if reply.ok else 1)
            assert refusal_messages(explained) == ([] if reply.ok else [server_reason(reply)])


def test_a_zero_charge_is_refused_on_1_18(start_cluster):
    """kubernetes#97451"""
    namespace = start_cluster("1.18.8").namespace()
    namespace.create(objects.service("legacy", "NodePort", ports=2))
    namespace.add_quota("network", {"services.nodeports": "0"}, used={"services.nodeports": "2"})
    assert summary(audit(namespace, expect=0)["network", "services.nodeports"]) == (
        "ok", None, "2", "2")
    for service in SERVICES:
        [explained] = explain_manifests(namespace, [service], "--dry-run=client", expect=1)
        assert refusal_messages(explained) == [server_reason(namespace.ask_admission(service))]

    prose = namespace.plugin("explain", "-f", "-", stdin=as_list(SERVICES[:1]), expect=1).prose
    for fact in ["97451", "1.18.15", "1.19.7", "1.20.2"]:
        assert fact in prose
