"""A busy namespace must not raise false alarms, nor hide a real leak.

QUOTA_TEST_AUDITS sets how many audits measure the rate of false drift.
"""

import collections
import contextlib
import itertools
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import objects
from support.answers import audit

AUDITS = int(os.environ.get("QUOTA_TEST_AUDITS", "120"))
SECONDS_PER_OPERATION = 1 / 20
REQUESTS = {"cpu": "10m", "memory": "16Mi"}


def create_pods(namespace):
    for number in itertools.count():
        yield namespace.create(objects.pod(f"churn-{number}", REQUESTS))


def create_and_delete_pods(namespace):
    living = collections.deque()
    for pod in create_pods(namespace):
        living.append(pod["metadata"]["name"])
        yield
        if len(living) > 10:
            yield namespace.delete("Pod", living.popleft())


@contextlib.contextmanager
def churn(operations):
    """Takes twenty steps of the generator a second, in the background."""
    finished = threading.Event()

    def work():
        due = time.monotonic()
        while not finished.wait(due - time.monotonic()):
            next(operations)
            due = max(due + SECONDS_PER_OPERATION, time.monotonic())

    with ThreadPoolExecutor(1) as background:
        worker = background.submit(work)
        try:
            yield
        finally:
            finished.set()
        worker.result()


@pytest.fixture
def busy(namespace):
    namespace.create(objects.pod("resident", REQUESTS))
    namespace.add_quota("compute", {"pods": "1M", "requests.cpu": "1M", "requests.memory": "1Pi"},
                        used={"pods": "1"})
    return namespace


def test_false_drift_shows_in_under_one_audit_of_a_hundred(busy, record_property):
    with churn(create_and_delete_pods(busy)), ThreadPoolExecutor(3) as auditors:
        results = list(auditors.map(lambda _: busy.plugin("audit"), range(AUDITS)))
    exits = collections.Counter(result.code for result in results)
    record_property("exits", dict(exits))
    alarms = [result.stdout for result in results if result.code == 1]
    assert len(alarms) * 100 < AUDITS, alarms
    assert exits.keys() <= {0, 1, 3}
    # Calling everything "changing" would be an easy way never to be wrong.
    assert exits[0] > AUDITS / 2, exits


def test_a_leak_beside_the_churn_is_found_every_time(cluster, busy):
    busy.create(objects.claim("data", "1Gi"))
    busy.add_quota("storage", {"requests.storage": "9Gi"}, used={"requests.storage": "1Gi"})
    # The controller works in order, so it has finished with "storage" once it has counted this.
    busy.add_quota("later", {"secrets": "1"})
    busy.leak(objects.claim("data", "1Gi"))
    with churn(create_and_delete_pods(busy)):
        rows = [audit(busy, expect=1)["storage", "requests.storage"] for _ in range(5)]
    assert {(row["state"], row["drift"]) for row in rows} == {("drift", "1Gi")}


def test_a_leak_in_the_very_key_that_keeps_changing_is_found(cluster, busy):
    with cluster.frozen():
        busy.leak(objects.pod("resident", REQUESTS), times=2)
        with churn(create_pods(busy)):
            row = audit(busy, "--settle", "30s", expect=1)["compute", "requests.cpu"]
    assert (row["state"], row["drift"]) == ("drift", "20m")
