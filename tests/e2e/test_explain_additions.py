"""Manifests applied over pod templates to which others have added."""

import json
import random

import pytest

from support import objects
from support.answers import as_list, explain_manifests, fit, refusal_messages, server_reason
from support.random_cluster import SEED
from support.waiting import wait_until

MEMORY = {"memory": "16Mi"}
LARGE = {"cpu": "300m"}
SMALL = {"cpu": "100m"}


@pytest.fixture(params=[[], ["--server-side", "--force-conflicts"]],
                ids=["client-side", "server-side"])
def apply(request, namespace):
    """Applies a workload, and returns the pod template that results."""
    def run(workload):
        spec = namespace.kubectl("apply", *request.param, "-o", "json", "-f", "-",
                                 stdin=json.dumps(workload), expect=0).json()["spec"]
        return spec.get("jobTemplate", {"spec": spec})["spec"]["template"]
    return run


def patch(namespace, pod_spec):
    namespace.kubectl("patch", "deploy/web", "-p",
                      json.dumps({"spec": {"template": {"spec": pod_spec}}}), expect=0)


def container_patch(**fields):
    return {"containers": [{"name": "app", **fields}]}


def await_rollout(namespace):
    """Returns the pod template."""
    def finished():
        web = namespace.get("Deployment", "web")
        status = web["status"]
        return (status.get("observedGeneration"), status.get("updatedReplicas"),
                status.get("replicas")) == (web["metadata"]["generation"], 2, 2)
    wait_until(finished, "the edit to roll out")
    return namespace.get("Deployment", "web")["spec"]["template"]


def web(requests, replicas=2, image="app:1", **pod):
    spec = {"containers": [{**objects.container("app", requests), "image": image}], **pod}
    return objects.workload("Deployment", "web", spec, replicas=replicas,
                            strategy={"type": "Recreate"})


def sources(namespace, folder):
    """The ways to ask. A dump tells who wrote what only if kubectl has left its annotation."""
    snapshot, dump = folder / "snapshot.json", folder / "dump.json"
    snapshot.write_text(namespace.plugin("snapshot", expect=0).stdout)
    dump.write_text(namespace.kubectl("get", "quota,pods,deploy,rs,cronjobs,limitranges", "-o",
                                      "json", expect=0).stdout)
    files = [snapshot, dump] if "last-applied" in dump.read_text() else [snapshot]
    return [[], ["--dry-run=client"], *(["--from", file] for file in files)]


SETUP = objects.container("setup", {"cpu": "250m"})
WAIT = objects.container("wait", {"cpu": "1m"})
MESH = objects.container("mesh", {"cpu": "50m"}, restartPolicy="Always")
RESOURCES = container_patch(resources={"requests": LARGE})


@pytest.mark.parametrize("first, edit, second, fits", [
    (web(None), RESOURCES, web(None, 5, "app:2"), 3),
    (web(MEMORY), RESOURCES, web(MEMORY, 5, "app:2"), 3),
    (web(MEMORY), RESOURCES, web(SMALL, 5, "app:2"), 5),
    (web(SMALL), RESOURCES, web(SMALL, 5, "app:2"), 5),
    (web(None), container_patch(resources={"limits": LARGE}), web(None, 5, "app:2"), 3),
    (web(SMALL), {"containers": [objects.container("logs", {"cpu": "200m"})]},
     web(SMALL, 5, "app:2"), 3),
    (web(SMALL), {"initContainers": [SETUP]}, web(SMALL, 5, "app:2"), 4),
    (web(SMALL, initContainers=[SETUP]), {"initContainers": [MESH]},
     web(SMALL, 5, "app:2", initContainers=[SETUP]), 3),
    (web(SMALL, initContainers=[WAIT, SETUP]),
     {"$setElementOrder/initContainers": [{"name": name} for name in ["wait", "mesh", "setup"]],
      "initContainers": [MESH]}, web(SMALL, 5, "app:2", initContainers=[SETUP]), 3),
    (web(SMALL, initContainers=[SETUP]),
     {"initContainers": [{"name": "setup", "restartPolicy": "Always"}]},
     web(SMALL, 5, "app:2", initContainers=[SETUP]), 2),
], ids=["resources", "one-more-request", "overridden", "restored", "limit", "container", "init",
        "sidecar-first", "sidecar-between", "made-a-sidecar"])
def test_new_pods_are_charged_what_the_apply_keeps(namespace, apply, tmp_path, first, edit, second,
                                                   fits):
    """It starts with no pods: a recount after deletions could race the creates, and let more in."""
    apply({**first, "spec": {**first["spec"], "replicas": 0}})
    patch(namespace, edit)
    namespace.add_quota("compute", {"requests.cpu": "1"})
    namespace.cluster.admission.catch_up()
    for source in sources(namespace, tmp_path):
        [predicted] = explain_manifests(namespace, [second], *source, expect=None)
        assert fit(predicted) == (fits, 5), source
    apply(second)
    if fits < 5:
        namespace.await_event("FailedCreate", "exceeded quota")
    namespace.await_pods(fits)


