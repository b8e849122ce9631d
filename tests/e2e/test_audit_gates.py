"""Servers whose rules are not their version's defaults are still healthy."""

import pytest

from support import objects, random_cluster, random_objects
from support.answers import audit, audit_rows, summary
from support.quantities import value_of

RESIZED_STATUS = {"containerStatuses": [{
    "name": "app", "image": "app", "imageID": "", "ready": True, "restartCount": 0,
    "resources": {"requests": {"cpu": "900m"}}}]}

# Device claims stay out: an emulated 1.32 could not read those that 1.34 stored.
FILLED_FLAGS = [random_objects.NODE_PORT_FLAG, "--runtime-config=resource.k8s.io/v1=false"]


def test_gates_that_are_turned_on_early(start_cluster):
    gates = ["--feature-gates=InPlacePodVerticalScaling=true,PodLevelResources=true"]
    cluster = start_cluster("1.32.3", apiserver_flags=gates, controller_flags=gates)
    resized, whole, both = (cluster.namespace() for _ in range(3))
    for namespace in (resized, both):
        namespace.create(objects.pod("shrinking", requests={"cpu": "100m"}))
        namespace.patch_status("Pod", "shrinking", RESIZED_STATUS)
    for namespace in (whole, both):
        namespace.create(objects.pod("shared", resources={"requests": {"cpu": "900m"}}))

    for namespace, total, names in [
            (resized, "900m", "gate InPlacePodVerticalScaling on"),
            (whole, "900m", "gate PodLevelResources on"),
            (both, "1800m", "gates InPlacePodVerticalScaling on and PodLevelResources on")]:
        namespace.add_quota("compute", {"requests.cpu": "4"}, used={"requests.cpu": total})
        row = audit(namespace, expect=0)["compute", "requests.cpu"]
        assert summary(row) == ("ok", "FeatureGate", total, total)
        assert names in row["cause"]["message"]

        with cluster.frozen():
            namespace.store_used("compute", {"requests.cpu": "901m"})
            assert audit(namespace, expect=1)["compute", "requests.cpu"]["state"] == "drift"


@pytest.fixture(scope="module")
def filled(new_cluster):
    """Objects written by 1.34 with all their fields, for servers that heed fewer of them."""
    with new_cluster(apiserver_flags=FILLED_FLAGS, controllers=["resourcequota"]) as cluster:
        random_cluster.fill(cluster, "gates", namespaces=4)
        yield cluster, random_cluster.stored_usage(random_cluster.count(cluster))


def recount_with(cluster, flag):
    """Restarts both servers with the flag, and returns what the controller then stores."""
    cluster.apiserver("restart", *FILLED_FLAGS, flag)
    for quota in cluster.api.list("ResourceQuota"):
        metadata = quota["metadata"]
        cluster.api.within(metadata["namespace"]).patch_status(
            "ResourceQuota", metadata["name"], {"hard": None, "used": None})
    return random_cluster.stored_usage(random_cluster.count(cluster, flag))


@pytest.mark.parametrize("flag, gates", [
    ("--feature-gates=InPlacePodVerticalScaling=false", ["InPlacePodVerticalScaling"]),
    ("--feature-gates=InPlacePodVerticalScaling=false,PodLevelResources=false,"
     "VolumeAttributesClass=false",
     ["InPlacePodVerticalScaling", "PodLevelResources", "VolumeAttributesClass"]),
    ("--emulated-version=1.32", [])], ids=["one gate", "three gates", "emulation"])
def test_a_server_that_heeds_fewer_fields(filled, flag, gates):
    cluster, by_default = filled
    used = recount_with(cluster, flag)
    changed = {key for key in used if value_of(used[key]) != value_of(by_default[key])}
    assert len(changed) > 10

    rows = audit_rows(cluster.plugin("-A", "-o", "json", expect=0))
    assert {key: value_of(row["actual"]) for key, row in rows.items()} == {
        key: value_of(value) for key, value in used.items()}
    excuses = {key: row["cause"]["message"] for key, row in rows.items()
               if summary(row)[1] == "FeatureGate"}
    assert excuses.keys() == (changed if gates else set())
    assert all(gate in " ".join(excuses.values()) for gate in gates)
