"""Tab completion: the answers, as kubectl gets them, and then the three real shells."""

import json
import os
import socket
import subprocess

import pytest

from support import objects
from support.kubeconfig import CredentialPlugin, write_kubeconfig
from support.plugin import ROOT, clean_environment, run_plugin
from support.waiting import wait_until

SCRIPTS = {"bash": "kubectl-quota.bash", "zsh": "kubectl-quota.zsh", "fish": "kubectl-quota.fish",
           "kubectl": "kubectl_complete-quota"}
EKS_CONTEXT = "arn:aws:eks:region:1:cluster/prod"
HOSTILE = ["bad$(touch ran)", "bad`touch ran`", "bad;touch ran", "bad\x1b[2J", "bad\n:0", "bad*"]


@pytest.fixture(scope="module")
def home(cluster):
    """A namespace with two quotas and two workloads."""
    namespace = cluster.namespace("completed")
    namespace.add_quota("compute", {"requests.cpu": "2", "requests.memory": "1Gi"})
    namespace.add_quota("objects", {"count/jobs.batch": "5"})
    namespace.create(objects.deployment("web", 0))
    namespace.create(objects.workload("StatefulSet", "db", objects.pod_spec(), replicas=0))
    wait_until(lambda: namespace.list("ReplicaSet"), "the ReplicaSet of web")
    return namespace


def environment(cluster):
    path = f"{ROOT / 'completions'}:{cluster.environment()['PATH']}"
    return cluster.environment({"PATH": path})


def parse(result):
    *lines, directive = result.stdout.splitlines()
    return [line.split("\t")[0] for line in lines], directive


def complete(cluster, *words):
    return parse(cluster.kubectl("__complete", "quota", *words, environment=environment(cluster),
                                 expect=0))


def write_contexts(path, names):
    path.write_text(json.dumps({"contexts": [{"name": name, "context": {}} for name in names]}))
    return path


@pytest.mark.parametrize("words, candidates, directive", [
    (["co"], ["completion"], ":4"),
    (["-n", "shop", "t"], ["top"], ":4"),
    (["help", "ex"], ["explain"], ":4"),
    (["help", "explain", ""], [], ":4"),
    (["completion", ""], list(SCRIPTS), ":4"),
    (["--pro"], ["--problems"], ":4"),
    (["top", "--pro"], [], ":4"),
    (["explain", "-R"], ["-R"], ":4"),
    (["audit", "--", "--pro"], [], ":4"),
    (["-o", "p"], ["prometheus"], ":4"),
    (["top", "-o", ""], ["table", "wide", "json", "yaml"], ":4"),
    (["-Ao", "j"], ["json"], ":4"),
    (["--sort_by=u"], ["use"], ":4"),
    (["--fail-on", "drift,"], ["drift,inert", "drift,over", "drift,none"], ":4"),
    (["top", "--by", "l"], ["label="], ":6"),
    (["explain", "-f", ""], ["json", "yaml", "yml"], ":8"),
    (["explain", "--message", "-n", "--dry-run", "c"], ["client"], ":4"),
    (["--kubeconfig", ""], [], ":0"),
    (["--context", ""], ["admin", "tenant", "viewer"], ":4"),
    (["--contexts=admin,t"], ["admin,tenant"], ":4"),
    (["--cluster", ""], ["local"], ":4"),
    (["--user", "v"], ["viewer"], ":4"),
    (["--token", ""], [], ":4"),
    (["--problems="], [], ":4"),
    (["--nonsense", ""], [], ":4"),
    (["nonsense", ""], [], ":4"),
])
def test_commands_flags_and_values(cluster, words, candidates, directive):
    assert complete(cluster, *words) == (candidates, directive)


@pytest.mark.parametrize("words, candidates", [
    (["audit", ""], ["compute", "objects"]),
    (["audit", "compute", ""], ["objects"]),
    (["top", "--quota", "o"], ["objects"]),
    (["top", ""], ["count/jobs.batch", "requests.cpu", "requests.memory"]),
    (["top", "--quota=objects", ""], ["count/jobs.batch"]),
    (["explain", ""], ["deploy/web", "sts/db"]),
    (["explain", "deployments.apps/"], ["deployments.apps/web"]),
    (["explain", "sts", ""], ["db"]),
    (["explain", "secrets/"], []),
    (["audit", "--context", "viewer", ""], []),
])
def test_live_names(home, words, candidates):
    assert complete(home.cluster, "-n", home.name, *words) == (candidates, ":4")


def test_namespaces(home):
    for words in (["-n", "completed"], ["--namespace=completed"], ["-n=completed"]):
        assert complete(home.cluster, *words) == ([home.name], ":4")
    assert "count/jobs.batch" in complete(home.cluster, "top", "-A", "count/")[0]


def test_names_from_a_dump():
    dump = ["__complete", "--from", ROOT / "docs/example/cluster.json"]
    assert parse(run_plugin(*dump, "-n", "sh")) == (["shop"], ":4")
    assert parse(run_plugin(*dump, "-n", "shop", "explain", "deploy/w")) == (["deploy/web"], ":4")


def test_what_a_shell_could_interpret_is_never_offered(tmp_path):
    kubeconfig = write_contexts(tmp_path / "config", [*HOSTILE, EKS_CONTEXT])
    result = run_plugin("__complete", "--kubeconfig", kubeconfig, "--context", "")
    assert result.stdout == f"{EKS_CONTEXT}\n:4\n"


def assert_gives_nothing(*words):
    result = run_plugin("__complete", *words, "-v", "1", "-n", "", expect=0, timeout=60)
    assert (result.stdout, result.stderr) == (":4\n", "")


