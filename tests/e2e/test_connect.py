"""Given the same configuration, the plugin must reach the server that kubectl does, as the same
user. A proxy in front of the cluster records what each of them sent."""

import base64
import json
import shutil
import ssl
import sys
import time
from types import SimpleNamespace

import pytest
import yaml

from support.certificates import Authority
from support.fault_proxy import FaultProxy, Relay, Reply
from support.kubeconfig import CredentialPlugin, encoded, write_kubeconfig
from support.plugin import run_plugin

SECRET = "s3cret"


@pytest.fixture(scope="module")
def shop(cluster):
    namespace = cluster.namespace("connect")
    namespace.add_quota("found", {"pods": "5"})
    return namespace


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    authority = Authority(folder, "authority")
    return SimpleNamespace(
        authority=authority.certificate, stranger=Authority(folder, "stranger").certificate,
        server=authority.issue("server", "IP:127.0.0.1,DNS:api.invalid,DNS:alias.invalid"),
        client=authority.issue("client"), renewed=authority.issue("renewed"))


@pytest.fixture(scope="module")
def shared_front(cluster, keys):
    """One address for all tests, so that kubectl's discovery is cached."""
    with FaultProxy(cluster, keys.server, keys.authority) as proxy:
        yield proxy


class Bench:
    def __init__(self, shop, front, keys, folder):
        self.shop, self.front, self.keys, self.folder = shop, front, keys, folder
        self.kubeconfig = folder / "kubeconfig"
        self.configure()

    def configure(self, cluster=None, user=None):
        fields = {"server": self.front.url, "certificate-authority": self.keys.authority}
        write_kubeconfig(self.kubeconfig, {**fields, **(cluster or {})},
                         user or {"token": SECRET}, self.shop.name)

    def _run(self, program, arguments, environment, **options):
        self.front.requests.clear()
        return program(*arguments, **options,
                       environment={"KUBECONFIG": self.kubeconfig, **(environment or {})})

    def plugin(self, *flags, environment=None, **options):
        result = self._run(self.shop.cluster.plugin, ["audit", *flags], environment, **options)
        assert SECRET not in result.prose
        return result

    def kubectl(self, *flags, environment=None, **options):
        kubectl = self.shop.cluster.kubectl
        return self._run(kubectl, ["get", "quota", *flags], environment, **options)

    def identity(self):
        """How the last run presented itself, which must be the same in all its requests."""
        identities = [{
            "certificate": request.certificate_name, "server name": request.server_name,
            **{name.lower(): request.headers.get_all(name) for name in request.headers
               if name.lower().startswith(("authorization", "host", "impersonate-"))},
        } for request in self.front.requests]
        assert identities and all(each == identities[0] for each in identities), identities
        return identities[0]

    def both_connect(self, *flags, **options):
        assert "found" in self.kubectl(*flags, expect=0, **options).stdout
        expected = self.identity()
        assert "found" in self.plugin(*flags, expect=0, **options).stdout
        assert self.identity() == expected
        return expected

    def both_refuse(self, phrase, *flags, **options):
        self.kubectl(*flags, expect=1, **options)
        assert phrase in self.plugin(*flags, expect=2, **options).prose
        assert not self.front.requests


@pytest.fixture
def bench(shop, shared_front, keys, tmp_path):
    shared_front.fault = lambda request: None
    return Bench(shop, shared_front, keys, tmp_path)


def test_token_and_certificate_from_data(bench, keys):
    bench.configure(
        {"certificate-authority": None, "certificate-authority-data": encoded(keys.authority)},
        {"token": SECRET, "client-certificate-data": encoded(keys.client.certificate),
         "client-key-data": encoded(keys.client.key)})
    identity = bench.both_connect()
    assert (identity["certificate"], identity["authorization"]) == ("client", [f"Bearer {SECRET}"])


def test_merged_files_keep_their_own_relative_paths(bench, keys, tmp_path):
    (tmp_path / "other").mkdir()
    shutil.copy(keys.authority, tmp_path / "ca.crt")
    (tmp_path / "other/token").write_text("from-file\n")
    (tmp_path / "other/config").write_text(
        "users: [{name: test, user: {token: unused, tokenFile: token}}]")
    bench.configure({"certificate-authority": "ca.crt"}, {"username": "loses", "as": "loses"})
    identity = bench.both_connect(
        environment={"KUBECONFIG": "missing::other/config:kubeconfig"}, cwd=tmp_path)
    assert identity["authorization"] == ["Bearer from-file"]


