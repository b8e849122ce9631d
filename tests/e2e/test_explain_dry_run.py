"""What only the server knows: webhooks, policies and its admission configuration."""

import json

import pytest

from support import objects
from support.answers import (as_list, explain, explain_manifests, fit, refusal_messages,
                             server_reason)
from support.injector import injecting
from support.waiting import wait_until

MESH = {"mesh": "on"}
LIMITED_RESOURCES = {
    "apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration",
    "plugins": [{"name": "ResourceQuota", "configuration": {
        "apiVersion": "apiserver.config.k8s.io/v1", "kind": "ResourceQuotaConfiguration",
        "limitedResources": [
            {"resource": "persistentvolumeclaims", "matchContains": ["rationed.storageclass"]},
            {"resource": "pods", "matchScopes": [
                {"scopeName": "PriorityClass", "operator": "In",
                 "values": ["system-cluster-critical"]}]}]}}]}


@pytest.fixture(scope="module")
def cluster(new_cluster, tmp_path_factory):
    directory = tmp_path_factory.mktemp("admission")
    configuration = directory / "admission.json"
    configuration.write_text(json.dumps(LIMITED_RESOURCES))
    with new_cluster(apiserver_flags=[f"--admission-control-config-file={configuration}"]) as own:
        with injecting(own, directory, MESH):
            yield own


@pytest.fixture
def meshed(cluster):
    """Every pod here gets a sidecar of 400m, under a quota of 2."""
    namespace = cluster.namespace("meshed", labels=MESH)
    wait_until(lambda: len(namespace.create(objects.pod("probe"), dryRun="All")
                           ["spec"]["containers"]) == 2, "the webhook to be called")
    namespace.add_quota("compute", {"requests.cpu": "2"})
    cluster.admission.catch_up()
    return namespace


def test_an_injected_sidecar_is_charged_to_every_replica(meshed):
    web = objects.deployment("web", 5, {"cpu": "200m"})
    [predicted] = explain_manifests(meshed, [web], expect=1)
    assert fit(predicted) == (3, 5)
    assert "mesh-proxy" in meshed.plugin("explain", "-f", "-", stdin=as_list([web])).prose

    meshed.create(web)
    meshed.await_pods(3)
    assert meshed.await_event("FailedCreate", refusal_messages(predicted)[0])
    [live] = explain(meshed, "deploy/web", expect=1)
    assert (fit(live), refusal_messages(live)) == (
        fit(predicted), refusal_messages(predicted))


def test_the_server_wins_when_only_the_sidecar_does_not_fit(meshed):
    pod = objects.pod("large", {"cpu": "1800m"})
    [explained] = explain_manifests(meshed, [pod], expect=1)
    assert refusal_messages(explained) == [server_reason(meshed.ask_admission(pod))]
    assert explained["refusals"][0]["reason"] == "ExceededQuota"
    assert "server" in " ".join(explained["notes"])


def test_without_a_dry_run_the_blind_spot_is_stated(meshed):
    [explained] = explain_manifests(meshed, [objects.pod("large", {"cpu": "1800m"})],
                                    "--dry-run=client", expect=None)
    assert "webhook" in " ".join(explained["notes"])


def test_a_dry_run_changes_nothing(meshed):
    meshed.add_quota("objects", {"services.nodeports": "5", "requests.storage": "5Gi"})
    before = meshed.list("ResourceQuota")
    explain_manifests(meshed, [objects.pod("a", {"cpu": "1"}), objects.service("b", "NodePort"),
                               objects.claim("c", "1Gi")], expect=0)
    assert meshed.list("ResourceQuota") == before
    assert [meshed.list(kind) for kind in ("Pod", "Service", "PersistentVolumeClaim")] == [[]] * 3


@pytest.mark.parametrize("manifest", [
    objects.claim("data", "1Gi", storageClassName="rationed"),
    objects.pod("vital", priorityClassName="system-cluster-critical")], ids=["key", "scope"])
def test_limited_resources(namespace, manifest):
    reply = namespace.ask_admission(manifest)
    assert "insufficient quota" in reply.message
    [explained] = explain_manifests(namespace, [manifest], expect=1)
    assert refusal_messages(explained) == [server_reason(reply)]


def test_a_refusal_that_has_nothing_to_do_with_quota(cluster):
    namespace = cluster.namespace(labels={"pod-security.kubernetes.io/enforce": "baseline"})
    namespace.add_quota("pods", {"pods": "5"})
    pod = objects.pod("nosy", hostPID=True)
    [explained] = explain_manifests(namespace, [pod], expect=1)
    assert refusal_messages(explained) == [server_reason(namespace.ask_admission(pod))]
    assert explained["refusals"][0]["reason"] == "Other"

    namespace.create(objects.workload("Deployment", "nosy", pod["spec"]))
    namespace.await_event("FailedCreate", "PodSecurity")
    prose = namespace.plugin("explain", "deploy/nosy", expect=1).prose
    assert "PodSecurity" in prose and "not" in prose and "quota" in prose


@pytest.mark.parametrize("request_each, pods, verdict",
                         [("200m", 3, "refused"), ("1700m", 0, "unknown")])
def test_a_viewer_learns_of_the_sidecar_from_pods_or_events(meshed, request_each, pods, verdict):
    meshed.grant("viewer", "view")
    meshed.create(objects.deployment("web", 1 + pods, {"cpu": request_each}))
    meshed.await_pods(pods)
    meshed.await_event("FailedCreate", "exceeded quota")
    [blocked] = explain(meshed, "--context", "viewer", expect=1 if pods else 3)
    assert blocked["verdict"] == verdict
