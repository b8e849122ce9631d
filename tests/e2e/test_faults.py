"""Each fault must end in the right answer, an unchecked row or a clear error: never in a partial
sum, a double count, a hang or a crash."""

import dataclasses
import gzip
import itertools
import os
import socket
import subprocess
import threading
import time

import pytest

from support import objects
from support.answers import audit
from support.certificates import Authority
from support.fault_proxy import FaultProxy, Relay, Reply, status_reply
from support.kubeconfig import CredentialPlugin, write_kubeconfig
from support.plugin import clean_environment, plugin_path
from support.waiting import wait_until

USED = {"pods": "7", "requests.cpu": "2800m", "configmaps": "3", "services": "1"}
POD_KEYS = {"pods", "requests.cpu"}
HTML = b"<html><head><title>Gateway</title></head>\x1b[2J<body>Please sign in</body></html>"


@pytest.fixture(scope="module")
def shop(cluster):
    """Every pod differs, so that one missed and another counted twice cannot cancel out."""
    namespace = cluster.namespace("faults")
    for number in range(1, 8):
        namespace.create(objects.pod(f"pod-{number}", {"cpu": f"{number * 100}m"}))
    for number in range(3):
        namespace.create(objects.manifest("ConfigMap", f"settings-{number}"))
    namespace.create(objects.service("web"))
    namespace.add_quota("all", dict.fromkeys(USED, "100"), USED)
    return namespace


@pytest.fixture(scope="module")
def server_keys(tmp_path_factory):
    authority = Authority(tmp_path_factory.mktemp("certificates"), "authority")
    return authority.certificate, authority.issue("server", "IP:127.0.0.1")


class Bench:
    def __init__(self, shop, proxy, authority, folder):
        self.shop, self.proxy, self.authority, self.folder = shop, proxy, authority, folder
        self.log_in({"token": "first"})

    def log_in(self, user):
        cluster = {"server": self.proxy.url, "certificate-authority": self.authority}
        path = write_kubeconfig(self.folder / "kubeconfig", cluster, user, self.shop.name)
        self.flags = ["--kubeconfig", path]

    def on_pods(self, fault, times=None, from_page=1):
        """Serves pods two to a page, and calls `fault` for that many requests, or for all."""
        self.faults, self.page = 0, 0

        def dispatch(request):
            if not request.path.endswith("/pods"):
                return None
            request.query["limit"] = "2"
            self.page = self.page + 1 if "continue" in request.query else 1
            if self.page >= from_page and self.faults != times:
                self.faults += 1
                return fault(request)
        self.proxy.fault = dispatch

    def damaged(self, fraction, **fields):
        """A fault that sends this much of the true reply."""
        def fault(request):
            reply = self.proxy.forward(request)
            return dataclasses.replace(reply, cut_at=int(len(reply.body) * fraction), **fields)
        return fault

    def expect_right_answer(self, *flags):
        assert states(audit(self.shop, *self.flags, *flags, expect=0)) == right_except(())

    def expect_pods_unchecked(self, phrase, *flags):
        rows = audit(self.shop, *self.flags, *flags, expect=3)
        assert states(rows) == right_except(POD_KEYS)
        assert phrase in rows["all", "pods"]["cause"]["message"]

    def expect_error(self, phrase, *flags):
        result = self.shop.plugin("audit", *self.flags, *flags, expect=2)
        assert phrase in result.prose and not result.stdout, str(result)
        return result


def states(rows):
    return {resource: (row["state"], row["actual"]) for (_, resource), row in rows.items()}


def right_except(unchecked):
    return {key: ("unchecked", None) if key in unchecked else ("ok", value)
            for key, value in USED.items()}


@pytest.fixture
def bench(cluster, shop, server_keys, tmp_path):
    authority, pair = server_keys
    with FaultProxy(cluster, pair) as proxy:
        yield Bench(shop, proxy, authority, tmp_path)


def accept_only_json(request):
    request.headers.replace_header("Accept", "application/json")


@pytest.fixture(params=["protobuf", "json"])
def any_format(request, bench):
    """Runs the test again with a server that knows only JSON, and no metadata lists."""
    if request.param == "json":
        forward = bench.proxy.forward
        bench.proxy.forward = lambda each: accept_only_json(each) or forward(each)