@pytest.mark.parametrize("encode", [
    lambda text: json.dumps(yaml.safe_load(text), indent="\t").encode(),
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.encode("utf-16"),
    lambda text: (text + "---\nclusters: 5\n").encode(),
], ids=["json", "bom-crlf", "utf-16", "second-document"])
def test_forms_of_a_kubeconfig(bench, encode):
    bench.kubeconfig.write_bytes(encode(bench.kubeconfig.read_text()))
    bench.both_connect()


@pytest.mark.parametrize("user, flags", [
    ({"username": "me", "password": SECRET}, []),
    ({"token": "configured"}, ["--token", "flag"]),
    ({"token": "t", "as": "ann", "as-uid": "7", "as-groups": ["a", "b"],
      "as-user-extra": {"example.com/scope": ["read", "list"]}}, []),
    ({"token": "t", "as": "ann", "as-groups": ["a"]},
     ["--as", "bob", "--as-group", "c,d", "--as-group=e", "--as-uid", "8"]),
], ids=["basic", "token-flag", "impersonation", "impersonation-flags"])
def test_users(bench, user, flags):
    bench.configure(user=user)
    bench.both_connect(*flags)


def test_flags_alone(bench, keys, shop):
    identity = bench.both_connect(
        "--server", bench.front.url, "--certificate-authority", keys.authority, "-n", shop.name,
        "--client-certificate", keys.client.certificate, "--client-key", keys.client.key,
        environment={"KUBECONFIG": None})
    assert identity["certificate"] == "client"


@pytest.mark.parametrize("cluster_fields, user, flags, phrase", [
    ({}, None, ["--context", "tset"], 'did you mean "test"?'),
    ({}, None, ["--cluster", "other"], 'cluster "other" does not exist'),
    ({}, None, ["--user", "other"], 'user "other" does not exist'),
    ({}, None, ["--kubeconfig", "missing"], "missing: No such file"),
    ({}, None, ["--as-group", "alone"], "needs a user"),
    ({}, None, ["--as", "ann\r\nX-Injected: 1"], "line break"),
    ({}, None, ["--request-timeout", "1d"], "not a duration"),
    ({}, {"token": f"{SECRET}\nX-Injected: 1"}, [], "line break"),
    ({}, {"token": 123}, [], "users[0].user.token must be text"),
    ({}, {"token": SECRET, "username": "me"}, [], "both set"),
    ({}, {"auth-provider": {"name": "gcp"}}, [], "gke-gcloud-auth-plugin"),
    ({"insecure-skip-tls-verify": True}, None, [], "both set"),
    ({"certificate-authority": None}, None, [], "the system's authorities"),
    ({"tls-server-name": "wrong.invalid"}, None, [], "wrong.invalid"),
])
def test_what_kubectl_refuses(bench, cluster_fields, user, flags, phrase):
    bench.configure(cluster_fields, user)
    bench.both_refuse(phrase, *flags)


def test_a_key_that_does_not_match(bench, keys):
    bench.configure(user={"client-certificate": keys.client.certificate,
                          "client-key": keys.renewed.key})
    bench.both_refuse("client certificate or its key")


def test_a_server_that_demands_a_certificate(bench, cluster, keys):
    with FaultProxy(cluster, keys.server, keys.authority) as bench.front:
        bench.front.tls.verify_mode = ssl.CERT_REQUIRED
        bench.configure()
        assert bench.front.url in bench.plugin(expect=2).prose


def test_without_configuration_no_server_is_guessed(bench):
    result = run_plugin("audit", environment={"KUBERNETES_MASTER": bench.front.url}, expect=2)
    assert "no configuration found" in result.prose


def test_a_configured_authority_replaces_the_systems(bench, keys):
    system = {"SSL_CERT_FILE": keys.authority}
    bench.configure({"certificate-authority": None})
    bench.both_connect(environment=system)
    bench.configure({"certificate-authority": keys.stranger})
    bench.both_refuse("configured certificate-authority", environment=system)
    bench.both_connect("--insecure-skip-tls-verify")


