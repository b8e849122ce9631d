"""Keys that can never limit anything. Each is set to 0, so the server shows that it is dead."""

import pytest

from support import objects
from support.answers import audit, summary

GPU_POD = objects.pod("trainer", limits={"nvidia.com/gpu": "1"})
DEPLOYMENT = objects.deployment("web", 0)
GOLD_CLAIM = objects.claim("data", "1Gi", storageClassName="gold")


@pytest.mark.parametrize("key, meant, offender", [
    ("count/deployments", "count/deployments.apps", DEPLOYMENT),
    ("count/deployment.apps", "count/deployments.apps", DEPLOYMENT),
    ("count/deployments.v1.apps", "count/deployments.apps", DEPLOYMENT),
    ("count/deployments.extensions", "count/deployments.apps", DEPLOYMENT),
    ("count/Pods", "count/pods", GPU_POD),
    ("limits.nvidia.com/gpu", "requests.nvidia.com/gpu", GPU_POD),
    ("nvidia.com/gpu", "requests.nvidia.com/gpu", GPU_POD),
    ("gold.storageclass.storage.k8s.io/storage",
     "gold.storageclass.storage.k8s.io/requests.storage", GOLD_CLAIM),
])
def test_the_suggested_key_does_what_the_dead_one_does_not(namespace, key, meant, offender):
    namespace.add_quota("dead", {key: "0"})
    assert namespace.ask_admission(offender).ok
    row = audit(namespace, expect=0)["dead", key]
    assert summary(row) == ("inert", "UnknownKey", None, None)
    assert row["cause"]["suggestion"] == meant

    namespace.add_quota("alive", {meant: "0"})
    assert "exceeded quota: alive" in namespace.ask_admission(offender).message


@pytest.mark.parametrize("key", [
    "count/nodes", "count/namespaces", "count/persistentvolumes", "count/events",
    "count/events.events.k8s.io", "count/bindings",
    "count/clusterroles.rbac.authorization.k8s.io",
    "count/localsubjectaccessreviews.authorization.k8s.io"])
def test_kinds_that_quota_does_not_count(namespace, key):
    namespace.add_quota("dead", {key: "0"})
    rows = audit(namespace, "--fail-on", "inert", expect=1)
    assert summary(rows["dead", key]) == ("inert", "NotCountable", None, None)


def test_a_key_that_the_scope_excludes(namespace):
    namespace.add_quota("scoped", {"count/configmaps": "0", "pods": "5"},
                        scopeSelector=objects.scope_selector("PriorityClass", "DoesNotExist"))
    namespace.cluster.admission.catch_up()
    namespace.create(objects.manifest("ConfigMap", "settings"))
    rows = audit(namespace, expect=0)
    assert summary(rows["scoped", "count/configmaps"]) == ("inert", "ScopeExcludes", "0", "0")
    assert rows["scoped", "pods"]["state"] == "ok"


@pytest.mark.parametrize("scope, selector", [
    ("Terminating", ("NotTerminating", "Exists")),
    ("NotBestEffort", ("BestEffort", "Exists")),
    ("PriorityClass", ("PriorityClass", "DoesNotExist"))])
def test_scopes_that_no_pod_can_satisfy(namespace, scope, selector):
    namespace.add_quota("never", {"pods": "0"}, scopes=[scope],
                        scopeSelector=objects.scope_selector(*selector))
    assert namespace.ask_admission(objects.pod("any")).ok
    rows = audit(namespace, expect=0)
    assert summary(rows["never", "pods"]) == ("inert", "ScopesContradict", "0", "0")


def test_a_selector_value_that_breaks_every_pod_create_is_pointed_out(namespace):
    namespace.add_quota("broken", {"pods": "5"},
                        scopeSelector=objects.scope_selector("PriorityClass", "In", "very high"))
    assert namespace.ask_admission(objects.pod("any")).status == 500
    prose = namespace.plugin("audit").prose
    assert "very high" in prose and "every pod" in prose
