"""Users with few rights, mistyped names, and what the server's audit log says that we asked for."""

import json

import pytest

from support import objects, shop
from support.answers import as_list, audit, explain, explain_manifests, fit, holders, summary
from support.waiting import wait_until

PASTED = ('pods "web-1" is forbidden: exceeded quota: compute, requested: requests.cpu=500m, '
          'used: requests.cpu=1800m, limited: requests.cpu=2')
ROLES = {"viewer": "view", "tenant": "edit"}


@pytest.fixture(scope="module")
def furnished(cluster):
    namespace = shop.furnish(cluster.namespace("shop"))
    for user, role in ROLES.items():
        namespace.grant(user, role)
    return namespace


def test_view_audits_all_but_secrets_and_names_the_missing_right(furnished):
    rows = audit(furnished, "--context", "viewer", expect=3)
    assert summary(rows.pop(("objects", "secrets"))) == ("unchecked", "Forbidden", "1", None)
    everything = audit(furnished, expect=0)
    assert rows == {key: everything[key] for key in everything if key[1] != "secrets"}
    assert "list secrets" in furnished.plugin("--context", "viewer", expect=3).prose


def test_edit_audits_everything(furnished):
    assert audit(furnished, "--context", "tenant", expect=0) == audit(furnished, expect=0)


@pytest.mark.parametrize("user", ROLES)
def test_top(furnished, user):
    assert holders(furnished, "requests.cpu", "--context", user) == holders(
        furnished, "requests.cpu")


def test_top_says_what_it_could_not_list(furnished):
    assert "secrets" in furnished.plugin("top", "--context", "viewer", expect=3).prose


@pytest.mark.parametrize("user", ROLES)
@pytest.mark.parametrize("arguments", [[], ["deploy/web"]])
def test_explain_a_live_workload(furnished, user, arguments):
    [explained] = explain(furnished, *arguments, "--context", user, expect=1)
    assert (explained["name"], fit(explained)) == ("web", (3, 5))


@pytest.mark.parametrize("user", ROLES)
def test_explain_manifests(furnished, user):
    explained = explain_manifests(furnished, shop.NEW_OBJECTS, "--context", user, expect=1)
    assert [each["verdict"] for each in explained] == ["refused"] + ["admitted"] * 3


@pytest.mark.parametrize("user", ROLES)
def test_explain_a_message(furnished, user):
    [explained] = explain(furnished, "--message", PASTED, "--context", user, expect=1)
    assert explained["refusals"][0]["quota"] == "compute"


def test_a_class_that_may_not_be_read_leaves_the_verdict_open(cluster, namespace):
    cluster.api.create(objects.manifest("RuntimeClass", "rights-heavy", handler="heavy",
                                        overhead={"podFixed": {"cpu": "900m"}}))
    namespace.add_quota("compute", {"requests.cpu": "1"})
    for user, role in ROLES.items():
        namespace.grant(user, role)
    pod = objects.pod("boxed", {"cpu": "200m"}, runtimeClassName="rights-heavy")
    wait_until(lambda: "exceeded" in namespace.ask_admission(pod).message, "the class to be seen")

    [blind] = explain_manifests(namespace, [pod], "--context", "viewer", expect=3)
    assert blind["verdict"] == "unknown" and "runtimeclasses" in " ".join(blind["notes"])
    [asked] = explain_manifests(namespace, [pod], "--context", "tenant", expect=1)
    assert "requested: requests.cpu=1100m" in asked["refusals"][0]["message"]


@pytest.mark.parametrize("user, code", [("viewer", 3), ("tenant", 0)])
def test_a_snapshot_keeps_what_was_forbidden(furnished, user, code):
    snapshot = furnished.plugin("snapshot", "--context", user)
    assert snapshot.code in (0, code), snapshot
    assert audit(furnished, "--from", "-", stdin=snapshot.stdout, expect=code) == audit(
        furnished, "--context", user, expect=code)


@pytest.mark.parametrize("command", ["audit", "top", "explain", "snapshot"])
def test_no_right_to_read_quotas_is_an_error(furnished, command):
    for where in (["-A"], ["-n", "default"]):
        result = furnished.cluster.plugin(command, *where, "--context", "viewer", expect=2)
        assert "resourcequotas" in result.stderr and not result.stdout


@pytest.mark.parametrize("command", ["audit", "top", "explain", "snapshot"])
@pytest.mark.parametrize("flag", ["--namespace", "--context"])
def test_a_mistyped_namespace_or_context_is_an_error(cluster, command, flag):
    result = cluster.plugin(command, flag, "shpo", expect=2)
    assert "shpo" in result.stderr and not result.stdout


@pytest.mark.parametrize("arguments", [
    ["audit", "compute", "copmute"], ["top", "--quota", "copmute"], ["top", "copmute"],
    ["explain", "deploy/copmute"], ["explain", "copmute/web"]])
def test_a_mistyped_name_is_an_error(furnished, arguments):
    result = furnished.plugin(*arguments, expect=2)
    assert "copmute" in result.stderr and not result.stdout


def test_a_namespace_without_quotas_is_not_an_error(namespace):
    assert audit(namespace, expect=0) == {}


def run_every_command(namespace):
    manifests = as_list([*shop.NEW_OBJECTS, objects.manifest("Secret", "login")])
    for arguments in [["audit"], ["top"], ["snapshot"], ["explain"], ["explain", "deploy/web"],
                      ["explain", "--message", PASTED], ["explain", "-f", "-"]]:
        result = namespace.plugin(*arguments, "--context", "tenant", stdin=manifests)
        assert result.code in (0, 1), result
        assert shop.CONFIDENTIAL not in result.prose and shop.ENCODED not in result.prose
    namespace.plugin("explain", "-f", "-", "--dry-run=client", "--context", "viewer",
                     stdin=manifests, expect=1)


def test_the_audit_log_shows_only_reads_and_dry_runs(start_cluster, tmp_path):
    log, policy = tmp_path / "audit.log", tmp_path / "policy.json"
    policy.write_text(json.dumps({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [
        {"level": "RequestResponse", "users": list(ROLES), "resources": [
            {"group": "", "resources": ["secrets", "configmaps"]}]},
        {"level": "Metadata", "users": list(ROLES)}]}))
    cluster = start_cluster(apiserver_flags=[f"--audit-log-path={log}",
                                             f"--audit-policy-file={policy}"])
    namespace = shop.furnish(cluster.namespace())
    for user in ROLES:
        namespace.grant(user, "edit")
    run_every_command(namespace)
    cluster.client("tenant").request("GET", "/version", last="1")
    wait_until(lambda: "last=1" in log.read_text(), "the log to be written")
    cluster.apiserver("stop")

    events = [json.loads(line) for line in log.read_text().splitlines()]
    writes = [each for each in events if each["verb"] not in ("get", "list", "watch")]
    assert writes and all("dryRun=All" in each["requestURI"] for each in writes)
    assert {each["user"]["username"] for each in writes} == {"tenant"}, "--dry-run=client wrote"
    assert {each["objectRef"]["resource"] for each in writes} <= {
        "pods", "persistentvolumeclaims", "services"}

    answers = [each["responseObject"] for each in events
               if "responseObject" in each and each["objectRef"]["resource"] == "secrets"]
    assert answers and {each["kind"] for each in answers} <= {
        "PartialObjectMetadata", "PartialObjectMetadataList", "Status"}
    assert shop.ENCODED not in log.read_text()
