"""Snapshots and plain dumps, read with no cluster."""

import json
from pathlib import Path

import pytest

from support import objects, shop
from support.answers import as_list, audit, audit_rows, counts, fit, summary
from support.plugin import run_plugin

VERSION_1_SNAPSHOT = Path(__file__).parent / "fixtures/snapshot-v1.json"


@pytest.fixture(scope="module")
def furnished(cluster):
    return shop.furnish(cluster.namespace("shop"))


def offline_rows(namespace, source, expect, stdin=""):
    result = run_plugin("audit", "-n", namespace.name, "-o", "json", "--from", source,
                        stdin=stdin, expect=expect)
    return {key[1:]: row for key, row in audit_rows(result).items()}


def dump(namespace, kinds):
    return namespace.kubectl("get", kinds, "-o", "json", expect=0).json()["items"]


def test_a_snapshot_holds_no_confidences(furnished):
    snapshot = furnished.plugin("snapshot", expect=0).stdout
    assert '"login"' in snapshot and '"web"' in snapshot
    for confidence in [shop.CONFIDENTIAL, shop.ENCODED, "last-applied-configuration",
                       furnished.token]:
        assert confidence not in snapshot


@pytest.mark.parametrize("arguments", [
    ["audit"], ["top"], ["top", "--by", "label=app"], ["explain", "--dry-run=client"],
    ["explain", "deploy/web", "--dry-run=client"], ["explain", "-f", "-", "--dry-run=client"]],
    ids=" ".join)
def test_a_snapshot_gives_the_live_answer(cluster, namespace, tmp_path, arguments):
    furnished = shop.furnish(namespace)
    arguments = [*arguments, "-n", furnished.name, "-o", "json"]
    manifests, snapshot = as_list(shop.NEW_OBJECTS), tmp_path / "snapshot.json"
    with cluster.frozen():
        furnished.leak(objects.claim("data", "2Gi"))
        snapshot.write_text(furnished.plugin("snapshot", expect=0).stdout)
        live = cluster.plugin(*arguments, stdin=manifests)
    assert live.code == (0 if arguments[0] == "top" else 1)
    offline = run_plugin(*arguments, "--from", snapshot, stdin=manifests, expect=live.code)
    assert offline.json() == live.json()


def test_a_snapshot_is_judged_by_the_clock_of_its_making(namespace):
    namespace.create(objects.pod("leaving", nodeName="lost"))
    namespace.add_quota("pods", {"pods": "5"}, used={"pods": "1"})
    namespace.delete("Pod", "leaving", gracePeriodSeconds=3600)
    snapshot = namespace.plugin("snapshot", expect=0).stdout
    # Moves the whole file, the deletion and the time of the snapshot alike, into the past.
    year = namespace.get("Pod", "leaving")["metadata"]["creationTimestamp"][:4]
    rows = offline_rows(namespace, "-", 0, snapshot.replace(f'"{year}-', '"2020-'))
    assert summary(rows["pods", "pods"]) == ("ok", None, "1", "1")


def test_a_snapshot_of_one_namespace_says_nothing_of_another(furnished):
    snapshot = furnished.plugin("snapshot", expect=0).stdout
    result = run_plugin("audit", "-n", "elsewhere", "--from", "-", stdin=snapshot, expect=2)
    assert "elsewhere" in result.stderr


def test_a_version_1_snapshot_is_still_read():
    """The fixture is support/shop.py with its claim created twice. Never record it again."""
    def run(*arguments, expect):
        return run_plugin(*arguments, "-n", "shop-1", "-o", "json", "--from", VERSION_1_SNAPSHOT,
                          expect=expect)
    rows = audit_rows(run("audit", expect=1))
    assert {key[2]: summary(row) for key, row in rows.items()} == {
        "pods": ("ok", None, "4", "4"), "requests.cpu": ("ok", None, "1800m", "1800m"),
        "configmaps": ("ok", None, "1", "1"), "secrets": ("ok", None, "1", "1"),
        "services": ("ok", None, "1", "1"),
        "count/deployments": ("inert", "UnknownKey", None, None),
        "requests.storage": ("drift", "ChargedNotStored", "4Gi", "2Gi")}
    assert [(each["name"], each["amount"])
            for each in run("top", "requests.cpu", expect=0).json()["holders"]] == [
        ("web", "1500m"), ("cache", "300m")]
    assert [fit(each) for each in run("explain", expect=1).json()["objects"]] == [(3, 5)]


def test_a_snapshot_from_a_later_release_is_refused():
    later = json.loads(VERSION_1_SNAPSHOT.read_text())
    later["items"][0]["formatVersion"] = 2
    result = run_plugin("audit", "-A", "--from", "-", stdin=json.dumps(later), expect=2)
    assert "format 2" in result.stderr


def test_a_kind_that_a_dump_lacks_is_unchecked_not_zero(furnished):
    rows = offline_rows(furnished, "-", 3, as_list(dump(furnished, "quota,pods,services")))
    assert summary(rows["compute", "requests.cpu"]) == ("ok", None, "1800m", "1800m")
    assert summary(rows["objects", "requests.storage"]) == ("unchecked", "NotInDump", "2Gi", None)
    assert summary(rows["objects", "secrets"]) == ("unchecked", "NotInDump", "1", None)


def test_an_object_that_is_present_twice_counts_once(furnished, tmp_path):
    items = dump(furnished, "quota,pods,services,pvc,secrets,configmaps")
    (tmp_path / "first.json").write_text(as_list(items + items[::2]))
    (tmp_path / "second.json").write_text(as_list(items))
    assert counts(offline_rows(furnished, tmp_path, 0)) == counts(audit(furnished, expect=0))


@pytest.mark.parametrize("syntax", ["json", "yaml"])
def test_a_cluster_info_dump_folder(furnished, tmp_path, syntax):
    furnished.kubectl("cluster-info", "dump", "--namespaces", furnished.name, "-o", syntax,
                      "--output-directory", tmp_path, expect=0)
    # It holds pods, services and logs, but no quotas.
    assert "quota" in run_plugin("audit", "-A", "--from", tmp_path, expect=2).stderr.lower()

    (tmp_path / "quotas.json").write_text(as_list(dump(furnished, "quota")))
    rows = offline_rows(furnished, tmp_path, 3)
    assert summary(rows["compute", "requests.cpu"]) == ("ok", None, "1800m", "1800m")
    assert summary(rows["objects", "services"]) == ("ok", None, "1", "1")
    assert summary(rows["objects", "configmaps"])[:2] == ("unchecked", "NotInDump")