def test_failures_are_silent_and_end(cluster, tmp_path):
    assert_gives_nothing()
    assert_gives_nothing("--kubeconfig", cluster.kubeconfig, "--token", "wrong")
    with socket.create_server(("127.0.0.1", 0)) as mute:
        server = f"http://127.0.0.1:{mute.getsockname()[1]}"
        assert_gives_nothing("--server", server, "--request-timeout", "0")
    assert_gives_nothing("--server", server)
    os.mkfifo(tmp_path / "endless")
    assert_gives_nothing("--from", tmp_path / "endless")


class Shell:
    """An interactive shell in tmux, whose kubectl-quota is being completed."""

    COMMANDS = {"bash": "bash --norc -i", "zsh": "zsh -f -i", "fish": "fish --no-config -i"}
    SETUP = {"bash": "source /usr/share/bash-completion/bash_completion; "
                     "source <(kubectl-quota completion bash); source <(kubectl completion bash)",
             "zsh": "autoload compinit; compinit -uD; source <(kubectl-quota completion zsh); "
                    "source <(kubectl completion zsh)",
             "fish": "set fish_autosuggestion_enabled 0; kubectl-quota completion fish | source; "
                     "kubectl completion fish | source"}

    def __init__(self, name, folder, variables):
        self.folder, self.variables = folder, clean_environment(**variables, HOME=folder)
        self.tmux("new-session", "-d", "-x", "200", "-c", folder, *self.COMMANDS[name].split())
        self.run(self.SETUP[name])

    def run(self, command):
        self.tmux("send-keys", f"{command}; touch done", "Enter")
        wait_until((self.folder / "done").exists, command)
        (self.folder / "done").unlink()

    def tmux(self, *words):
        return subprocess.run(["tmux", "-f", "/dev/null", "-S", "socket", *words], check=True,
                              cwd=self.folder, env=self.variables, text=True,
                              stdout=subprocess.PIPE).stdout

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def after_tab(self, line):
        """The line after one Tab. The % typed next shows where the cursor was left."""
        self.tmux("send-keys", "C-u", "C-l")
        wait_until(lambda: "kubectl" not in self.screen(), "an empty line")
        self.tmux("send-keys", line, "Tab", "%")
        shown = wait_until(lambda: [each for each in self.screen().splitlines()
                                    if "kubectl" in each and each.endswith("%")], "the answer")
        return shown[0][shown[0].index("kubectl"):]


@pytest.fixture(params=list(Shell.COMMANDS))
def shell(request, cluster, tmp_path):
    started = Shell(request.param, tmp_path, environment(cluster))
    yield started
    started.tmux("kill-server")


def test_in_a_real_shell(shell, home):
    write_contexts(shell.folder / "contexts", [*HOSTILE, EKS_CONTEXT, "me@prod"])
    (shell.folder / "release.yaml").touch()
    for typed, added in [
            ("ex", "plain "), ("--pro", "blems "), ("--output=pro", "metheus "),
            ("-n completed", home.name.removeprefix("completed") + " "),
            (f"-n '{home.name}' top requests.c", "pu "),
            (f"-n {home.name} explain dep", "loy/web "),
            ("top --by l", "abel="), ("--fail-on=drift,in", "ert "),
            ("explain -f rel", "ease.yaml "), ("--kubeconfig=con", "texts "), ("--token rel", ""),
            ("--kubeconfig ~/contexts --context arn:aws:e", "ks:region:1:cluster/prod "),
            ("--kubeconfig ~/contexts --context me@p", "rod "),
            ("--kubeconfig contexts --context ba", "")]:
        assert shell.after_tab(f"kubectl-quota {typed}") == f"kubectl-quota {typed}{added}%"
    for typed, added in [(f"-n {home.name} audit comp", "ute "),
                         ("--kubeconfig contexts --context ba", "")]:
        assert shell.after_tab(f"kubectl quota {typed}") == f"kubectl quota {typed}{added}%"
    assert not (shell.folder / "ran").exists()


@pytest.mark.parametrize("shell", ["zsh"], indirect=True)
def test_zsh_loads_the_script_from_fpath(shell):
    (shell.folder / "_kubectl-quota").symlink_to(ROOT / "completions/kubectl-quota.zsh")
    shell.run("unfunction _kubectl-quota; fpath+=(~); compinit -uD")
    assert shell.after_tab("kubectl-quota ex") == "kubectl-quota explain %"


def test_a_credential_plugin_cannot_reach_the_terminal(shell, cluster):
    login = CredentialPlugin(shell.folder, {"token": cluster.tokens["admin"]})
    prompts = "echo Password: >&2; (echo Password: >/dev/tty); read -r answer\n"
    login.path.write_text(login.path.read_text().replace("\n", "\n" + prompts, 1))
    write_kubeconfig(shell.folder / "config",
                     {"server": cluster.server, "certificate-authority": cluster.authority},
                     login.user(interactiveMode="IfAvailable"), None)
    line = "kubectl-quota --kubeconfig config -n kube-sy"
    assert shell.after_tab(line) == f"{line}stem %"
    assert "Password" not in shell.screen()
    assert [each["spec"]["interactive"] for each in login.runs] == [False]


def test_the_command_prints_the_shipped_scripts():
    for name, file in SCRIPTS.items():
        printed = run_plugin("completion", name, expect=0).stdout
        assert printed == (ROOT / "completions" / file).read_text()
    for operands in ([], ["csh"]):
        assert "bash, zsh, fish" in run_plugin("completion", *operands, expect=2).stderr