def test_pages_over_http_1_1(bench, any_format):
    bench.on_pods(lambda request: None)
    bench.expect_right_answer()
    assert bench.faults == 4


def test_a_distant_server_is_asked_for_larger_pages(bench):
    limits = []

    def delay(request):
        time.sleep(0.05)
        if request.path.endswith("/pods"):
            limits.append(request.query["limit"])
            request.query["limit"] = "3"
    bench.proxy.fault = delay
    bench.expect_right_answer()
    assert limits == ["2000", "4000", "4000"]


def test_compression_is_asked_for_unless_disabled(bench):
    def compress(request):
        reply = bench.proxy.forward(request)
        return Reply(200, gzip.compress(reply.body), {**reply.headers, "Content-Encoding": "gzip"})
    bench.on_pods(compress)
    bench.expect_right_answer()
    assert {request.headers["Accept-Encoding"] for request in bench.proxy.requests} == {"gzip"}
    bench.proxy.requests.clear()
    bench.on_pods(lambda request: None)
    bench.expect_right_answer("--disable-compression")
    assert {request.headers["Accept-Encoding"] for request in bench.proxy.requests} == {None}


@pytest.mark.parametrize("status, seconds, times", [(429, 0, 10), (500, 0, 2), (503, 1, 1)])
def test_retry_after_is_obeyed(bench, status, seconds, times):
    bench.on_pods(lambda request: Reply(status, b"later", {"Retry-After": seconds}), times, 2)
    bench.expect_right_answer()
    assert bench.faults == times


@pytest.mark.parametrize("headers, tries", [({"Retry-After": 0}, 11), ({"Retry-After": 3600}, 1),
                                            ({}, 1)])
def test_a_server_that_stays_busy(bench, headers, tries):
    bench.on_pods(lambda request: Reply(429, b"Too many requests", headers), from_page=2)
    bench.expect_pods_unchecked("429")
    # A list that fails at the quota's version is asked for once more, at the latest.
    assert bench.faults == 2 * tries


def expired(request):
    return status_reply(410, "Expired", "The provided continue parameter is too old")


def test_an_expired_page_starts_the_list_over(bench, any_format):
    bench.on_pods(expired, times=1, from_page=3)
    bench.expect_right_answer()
    assert bench.faults == 1


def test_pages_that_always_expire(bench):
    bench.on_pods(expired, from_page=2)
    bench.expect_pods_unchecked("too old")


@pytest.mark.parametrize("fraction, fields", [
    (-1, {"ending": "reset"}), (0, {}), (0.8, {}), (0.8, {"ending": "reset"}),
    (0, {"states_length": False}), (0.8, {"states_length": False}),
], ids=["no-headers", "no-body", "truncated", "reset", "unframed-no-body", "unframed"])
def test_a_broken_page_is_not_counted_twice(bench, any_format, fraction, fields):
    bench.on_pods(bench.damaged(fraction, **fields), times=1, from_page=2)
    bench.expect_right_answer()
    assert bench.faults == 1


@pytest.mark.parametrize("states_length", [True, False])
def test_a_page_that_always_breaks_is_no_count(bench, any_format, states_length):
    bench.on_pods(bench.damaged(0.8, states_length=states_length), from_page=4)
    bench.expect_pods_unchecked("broke" if states_length else "in the middle")


def test_http_2_resets_at_any_point(cluster, shop):
    for cut in range(0, 12000, 1500):
        with Relay(cluster.server, cuts=[cut]) as relay:
            assert states(audit(shop, "--server", relay.url, expect=0)) == right_except(())
        assert len(relay.connections) == 2 or cut > 4000


@pytest.mark.parametrize("fraction", [-1, 0.8])
def test_one_list_stalls(bench, fraction):
    bench.on_pods(bench.damaged(fraction, ending="stall"), from_page=2)
    bench.expect_pods_unchecked("timed out", "--request-timeout", "2s")


def test_a_server_that_stalls_is_given_up_by_default(cluster, shop):
    with Relay(cluster.server, cuts=[0] * 20, stalls=True) as relay:
        result = shop.plugin("audit", "--server", relay.url, expect=2)
    assert f"cannot connect to {relay.url}" in result.prose and len(relay.connections) <= 2


