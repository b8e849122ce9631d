"""Our recount against the real controller's, on random objects and quotas.

Set QUOTA_TEST_SEED to try other objects.
"""

import collections
import contextlib
from dataclasses import dataclass
from random import Random

import pytest

from support import random_cluster, random_objects
from support.answers import audit_rows, counts
from support.cluster import Cluster
from support.plugin import run_plugin
from support.quantities import quantity_of, value_of
from support.random_cluster import SEED

NAMESPACES_BY_VERSION = {"1.25.3": 10, "1.30.3": 10, "1.32.3": 10, "1.33.4": 10, "1.34.3": 20}


@dataclass
class Counted:
    cluster: Cluster
    quotas: list
    used: dict

    def audit(self, expect):
        return audit_rows(self.cluster.plugin("audit", "-A", "-o", "json", expect=expect))


@pytest.fixture(scope="module", params=NAMESPACES_BY_VERSION)
def counted(request, new_cluster):
    version = request.param
    with new_cluster(version, apiserver_flags=[random_objects.NODE_PORT_FLAG],
                     controllers=["resourcequota"]) as cluster:
        random_cluster.fill(cluster, f"{SEED} {version}", NAMESPACES_BY_VERSION[version])
        quotas = random_cluster.count(cluster)
        yield Counted(cluster, quotas, random_cluster.stored_usage(quotas))


def scope_terms(quota):
    spec = quota["spec"]
    selected = spec.get("scopeSelector", {}).get("matchExpressions", [])
    return ([(name, "Exists") for name in spec.get("scopes", [])]
            + [(each["scopeName"], each["operator"]) for each in selected])


def test_every_key_and_scope_has_usage_to_compare(counted):
    minor = counted.cluster.minor
    keys = {*random_objects.COMPUTE_KEYS, *random_objects.SCOPED_POD_KEYS,
            *random_objects.UNSCOPED_POD_KEYS, *random_objects.SERVICE_KEYS,
            *random_objects.CLAIM_KEYS, *random_cluster.LEGACY_COUNT_KEYS,
            *random_cluster.COUNT_KEYS, *(random_objects.DEVICE_KEYS if minor >= 34 else [])}
    terms = {(name, "Exists") for names in random_objects.POD_SCOPE_CHOICES for name in names}
    for name in ["PriorityClass"] + (["VolumeAttributesClass"] if minor >= 34 else []):
        terms |= {(name, operator) for operator in random_objects.OPERATORS}

    assert len(counted.used) > 2500
    assert {key[2] for key, used in counted.used.items() if value_of(used)} == keys
    assert terms == {term for quota in counted.quotas for term in scope_terms(quota)
                     if any(map(value_of, quota["status"].get("used", {}).values()))}


def test_actual_is_what_the_controller_stored(counted, record_property):
    rows = counted.audit(expect=None)
    record_property("rows", len(rows))
    assert rows.keys() == counted.used.keys()
    wrong = {key: (used, rows[key]) for key, used in counted.used.items()
             if value_of(rows[key]["actual"]) != value_of(used) or rows[key]["stored"] != used}
    assert wrong == {}
    for key, used in counted.used.items():
        allowed = {"inert"} if used is None else {"ok"} if value_of(used) else {"ok", "inert"}
        assert rows[key]["state"] in allowed, (key, rows[key])
        assert rows[key]["state"] == "inert" or not rows[key].get("cause"), (key, rows[key])


def test_a_healthy_cluster_passes_through_kubectl(counted):
    result = counted.cluster.kubectl("quota", "-A", expect=0)
    assert "DRIFT" not in result.stdout and "quota-19" in result.stdout


@pytest.mark.parametrize("grouping", ["owner", "object", "label=team"])
def test_holders_add_up_to_the_controllers_count(counted, grouping):
    result = counted.cluster.plugin("top", "-A", "--by", grouping, "-o", "json", expect=0)
    totals = collections.Counter()
    for holder in result.json()["holders"]:
        totals[holder["namespace"], holder["quota"], holder["resource"]] += value_of(
            holder["amount"])
    assert +totals == {key: value_of(used) for key, used in counted.used.items() if value_of(used)}


@contextlib.contextmanager
def falsified(counted):
    """Makes some stored values high, low or absent, and yields what each has become."""
    random = Random(SEED)
    in_use = sorted(key for key, used in counted.used.items() if value_of(used))
    lies = {}
    for key in random.sample(in_use, 60):
        true = value_of(counted.used[key])
        least = value_of("1m" if key[2].endswith(("cpu", "memory")) else "1")
        lies[key] = random.choice([None, *map(quantity_of, [true + 997, true // 7, true + least])])

    def store(values):
        for namespace, quota, resource in lies:
            counted.cluster.api.within(namespace).patch_status(
                "ResourceQuota", quota, {"used": {resource: values[namespace, quota, resource]}})
    store(lies)
    try:
        yield lies
    finally:
        store(counted.used)


def test_exactly_the_falsified_rows_are_drift(counted):
    with falsified(counted) as lies:
        rows = counted.audit(expect=1)
    assert {key for key, row in rows.items() if row["state"] not in ("ok", "inert")} == set(lies)
    for key, lie in lies.items():
        row, true = rows[key], value_of(counted.used[key])
        assert (row["state"], value_of(row["actual"])) == ("drift", true)
        assert value_of(row["stored"]) == value_of(lie)
        assert value_of(row["drift"]) == (None if lie is None else value_of(lie) - true)


def test_a_snapshot_gives_the_live_answer(counted):
    with falsified(counted):
        live = counted.audit(expect=1)
        snapshot = counted.cluster.plugin("snapshot", "-A", expect=0).stdout
    offline = run_plugin("audit", "-A", "-o", "json", "--from", "-", stdin=snapshot, expect=1)
    assert counts(audit_rows(offline)) == counts(live)


@pytest.mark.parametrize("syntax", ["json", "yaml"])
def test_a_kubectl_dump_gives_the_live_answer(counted, syntax):
    cluster = counted.cluster
    kinds = random_cluster.DUMPED_KINDS + (["resourceclaims"] if cluster.minor >= 34 else [])
    with falsified(counted):
        live = counted.audit(expect=1)
        dump = cluster.kubectl("get", ",".join(kinds), "-A", "-o", syntax, expect=0).stdout
    offline = run_plugin("audit", "-A", "-o", "json", "--from", "-",
                         "--server-version", cluster.version, stdin=dump, expect=1)
    assert counts(audit_rows(offline)) == counts(live)