BOTH = container_patch(resources={"requests": LARGE, "limits": LARGE})
MOUNTED = {"volumes": [{"name": "certs", "secret": {"secretName": "certs"}}],
           **container_patch(volumeMounts=[{"name": "certs", "mountPath": "/certs"}])}
SPREAD = {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
    {"topologyKey": "zone", "namespaces": ["other"]}]}}}


@pytest.mark.parametrize("edit, second, rolls", [
    (BOTH, web(MEMORY), False),
    (BOTH, web({**MEMORY, **LARGE}), False),
    (BOTH, web({**MEMORY, **SMALL}), True),
    (MOUNTED, web(MEMORY), False),
    ({"containers": [objects.container("logs")]}, web(MEMORY), False),
    ({"nodeSelector": {"disk": "fast"}, "tolerations": [{"operator": "Exists"}]}, web(MEMORY),
     False),
    (container_patch(ports=[{"containerPort": 9090}]), web(MEMORY), False),
    (SPREAD, web(MEMORY), False),
    (SPREAD, web(MEMORY, image="app:2"), True),
], ids=["resources", "half-adopted", "overridden", "volume", "container", "placement", "port",
        "affinity", "affinity-and-image"])
def test_an_addition_is_no_rollout(namespace, apply, tmp_path, edit, second, rolls):
    apply(web(MEMORY))
    patch(namespace, edit)
    before = await_rollout(namespace)
    namespace.add_quota("count", {"pods": "9"})
    for source in sources(namespace, tmp_path):
        [predicted] = explain_manifests(namespace, [second], *source, expect=None)
        assert predicted["replicas"]["existing"] == (0 if rolls else 2), source
        assert predicted["refusals"] == []
    assert (apply(second) != before) == rolls


def bare(**container):
    deployment = web(None)
    deployment["spec"]["template"]["spec"]["containers"] = [
        {"name": "app", "image": "app:1", **container}]
    return deployment


PROBED = bare(livenessProbe={"httpGet": {"port": 80, "httpHeaders": [{"name": "a", "value": ""}]}})


@pytest.mark.parametrize("first, edit, second", [
    (bare(resources={}), RESOURCES, bare()),
    (bare(), RESOURCES, bare()),
    (bare(resources=None), RESOURCES, bare(resources=None)),
    (bare(), container_patch(env=[{"name": "A", "value": "1"}]), bare(env=None)),
    (web(None, nodeSelector={"a": "b"}), {"nodeSelector": {"c": "d"}},
     web(None, nodeSelector={"a": "b"})),
    (web(None), {"tolerations": [{"operator": "Exists"}]}, web(None, tolerations=[])),
    (PROBED, container_patch(livenessProbe={"httpGet": {"httpHeaders": [
        {"name": "a", "value": ""}, {"name": "b", "value": "1"}]}}), PROBED),
    (web(None, initContainers=[SETUP]), {},
     web(None, initContainers=[{**SETUP, "restartPolicy": "Always"}])),
], ids=["dropped", "never-written", "null", "null-list", "node-selector", "emptied",
        "unkeyed-list", "sidecar"])
def test_an_addition_that_the_apply_undoes_is_a_rollout(namespace, apply, first, edit, second):
    """Which of these it undoes depends on the kind of apply."""
    apply(first)
    patch(namespace, edit)
    before = await_rollout(namespace)
    [predicted] = explain_manifests(namespace, [second], expect=0)
    assert predicted["replicas"]["existing"] == (0 if apply(second) != before else 2)


def test_a_volume_gets_the_manifests_source_back(namespace):
    volumes = [{"name": "data", "emptyDir": {}}]
    manifest = web(None, volumes=volumes)
    namespace.kubectl("apply", "-f", "-", stdin=json.dumps(manifest), expect=0)
    patch(namespace, {"volumes": [
        {"name": "data", "emptyDir": None, "persistentVolumeClaim": {"claimName": "data"}}]})
    await_rollout(namespace)
    [predicted] = explain_manifests(namespace, [manifest], expect=0)
    assert predicted["replicas"]["existing"] == 0
    namespace.kubectl("apply", "-f", "-", stdin=json.dumps(manifest), expect=0)
    assert namespace.get("Deployment", "web")["spec"]["template"]["spec"]["volumes"] == volumes


@pytest.mark.parametrize("verbs, charge", [(["apply"], "400m"), (["replace", "replace"], "100m")])
def test_what_kubectl_create_wrote_goes_only_with_a_replace(namespace, verbs, charge):
    def send(verb, deployment):
        return namespace.kubectl(verb, "-o", "json", "-f", "-", stdin=json.dumps(deployment),
                                 expect=0).json()["spec"]["template"]["spec"]
    namespace.add_quota("none", {"requests.cpu": "0"})
    namespace.cluster.admission.catch_up()
    both = [objects.container("app", SMALL), objects.container("logs", LARGE)]
    for replicas, verb in enumerate(["create", *verbs[:-1]]):
        send(verb, web(None, replicas, containers=both))
    [predicted] = explain_manifests(namespace, [web(SMALL)], expect=1)
    pod = objects.manifest("Pod", "merged", spec=send(verbs[-1], web(SMALL)))
    assert refusal_messages(predicted) == [server_reason(namespace.try_create(pod))]
    assert f"requested: requests.cpu={charge}," in refusal_messages(predicted)[0]


