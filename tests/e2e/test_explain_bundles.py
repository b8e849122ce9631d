"""Manifests as people keep them, predicted and then applied with real kubectl."""

import json

import pytest
import yaml

from support import objects
from support.answers import as_list, explain, explain_manifests, fit, refusal_messages
from support.namespace import Namespace
from support.waiting import wait_until


def apply(namespace, manifest):
    return namespace.kubectl("apply", "-f", "-", stdin=json.dumps(manifest))


def assert_predicted(namespace, manifest, admitted):
    namespace.cluster.admission.catch_up()
    predictions = [explain_manifests(namespace, [manifest], f"--dry-run={where}",
                                     expect=0 if admitted else 1)[0]
                   for where in ("client", "server")]
    result = apply(namespace, manifest)
    assert (result.code == 0) == admitted, result
    for predicted in predictions:
        assert all(message in result.stderr for message in refusal_messages(predicted))


def balancer(ports, **spec):
    return objects.service("front", "LoadBalancer", ports, **spec)


NO_NODE_PORTS = {"allocateLoadBalancerNodePorts": False}


@pytest.mark.parametrize("before, after, admitted", [
    (objects.service("front", ports=3), objects.service("front", "NodePort", 3), False),
    (objects.service("front", "NodePort", 2), balancer(2), True),
    (balancer(2), balancer(3), False),
    (balancer(2), balancer(3, **NO_NODE_PORTS), True),
    (balancer(3, **NO_NODE_PORTS), balancer(3), False),
], ids=["opened", "same ports", "one more port", "no more node ports", "node ports again"])
def test_a_changed_service_is_charged_the_difference(namespace, before, after, admitted):
    namespace.add_quota("network", {"services": "1", "services.nodeports": "2"})
    assert_predicted(namespace, before, True)
    assert_predicted(namespace, after, admitted)


def test_an_unchanged_object_costs_nothing_under_a_full_quota(namespace):
    manifests = [objects.pod("only", {"cpu": "1"}), objects.claim("data", "1Gi"),
                 objects.manifest("ConfigMap", "settings")]
    namespace.add_quota("full", {"cpu": "1", "requests.storage": "1Gi", "configmaps": "1"})
    for manifest in manifests * 2:
        assert_predicted(namespace, manifest, True)


def test_a_pod_that_gains_a_deadline_enters_another_quota(namespace):
    namespace.add_quota("short-lived", {"pods": "0"}, scopes=["Terminating"])
    assert_predicted(namespace, objects.pod("task"), True)
    assert_predicted(namespace, objects.pod("task", activeDeadlineSeconds=60), False)


def test_an_exported_pod_keeps_its_qos_class(namespace):
    namespace.add_quota("none", {"pods": "0"}, scopes=["BestEffort"])
    exported = {**objects.pod("copy", {"cpu": "1"}), "status": {"qosClass": "BestEffort"}}
    assert_predicted(namespace, exported, False)


def test_a_bundle_that_brings_its_own_namespace_quota_and_defaults(cluster, tmp_path):
    inside = {"namespace": "bundle-fresh"}
    bundle = [objects.manifest("Namespace", "bundle-fresh"),
              objects.quota("compute", {"requests.cpu": "1"}),
              objects.limit_range("defaults", {"type": "Container", "max": {"cpu": "300m"}}),
              objects.deployment("web", 5)]
    (tmp_path / "apps").mkdir()
    for manifest in bundle[1:]:
        manifest["metadata"].update(inside)
    (tmp_path / "0-base.yaml").write_text(yaml.safe_dump_all(bundle[:3]))
    (tmp_path / "apps/web.json").write_text(json.dumps(bundle[3]))

    cluster.plugin("explain", "-f", tmp_path, expect=0)
    predicted = cluster.plugin("explain", "-f", tmp_path, "-R", "-o", "json",
                               expect=1).json()["objects"][-1]
    assert fit(predicted) == (3, 5)

    cluster.kubectl("apply", "-f", tmp_path, expect=0)
    namespace = Namespace(cluster, "bundle-fresh")
    namespace.await_counted("compute")
    cluster.admission.catch_up()
    cluster.kubectl("apply", "-f", tmp_path, "-R", expect=0)
    namespace.await_pods(3)
    assert namespace.await_event("FailedCreate", refusal_messages(predicted)[0])


