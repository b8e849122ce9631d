"""How much each command asks of the API server."""

import json
import random
import re
from collections import Counter

import pytest

from support import objects
from support.waiting import wait_until


def requests_of(result):
    """Counts what -v logged, by method and path."""
    return Counter(re.findall(r"^(\w+) https://[^/]+([^?:\s]*)", result.stderr, re.MULTILINE))


def gets(*paths):
    return Counter(("GET", path) for path in ("/version", *paths))


@pytest.fixture(scope="module")
def own_cluster(new_cluster):
    with new_cluster() as cluster:
        yield cluster


@pytest.fixture(scope="module")
def team(own_cluster):
    """One of 14 namespaces with a quota on pods, and the only one with a quota on more."""
    for _ in range(14):
        namespace = own_cluster.namespace()
        namespace.add_quota("compute", {"requests.cpu": "1", "pods": "5"})
    namespace.add_quota("objects", {"secrets": "5", "resourcequotas": "5"}, {"resourcequotas": "2"})
    namespace.create(objects.deployment("web", 2, {"cpu": "100m"}))
    namespace.await_pods(2)
    namespace.await_used("compute", {"pods": "2"})
    return namespace


def test_one_namespace_lists_only_the_kinds_that_its_quotas_name(team):
    root = f"/api/v1/namespaces/{team.name}"
    assert requests_of(team.plugin("-v1", expect=0)) == gets(
        f"{root}/resourcequotas", f"{root}/pods", f"{root}/secrets")
    assert requests_of(team.plugin("audit", "compute", "-v1", expect=0)) == gets(
        f"{root}/resourcequotas", f"{root}/pods")
    assert requests_of(team.plugin("top", "secrets", "-v1", expect=0)) == gets(
        f"{root}/resourcequotas", f"{root}/secrets")


def test_all_namespaces_lists_a_kind_across_them_only_if_many_need_it(own_cluster, team):
    assert requests_of(own_cluster.plugin("-A", "-v1", expect=0)) == gets(
        "/api/v1/resourcequotas", "/api/v1/namespaces", "/api/v1/pods",
        f"/api/v1/namespaces/{team.name}/secrets")


def test_a_list_of_owners_across_namespaces_leaves_the_counted_objects_whole(new_cluster):
    """Only one of 13 namespaces has its pods counted, and a ConfigMap there is owned by a pod."""
    with new_cluster() as cluster:
        for _ in range(13):
            namespace = cluster.namespace()
            namespace.add_quota("settings", {"configmaps": "5"})
        owner = namespace.create(objects.pod("owner", {"cpu": "300m"}))
        namespace.create(objects.manifest("ConfigMap", "owned", metadata=objects.owned_by(owner)))
        namespace.add_quota("compute", {"requests.cpu": "1"}, {"requests.cpu": "300m"})
        result = cluster.plugin("top", "-A", "-o", "json", "-v1", expect=0)
    assert requests_of(result)["GET", "/api/v1/pods"] == 1
    assert [(each["name"], each["amount"]) for each in result.json()["holders"]
            if each["quota"] == "compute"] == [("owner", "300m")]


def test_a_list_that_only_counts_leaves_the_workloads_whole(new_cluster):
    """Only one of 13 namespaces counts its ReplicaSets, for which their metadata would do."""
    with new_cluster() as cluster:
        for _ in range(13):
            namespace = cluster.namespace()
            namespace.add_quota("compute", {"pods": "2"}, {"pods": "0"})
        namespace.create(objects.deployment("web", 2))
        namespace.await_pods(2)
        full = {"count/replicasets.apps": "1"}
        namespace.add_quota("sets", full, full)
        for _ in range(20):
            result = cluster.plugin("explain", "-A", "-v1", expect=0)
            assert requests_of(result)["GET", "/apis/apps/v1/replicasets"] == 1


