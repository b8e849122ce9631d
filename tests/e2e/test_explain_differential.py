"""Our prediction against real admission, on random creates and updates.

Each round predicts one request in every namespace, and then really sends them all.
Set QUOTA_TEST_SEED to try other requests.
"""

import collections
import json
import re
from dataclasses import dataclass
from random import Random

import pytest

from support import objects, random_cluster, random_objects, random_pods, random_requests
from support.answers import as_list, refusal_messages, server_reason
from support.api import Reply
from support.random_cluster import SEED
from support.waiting import wait_until

NAMESPACES, ROUNDS = 75, 20
DEFAULT_CLASS = {"annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}


@dataclass
class Case:
    request: random_requests.Request
    predicted: dict
    reply: Reply

    def __str__(self):
        answer = "admitted" if self.reply.ok else self.reply.message
        return (f"{self.request.verb} {json.dumps(self.request.manifest)}\n  server: {answer}\n"
                f"  plugin: {self.predicted['verdict']} {refusal_messages(self.predicted)}")


def prepare(cluster, random):
    cluster.controllers("stop")
    for name in random_objects.STORAGE_CLASSES:
        cluster.api.create(objects.manifest("StorageClass", name, provisioner="example.com/disk",
                                            allowVolumeExpansion=True))
    random_cluster.add_pod_classes(cluster)
    spaces = [cluster.namespace("tenant") for _ in range(NAMESPACES)]
    for namespace in spaces:
        random_requests.add_limit_ranges(random, namespace)
        random_requests.add_quotas(random, namespace)
    random_cluster.count(cluster)
    for namespace in spaces[::12]:
        namespace.store_used("quota-0", {random.choice(sorted(namespace.used("quota-0"))): None})
    node_ports = random_objects.fixed_node_ports()
    return [random_requests.Tenant(random, namespace, node_ports) for namespace in spaces]


def set_default_classes(cluster):
    priority_class = next(iter(random_pods.PRIORITY_CLASSES))
    cluster.api.patch("PriorityClass", priority_class, {"globalDefault": True})
    cluster.api.patch("StorageClass", "slow", {"metadata": DEFAULT_CLASS})
    empty = cluster.namespace()
    for manifest, field in [(objects.pod("probe"), "priorityClassName"),
                            (objects.claim("probe", "1"), "storageClassName")]:
        wait_until(lambda: field in empty.create(manifest, dryRun="All")["spec"], field)


def play_round(cluster, tenants, name):
    requests = [tenant.next_request(name) for tenant in tenants]
    cluster.admission.catch_up()
    result = cluster.plugin("explain", "-f", "-", "--dry-run=client", "-o", "json",
                            stdin=as_list(request.manifest for request in requests))
    predictions = result.json()["objects"]
    assert [each["namespace"] for each in predictions] == [
        tenant.namespace.name for tenant in tenants]
    for tenant, request, predicted in zip(tenants, requests, predictions):
        reply = request.send(tenant.namespace)
        if reply.ok:
            tenant.note_admitted(request)
        yield Case(request, predicted, reply)


@pytest.fixture(scope="module")
def cases(new_cluster):
    with new_cluster(apiserver_flags=[random_objects.NODE_PORT_FLAG],
                     controllers=["resourcequota"]) as cluster:
        tenants = prepare(cluster, Random(SEED))
        played = []
        for number in range(ROUNDS):
            if number == ROUNDS // 2:
                set_default_classes(cluster)
            played += play_round(cluster, tenants, f"object-{number}")
        return played


def complaints(message):
    """The parts of a message. The server lists several in the random order of a map."""
    head, several = re.fullmatch(r"(.*? is invalid: |)(.*)", message, re.DOTALL).groups()
    if not several.startswith("["):
        return head, {several}
    return head, set(re.split(r", (?=minimum |maximum |\S+ max limit |spec\.)", several[1:-1]))


def assert_none(wrong):
    assert not wrong, f"{len(wrong)} cases, such as:\n" + "\n".join(map(str, wrong[:8]))


def test_the_cases_cover_every_kind_of_write_and_refusal(cases, record_property):
    writes = collections.Counter(
        (case.request.verb, case.request.manifest["kind"], case.reply.ok) for case in cases)
    record_property("writes", dict(writes))
    assert len(cases) >= 1000
    for write in [("create", "Pod"), ("resize", "Pod"), ("apply", "Service"),
                  ("apply", "PersistentVolumeClaim"), ("replace", "PersistentVolumeClaim")]:
        assert writes[(*write, True)] >= 3 and writes[(*write, False)] >= 3, writes
    for phrase in ["exceeded quota", "must specify", "status unknown", "minimum", "maximum",
                   "ratio", "must be less than or equal to"]:
        assert any(phrase in case.reply.message for case in cases), phrase


def test_every_verdict_is_admissions(cases):
    assert_none([case for case in cases
                 if case.predicted["verdict"] != ("admitted" if case.reply.ok else "refused")])


def test_the_servers_message_is_among_ours(cases):
    assert_none([case for case in cases if not case.reply.ok
                 and complaints(server_reason(case.reply))
                 not in map(complaints, refusal_messages(case.predicted))])