def test_each_object_is_charged_on_top_of_those_before_it(namespace):
    namespace.add_quota("storage", {"requests.storage": "5Gi"})
    namespace.cluster.admission.catch_up()
    claims = [objects.claim(name, size) for name, size in zip("abcd", ["2Gi", "2G", "2Gi", "1Gi"])]
    predicted = explain_manifests(namespace, claims, expect=1)
    assert [each["verdict"] for each in predicted] == ["admitted"] * 2 + ["refused", "admitted"]
    result = namespace.kubectl("create", "-f", "-", stdin=as_list(claims), expect=1)
    assert refusal_messages(predicted[2])[0] in result.stderr
    assert len(namespace.list("PersistentVolumeClaim")) == 3


def ready_with(namespace, kind, requests):
    """Plays the kubelet, and tells whether "web" has just the pods with these cpu requests."""
    pods = namespace.list("Pod")
    namespace.mark_ready(pods)
    return namespace.get(kind, "web")["status"].get("readyReplicas") == len(requests) and [
        pod["spec"]["containers"][0]["resources"]["requests"]["cpu"] for pod in pods
    ] == requests


@pytest.mark.parametrize("kind, pace, cpu, completes", [
    ("Deployment", {"strategy": {"type": "Recreate"}}, "330m", True),
    ("Deployment", {"strategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}},
     "330m", True),
    ("Deployment", {}, "100m", True),
    ("Deployment", {}, "101m", False),
    ("StatefulSet", {}, "330m", True),
    ("StatefulSet", {}, "401m", False)])
def test_a_rolling_update_under_a_nearly_full_quota(namespace, kind, pace, cpu, completes):
    def with_request(request):
        return objects.workload(kind, "web", objects.pod_spec({"cpu": request}), replicas=3, **pace)

    namespace.create(with_request("300m"))
    wait_until(lambda: ready_with(namespace, kind, ["300m"] * 3), "the first pods")
    namespace.add_quota("compute", {"requests.cpu": "1"}, used={"requests.cpu": "900m"})
    namespace.cluster.admission.catch_up()
    [predicted] = explain_manifests(namespace, [with_request(cpu)], expect=0 if completes else 1)

    namespace.patch(kind, "web", with_request(cpu))
    if completes:
        wait_until(lambda: ready_with(namespace, kind, [cpu] * 3), "the rollout to complete")
    else:
        assert namespace.await_event("FailedCreate", refusal_messages(predicted)[0])
        [live] = explain(namespace, f"{kind}/web", expect=1)
        assert refusal_messages(live) == refusal_messages(predicted)


def test_a_deployment_grows_with_its_old_template_before_it_rolls(namespace):
    """Without the third old pod, every step of this rollout would fit."""
    namespace.create(objects.deployment("web", 2, {"cpu": "400m"}))
    wait_until(lambda: ready_with(namespace, "Deployment", ["400m"] * 2), "the first pods")
    namespace.add_quota("compute", {"requests.cpu": "1200m"}, used={"requests.cpu": "800m"})
    namespace.cluster.admission.catch_up()
    newer = objects.deployment("web", 3, {"cpu": "200m"})
    [predicted] = explain_manifests(namespace, [newer], expect=1)
    assert fit(predicted) == (0, 3)

    namespace.patch("Deployment", "web", newer)
    assert namespace.await_event("FailedCreate", refusal_messages(predicted)[0])
    wait_until(lambda: ready_with(namespace, "Deployment", ["400m"] * 3), "a third old pod")
    namespace.run_commands(predicted["fixes"][-1]["commands"])
    wait_until(lambda: ready_with(namespace, "Deployment", ["200m"] * 3),
               "the raised limit to let the rollout finish")


def test_a_race_between_old_and_new_pods_is_unknown(namespace):
    namespace.create(objects.deployment("web", 1, {"cpu": "400m"}))
    namespace.await_pods(1)
    namespace.add_quota("compute", {"requests.cpu": "1300m"}, used={"requests.cpu": "400m"})
    namespace.cluster.admission.catch_up()
    [predicted] = explain_manifests(namespace, [objects.deployment("web", 3, {"cpu": "300m"})],
                                    expect=3)
    assert "It fits only if new pods get the room before those old ones." in predicted["notes"]
