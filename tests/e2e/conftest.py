"""Fixtures for the end-to-end tests. A control plane that cannot start fails the run."""

import contextlib

import pytest

pytest.register_assert_rewrite("support")

from support.cluster import DEFAULT_VERSION, Cluster  # noqa: E402


@pytest.fixture(scope="session")
def new_cluster(tmp_path_factory):
    """`with new_cluster("1.30.3", apiserver_flags=[...]) as cluster:`, at any fixture scope."""
    def make(version=DEFAULT_VERSION, **flags):
        return Cluster(tmp_path_factory.mktemp(f"kubernetes-{version}-"), version, **flags)
    return make


@pytest.fixture(scope="session")
def cluster(new_cluster):
    """Shared by all tests: keep to your own namespace, and change no cluster-wide default."""
    with new_cluster() as shared:
        yield shared


@pytest.fixture
def start_cluster(new_cluster):
    """Starts a control plane of any version and flags, which stops when the test ends."""
    with contextlib.ExitStack() as running:
        yield lambda *version, **flags: running.enter_context(new_cluster(*version, **flags))


@pytest.fixture
def namespace(cluster):
    """A fresh namespace. It outlives the test, because deleting one takes seconds of work."""
    return cluster.namespace()