def test_the_dry_run_is_of_the_merged_pod(cluster):
    namespace = cluster.namespace(labels={"pod-security.kubernetes.io/enforce": "baseline"})
    namespace.kubectl("apply", "-f", "-", stdin=json.dumps(web(None, 0)), expect=0)
    patch(namespace, {"containers": [
        objects.container("debug", securityContext={"capabilities": {"add": ["NET_ADMIN"]}})]})
    [predicted] = explain_manifests(namespace, [web(None)], expect=1)
    assert 'capabilities (container "debug"' in refusal_messages(predicted)[0]


def random_containers(dice, names):
    def amounts(low, high):
        return {name: str(dice.randint(low, high)) for name in ["cpu", "memory"]
                if dice.random() < 0.5}

    containers = [objects.container(name, amounts(2, 9), amounts(10, 19))
                  for name in names if name == "app" or dice.random() < 0.4]
    for container in containers:
        if not container["resources"] and dice.random() < 0.5:
            del container["resources"]
    return containers


def random_pod_spec(dice):
    inits = random_containers(dice, ["setup", "unpack"])
    return {"containers": random_containers(dice, ["app", "logs"]),
            **({"initContainers": inits} if inits else {})}


def test_random_edits_are_charged_as_the_server_charges_the_merged_template(namespace, apply):
    dice = random.Random(SEED)
    namespace.create(objects.limit_range("defaults", {
        "type": "Container", "default": {"cpu": "20", "memory": "20"},
        "defaultRequest": {"cpu": "1", "memory": "1"}}))
    namespace.add_quota("none", dict.fromkeys(
        ["requests.cpu", "requests.memory", "limits.cpu", "limits.memory"], "0"))
    namespace.cluster.admission.catch_up()
    for _ in range(20):
        first, edit, second = (random_pod_spec(dice) for _ in range(3))
        apply(objects.workload("Deployment", "web", first))
        patch(namespace, edit)
        manifest = objects.workload("Deployment", "web", second)
        [predicted] = explain_manifests(namespace, [manifest], "--dry-run=client", expect=1)
        pod = objects.manifest("Pod", "merged", spec=apply(manifest)["spec"])
        assert refusal_messages(predicted) == [server_reason(namespace.try_create(pod))], (
            first, edit, second)
        namespace.delete("Deployment", "web")


def test_a_cron_jobs_next_run_is_charged_what_the_apply_keeps(namespace, apply):
    nightly = objects.manifest("CronJob", "nightly", spec={
        "schedule": "0 1 31 2 *", "jobTemplate": {"spec": objects.job_spec(objects.pod_spec())}})
    apply(nightly)
    namespace.kubectl("set", "resources", "cronjob/nightly", "--requests=cpu=2", expect=0)
    namespace.add_quota("compute", {"requests.cpu": "1"})
    namespace.cluster.admission.catch_up()
    result = namespace.plugin("explain", "-f", "-", stdin=as_list([nightly]), expect=1)
    assert "needs requests.cpu 2 against a limit of 1" in result.prose
    assert "An apply keeps them" in result.prose
    assert apply(nightly)["spec"]["containers"][0]["resources"] == {"requests": {"cpu": "2"}}


def with_variables(**values):
    web = objects.deployment("web", 2, strategy={"type": "Recreate"})
    web["spec"]["template"]["spec"]["containers"][0].update(
        imagePullPolicy="IfNotPresent",
        env=[{"name": name, "value": value} for name, value in values.items()])
    return web


def variable(name, value):
    return {"env": [{"name": name, "value": value}]}


@pytest.mark.parametrize("edit, manifests, rolls", [
    (variable("B", "2"), [{"A": "1"}], False),
    (variable("B", "2"), [{"A": "1", "C": "3"}], True),
    (variable("B", "2"), [{}], True),
    (variable("B", "2"), [{"B": "2", "A": "1"}, {"A": "1"}], None),
    (variable("A", "2"), [{"A": "1"}], True),
    ({"image": "app:2"}, [{"A": "1"}], True),
    ({"imagePullPolicy": "Always"}, [{"A": "1"}], True),
], ids=["added", "and-addition", "and-removal", "adopted", "changed", "image", "default"])
def test_a_variable_that_another_has_added_is_no_rollout(namespace, apply, edit, manifests, rolls):
    """The last manifest is explained. Whether an adopted variable goes depends on the apply."""
    apply(with_variables(A="1"))
    patch(namespace, container_patch(**edit))
    for values in manifests[:-1]:
        apply(with_variables(**values))
    before = await_rollout(namespace)
    [predicted] = explain_manifests(namespace, [with_variables(**manifests[-1])], expect=0)
    rolled = apply(with_variables(**manifests[-1])) != before
    assert rolls in (None, rolled)
    if rolled or rolls is not None:
        assert predicted["replicas"]["existing"] == (0 if rolled else 2)