def test_further_looks_read_only_the_suspect_rows(own_cluster, team):
    with own_cluster.frozen():
        team.store_used("compute", {"pods": "3"})
        asked = requests_of(own_cluster.plugin("-A", "-v1", "--settle", "0", expect=1))
        team.store_used("compute", {"pods": "2"})
    root = f"/api/v1/namespaces/{team.name}"
    assert asked == gets("/api/v1/resourcequotas", "/api/v1/namespaces", "/api/v1/pods",
                         f"{root}/secrets", f"{root}/resourcequotas", f"{root}/pods")


def test_a_release_costs_one_dry_run_for_each_template_and_no_list_twice(team, tmp_path):
    for number in range(3):
        (tmp_path / f"{number}.json").write_text(
            json.dumps(objects.deployment(f"new-{number}", 1, {"cpu": "10m"}))
            + json.dumps(objects.manifest("Secret", f"new-{number}")))
    asked = requests_of(team.plugin("explain", "-f", tmp_path, "-v1", expect=0))
    assert asked.pop(("POST", f"/api/v1/namespaces/{team.name}/pods")) == 3
    assert {method for method, _ in asked} == {"GET"}
    assert set(asked.values()) == {1} and len(asked) == 12


def test_a_workload_that_has_its_pods_is_read_by_name_and_selector_alone(team):
    wait_until(lambda: team.get("Deployment", "web")["status"].get("updatedReplicas") == 2,
               "the Deployment's status")
    result = team.plugin("explain", "deploy/web", "-v1", expect=0)
    root, apps = f"/api/v1/namespaces/{team.name}", f"/apis/apps/v1/namespaces/{team.name}"
    assert requests_of(result) == gets(f"{root}/resourcequotas", f"{apps}/deployments",
                                       f"{apps}/replicasets", f"{root}/pods")
    assert result.stderr.count("labelSelector=app%3Dweb") == 2
    assert "has 2 of 2 pods" in result.stdout


def test_a_blocked_workload_costs_one_dry_run_and_a_bounded_number_of_lists(own_cluster):
    namespace = own_cluster.namespace()
    namespace.add_quota("compute", {"pods": "1"}, {"pods": "0"})
    namespace.create(objects.deployment("web", 2))
    namespace.await_event("FailedCreate", "exceeded quota")
    asked = requests_of(namespace.plugin("explain", "deploy/web", "-v1", expect=1))
    assert asked.pop(("POST", f"/api/v1/namespaces/{namespace.name}/pods")) == 1
    assert {method for method, _ in asked} == {"GET"} and asked.total() == 12
    assert asked["GET", f"/api/v1/namespaces/{namespace.name}/pods"] == 1


def test_namespaces_without_quotas_are_not_read_where_they_are_most(new_cluster):
    with new_cluster() as cluster:
        limited = [cluster.namespace() for _ in range(13)]
        for namespace in limited:
            namespace.add_quota("compute", {"pods": "5"})
        for _ in range(100):
            cluster.namespace()
        assert requests_of(cluster.plugin("-A", "-v1", expect=0)) == gets(
            "/api/v1/resourcequotas", "/api/v1/namespaces",
            *(f"/api/v1/namespaces/{namespace.name}/pods" for namespace in limited))


def test_no_reply_is_left_waiting_among_others_on_the_connection(own_cluster):
    """The server compresses these lists, and sends the last frame of each in one piece with the end
    of its stream. For some of the sizes, that frame overfills a buffer of libcurl's usual size."""
    namespace = own_cluster.namespace()
    dice = random.Random(1)
    kinds = {"ConfigMap": "configmaps", "Secret": "secrets", "ServiceAccount": "serviceaccounts"}
    wait_until(lambda: namespace.list("ServiceAccount"), "the account that would race the count")
    namespace.add_quota("all", {f"count/{resource}": "99" for resource in kinds.values()},
                        {"count/serviceaccounts": "1"})
    for number in range(8):
        for kind in kinds:
            padding = dice.randbytes(3000).hex() + "x" * 130000
            namespace.create(objects.manifest(kind, f"item-{number}",
                                              metadata={"annotations": {"padding": padding}}))
        for _ in range(25 if number > 3 else 0):
            result = namespace.plugin("-v1", "--request-timeout=10s", expect=0)
            assert "timed out" not in result.stderr
