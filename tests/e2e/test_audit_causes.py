"""Each kind of drift is staged on a real server, and must get its own cause."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import objects
from support.answers import audit, audit_rows, summary
from support.waiting import wait_until


@pytest.fixture
def one_pod(namespace):
    """A namespace whose quota "compute" has counted one pod of 300m."""
    namespace.create(objects.pod("worker", requests={"cpu": "300m"}))
    namespace.add_quota("compute", {"pods": "9", "requests.cpu": "4"}, used={"pods": "1"})
    return namespace


def test_a_healthy_quota_has_no_cause(one_pod):
    rows = audit(one_pod, expect=0)
    assert summary(rows["compute", "requests.cpu"]) == ("ok", None, "300m", "300m")
    assert (rows["compute", "requests.cpu"]["hard"], rows["compute", "pods"]["drift"]) == ("4", "0")


def test_another_spelling_of_the_same_value_is_not_drift(cluster, one_pod):
    with cluster.frozen():
        one_pod.store_used("compute", {"requests.cpu": "3e-1", "pods": "1000m"})
        assert {row["state"] for row in audit(one_pod, expect=0).values()} == {"ok"}


def test_sums_past_64_bits_are_exact(namespace):
    for index, size in enumerate(["9E", "9E", "9E", "1m"]):
        namespace.create(objects.pod(f"huge-{index}", requests={"ephemeral-storage": size}))
    total = "27000000000000000000001m"
    namespace.add_quota("disk", {"ephemeral-storage": "90E"}, used={"ephemeral-storage": total})
    rows = audit(namespace, expect=0)
    assert summary(rows["disk", "ephemeral-storage"]) == ("ok", None, total, total)


def test_failed_creates_are_traced_to_the_object(cluster, one_pod):
    one_pod.create(objects.pod("bystander", requests={"cpu": "70m"}))
    one_pod.await_used("compute", {"pods": "2"})
    with cluster.frozen():
        one_pod.leak(objects.pod("worker", requests={"cpu": "300m"}), times=3)
        row = audit(one_pod, expect=1)["compute", "requests.cpu"]
    assert summary(row) == ("drift", "ChargedNotStored", "1270m", "370m")
    assert row["drift"] == "900m"
    assert "worker" in row["cause"]["message"] and "bystander" not in row["cause"]["message"]


def test_an_excess_that_fits_no_object_blames_none(cluster, one_pod):
    with cluster.frozen():
        one_pod.store_used("compute", {"requests.cpu": "317m"})
        rows = audit(one_pod, expect=1)
    row = rows["compute", "requests.cpu"]
    assert summary(row) == ("drift", "ChargedNotStored", "317m", "300m")
    assert "worker" not in row["cause"]["message"] and "unknown" in row["cause"]["message"]
    assert rows["compute", "pods"]["state"] == "ok"


def test_stored_too_low(cluster, one_pod):
    with cluster.frozen():
        one_pod.store_used("compute", {"requests.cpu": "0"})
        row = audit(one_pod, expect=1)["compute", "requests.cpu"]
    assert summary(row) == ("drift", "StoredTooLow", "0", "300m")
    assert row["drift"] == "-300m"
    assert row["cause"]["effect"] and row["cause"]["remedy"]


def test_a_resize_that_the_controller_does_not_notice(cluster, one_pod):
    def report(allocated):
        one_pod.patch_status("Pod", "worker", {"containerStatuses": [{
            "name": "app", "image": "app", "imageID": "", "ready": True, "restartCount": 0,
            "resources": {"requests": {"cpu": "300m"}}, "allocatedResources": {"cpu": allocated}}]})
    report("300m")
    with cluster.frozen():
        report("800m")
        row = audit(one_pod, expect=1)["compute", "requests.cpu"]
    assert summary(row) == ("drift", "ResizeNotRecounted", "300m", "800m")
    assert "worker" in row["cause"]["message"]
    one_pod.await_used("compute", {"requests.cpu": "800m"})


def test_a_quota_without_status_enforces_nothing(cluster, namespace):
    with cluster.frozen():
        namespace.create(objects.quota("ban", {"pods": "0"}))
        namespace.create(objects.pod("trespasser"))
        row = audit(namespace, expect=1)["ban", "pods"]
    assert summary(row) == ("drift", "StatusHardMissing", None, "1")


def test_an_edited_limit_that_is_not_in_force(cluster, one_pod):
    with cluster.frozen():
        one_pod.patch("ResourceQuota", "compute", {"spec": {"hard": {"pods": "1"}}})
        assert one_pod.ask_admission(objects.pod("extra", requests={"cpu": "1m"})).ok
        rows = audit(one_pod, expect=1)
    assert summary(rows["compute", "pods"]) == ("drift", "StatusHardStale", "1", "1")
    assert rows["compute", "pods"]["hard"] == "1"
    assert rows["compute", "requests.cpu"]["state"] == "ok"


def test_a_removed_limit_that_is_still_in_force(cluster, one_pod):
    with cluster.frozen():
        one_pod.patch("ResourceQuota", "compute", {"spec": {"hard": {"requests.cpu": None}}})
        assert not one_pod.ask_admission(objects.pod("large", requests={"cpu": "5"})).ok
        row = audit(one_pod, expect=1)["compute", "requests.cpu"]
    assert (summary(row)[:2], row["hard"]) == (("drift", "StatusHardStale"), None)


def test_many_stale_quotas_point_to_the_controller(cluster):
    spaces = [cluster.namespace("stalled", labels={"test": "stalled"}) for _ in range(8)]
    for each in spaces:
        each.create(objects.pod("gone"))
        each.add_quota("pods", {"pods": "3"}, used={"pods": "1"})
    with cluster.frozen():
        for each in spaces:
            each.delete("Pod", "gone")
        rows = audit_rows(cluster.plugin("-A", "--namespace-selector", "test=stalled",
                                         "-o", "json", expect=1))
    assert [summary(row) for row in rows.values()] == [("drift", "ControllerStalled", "1", "0")] * 8


def test_the_printed_commands_repair_a_leak_and_leave_no_trace(cluster, namespace):
    settings = objects.manifest("ConfigMap", "settings")
    namespace.create(settings)
    namespace.add_quota("objects", {"configmaps": "99"}, used={"configmaps": "1"})

    def leaked():
        # The controller is running, and may still be busy with the new quota.
        namespace.leak(settings)
        return audit(namespace, expect=None)["objects", "configmaps"].get("cause")
    namespace.run_commands(wait_until(leaked, "a leak that stays")["commands"])
    wait_until(lambda: namespace.used("objects") == {"configmaps": "1"}, "the recount")
    namespace.await_counted("objects")
    assert list(audit(namespace, expect=0)) == [("objects", "configmaps")]


def test_fail_on_chooses_what_counts_as_a_finding(cluster, one_pod):
    one_pod.add_quota("tight", {"requests.cpu": "100m"}, used={"requests.cpu": "300m"})
    one_pod.add_quota("dead", {"count/deployments": "1"})
    for choice, code in [("drift", 0), ("over", 1), ("inert", 1), ("none", 0)]:
        one_pod.plugin("audit", "--fail-on", choice, expect=code)
    one_pod.plugin("audit", "compute", "--fail-on", "drift,inert,over", expect=0)
    with cluster.frozen():
        one_pod.store_used("compute", {"pods": "4"})
        one_pod.plugin("audit", "--fail-on", "none", expect=0)
        assert list(audit(one_pod, "compute", "--problems", expect=1)) == [("compute", "pods")]


def test_apis_that_are_gone_or_down_are_unchecked(start_cluster):
    cluster = start_cluster(controllers=["resourcequota"])
    namespace = cluster.namespace()
    gone, down = "count/relics.gone.example.com", "count/reports.down.example.com"
    cluster.define(objects.custom_resource_definition("Relic", "gone.example.com"))
    cluster.controllers("restart")
    namespace.add_quota("objects", {gone: "5", down: "5", "pods": "5"}, used={gone: "0"})
    cluster.api.delete("CustomResourceDefinition", "relics.gone.example.com")
    cluster.api.create(objects.manifest("APIService", "v1.down.example.com", spec={
        "group": "down.example.com", "version": "v1", "insecureSkipTLSVerify": True,
        "groupPriorityMinimum": 1, "versionPriority": 1,
        "service": {"namespace": namespace.name, "name": "absent"}}))

    def discovery_changed():
        groups = {each["name"] for each in cluster.api.request("GET", "/apis").body["groups"]}
        return "down.example.com" in groups and "gone.example.com" not in groups
    wait_until(discovery_changed, "discovery to change")
    rows = audit(namespace, expect=3)
    assert summary(rows["objects", gone]) == ("unchecked", "ApiGone", "0", None)
    assert summary(rows["objects", down]) == ("unchecked", "ApiDown", None, None)
    assert rows["objects", "pods"]["state"] == "ok"


def test_a_difference_that_never_holds_still_is_changing(cluster, namespace):
    namespace.add_quota("compute", {"pods": "1M"})
    finished = threading.Event()

    def keep_raising():
        for count in itertools.count(2):
            namespace.store_used("compute", {"pods": str(count)})
            if finished.is_set():
                return
    with cluster.frozen(), ThreadPoolExecutor(1) as pool:
        namespace.store_used("compute", {"pods": "1"})
        pool.submit(keep_raising)
        try:
            rows = audit(namespace, "--settle", "1s", expect=3)
        finally:
            finished.set()
    assert summary(rows["compute", "pods"])[:2] == ("changing", "StillChanging")
