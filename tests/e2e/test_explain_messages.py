"""Pasted errors. Wherever the server can be made to say one, its own words are pasted."""

import json

import pytest

from support import objects
from support.answers import as_list, explain, refusal_messages, server_reason
from support.waiting import wait_until

LARGE_POD = objects.pod("large", {"cpu": "2", "memory": "3Gi"})
MODEST_POD = objects.pod("modest", {"cpu": "100m"}, {"cpu": "1"})


def explain_message(namespace, text, expect):
    return explain(namespace, "--message", "-", stdin=text, expect=expect)


def assert_holds(namespace, manifest, reason):
    """Pastes the server's refusal of the manifest, and returns it."""
    reply = namespace.ask_admission(manifest)
    [explained] = explain_message(namespace, reply.message, expect=1)
    assert explained["refusals"][0]["reason"] == reason
    assert refusal_messages(explained)[0] in server_reason(reply)
    return reply.message


def assert_over(namespace, manifest, message):
    wait_until(lambda: namespace.ask_admission(manifest).ok, "the server to admit it")
    [explained] = explain_message(namespace, message, expect=0)
    assert (explained["verdict"], explained["refusals"]) == ("admitted", [])


def test_exceeded_quota(namespace):
    namespace.add_quota("compute", {"cpu": "1", "requests.memory": "1Gi"})
    message = assert_holds(namespace, LARGE_POD, "ExceededQuota")
    [explained] = explain_message(namespace, message, expect=1)
    assert (explained["kind"], explained["name"]) == ("Pod", "large")
    namespace.run_commands(explained["fixes"][-1]["commands"])
    assert_over(namespace, LARGE_POD, message)


def test_a_refusal_that_drift_alone_keeps_true(cluster, namespace):
    namespace.add_quota("compute", {"cpu": "3"})
    with cluster.frozen():
        namespace.store_used("compute", {"cpu": "2"})
        message = namespace.ask_admission(LARGE_POD).message
        [explained] = explain_message(namespace, message, expect=1)
    assert explained["refusals"][0]["driftOnly"]
    namespace.run_commands(explained["fixes"][0]["commands"])
    assert_over(namespace, LARGE_POD, message)


def test_must_specify(namespace):
    namespace.add_quota("compute", {"cpu": "9", "limits.memory": "9Gi"})
    pod = objects.pod("vague", initContainers=[objects.container("setup")])
    message = assert_holds(namespace, pod, "MustSpecify")
    before_1_24 = 'pods "vague" is forbidden: failed quota: compute: must specify cpu,limits.memory'
    assert explain_message(namespace, before_1_24, 1)[0]["refusals"][0]["reason"] == "MustSpecify"
    namespace.create(objects.limit_range(
        "defaults", {"type": "Container", "default": {"cpu": "1", "memory": "1Gi"}}))
    assert_over(namespace, pod, message)


def test_status_unknown(cluster, namespace):
    namespace.add_quota("compute", {"cpu": "9", "pods": "9"})
    with cluster.frozen():
        namespace.store_used("compute", {"pods": None})
        message = assert_holds(namespace, MODEST_POD, "StatusUnknown")
    namespace.recount("compute")
    assert_over(namespace, MODEST_POD, message)


def test_a_selector_that_cannot_be_parsed(namespace):
    namespace.add_quota("broken", {"pods": "9"},
                        scopeSelector=objects.scope_selector("PriorityClass", "NotIn", "a b"))
    message = assert_holds(namespace, MODEST_POD, "Other")
    [predicted] = explain(namespace, "-f", "-", "--dry-run=client", stdin=as_list([MODEST_POD]),
                          expect=1)
    assert refusal_messages(predicted) == [message]
    namespace.patch("ResourceQuota", "broken", {"spec": {
        "scopeSelector": objects.scope_selector("PriorityClass", "NotIn", "a-b")}})
    assert_over(namespace, MODEST_POD, message)


@pytest.mark.parametrize("limits, manifest", [
    ({"type": "Container", "min": {"cpu": "200m"}}, MODEST_POD),
    ({"type": "Container", "max": {"cpu": "500m"}}, MODEST_POD),
    ({"type": "Container", "maxLimitRequestRatio": {"cpu": "2"}}, MODEST_POD),
    ({"type": "Container", "maxLimitRequestRatio": {"memory": "2"}}, MODEST_POD),
    ({"type": "Container", "maxLimitRequestRatio": {"memory": "2"}}, LARGE_POD),
    ({"type": "Pod", "min": {"memory": "1Mi"}}, MODEST_POD),
    ({"type": "Pod", "max": {"memory": "1Gi"}}, MODEST_POD),
    ({"type": "PersistentVolumeClaim", "max": {"storage": "1Gi"}}, objects.claim("data", "2Gi")),
], ids=["minimum", "maximum", "ratio", "ratio without request", "ratio without limit",
        "no request", "no limit", "claim"])
def test_limit_range_bounds(namespace, limits, manifest):
    namespace.create(objects.limit_range("bounds", limits))
    message = assert_holds(namespace, manifest, "LimitRange")
    namespace.patch("LimitRange", "bounds", {"spec": {"limits": []}})
    assert_over(namespace, manifest, message)