@pytest.fixture
def closed_port():
    """Held, so that nothing else can be listening on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_a_server_that_is_down(bench, closed_port):
    url = f"https://127.0.0.1:{closed_port}"
    bench.expect_error(f"error: cannot connect to {url}: Connection refused", "--server", url)


@pytest.mark.parametrize("status", [200, 403, 404, 502])
def test_a_gateways_html_page(bench, status):
    def page(request):
        return Reply(status, HTML, {"Content-Type": "text/html"})
    bench.on_pods(page)
    bench.expect_pods_unchecked("from a proxy")
    bench.proxy.fault = page
    assert "\x1b" not in bench.expect_error("from a proxy").stderr


@pytest.mark.parametrize("body", [b"{}", b"[]", b'{"kind": "Status", "status": "Success"}'])
def test_json_that_is_not_a_list_is_not_zero(bench, body):
    bench.on_pods(lambda request: Reply(200, body, {"Content-Type": "application/json"}))
    bench.expect_pods_unchecked("listing pods failed")


def test_a_huge_error_page_is_refused(bench):
    bomb = Reply(500, gzip.compress(bytes(129 << 20), 1), {"Content-Encoding": "gzip"})
    bench.on_pods(lambda request: bomb)
    bench.expect_pods_unchecked("larger than the limit")


def revoke_first_token(bench, after, then=lambda: None):
    count, lock = itertools.count(), threading.Lock()

    def fault(request):
        with lock:
            if next(count) >= after and request.headers["Authorization"] == "Bearer first":
                then()
                return status_reply(401, "Unauthorized", "Unauthorized")
    bench.proxy.fault = fault


@pytest.mark.parametrize("after", [0, 2])
def test_concurrent_401s_run_the_credential_plugin_once(bench, tmp_path, after):
    login = CredentialPlugin(tmp_path, {"token": "first"}, {"token": "second"})
    bench.log_in(login.user())
    revoke_first_token(bench, after)
    bench.expect_right_answer()
    assert len(login.runs) == 2


def test_a_401_rereads_the_token_file(bench, tmp_path):
    token = tmp_path / "token"
    token.write_text("first")
    (tmp_path / "next").write_text("second")
    bench.log_in({"tokenFile": token})
    revoke_first_token(bench, 2, lambda: token.read_text() == "first" and
                       (tmp_path / "next").replace(token))
    bench.expect_right_answer()
    assert token.read_text() == "second"


def test_a_401_that_new_credentials_do_not_cure(bench, tmp_path):
    login = CredentialPlugin(tmp_path, {"token": "first"})
    bench.log_in(login.user())
    revoke_first_token(bench, 0)
    bench.expect_error("did not accept your credentials")
    assert len(login.runs) == 2


def test_a_credential_plugin_that_fails_in_mid_run(bench, tmp_path):
    login = CredentialPlugin(tmp_path, {"token": "first"}, {})
    bench.log_in(login.user())
    revoke_first_token(bench, 0)
    bench.expect_error("no token")
    assert len(login.runs) == 2


def test_redirects_stay_on_the_same_server(bench, cluster, server_keys):
    def redirect_to(origin):
        return lambda request: "moved" not in request.query and Reply(
            307, headers={"Location": f"{origin}{request.path}?moved=1"})
    for origin in "", bench.proxy.url:
        bench.proxy.fault = redirect_to(origin)
        bench.expect_right_answer()
    for pair in server_keys[1], None:
        with FaultProxy(cluster, pair) as other:
            bench.proxy.fault = redirect_to(other.url)
            bench.expect_error(f"redirects to {other.url}")
        assert not other.requests
    bench.proxy.fault = lambda request: Reply(302, headers={"Location": request.path})
    bench.expect_error("after 10 redirects")


def test_a_warning_is_shown_once_and_as_text(bench):
    def warn(request):
        reply = bench.proxy.forward(request)
        reply.headers["Warning"] = '299 - "going \\"away\\"\x1b[2J"'
        return reply
    bench.proxy.fault = warn
    result = bench.shop.plugin("audit", *bench.flags, expect=0)
    assert result.stderr.count('Warning: going "away"?[2J') == 1
    bench.shop.plugin("audit", *bench.flags, "--warnings-as-errors", expect=1)


def audit_into(shop, descriptor, output):
    try:
        return subprocess.run(
            [plugin_path(), "audit", "-n", shop.name, "-o", output], stdout=descriptor, text=True,
            stderr=subprocess.PIPE, env=clean_environment(**shop.cluster.environment()))
    finally:
        os.close(descriptor)


@pytest.mark.parametrize("output", ["table", "json", "yaml", "prometheus"])
def test_a_full_disk_is_an_error(shop, output):
    result = audit_into(shop, os.open("/dev/full", os.O_WRONLY), output)
    assert result.returncode == 2 and "No space left" in result.stderr


def test_a_closed_pipe_is_not_a_clean_audit(shop):
    reading, writing = os.pipe()
    os.close(reading)
    assert audit_into(shop, writing, "table").returncode == 2


@pytest.mark.parametrize("reply", [
    Reply(200, b"k8s\0\x12\x02\x12\x7f", {"Content-Type": "application/vnd.kubernetes.protobuf"}),
    Reply(200, b'{"items": 3}', {"Content-Type": "application/json"}),
], ids=["protobuf", "json"])
def test_unreadable_discovery_leaves_only_custom_kinds_unchecked(bench, namespace, reply):
    namespace.add_quota("all", {"pods": "5", "count/gizmos.example.com": "5"}, {"pods": "0"})
    bench.proxy.fault = lambda request: reply if request.path == "/apis" else None
    rows = audit(namespace, *bench.flags, expect=3)
    assert states(rows) == {"pods": ("ok", "0"), "count/gizmos.example.com": ("unchecked", None)}
    assert "discovery failed" in rows["all", "count/gizmos.example.com"]["cause"]["message"]


def test_built_in_lists_do_not_wait_for_discovery(bench, namespace):
    namespace.add_quota("all", {"pods": "5", "count/gizmos.example.com": "5"}, {"pods": "0"})
    pods_asked, overlapped = threading.Event(), []

    def hold_discovery(request):
        if request.path.endswith("/pods"):
            pods_asked.set()
        elif request.path == "/apis":
            overlapped.append(pods_asked.wait(20))
    bench.proxy.fault = hold_discovery
    assert audit(namespace, *bench.flags, expect=0)["all", "pods"]["state"] == "ok"
    assert overlapped == [True]


def test_dead_extensions_leave_the_rest_counted(start_cluster, closed_port):
    """On a cluster of its own, since these faults spoil discovery for everyone."""
    cluster = start_cluster()
    shop = cluster.namespace()
    widgets = objects.custom_resource_definition("Widget", "example.com")
    cluster.define(widgets)
    shop.create(objects.manifest("Widget", "one", "example.com/v1"))
    shop.create(objects.pod("one"))
    used = {"pods": "1", "count/widgets.example.com": "1"}
    shop.add_quota("all", dict.fromkeys([*used, "count/gauges.dead.example.com"], "5"), used)
    cluster.controllers("freeze")

    # The widget is stored as v1, which is no longer served: every read needs the webhook.
    first = widgets["spec"]["versions"][0]
    cluster.api.patch("CustomResourceDefinition", widgets["metadata"]["name"], {"spec": {
        "versions": [{**first, "served": False, "storage": False}, {**first, "name": "v2"}],
        "conversion": {"strategy": "Webhook", "webhook": {
            "conversionReviewVersions": ["v1"],
            "clientConfig": {"url": f"https://127.0.0.1:{closed_port}"}}}}})
    cluster.api.create(objects.manifest("APIService", "v1.dead.example.com", spec={
        "group": "dead.example.com", "version": "v1", "insecureSkipTLSVerify": True,
        "groupPriorityMinimum": 100, "versionPriority": 1,
        "service": {"namespace": shop.name, "name": "absent"}}))
    wait_until(lambda: cluster.api.request("GET", "/apis/dead.example.com/v1").status == 503 and
               cluster.api.request("GET", "/apis/example.com/v1").status == 404,
               "the extensions to break")

    assert states(audit(shop, expect=3)) == {
        "pods": ("ok", "1"), "count/widgets.example.com": ("unchecked", None),
        "count/gauges.dead.example.com": ("unchecked", None)}
