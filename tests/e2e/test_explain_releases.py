"""Releases as charts render them, applied over what is there."""

import copy

import pytest

from support import objects
from support.answers import as_list, explain_manifests, fit
from support.waiting import wait_until

HALF = {"cpu": "500m"}


def verdicts(namespace, manifests, *arguments, expect):
    namespace.cluster.admission.catch_up()
    return {each["name"]: each["verdict"]
            for each in explain_manifests(namespace, manifests, *arguments, expect=expect)}


def apply(namespace, *manifests):
    return namespace.kubectl("apply", "-f", "-", stdin=as_list(manifests))


def run_full(namespace, deployment):
    """Leaves no room, so that any rollout with the default surge is a deadlock."""
    namespace.add_quota("compute", {"requests.cpu": "1"})
    namespace.cluster.admission.catch_up()
    assert apply(namespace, deployment).code == 0
    namespace.await_pods(deployment["spec"]["replicas"])


def elaborate():
    web = objects.deployment("web", 2, HALF)
    pod = web["spec"]["template"]["spec"]
    pod["hostNetwork"] = True
    pod["volumes"] = [
        {"name": "a", "configMap": {"name": "a"}}, {"name": "b", "hostPath": {"path": "/b"}},
        {"name": "c", "emptyDir": {"sizeLimit": "0.5Gi"}},
        {"name": "d", "projected": {"sources": [{"serviceAccountToken": {"path": "d"}}]}},
        {"name": "e", "azureDisk": {"diskName": "e", "diskURI": "https://disk.invalid/e"}}]
    pod["serviceAccountName"] = "default"
    pod["containers"][0].update(
        ports=[{"containerPort": 80}], tty=False, livenessProbe={"httpGet": {"port": 80}},
        volumeMounts=[{"name": "a", "mountPath": "/a", "readOnly": False}],
        env=[{"name": "A", "value": ""},
             {"name": "B", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
             {"name": "C", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu",
                                                              "divisor": "1000m"}}}])
    return web


def edited(deployment, change):
    result = copy.deepcopy(deployment)
    change(result["spec"]["template"])
    return result


@pytest.mark.parametrize("change", [
    lambda template: None,
    lambda template: template["spec"].update(dnsPolicy="ClusterFirst", hostPID=False),
    lambda template: template["spec"].update(automountServiceAccountToken=False),
    lambda template: template["spec"]["containers"][0].update(securityContext={"runAsUser": 0}),
    lambda template: template["spec"]["containers"][0]["env"].pop(),
    lambda template: template["metadata"].update(annotations={"checksum": "2"}),
], ids=["nothing", "defaults", "false", "zero", "removal", "annotation"])
def test_a_rollout_is_foreseen_just_when_the_server_starts_one(namespace, change):
    run_full(namespace, elaborate())
    before = namespace.get("Deployment", "web")["spec"]["template"]
    manifest = edited(elaborate(), change)
    [predicted] = explain_manifests(namespace, [manifest], expect=None)
    assert apply(namespace, manifest).code == 0
    rolls = namespace.get("Deployment", "web")["spec"]["template"] != before
    assert fit(predicted) == (0 if rolls else 2, 2)


def test_what_others_set_survives_an_apply(namespace):
    web = objects.deployment("web", 2, HALF)
    run_full(namespace, web)
    namespace.patch("Deployment", "web", {"spec": {
        "strategy": {"type": "Recreate", "rollingUpdate": None},
        "template": {"metadata": {"annotations": {"reloaded": "once"}}}}})
    wait_until(lambda: [pod["metadata"].get("annotations") for pod in namespace.list("Pod")]
               == [{"reloaded": "once"}] * 2, "the pods to be replaced")
    [unchanged] = explain_manifests(namespace, [web], expect=0)
    assert unchanged["replicas"]["existing"] == 2
    newer = edited(web, lambda template: template["spec"]["containers"][0].update(image="app:2"))
    [recreated] = explain_manifests(namespace, [newer], expect=0)
    assert recreated["replicas"] == {"wanted": 2, "fit": 2, "existing": 0}


@pytest.mark.parametrize("verb, rolls", [
    (["apply"], True), (["apply", "--server-side"], True), (["create"], False)])
