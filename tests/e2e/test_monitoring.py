"""Metrics, the alert rules on them, and the roles that a monitor is given."""

import json
import re

import pytest
import yaml

from support import objects
from support.answers import audit_rows
from support.metrics import samples
from support.plugin import ROOT, run, run_plugin
from support.shop import furnish
from support.waiting import wait_until

ROLES = ROOT / "docs/rbac.yaml"


def test_metrics_have_base_units_and_no_sample_for_the_unknown(cluster, namespace):
    namespace.grant("viewer", "view")
    namespace.create(objects.pod("one", {"cpu": "250m", "memory": "1Gi"}))
    namespace.add_quota("all", {"cpu": "2", "memory": "4Gi", "secrets": "3", "count/pod": "1"},
                        used={"cpu": "250m"})
    with cluster.frozen():
        namespace.store_used("all", {"cpu": "200m"})
        found = samples(namespace.plugin("-o", "prometheus", "--context", "viewer", expect=1))
    assert found.pop(("up",)) == 1
    assert {key[1:3] for key in found} == {(namespace.name, "all")}
    assert {(key[0], *key[3:]): value for key, value in found.items()} == {
        ("hard", "cpu"): 2, ("stored", "cpu"): 0.2, ("actual", "cpu"): 0.25,
        ("drift", "cpu"): -0.05, ("state", "cpu", "drift"): 1,
        ("hard", "memory"): 4 << 30, ("stored", "memory"): 1 << 30, ("actual", "memory"): 1 << 30,
        ("drift", "memory"): 0, ("state", "memory", "ok"): 1,
        ("hard", "secrets"): 3, ("stored", "secrets"): 0, ("state", "secrets", "unchecked"): 1,
        ("hard", "count/pod"): 1, ("state", "count/pod", "inert"): 1}


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_hostile_labels_stay_text_and_stay_apart(locale):
    spelled = {'a"} 1\nforged{b="': 'a"} 1\\x0aforged{b="', "back\\": "back\\", "é": "é", "è": "è",
               "\x1b[2J": "\\x1b[2J", "\x07[2J": "\\x07[2J", "\x9b2J": "\\xc2\\x9b2J",
               "\u202eright": "\\xe2\\x80\\xaeright", "%s%n": "%s%n"}
    dump = [objects.quota(name, {name: "1"}, {"namespace": name}) for name in spelled]
    result = run_plugin("--from", "-", "-A", "-o", "prometheus", environment={"LANG": locale},
                        stdin="".join(map(json.dumps, dump)))
    assert {key[1:] for key in samples(result) if key[0] == "hard"} == {
        (text, text, text) for text in spelled.values()}


def test_alert_rules():
    rules = ROOT / "docs/alerts.yaml"
    cases = ROOT / "tests/e2e/alert_cases.yaml"
    run(["promtool", "check", "rules", rules], expect=0)
    run(["promtool", "test", "rules", cases], expect=0)
    assert set(re.findall(r"alert: (\w+)", rules.read_text())) == set(
        re.findall(r"alertname: (\w+)", cases.read_text()))
    printed = run_plugin("--from", ROOT / "docs/example/cluster.json", "-A", "-o", "prometheus")
    assert set(re.findall(r"kubectl_quota_(\w+)", rules.read_text())) <= {
        key[0] for key in samples(printed)}


def account_with(namespace, *roles):
    """Flags that make the plugin a new service account, which has these roles of rbac.yaml."""
    cluster, account = namespace.cluster, f"{namespace.name}:monitor"
    cluster.kubectl("apply", "-f", ROLES, expect=0)
    namespace.kubectl("create", "serviceaccount", "monitor", expect=0)
    for role in roles:
        cluster.kubectl("create", "clusterrolebinding", f"{namespace.name}-{role}",
                        "--clusterrole", role, "--serviceaccount", account, expect=0)
    flags = ["--token", namespace.kubectl("create", "token", "monitor", expect=0).stdout.strip()]
    needed = "limitranges" if "kubectl-quota-explain" in roles else "pods"
    wait_until(lambda: cluster.kubectl("auth", "can-i", "list", needed, *flags).code == 0,
               "the binding to take effect")
    return flags


def test_the_audit_role_counts_everything_but_secrets(namespace):
    furnish(namespace)
    kinds = ["resourcequotas", "replicationcontrollers", "deployments.apps", "replicasets.apps",
             "statefulsets.apps", "daemonsets.apps", "jobs.batch", "cronjobs.batch",
             "resourceclaims.resource.k8s.io"]
    namespace.add_quota("counts", {f"count/{kind}": "9" for kind in kinds})
    namespace.await_used("counts", {"count/resourcequotas": "3"})
    account = account_with(namespace, "kubectl-quota-audit")
    only_here = ["--namespace-selector", f"kubernetes.io/metadata.name={namespace.name}"]
    rows = audit_rows(namespace.cluster.plugin("-o", "json", "--fail-on", "none", *only_here,
                                               *account, expect=3))
    complete = audit_rows(namespace.plugin("-o", "json"))
    secrets = (namespace.name, "objects", "secrets")
    assert rows.pop(secrets)["cause"]["code"] == "Forbidden"
    assert complete.pop(secrets)["actual"] == "1"
    assert {key: row["actual"] for key, row in rows.items()} == {
        key: row["actual"] for key, row in complete.items()}
    top = ["top", "requests.cpu", "-o", "json"]
    assert namespace.plugin(*top, *account, expect=0).json() == namespace.plugin(*top).json()
    assert "Forbidden" in namespace.kubectl("get", "secret", "login", *account, expect=1).stderr


def test_both_roles_explain_as_an_administrator_does(namespace):
    furnish(namespace)
    account = account_with(namespace, "kubectl-quota-audit", "kubectl-quota-explain")
    explain = ["explain", "--dry-run=client", "-o", "json"]
    answer = namespace.plugin(*explain, *account, expect=1).json()
    assert [each["name"] for each in answer["objects"]] == ["web"]
    assert answer == namespace.plugin(*explain, expect=1).json()
    log = namespace.plugin("snapshot", "-v", "1", *account, expect=3).stderr.splitlines()
    refused = [line for line in log if re.search(r"\b403\b", line) and "GET" in line]
    assert refused and all("/secrets" in line for line in refused)


def test_the_roles_only_read_and_name_what_they_read():
    for role in yaml.safe_load_all(ROLES.read_text()):
        for rule in role["rules"]:
            assert set(rule["verbs"]) <= {"get", "list", "watch"}
            assert not {"secrets", "*"} & {*rule["resources"], *rule["apiGroups"]}
