"""Flags, filters and formats, on the example cluster."""

import json
import os
import pty
import re
import subprocess

import pytest
import yaml

from support import objects
from support.plugin import ROOT, clean_environment, plugin_path, run, run_plugin

EXAMPLE = ["--from", ROOT / "docs/example/cluster.json"]


def rows(*arguments):
    return [line.split() for line in
            run_plugin(*EXAMPLE, "--no-headers", *arguments).stdout.splitlines()]


def on_terminal(*command, **environment):
    reading, writing = pty.openpty()
    subprocess.run(command, stdout=writing, stderr=writing,
                   env=clean_environment(TERM="xterm", **environment))
    os.close(writing)
    with open(reading, "rb", buffering=0) as screen:
        return screen.read(65536).decode()


@pytest.mark.parametrize("spelling", [
    "-n shop", "-nshop", "-n=shop", "--namespace=shop", "--namespace shop", "-n ml -n shop",
    "audit -n shop", "-n shop audit", "-A=false -n shop", "--all_namespaces=F -n shop"])
def test_flags_are_spelt_as_for_kubectl(spelling):
    assert {row[0] for row in rows(*spelling.split())} == {"compute", "gold", "objects", "storage"}


@pytest.mark.parametrize("arguments, complaint", [
    ("--namespac shop", "did you mean --namespace?"), ("-o xml", "table, wide, json"),
    ("top -o prometheus", "table, wide, json, yaml, not"), ("top --problems", "does not take"),
    ("explian", "did you mean explain?"), ("--above lots", "percentage"), ("-n", "needs a value"),
    ("--settle soon", "duration"), ("-l a=b,", "label selector"), ("top a b", "unexpected"),
    ("top --by label=", "label=KEY"), ("explain -A deploy/web", "only one of"),
    ("top cpx", "requests.cpu"), ("explain pod/a", "TYPE/NAME")])
def test_a_usage_error_says_what_would_do(arguments, complaint):
    result = run_plugin(*EXAMPLE, *arguments.split(), expect=2)
    assert complaint in result.prose and not result.stdout


def test_filters_and_orders():
    assert [row[6] for row in rows("--above", "90", "--sort-by", "use")] == ["92%", "90%", "90%"]
    assert {row[7] for row in rows("--problems")} == {"DRIFT", "INERT"}
    assert rows("--sort-by", "drift")[0][:3] == ["shop", "storage", "requests.storage"]
    assert run_plugin(*EXAMPLE, "--above", "99").code == 1, "hidden drift still counts"


@pytest.mark.parametrize("command", ["audit", "top", "explain", "top -n wiki", "explain -n wiki"])
def test_yaml_holds_what_json_holds(command):
    as_json, as_yaml = (run_plugin(*EXAMPLE, *command.split(), "-o", form).stdout
                        for form in ("json", "yaml"))
    assert yaml.safe_load(as_yaml) == json.loads(as_json)


@pytest.mark.parametrize("command", ["-n shop", "top -n shop", "explain", "help", "help explain"])
def test_all_but_commands_fits_80_columns(command):
    source = [] if "help" in command else EXAMPLE
    lines = run_plugin(*command.split(), *source).stdout.splitlines()
    assert lines and max(len(line) for line in lines if " patch " not in line) <= 80


def test_colour_is_only_for_a_terminal_that_wants_it():
    arguments = [*EXAMPLE, "-n", "mail"]
    assert "\033[" in on_terminal(plugin_path(), *arguments)
    assert "\033[" not in on_terminal(plugin_path(), *arguments, NO_COLOR="1")
    assert "\033[" not in run_plugin(*arguments).stdout


def test_slow_work_shows_progress_on_a_terminal_and_clears_it():
    slowly = ["sh", "-c", '(sleep 2; cat "$1") | "$0" --from - -n mail', plugin_path(), EXAMPLE[1]]
    assert re.match(r"(\rReading: [^\r]*)+\r\033\[K.*QUOTA", on_terminal(*slowly))
    assert run(slowly, expect=0).stderr == ""


@pytest.mark.parametrize("command", ["audit", "audit -o wide", "audit -o json", "top -o yaml",
                                     "top", "top --by label=a", "audit -o prometheus", "snapshot"])
def test_text_in_a_dump_cannot_steer_the_terminal(tmp_path, command):
    hostile = "\033]0;x\007\u009b2J\u202e"
    inside = {"namespace": f"n{hostile}", "labels": {"a": hostile}}
    quota = objects.quota(f"q{hostile}", {"pods": "2", f"k/{hostile}": "1"}, inside)
    quota["status"] = {"hard": quota["spec"]["hard"], "used": {"pods": "2"}}
    dump = tmp_path / "dump.json"
    dump.write_text(json.dumps(quota) + json.dumps(objects.pod(f"p{hostile}", metadata=inside)))
    result = run_plugin("--from", dump, *command.split())
    assert result.code in (0, 1) and result.stdout
    assert not set(result.stdout + result.stderr) & set("\033\007\u009b\u202e")


def test_a_real_kind_in_the_wrong_group_is_not_said_to_fit(tmp_path):
    dump = tmp_path / "dump.json"
    dump.write_text(json.dumps(objects.quota("q", {"pods": "0"}, {"namespace": "n"})))
    manifest = {**objects.deployment("web", 1), "apiVersion": "v1"}
    result = run_plugin("explain", "--from", dump, "-f", "-", stdin=json.dumps(manifest), expect=3)
    assert "Check the apiVersion" in result.prose