@pytest.mark.parametrize("member", ["labels", "annotations"])
def test_dropping_a_key_is_a_rollout_if_the_apply_removes_it(namespace, verb, rolls, member):
    web = objects.deployment("web", 2, HALF)
    first = edited(web, lambda template: template["metadata"].update(
        {member: {**template["metadata"].get(member, {}), "old": "1"}}))
    namespace.kubectl(*verb, "-f", "-", stdin=as_list([first]), expect=0)
    namespace.await_pods(2)
    before = namespace.get("Deployment", "web")["spec"]["template"]
    [predicted] = explain_manifests(namespace, [web], expect=0)
    namespace.kubectl("apply", *verb[1:], "-f", "-", stdin=as_list([web]), expect=0)
    assert (namespace.get("Deployment", "web")["spec"]["template"] != before) == rolls
    assert predicted["replicas"]["existing"] == (0 if rolls else 2)


def test_rules_that_come_later_in_the_files_still_let_a_workload_in(namespace):
    namespace.add_quota("compute", {"requests.cpu": "1", "pods": "1"})
    bundle = [objects.deployment("web", 3),
              objects.limit_range("defaults", {"type": "Container", "max": {"cpu": "100m"}}),
              objects.quota("compute", {"requests.cpu": "1", "pods": "9"})]
    assert set(verdicts(namespace, bundle, expect=0).values()) == {"admitted"}
    assert apply(namespace, *bundle).code == 0
    namespace.await_pods(3)


def test_a_later_workload_that_gets_smaller_makes_room(namespace):
    run_full(namespace, objects.deployment("old", 4, {"cpu": "250m"},
                                           strategy={"type": "Recreate"}))
    bundle = [objects.deployment("new", 1, {"cpu": "400m"}),
              objects.deployment("old", 4, {"cpu": "100m"}, strategy={"type": "Recreate"})]
    assert verdicts(namespace, bundle, expect=0) == {"new": "admitted", "old": "admitted"}
    assert apply(namespace, *bundle).code == 0
    # Not the stored usage: a recount that races these creates can leave it wrong for minutes.
    wait_until(lambda: sorted(pod["spec"]["containers"][0]["resources"]["requests"]["cpu"]
                              for pod in namespace.list("Pod")) == ["100m"] * 4 + ["400m"],
               "both to have pods")


def test_a_rollout_leaves_no_charge_behind_for_the_pod_that_follows(namespace):
    namespace.add_quota("compute", {"requests.cpu": "1500m"})
    namespace.create(objects.deployment("web", 2, HALF))
    namespace.await_pods(2)
    bundle = [objects.deployment("web", 2, {"cpu": "499m"}), objects.pod("last", HALF)]
    assert verdicts(namespace, bundle, expect=0) == {"web": "admitted", "last": "admitted"}


def hook(manifest, events):
    manifest["metadata"]["annotations"] = {"helm.sh/hook": events}
    return manifest


def test_helm_hooks_and_cron_jobs_come_and_go(namespace):
    namespace.add_quota("compute", {"requests.cpu": "1"})
    run = objects.pod_spec({"cpu": "550m"})
    nightly = [objects.manifest("CronJob", name, spec={
        "schedule": "0 1 * * *", "jobTemplate": {"spec": objects.job_spec(run)}}) for name in "ab"]
    bundle = [*nightly, objects.deployment("web", 1, {"cpu": "450m"}),
              hook(objects.pod("smoke"), "test"),
              hook(objects.job("migrate", objects.pod_spec({"cpu": "1"})), "pre-upgrade")]
    assert set(verdicts(namespace, bundle, expect=0).values()) == {"admitted"}
    after = hook(objects.job("warm", objects.pod_spec({"cpu": "1"})), "post-install")
    assert verdicts(namespace, [after, *bundle], expect=1)["warm"] == "refused"


def test_an_autoscaler_decides_the_least_number_of_pods(namespace):
    namespace.add_quota("compute", {"requests.cpu": "1"})
    scaler = objects.manifest("HorizontalPodAutoscaler", "web", "autoscaling/v2", spec={
        "scaleTargetRef": {"kind": "Deployment", "name": "web"}, "minReplicas": 4})
    web = objects.workload("Deployment", "web", objects.pod_spec(HALF))
    assert fit(explain_manifests(namespace, [web, scaler], expect=1)[0]) == (2, 4)


