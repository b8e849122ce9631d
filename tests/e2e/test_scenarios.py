"""Trouble that people have reported in public, restaged. Each names where it was reported."""

import re

from support import objects
from support.answers import (as_list, audit, explain, explain_manifests, fit, refusal_messages,
                             server_reason, summary)
from support.waiting import wait_until


def refused_as_by_the_server(namespace, manifest):
    """Returns the one refusal, and the text that a person would read."""
    reason = server_reason(namespace.ask_admission(manifest))
    for dry_run in ("client", "server"):
        [explained] = explain_manifests(namespace, [manifest], f"--dry-run={dry_run}", expect=1)
        assert (explained["verdict"], refusal_messages(explained)) == ("refused", [reason])
    result = namespace.kubectl("quota", "explain", "-f", "-", stdin=as_list([manifest]), expect=1)
    return explained["refusals"][0], result.prose


def test_failed_creates_leak_quota(cluster, namespace):
    """kubernetes#119593"""
    journal = objects.claim("journal", "4Gi")
    namespace.create(journal)
    namespace.add_quota("disks", {"persistentvolumeclaims": "6", "requests.storage": "14Gi"},
                        used={"requests.storage": "4Gi"})
    with cluster.frozen():
        namespace.leak(journal, times=2)
        rows = audit(namespace, expect=1)
        refusal, prose = refused_as_by_the_server(namespace, objects.claim("backup", "3Gi"))
    assert summary(rows["disks", "requests.storage"]) == (
        "drift", "ChargedNotStored", "12Gi", "4Gi")
    assert summary(rows["disks", "persistentvolumeclaims"]) == (
        "drift", "ChargedNotStored", "3", "1")
    assert "journal" in rows["disks", "requests.storage"]["cause"]["message"]
    assert (refusal["reason"], refusal["driftOnly"]) == ("ExceededQuota", True)
    assert "drift" in prose.lower() and "example.com/recount" in prose


def test_a_pod_on_a_lost_node_stays_charged(cluster, namespace):
    """kubernetes#113293"""
    namespace.create(objects.pod("marooned", {"cpu": "2"}, nodeName="lost"))
    namespace.add_quota("compute", {"count/pods": "4", "pods": "4", "requests.cpu": "2"},
                        used={"pods": "1"})
    with cluster.frozen():
        namespace.delete("Pod", "marooned", gracePeriodSeconds=1)
        wait_until(lambda: namespace.plugin("audit").code == 1, "the grace to run out")
        rows = audit(namespace, expect=1)
        refusal, _ = refused_as_by_the_server(namespace, objects.pod("successor", {"cpu": "2"}))
    assert summary(rows["compute", "requests.cpu"]) == ("drift", "PodPastGrace", "2", "0")
    assert summary(rows["compute", "pods"]) == ("drift", "PodPastGrace", "1", "0")
    assert summary(rows["compute", "count/pods"]) == ("ok", None, "1", "1")
    assert "marooned" in rows["compute", "pods"]["cause"]["message"]
    assert refusal["driftOnly"]
    namespace.await_used("compute", {"pods": "0", "count/pods": "1"})


def test_one_missing_key_blocks_every_pod(cluster, namespace):
    """kubernetes#67239"""
    namespace.create(objects.pod("first", {"memory": "64Mi"}))
    namespace.add_quota("compute", {"pods": "8", "requests.memory": "1Gi"}, used={"pods": "1"})
    with cluster.frozen():
        namespace.store_used("compute", {"requests.memory": None})
        rows = audit(namespace, expect=1)
        refusal, _ = refused_as_by_the_server(namespace, objects.pod("second", {"memory": "1Mi"}))
    assert summary(rows["compute", "requests.memory"]) == ("drift", "UsedMissing", None, "64Mi")
    assert summary(rows["compute", "pods"]) == ("ok", None, "1", "1")
    assert (refusal["reason"], refusal["driftOnly"]) == ("StatusUnknown", True)


def test_bans_that_ban_nothing(cluster, namespace):
    """kubernetes#97765 and #118509"""
    meant = {"count/statefulsets": "count/statefulsets.apps",
             "count/tunnel.edge.example.com": "count/tunnels.edge.example.com",
             "count/services.loadbalancers": "services.loadbalancers",
             "example.com/tpu": "requests.example.com/tpu",
             "limits.example.com/tpu": "requests.example.com/tpu"}
    cluster.define(objects.custom_resource_definition("Tunnel", "edge.example.com"))
    namespace.add_quota("bans", {**dict.fromkeys(meant, "0"), "pods": "3"})
    banned = [objects.manifest("Tunnel", "office", "edge.example.com/v1"),
              objects.service("public", "LoadBalancer"),
              objects.workload("StatefulSet", "learn",
                               objects.pod_spec(limits={"example.com/tpu": "1"}))]
    assert len(explain_manifests(namespace, banned, expect=0)) == 3
    for manifest in banned:
        namespace.create(manifest)
    namespace.await_pods(1)

    rows = audit(namespace, expect=0)
    assert summary(rows.pop(("bans", "pods"))) == ("ok", None, "1", "1")
    assert {key: row["cause"]["suggestion"] for (_, key), row in rows.items()} == meant
    assert {summary(row) for row in rows.values()} == {("inert", "UnknownKey", None, None)}