def test_tls_server_name_leaves_the_host_header(bench):
    bench.configure({"tls-server-name": "alias.invalid"})
    assert bench.both_connect()["server name"] == "alias.invalid"


def test_a_path_prefix_is_kept(bench, cluster, keys):
    with FaultProxy(cluster, keys.server, prefix="/k8s/clusters/c-1") as bench.front:
        bench.configure({"server": bench.front.url + "/"})
        bench.both_connect()
    assert not [request for request in bench.front.requests if "//" in request.path]


def test_plain_http_carries_no_credentials(bench, cluster, tmp_path):
    login = CredentialPlugin(tmp_path, {"token": SECRET})
    with FaultProxy(cluster) as bench.front:
        bench.configure(user={**login.user(), "as": "ann"})
        for flags in [], ["--token", SECRET]:
            identity = bench.both_connect(*flags)
            assert "authorization" not in identity and identity["impersonate-user"] == ["ann"]
    assert not login.runs


@pytest.mark.parametrize("protocol, login, variable", [
    ("http", "me:p%40ss@", None), ("https", "", None), ("socks5", "", None),
    ("http", "", "HTTPS_PROXY")])
def test_proxies_are_asked_for_the_real_host(bench, keys, protocol, login, variable):
    with Relay(bench.front.url, protocol, pair=protocol == "https" and keys.server) as relay:
        url = relay.url.replace("//", "//" + login)
        bench.configure({"server": "https://api.invalid:6443", "tls-server-name": "alias.invalid",
                         "proxy-url": None if variable else url})
        bench.both_connect(environment={variable: url} if variable else {"NO_PROXY": "*"})
    expected = "Basic " + base64.b64encode(b"me:p@ss").decode() if login else None
    assert set(relay.connections) == {("api.invalid:6443", expected)}


def test_loopback_bypasses_the_environments_proxy(bench):
    with Relay(bench.front.url, "http") as relay:
        bench.both_connect(environment=dict.fromkeys(["https_proxy", "ALL_PROXY"], relay.url))
    assert not relay.connections


def test_a_proxy_that_refuses(bench):
    with Relay(bench.front.url, "http", tunnel_status=407) as relay:
        bench.configure({"proxy-url": relay.url.replace("//", f"//me:{SECRET}@")})
        bench.both_refuse("the proxy answered with HTTP 407")


def test_a_credential_plugin_is_told_what_kubectl_tells_it(bench, tmp_path):
    login = CredentialPlugin(tmp_path, {"token": SECRET})
    extension = {"name": "client.authentication.k8s.io/exec", "extension": {"audience": "a"}}
    bench.configure({"extensions": [extension], "tls-server-name": "alias.invalid"},
                    login.user(command="./login", provideClusterInfo=True))
    assert bench.both_connect()["authorization"] == [f"Bearer {SECRET}"]
    from_kubectl, from_plugin = login.runs
    assert from_plugin == from_kubectl


def certificate_status(pair):
    return {"clientCertificateData": pair.certificate.read_text(),
            "clientKeyData": pair.key.read_text()}


def test_a_credential_plugin_may_give_a_certificate(bench, keys, tmp_path):
    bench.configure(user=CredentialPlugin(tmp_path, certificate_status(keys.client)).user())
    assert bench.both_connect()["certificate"] == "client"


def test_a_renewed_certificate_is_used_at_once(bench, keys, tmp_path):
    login = CredentialPlugin(tmp_path, *map(certificate_status, [keys.client, keys.renewed]))
    bench.configure(user=login.user())
    bench.front.fault = lambda request: request.certificate_name != "renewed" and Reply(401)
    assert "found" in bench.plugin(expect=0).stdout
    assert len(login.runs) == 2


def test_credentials_are_renewed_when_they_expire(bench, tmp_path):
    expiry = int(time.time()) + 4
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(expiry))
    login = CredentialPlugin(tmp_path, {"token": "old", "expirationTimestamp": stamp},
                             {"token": "new"})
    bench.configure(user=login.user())
    bench.front.fault = lambda request: time.sleep(max(0, expiry + 0.1 - time.time()))
    bench.plugin(expect=0)
    tokens = [request.headers["Authorization"] for request in bench.front.requests]
    assert (tokens[0], tokens[-1], len(login.runs)) == ("Bearer old", "Bearer new", 2)