def test_an_export_is_charged_once(cluster, namespace):
    run_full(namespace, objects.deployment("web", 2, HALF))
    exported = namespace.kubectl("get", "deploy,rs,pods", "-o", "json").json()["items"]
    elsewhere = cluster.namespace()
    elsewhere.add_quota("compute", {"requests.cpu": "1"})
    for each in exported:
        del each["metadata"]["namespace"]
    assert set(verdicts(elsewhere, exported, expect=0).values()) == {"admitted"}


def test_a_stateful_sets_claims_cannot_be_changed(namespace):
    def database(size):
        return objects.workload("StatefulSet", "db", objects.pod_spec(), volumeClaimTemplates=[
            {"metadata": {"name": "data"}, "spec": objects.claim_spec(size)}])
    assert apply(namespace, database("1Gi")).code == 0
    assert verdicts(namespace, [database("1024Mi")], expect=0) == {"db": "admitted"}
    [predicted] = explain_manifests(namespace, [database("9Gi")], expect=1)
    assert predicted["refusals"][0]["message"].split(": ", 1)[1] in apply(
        namespace, database("9Gi")).stderr


def test_the_dry_run_is_used_just_when_the_bundle_leaves_the_rules_alone(cluster):
    level = "pod-security.kubernetes.io/enforce"
    namespace = cluster.namespace(labels={level: "restricted"})
    bounds = objects.limit_range("bounds", {"type": "Container", "max": {"cpu": 0.5}})
    namespace.create(bounds)

    def bundle(wanted):
        return [objects.manifest("Namespace", namespace.name, metadata={"labels": {level: wanted}}),
                bounds, objects.pod("plain")]
    assert verdicts(namespace, bundle("restricted"), expect=1)["plain"] == "refused"
    assert verdicts(namespace, bundle("baseline"), expect=0)["plain"] == "admitted"


def test_a_new_namespace_comes_with_a_config_map(cluster):
    inside = {"namespace": "not-yet-there"}
    bundle = [objects.manifest("Namespace", "not-yet-there"),
              objects.quota("objects", {"configmaps": "1"}, inside),
              objects.manifest("ConfigMap", "settings", metadata=inside)]
    result = cluster.plugin("explain", "-f", "-", stdin=as_list(bundle), expect=1)
    assert "raise configmaps to 2 in the manifest of quota objects" in result.prose


EXCEEDED = ('pods "web" is forbidden: exceeded quota: compute, requested: requests.cpu=2, '
            'used: requests.cpu=0, limited: requests.cpu=1')


@pytest.mark.parametrize("pasted", [
    "\u2577\n\u2502 Error: " + EXCEEDED.replace("requested: ", "requested:\n\u2502 ") + "\n\u2575",
    EXCEEDED.replace("quota", "\033[01;31m\033[Kquota\033[m\033[K"),
    EXCEEDED.replace("limited", "lim\nited"),
    "Name:  web\nNamespace:   {namespace}\nEvents:\n  Warning  FailedCreate  " + EXCEEDED,
    "NAMESPACE  LAST SEEN  TYPE\n{namespace}   12s   Warning   FailedCreate  rs/web  " + EXCEEDED,
    "message: 'failed quota: compute: must specify limits.cpu\n  for: a; requests.cpu\n  for: a'",
], ids=["framed", "coloured", "broken", "described", "events", "folded"])
def test_a_message_as_tools_show_it(cluster, namespace, pasted):
    namespace.add_quota("compute", {"requests.cpu": "1"})
    where = [] if "{namespace}" in pasted else ["-n", namespace.name]
    result = cluster.plugin("explain", "--message", pasted.format(namespace=namespace.name),
                            "-o", "json", *where, expect=1)
    assert result.json()["objects"][0]["refusals"][0]["quota"] == "compute"


def test_a_message_that_is_cut_short_is_still_about_quota(namespace):
    assert "cut short" in namespace.plugin("explain", "--message", EXCEEDED[:90], expect=3).prose