def test_an_init_container_must_specify_too(namespace):
    """pegasystems/pega-helm-charts#583"""
    namespace.add_quota("compute", {"requests.memory": "4Gi", "limits.cpu": "6",
                                    "requests.ephemeral-storage": "2Gi"})
    pod = objects.pod("api", {"memory": "64Mi"}, {"cpu": "1"},
                      initContainers=[objects.container("migrate")])
    refusal, prose = refused_as_by_the_server(namespace, pod)
    assert (refusal["reason"], refusal["driftOnly"]) == ("MustSpecify", False)
    assert "init" in prose and "migrate" in prose and "LimitRange" in prose
    assert "ephemeral-storage" not in prose


def test_a_load_balancer_takes_a_node_port_for_each_port(namespace):
    """kubernetes#125188"""
    namespace.create(objects.service("old", "NodePort", ports=3))
    namespace.add_quota("network", {"services.loadbalancers": "1", "services.nodeports": "4"},
                        used={"services.nodeports": "3"})
    _, prose = refused_as_by_the_server(namespace, objects.service("new", "LoadBalancer", ports=2))
    assert "allocateLoadBalancerNodePorts" in prose

    without = objects.service("new", "LoadBalancer", ports=2, allocateLoadBalancerNodePorts=False)
    explain_manifests(namespace, [without], "--dry-run=client", expect=0)
    namespace.create(without)


def test_a_release_whose_parts_fit_only_one_by_one(namespace):
    """helm#3538"""
    namespace.add_quota("compute", {"requests.cpu": "3", "requests.memory": "4Gi"})
    release = [objects.deployment("site", 4, requests={"cpu": "500m", "memory": "0.3Gi"}),
               objects.deployment("queue", 3, limits={"cpu": "500m", "memory": "200Mi"})]
    for part in release:
        assert namespace.ask_admission(part).ok
        explain_manifests(namespace, [part], expect=0)

    site, queue = explain_manifests(namespace, release, expect=1)
    assert (site["verdict"], fit(queue)) == ("admitted", (2, 3))
    text = namespace.plugin("explain", "-f", "-", stdin=as_list(release), expect=1).stdout
    assert "3500m" in text and not re.search(r"\d{7,}m", text)

    for part in release:
        namespace.create(part)
    assert refusal_messages(queue)[0] in namespace.await_event("FailedCreate", "quota")


def test_jobs_that_can_never_run_hold_every_slot(namespace):
    """kubernetes#125493"""
    namespace.add_quota("batch", {"count/jobs.batch": "2", "requests.cpu": "1"})
    oversized = objects.pod_spec({"cpu": "1500m"})
    schedule = namespace.create(objects.manifest("CronJob", "digest", spec={
        "schedule": "@yearly", "jobTemplate": {"spec": objects.job_spec(oversized)}}))
    for name in ("digest-1", "digest-2"):
        namespace.create(objects.job(name, oversized, objects.owned_by(schedule)))
    event = namespace.await_event("FailedCreate", "digest-2")

    assert {row["state"] for row in audit(namespace, expect=0).values()} == {"ok"}
    _, prose = refused_as_by_the_server(
        namespace, objects.job("tiny", objects.pod_spec({"cpu": "10m"})))
    assert "digest" in prose
    [explained] = explain(namespace, "cj/digest", expect=1)
    messages = refusal_messages(explained)
    assert any(message in event for message in messages)
    assert any("count/jobs.batch=2" in message for message in messages)
    assert "never" in namespace.plugin("explain", "cj/digest", expect=1).prose
    assert ("CronJob", "digest") in [
        (each["kind"], each["name"]) for each in explain(namespace, expect=1)]


def test_a_rollout_that_can_neither_add_nor_remove_a_pod(namespace):
    """kubernetes#89209"""
    namespace.add_quota("compute", {"requests.cpu": "1"})
    namespace.create(objects.deployment("shop", 3, {"cpu": "300m"}))
    namespace.await_pods(3)
    namespace.mark_ready(namespace.list("Pod"))
    wait_until(lambda: namespace.get("Deployment", "shop")["status"].get("readyReplicas") == 3,
               "the old pods to be ready")
    update = objects.deployment("shop", 3, {"cpu": "300m"})
    update["spec"]["template"]["spec"]["containers"][0]["image"] = "registry.invalid/app:2"
    [predicted] = explain_manifests(namespace, [update], expect=1)

    namespace.patch("Deployment", "shop", update)
    event = namespace.await_event("FailedCreate", "quota")
    [live] = explain(namespace, "deploy/shop", expect=1)
    assert refusal_messages(live) == refusal_messages(predicted)
    assert refusal_messages(live)[0] in event
    assert [each["name"] for each in explain(namespace, expect=1)] == ["shop"]
    prose = namespace.plugin("explain", "deploy/shop", expect=1).prose
    for fact in ["deadlock", "1200m", "maxUnavailable"]:
        assert fact in prose

    [fix] = [each for each in live["fixes"] if "maxUnavailable" in each["description"]]
    namespace.run_commands(fix["commands"])
    wait_until(lambda: any(pod["spec"]["containers"][0]["image"].endswith(":2")
                           for pod in namespace.list("Pod")), "the rollout to move")
