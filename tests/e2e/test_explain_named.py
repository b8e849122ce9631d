"""One live workload is read by its name and its selector, which must not change the answer."""

import pytest

from support import objects
from support.answers import explain, fit
from support.fault_proxy import FaultProxy, status_reply
from support.waiting import wait_until


def await_status(namespace, kind, name, member, value):
    wait_until(lambda: namespace.get(kind, name)["status"].get(member) == value,
               f"{kind} {name} to report {member}")


@pytest.fixture
def full(namespace):
    """A Deployment has both of its pods, and the quota has room for no more."""
    namespace.add_quota("pods", {"pods": "2"}, {"pods": "0"})
    namespace.create(objects.deployment("web", 2))
    await_status(namespace, "Deployment", "web", "updatedReplicas", 2)
    return namespace


def test_the_pods_decide_and_not_the_status(cluster, full):
    with cluster.frozen():
        full.delete("Pod", full.list("Pod")[0]["metadata"]["name"])
        [explained] = explain(full, "deploy/web", "--settle=0", expect=1)
    assert explained["replicas"] == {"wanted": 2, "existing": 1, "fit": 1}
    assert "Drift alone" in explained["summary"]


def test_a_status_that_lags_does_not_make_it_blocked(cluster, full):
    with cluster.frozen():
        full.patch_status("Deployment", "web", {"updatedReplicas": 0})
        [explained] = explain(full, "deploy/web", expect=0)
    assert (fit(explained), explained["refusals"]) == ((2, 2), [])


def test_every_operator_of_a_selector_reaches_the_server(namespace):
    web = objects.deployment("web", 2)
    web["spec"]["template"]["metadata"]["labels"] = {"example.com/app": "web", "tier": ""}
    web["spec"]["selector"] = {"matchLabels": {"tier": ""}, "matchExpressions": [
        {"key": "example.com/app", "operator": "In", "values": ["api", "web"]},
        {"key": "example.com/app", "operator": "NotIn", "values": ["db"]},
        {"key": "tier", "operator": "Exists"}, {"key": "canary", "operator": "DoesNotExist"}]}
    namespace.create(web)
    await_status(namespace, "Deployment", "web", "updatedReplicas", 2)
    result = namespace.plugin("explain", "deploy/web", "-v1", expect=0)
    assert "has 2 of 2 pods" in result.stdout
    assert result.stderr.count("/pods?") == 1 and "limitranges" not in result.stderr


def test_pods_that_only_share_its_labels_are_not_its_own(cluster, full):
    with cluster.frozen():
        full.patch("Pod", full.list("Pod")[0]["metadata"]["name"],
                   {"metadata": {"ownerReferences": None}})
        [explained] = explain(full, "deploy/web", expect=1)
    assert explained["replicas"]["existing"] == 1


@pytest.mark.parametrize("name", ["we", "web,metadata.name=web", "web\\", "web&limit=1"])
def test_a_name_is_never_read_as_a_selector(full, name):
    assert "not found" in full.plugin("explain", f"deploy/{name}", expect=2).prose


@pytest.mark.parametrize("plural, selector", [
    ("deployments", "fieldSelector"), ("replicasets", "labelSelector"), ("pods", "labelSelector")])
def test_the_whole_list_serves_where_a_selected_one_fails(cluster, full, plural, selector):
    def fault(request):
        if request.path.endswith(plural) and selector in request.query:
            return status_reply(400, "BadRequest", "no selectors here")

    for wanted, code in [(2, 0), (3, 1)]:
        full.patch("Deployment", "web", {"spec": {"replicas": wanted}})
        with FaultProxy(cluster) as proxy:
            proxy.fault = fault
            [explained] = explain(full, "deploy/web", "--server", proxy.url, expect=code)
        assert explained["replicas"] == {"wanted": wanted, "existing": 2, "fit": 2}
