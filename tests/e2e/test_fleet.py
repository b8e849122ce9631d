"""Auditing several contexts at once: two real control planes, and a port that is closed."""

import json
import socket

import pytest

from support import objects
from support.kubeconfig import CredentialPlugin
from support.metrics import samples
from support.plugin import run, run_plugin

NAMESPACE = "fleet"


@pytest.fixture(scope="module")
def east(cluster):
    """Its quota is right."""
    namespace = cluster.namespace(NAMESPACE)
    namespace.create(objects.pod("one"))
    namespace.add_quota("size", {"pods": "5"}, used={"pods": "1"})
    return namespace


@pytest.fixture(scope="module")
def west(new_cluster):
    """Its quota stores 3 pods, and there are none."""
    with new_cluster() as second:
        namespace = second.namespace("overseas")
        namespace.add_quota("size", {"pods": "7"}, used={"pods": "0"})
        second.controllers("stop")
        namespace.store_used("size", {"pods": "3"})
        yield namespace


@pytest.fixture(scope="module")
def kubeconfig(east, west, tmp_path_factory):
    configuration = {"clusters": [], "users": [], "contexts": []}

    def add(name, namespace, server=None):
        cluster = namespace.cluster
        for kind, fields in [
                ("cluster", {"server": server or cluster.server,
                             "certificate-authority": cluster.authority}),
                ("user", {"token": cluster.tokens["admin"]}),
                ("context", {"cluster": name, "user": name, "namespace": namespace.name})]:
            configuration[kind + "s"].append({"name": name, kind: fields})

    # A port that is bound but not listening refuses connections, and nobody else can take it.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        add("east", east)
        add("west", west)
        add("down", east, f"https://127.0.0.1:{closed.getsockname()[1]}")
        path = tmp_path_factory.mktemp("fleet") / "config"
        path.write_text(json.dumps(configuration))
        yield path


@pytest.fixture
def fleet(kubeconfig):
    return lambda *arguments, expect: run_plugin(
        *arguments, environment={"KUBECONFIG": kubeconfig}, expect=expect)


@pytest.mark.parametrize("output", ["table", "wide"])
def test_tables(fleet, east, west, output):
    result = fleet("--all-contexts", "-o", output, expect=1)
    assert [line.split()[:7] for line in result.stdout.splitlines()[:3]] == [
        ["CONTEXT", "NAMESPACE", "QUOTA", "RESOURCE", "STORED", "ACTUAL", "HARD"],
        ["east", east.name, "size", "pods", "1", "1", "5"],
        ["west", west.name, "size", "pods", "3", "0", "7"]]
    assert "1 ok, 1 drift; 1 of 3 contexts not audited" in result.prose
    assert result.stderr.startswith("error: context down: ")


def test_json_and_yaml(fleet):
    answer = fleet("--all-contexts", "-o", "json", expect=1).json()
    assert [(quota["context"], quota["resources"][0]["state"]) for quota in answer["quotas"]] == [
        ("east", "ok"), ("west", "drift")]
    assert [error["context"] for error in answer["errors"]] == ["down"]
    as_yaml = fleet("--all-contexts", "-o", "yaml", expect=1).yaml()
    assert as_yaml["quotas"] == answer["quotas"]
    assert [error["context"] for error in as_yaml["errors"]] == ["down"]


def test_metrics(fleet, east, west):
    found = samples(fleet("--all-contexts", "-o", "prometheus", expect=1))
    assert {key: value for key, value in found.items() if key[0] in ("up", "drift")} == {
        ("up", "down"): 0, ("up", "east"): 1, ("up", "west"): 1,
        ("drift", "east", east.name, "size", "pods"): 0,
        ("drift", "west", west.name, "size", "pods"): 3}


def test_a_failed_context_is_never_a_clean_result(fleet):
    assert len(fleet("--contexts", "east,east", "--no-headers", expect=0).stdout.splitlines()) == 1
    partial = fleet("--contexts", "east,down", "--problems", expect=3)
    assert "No problems in the contexts that were audited." in partial.stderr
    assert samples(fleet("--contexts", "down", "-o", "prometheus", expect=2)) == {("up", "down"): 0}


def test_each_context_says_why_it_has_no_rows(fleet, east):
    missing = fleet("--contexts", "east,west", "-n", east.name, expect=3)
    assert f'context west: namespace "{east.name}" not found' in missing.stderr
    empty = fleet("--contexts", "east,west", "-n", "kube-node-lease", expect=0)
    assert empty.stderr.splitlines() == [
        f"No quotas in namespace kube-node-lease of context {name}." for name in ("east", "west")]


def test_a_suggested_command_reaches_its_own_cluster(fleet, kubeconfig, west):
    answer = fleet("--contexts", "east,west", "--problems", "-o", "json", expect=1).json()
    before = west.get("ResourceQuota", "size")["metadata"]["resourceVersion"]
    commands = answer["quotas"][0]["resources"][0]["cause"]["commands"]
    for command in commands:
        run(["sh", "-c", command], expect=0,
            environment=west.cluster.environment({"KUBECONFIG": kubeconfig}))
    assert west.get("ResourceQuota", "size")["metadata"]["resourceVersion"] != before
    west.store_used("size", {"pods": "3"})


def test_more_contexts_than_threads_each_with_a_credential_plugin(kubeconfig, east, tmp_path):
    login = CredentialPlugin(tmp_path, {"token": east.cluster.tokens["admin"]})
    names = [f"copy-{number:02}" for number in range(40)]
    context = {"cluster": "east", "user": "login", "namespace": east.name}
    many = tmp_path / "config"
    many.write_text(json.dumps({
        "clusters": json.loads(kubeconfig.read_text())["clusters"],
        "users": [{"name": "login", "user": login.user()}],
        "contexts": [{"name": name, "context": context} for name in names]}, default=str))
    answer = run_plugin("--kubeconfig", many, "--all-contexts", "-o", "json", expect=0).json()
    assert [quota["context"] for quota in answer["quotas"]] == names


@pytest.mark.parametrize("flag", ["--user", "--token", "--context", "--server", "--from"])
def test_flags_for_one_cluster_are_refused(fleet, flag):
    assert flag in fleet("--all-contexts", flag, "east", expect=2).stderr


def test_an_unknown_context_is_an_error(fleet):
    assert 'no context "north"' in fleet("--contexts", "east,north", expect=2).stderr
