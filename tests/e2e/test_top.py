"""Who holds the quota, with owners that the real controllers set."""

import re

import pytest

from support import objects
from support.answers import holders


def shares(found):
    return [(each["kind"], each["name"], each["objects"], each["amount"]) for each in found]


@pytest.fixture(scope="module")
def shop(cluster):
    namespace = cluster.namespace("shop")
    cluster.define(objects.custom_resource_definition("Database", "top.example.com"))
    database = namespace.create(objects.manifest("Database", "orders", "top.example.com/v1"))
    members = objects.workload("StatefulSet", "orders-db", objects.pod_spec({"cpu": "400m"}),
                               replicas=2, podManagementPolicy="Parallel")
    members["metadata"].update(objects.owned_by(database))
    namespace.create(members)
    namespace.create(objects.deployment("web", 3, requests={"cpu": "500m"}))
    template = objects.pod_spec({"cpu": "150m"})
    schedule = namespace.create(objects.manifest("CronJob", "invoices", spec={
        "schedule": "@yearly", "suspend": True,
        "jobTemplate": {"spec": objects.job_spec(template)}}))
    for name in ("invoices-1", "invoices-2"):
        namespace.create(objects.job(name, template, objects.owned_by(schedule)))
    namespace.create(objects.pod("debug", requests={"cpu": "20m"}))
    namespace.await_pods(8)
    namespace.add_quota("compute", {"requests.cpu": "4", "pods": "20"}, used={"pods": "8"})
    namespace.add_quota("short-lived", {"requests.cpu": "1"}, scopes=["Terminating"])
    return namespace


def test_pods_roll_up_to_their_top_owner_largest_first(shop):
    assert shares(holders(shop, "requests.cpu")) == [
        ("Deployment", "web", 3, "1500m"), ("Database", "orders", 2, "800m"),
        ("CronJob", "invoices", 2, "300m"), ("Pod", "debug", 1, "20m")]


def test_by_object(shop):
    found = holders(shop, "pods", "--by", "object")
    assert sorted(shares(found)) == [
        ("Pod", pod["metadata"]["name"], 1, "1") for pod in shop.list("Pod")]


def test_by_label_keeps_unlabelled_pods_in_the_total(shop):
    found = shares(holders(shop, "requests.cpu", "--by", "label=app"))
    assert [share[1:] for share in found[:2]] == [
        ("app=web", 3, "1500m"), ("app=orders-db", 2, "800m")]
    assert [share[2:] for share in found[2:]] == [(3, "320m")]


def test_a_scoped_quota_has_only_the_pods_in_scope(shop):
    assert holders(shop, "--quota", "short-lived") == []
    assert {each["resource"] for each in holders(shop, "--quota", "compute")} == {
        "pods", "requests.cpu"}


def test_without_the_right_to_list_owners_the_pods_own_reference_is_used(shop):
    shop.create(objects.manifest("Role", "pods-only", rules=[
        {"apiGroups": [""], "resources": ["pods", "resourcequotas"], "verbs": ["get", "list"]}]))
    shop.grant("tenant", "pods-only", kind="Role")
    found = shares(holders(shop, "requests.cpu", "--context", "tenant"))
    assert [(kind, amount) for kind, _, _, amount in found] == [
        ("ReplicaSet", "1500m"), ("StatefulSet", "800m"), ("Job", "150m"), ("Job", "150m"),
        ("Pod", "20m")]


def test_what_is_easy_to_free_is_marked(namespace):
    mount = [{"name": "data", "persistentVolumeClaim": {"claimName": "mounted"}}]
    namespace.create(objects.pod("working", volumes=mount))
    namespace.create(objects.pod("done"))
    namespace.patch_status("Pod", "done", {"phase": "Succeeded"})
    namespace.create(objects.pod("leaving", nodeName="lost"))
    namespace.delete("Pod", "leaving", gracePeriodSeconds=3600)
    namespace.create(objects.claim("mounted", "1Gi"))
    namespace.create(objects.claim("forgotten", "2Gi"))
    namespace.add_quota("all", {"count/pods": "9", "requests.storage": "9Gi"})

    lines = namespace.plugin("top", expect=0).stdout.splitlines()
    marks = {"done": "finished", "leaving": "delet", "forgotten": "mount"}
    for name in ["working", "mounted", *marks]:
        [line] = [each.replace(name, "", 1) for each in lines if f"/{name}" in each]
        assert [mark for mark in marks.values() if mark in line] == (
            [marks[name]] if name in marks else []), lines


def test_the_overview_sums_small_holders_in_every_row_of_many_quotas(namespace):
    for number in range(1, 9):
        namespace.create(objects.pod(f"pod-{number}", {"cpu": f"{number}00m"}))
    for number in range(40):
        namespace.create(objects.quota(f"quota-{number}", {"requests.cpu": "9", "count/pods": "9"}))
    table = namespace.plugin("top", expect=0).stdout
    assert len(re.findall(r"requests.cpu +pod/pod-8 +1 +800m", table)) == 40
    assert len(re.findall(r"requests.cpu +\(3 more\) +3 +600m", table)) == 40
    assert len(re.findall(r"count/pods +\(3 more\) +3 +3 ", table)) == 40
    assert len(holders(namespace)) == 40 * 2 * 8