def test_credentials_that_arrive_expired_are_tried(bench, tmp_path):
    status = {"token": "t", "expirationTimestamp": "2001-01-01T00:00:00Z"}
    login = CredentialPlugin(tmp_path, status)
    bench.configure(user=login.user())
    bench.both_connect()


@pytest.mark.parametrize("fields, phrase", [
    ({"command": "absent-login", "installHint": "Ask for it."}, "Ask for it."),
    ({"command": "false"}, "exit code 1"),
    ({"command": "echo", "args": [SECRET]}, "not an ExecCredential"),
    ({"interactiveMode": "Always"}, "not a terminal"),
    ({"interactiveMode": None}, "interactiveMode must be"),
    ({"apiVersion": "client.authentication.k8s.io/v1beta1"}, "apiVersion is not"),
])
def test_credential_plugins_that_kubectl_refuses(bench, tmp_path, fields, phrase):
    bench.configure(user=CredentialPlugin(tmp_path, {"token": SECRET}).user(**fields))
    bench.both_refuse(phrase)


def test_kuberc_can_forbid_a_credential_plugin(bench, tmp_path):
    login = CredentialPlugin(tmp_path, {"token": SECRET})
    bench.configure(user=login.user())
    (tmp_path / "kuberc").write_text("credentialPluginPolicy: DenyAll")
    assert "DenyAll" in bench.plugin("--kuberc", tmp_path / "kuberc", expect=2).prose
    assert not login.runs


def web_token(expiry):
    claims = base64.urlsafe_b64encode(json.dumps({"exp": expiry}).encode()).decode()
    return f"e30.{claims.rstrip('=')}.{SECRET}"


def test_kubectl_refreshes_and_saves_an_oidc_token(bench, cluster, keys):
    fresh = web_token(9_000_000_000)
    with FaultProxy(cluster, keys.server) as issuer:
        reply = {"token_endpoint": issuer.url + "/token", "access_token": "unused",
                 "id_token": fresh, "refresh_token": "second"}
        issuer.fault = lambda request: Reply(200, json.dumps(reply).encode(),
                                             {"Content-Type": "application/json"})
        bench.configure(user={"auth-provider": {"name": "oidc", "config": {
            "idp-issuer-url": issuer.url, "idp-certificate-authority": keys.authority,
            "client-id": "c", "id-token": web_token(1000), "refresh-token": "first"}}})
        bench.plugin(expect=0)
        assert bench.both_connect()["authorization"] == [f"Bearer {fresh}"]
    assert [request.path for request in issuer.requests].count("/token") == 1
    assert "refresh-token: second" in bench.kubeconfig.read_text()


def test_verbose_logs_requests_without_credentials(bench):
    bench.configure({"server": bench.front.url.replace("//", f"//me:{SECRET}@")})
    log = bench.plugin("-v", "9", expect=0).stderr
    assert all(request.path in log for request in bench.front.requests) and "GET https" in log


def test_the_real_server_takes_one_connection(cluster, shop):
    with Relay(cluster.server) as relay:
        assert "found" in shop.plugin("audit", "--server", relay.url, expect=0).stdout
    assert len(relay.connections) == 1


def test_the_real_server_impersonates(shop):
    assert "may not list" in shop.plugin("audit", "--as", "nobody", expect=2).prose
    shop.plugin("audit", "--as", "nobody", "--as-group", "system:masters", expect=0)


LIST_PEERS = """
import contextlib, socket
for descriptor in range(3, 64):
    with contextlib.suppress(OSError):
        print(socket.socket(fileno=descriptor).getpeername())
print("listed")
"""


def test_a_credential_plugin_inherits_no_connection(bench, tmp_path):
    login = CredentialPlugin(tmp_path, {"token": "old"}, {"token": "new"})
    login.path.write_text(f"{login.path.read_text()}{sys.executable} -c '{LIST_PEERS}' >&2\n")
    bench.configure(user=login.user())
    bench.front.fault = lambda request: "old" in request.headers["Authorization"] and Reply(401)
    peers = bench.plugin(expect=0).stderr
    assert peers.count("listed") == 2 and "127.0.0.1" not in peers
