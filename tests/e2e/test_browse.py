"""The browser follows a real control plane, through changes, outages and missing rights."""

import datetime
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import objects, shop
from support.fault_proxy import FaultProxy, Reply
from support.kubeconfig import CredentialPlugin, write_kubeconfig
from support.terminal import Terminal
from support.waiting import wait_until

LIVE = r"\A.* live\n"


@pytest.fixture(scope="module")
def cluster(new_cluster):
    """Its own, since these tests restart the API server and look at every namespace."""
    with new_cluster() as own:
        yield own


@pytest.fixture
def one_pod(namespace):
    namespace.create(objects.pod("worker", {"cpu": "300m"}))
    namespace.add_quota("compute", {"pods": "99", "requests.cpu": "4"}, used={"pods": "1"})
    return namespace


def browse(namespace, *arguments, kubeconfig=None, **options):
    return Terminal(["-n", namespace.name, "-v", "1", *arguments],
                    {"KUBECONFIG": kubeconfig or namespace.cluster.kubeconfig}, **options)


def pods(count):
    return rf" pods +{count} +99 "


def test_changes_come_without_listing_again(cluster):
    namespace = shop.furnish(cluster.namespace())
    with browse(namespace) as terminal:
        terminal.shows(LIVE, "deploy/web has 3 of 5 pods", r"deploy/web +3 +1500m +83% +BLOCKED")
        lists = terminal.log.count("limit=")
        assert lists
        namespace.patch("Deployment", "web", {"spec": {"replicas": 3}})
        namespace.delete("Pod", "cache")
        terminal.shows(r"requests.cpu +1500m", without="BLOCK|pod/cache")
        terminal.press("/secrets", "Enter")
        namespace.create(objects.manifest("Secret", "second"))
        terminal.shows(r"secrets +2 +5", "secret/second")
        assert terminal.log.count("limit=") == lists
        terminal.press("r")
        wait_until(lambda: terminal.log.count("limit=") == 2 * lists, "every list to be repeated")
        terminal.quit()
        assert {line.split()[0] for line in terminal.log.splitlines()} == {"GET"}


def test_a_new_quota_brings_a_new_kind(cluster, namespace):
    with browse(namespace) as terminal:
        terminal.shows(LIVE, "No quotas in this namespace")
        cluster.define(objects.custom_resource_definition("Widget", "example.com"))
        namespace.create(objects.manifest("Widget", "first", "example.com/v1"))
        namespace.create(objects.quota("custom", {"count/widgets.example.com": "7"}))
        terminal.shows(r"count/widgets\S+ +1 +7")
        namespace.delete("Widget", "first", "example.com/v1")
        terminal.shows(r"count/widgets\S+ +0 +7")
        namespace.delete("ResourceQuota", "custom")
        terminal.shows("No quotas in this namespace")
        terminal.quit()


def test_the_selection_stays_while_the_order_changes(cluster):
    first, second = cluster.namespace("order"), cluster.namespace("order")
    for each in (first, second):
        each.add_quota("count", {"pods": "2"})
    first.create(objects.pod("a"))
    with browse(first) as terminal:
        terminal.shows(LIVE, "1 namespace ", without=second.name)
        terminal.press("Left", "/order", "Enter")
        terminal.shows(LIVE, rf"▸{first.name} .*\n {second.name} ")
        second.create(objects.pod("a"))
        second.create(objects.pod("b"))
        terminal.shows(rf" {second.name} +100%.*\n▸{first.name} ")
        first.delete("Pod", "a")
        terminal.shows(rf"▸{first.name} +0%")
        terminal.quit()


def test_drift_is_shown_once_it_lasts_and_creates_are_not(cluster, one_pod):
    with browse(one_pod) as terminal, ThreadPoolExecutor(1) as pool:
        terminal.shows(LIVE, pods(1))
        terminal.press("Home")
        creates = pool.submit(lambda: [one_pod.create(objects.pod(f"new-{index}", {"cpu": "1m"}))
                                       for index in range(60)])
        while not creates.done():
            assert "DRIFT" not in terminal.screen()
        creates.result()
        one_pod.await_used("compute", {"pods": "61"})
        with cluster.frozen():
            one_pod.store_used("compute", {"pods": "64"})
            terminal.shows(pods(61) + r".*DRIFT \+3", "1 drift", "Stored 64, actual 61")
        one_pod.recount("compute")
        terminal.shows(pods(61), without="DRIFT|drift")
        terminal.quit()


def test_the_end_of_a_grace_period_needs_no_event(cluster, one_pod):
    one_pod.create(objects.pod("leaving", {"cpu": "1"}, nodeName="gone"))
    with browse(one_pod) as terminal, cluster.frozen():
        terminal.shows(LIVE, pods(2))
        one_pod.delete("Pod", "leaving", gracePeriodSeconds=1)
        terminal.shows(pods(1) + r".*DRIFT \+1")