def test_several_limit_range_violations_in_one_message(namespace):
    namespace.create(objects.limit_range(
        "bounds", {"type": "Container", "min": {"cpu": "200m"}, "max": {"cpu": "500m"}}))
    reply = namespace.ask_admission(MODEST_POD)
    parts = [refusal_messages(each)[0] for each in explain_message(namespace, reply.message, 1)]
    assert f"[{', '.join(parts)}]" == server_reason(reply)


def test_a_request_above_a_default_limit(namespace):
    namespace.create(objects.limit_range("small", {"type": "Container", "default": {"cpu": "1"}}))
    reply = namespace.ask_admission(LARGE_POD)
    [explained] = explain_message(namespace, reply.message, expect=1)
    assert reply.status == 422 and "LimitRange" in explained["summary"]


@pytest.mark.parametrize("spec", [
    {"priorityClassName": "absent"}, {"priority": 5}, {"runtimeClassName": "absent"},
    {"overhead": {"cpu": "1"}}], ids=lambda spec: next(iter(spec)))
def test_refusals_near_quota_are_told_apart_from_it(namespace, spec):
    pod = objects.pod("odd", **spec)
    message = assert_holds(namespace, pod, "Other")
    assert "not about quota" in explain_message(namespace, message, expect=1)[0]["summary"]
    [predicted] = explain(namespace, "-f", "-", "--dry-run=client", stdin=as_list([pod]), expect=1)
    assert refusal_messages(predicted)[0] in message


def test_a_namespace_that_is_being_deleted(cluster, namespace):
    with cluster.frozen():
        cluster.api.delete("Namespace", namespace.name)
        wait_until(lambda: not namespace.ask_admission(MODEST_POD).ok, "the deletion to be seen")
        message = assert_holds(namespace, MODEST_POD, "Other")
        [predicted] = explain(namespace, "-f", "-", "--dry-run=client",
                              stdin=as_list([MODEST_POD]), expect=1)
    assert refusal_messages(predicted)[0] in message


@pytest.mark.parametrize("text, code, meaning", [
    ('Operation cannot be fulfilled on resourcequotas "compute": the object has been modified; '
     "please apply your changes to the latest version and try again", 3, "try again"),
    ("Internal error occurred: resource quota evaluation timed out", 3, "try again"),
    ('pods "a" is forbidden: quota usage is negative for resource(s): cpu', 1, "negative"),
    ('persistentvolumeclaims "a" is forbidden: insufficient quota to consume: '
     "gold.storageclass.storage.k8s.io/requests.storage", 1, "limitedResources"),
    ("insufficient quota to match these scopes: [{PriorityClass In [system-node-critical "
     "system-cluster-critical]}]", 1, "limitedResources"),
    ('persistentvolumeclaims "a" is forbidden: Internal error occurred: 2 default StorageClasses '
     "were found", 0, "default"),
    ('pods "a" is forbidden: pod rejected: Pod\'s Overhead doesn\'t match RuntimeClass\'s defined '
     "Overhead", 1, "spec.overhead"),
    ('pods "a" is forbidden: exceeded quota: elsewhere, requested: pods=1, used: pods=1, limited: '
     "pods=1", 3, "no quota"),
    ('pods is forbidden: User "sam" cannot create resource "pods"', 3, "nothing to do with quota"),
], ids=["conflict", "timeout", "negative", "uncovered key", "uncovered scope", "default classes",
        "overhead", "another namespace", "unrelated"])
def test_forms_that_this_server_cannot_be_made_to_say(namespace, text, code, meaning):
    [explained] = explain_message(namespace, text, expect=code)
    assert meaning in explained["summary"]


def test_text_that_is_no_server_error(namespace):
    assert "--message" in namespace.plugin("explain", "--message", "hello", expect=2).stderr


def real_wrappings(namespace):
    """One refusal, as kubectl and the controllers pass it on."""
    template = objects.pod_spec({"cpu": "2"})
    for kind in ("Deployment", "StatefulSet"):
        namespace.create(objects.workload(kind, kind.lower(), template))
    yield namespace.await_event("FailedCreate", "deployment-")
    yield namespace.await_event("FailedCreate", "statefulset-")
    pod = json.dumps(objects.pod("direct", {"cpu": "2"}))
    for command in (["create"], ["apply"], ["apply", "--server-side"]):
        yield namespace.kubectl(*command, "-f", "-", stdin=pod, expect=1).stderr
    wait_until(lambda: "ReplicaFailure" in str(namespace.get("Deployment", "deployment")),
               "the condition")
    for command in (["get", "events"], ["describe", "replicasets"],
                    ["get", "deployment", "-o", "json"], ["get", "deployment", "-o", "yaml"]):
        yield namespace.kubectl(*command, expect=0).stdout


def test_whatever_is_wrapped_around_it(namespace):
    namespace.add_quota("compute", {"requests.cpu": "1"})
    reply = namespace.ask_admission(objects.pod("web", {"cpu": "2"}))
    texts = [
        *real_wrappings(namespace),
        f"Error: INSTALLATION FAILED: 1 error occurred:\n\t* {reply.message}\n\n",
        f"Error: UPGRADE FAILED: failed to create resource: {reply.message}",
        f"(combined from similar events): Error creating: {reply.message}\r\n",
        json.dumps({"level": "error", "error": f"sync failed: {json.dumps(reply.message)}"}),
        reply.message.replace(", ", ",\n    ")]
    for text in texts:
        [explained] = explain_message(namespace, text, expect=1)
        assert refusal_messages(explained) == [server_reason(reply)], text