def test_it_outlasts_a_restart_of_the_api_server(cluster, one_pod):
    with browse(one_pod) as terminal:
        terminal.shows(LIVE, pods(1))
        cluster.apiserver("stop")
        try:
            terminal.shows(r"stale \d+s", "Retrying", pods(1))
            terminal.press("r", "End")
            terminal.shows(r"stale \d+s", "who holds requests.cpu", "pod/worker")
        finally:
            cluster.apiserver("start")
        one_pod.delete("Pod", "worker")
        terminal.shows(LIVE, pods(0), without="Retrying")
        terminal.quit()
    cluster.controllers("restart")  # or they would sit out their own pause before reconnecting


def test_an_expired_watch_leads_to_a_new_list(cluster, one_pod, tmp_path):
    gone = {"type": "ERROR", "object": {"kind": "Status", "code": 410, "message": "too old"}}

    def expire_the_first_watch_of_pods(request):
        if "watch" in request.query:
            request.query["timeoutSeconds"] = "1"  # the proxy only passes on whole replies
            if request.path.endswith("/pods") and one_pod.list("Pod"):
                one_pod.delete("Pod", "worker")
                return Reply(200, json.dumps(gone).encode() + b"\n",
                             {"Content-Type": "application/json"})

    one_pod.add_quota("hidden", {"secrets": "3"})
    with FaultProxy(cluster) as proxy:
        proxy.fault = expire_the_first_watch_of_pods
        kubeconfig = write_kubeconfig(tmp_path / "config", {"server": proxy.url}, {}, None)
        with browse(one_pod, kubeconfig=kubeconfig) as terminal:
            terminal.shows(LIVE, pods(0))
            one_pod.create(objects.manifest("Secret", "login"))
            terminal.shows("secrets +1 +3")
            assert len(re.findall(r"/pods\?limit", terminal.log)) == 2
        assert {request.method for request in proxy.requests} == {"GET"}
        assert all("as=PartialObjectMetadata" in accepted
                   for request in proxy.requests if request.path.endswith("/secrets")
                   for accepted in request.headers["Accept"].split(","))


@pytest.mark.parametrize("mode", ["Never", "Always"])
def test_expired_credentials_are_renewed(cluster, one_pod, tmp_path, mode):
    expiry = datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(seconds=2)
    good = {"token": cluster.tokens["admin"]}
    login = CredentialPlugin(tmp_path, {**good, "expirationTimestamp": expiry.isoformat()},
                             {"token": "revoked"}, good)
    login.path.write_text(login.path.read_text() + "echo 'logging in' >&2\n")
    kubeconfig = write_kubeconfig(
        tmp_path / "config", {"server": cluster.server, "certificate-authority": cluster.authority},
        login.user(interactiveMode=mode), one_pod.name)
    with Terminal([], {"KUBECONFIG": kubeconfig}, redirect="") as terminal:
        terminal.shows(LIVE, pods(1))
        wait_until(lambda: terminal.press("r") or len(login.runs) >= 3, "two more logins")
        one_pod.delete("Pod", "worker")
        screen = terminal.shows(LIVE, pods(0), r"q quit\s*\Z")
        assert ("logging in" in screen) == (mode == "Never")
        terminal.quit()


def test_a_tenant_has_the_full_view_of_their_own(one_pod):
    one_pod.add_quota("hidden", {"secrets": "3"})
    one_pod.grant("tenant", "view")
    for arguments in ([], ["-A"]):
        with browse(one_pod, "--context", "tenant", *arguments) as terminal:
            terminal.shows(LIVE, pods(1), r"secrets +\? +3 .*unchecked", "pod/worker")
            terminal.press("Left")
            terminal.shows(LIVE, "You may not list", pods(1))
            terminal.quit()


def test_a_user_who_may_not_watch_is_kept_up_to_date(one_pod):
    one_pod.create(objects.manifest("Role", "lister", rules=[
        {"apiGroups": ["*"], "resources": ["*"], "verbs": ["list"]}]))
    one_pod.grant("viewer", "lister", "Role")
    with browse(one_pod, "--context", "viewer") as terminal:
        terminal.shows("polling", pods(1))
        one_pod.create(objects.pod("second", {"cpu": "1m"}))
        one_pod.delete("Pod", "worker")
        terminal.shows("polling", pods(1), "pod/second", without="pod/worker")
        one_pod.delete("RoleBinding", "viewer-lister")
        terminal.shows("stale", "you may not list resourcequotas", r"pods +\? +99")
        terminal.quit()


def test_a_failure_to_start_is_told_on_a_restored_terminal(cluster):
    with Terminal(["-n", "nowhere"], {"KUBECONFIG": cluster.kubeconfig}, redirect="") as terminal:
        assert terminal.exit_code() == 2
        terminal.shows('error: namespace "nowhere" not found')


def test_a_silent_server_does_not_hold_up_the_keyboard(cluster, tmp_path):
    with FaultProxy(cluster) as proxy:
        proxy.fault = lambda request: Reply(200, cut_at=-1, ending="stall")
        kubeconfig = write_kubeconfig(tmp_path / "config", {"server": proxy.url}, {}, None)
        with Terminal([], {"KUBECONFIG": kubeconfig}) as terminal:
            terminal.shows("loading")
            terminal.press("?")
            terminal.shows("Move down a page")
            terminal.quit()
