"""The browser's keys, layout and care of the terminal, on the example cluster's snapshot."""

import json
import os
import re
import signal

import pytest

from support import objects
from support.plugin import ROOT, run, run_plugin
from support.terminal import Terminal

EXAMPLE = ROOT / "docs/example/cluster.json"


def example(*arguments, **options):
    return Terminal(["--from", EXAMPLE, *arguments], **options)


def order(*namespaces):
    return "".join(rf"\n.{name} .*" for name in namespaces)


def dump_of(path, *items):
    for item in items:
        item["metadata"].setdefault("namespace", "lab")
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    return path


def counted_quota(name, hard, used, namespace="lab"):
    return {**objects.quota(name, hard, {"namespace": namespace}),
            "status": {"hard": hard, "used": used}}


def test_from_a_namespace_down_to_a_container_and_back():
    with example() as terminal:
        terminal.shows("from file", r"▸shop +BD! +90%", r"cpu +1800m +2000m ■+· +90% BLOCKS",
                       r"gold +only pods with PriorityClass", r"deploy/web +3 +1500m +83% +BLOCKED")
        terminal.press("Enter", "Enter", "Enter")
        terminal.shows(r"requests.cpu › deploy/web", r"▸pod/web-\S+ +1 +500m")
        terminal.press("Enter")
        terminal.shows(r"app +app +200m", r"unpack +init +500m", "Charged 500m = the larger of")
        terminal.press("Left", "Left")
        terminal.shows("▸deploy/web")
        terminal.press("Escape")
        terminal.shows("who holds", without="▸deploy/web")
        terminal.press("End")
        terminal.shows("Stored 9Gi, actual 3Gi", "pvc/ledger", "kubectl -n shop patch")
        terminal.quit()


def test_the_explanation_is_that_of_the_command():
    printed = run_plugin("explain", "deploy/web", "-n", "shop", "--from", EXAMPLE, expect=1).stdout
    with example("-n", "shop", size=(82, 60)) as terminal:
        terminal.shows("BLOCKS")
        terminal.press("e")
        screen = terminal.shows("what quota blocks in shop", "Drift in storage")
        assert "".join(printed.split()) in "".join(screen.replace("\\\n", "").split())


def test_a_command_that_is_broken_over_lines_can_be_pasted():
    def words(command):
        printed = run(["sh", "-c", f"printf '%s\\0' {command.strip()}"], expect=0).stdout
        *flags, patch = printed.split("\0")[:-1]
        return flags, json.loads(patch)

    patch = re.compile(r"kubectl -n[^']*'[^']*'")
    printed = run_plugin("explain", "deploy/web", "-n", "shop", "--from", EXAMPLE, expect=1).stdout
    with example("-n", "shop", size=(50, 90)) as terminal:
        terminal.shows("BLOCKS")
        terminal.press("e")
        shown = patch.findall(terminal.shows("Drift in storage").partition("Drift in storage")[0])
    assert shown and all("\n" in command for command in shown)
    assert list(map(words, shown)) == list(map(words, patch.findall(printed)))


def test_sorting_filtering_and_help():
    with example() as terminal:
        terminal.shows("from file", order("shop", "billing", "ml", "search"))
        terminal.press("s")
        terminal.shows(order("search", "shop", "billing"), "▸shop")
        terminal.press("s", "p")
        terminal.shows(order("billing", "ml", "shop"), "problems only", without="wiki|memory")
        terminal.press("p", "/", "i", "L", "x", "BSpace")
        terminal.shows(order("billing", "mail"), "/iL_", without="shop")
        terminal.press("Enter", "j")
        terminal.shows("▸mail", "/iL", "q quit", without="wiki")
        terminal.press("Escape")
        terminal.shows("▸mail", "wiki")
        terminal.press("?")
        terminal.shows("Move down a page")
        terminal.press("End")
        terminal.shows("create is in flight")
        terminal.quit()


def test_paging_and_the_mouse(tmp_path):
    quotas = [counted_quota("q", {"pods": "1"}, {"pods": "0"}, f"n{index:02}")
              for index in range(60)]
    dump = dump_of(tmp_path / "many.json", *quotas)
    with Terminal(["--from", dump], {"TERM": "xterm-256color"}) as terminal:
        terminal.shows("from file", "▸n00")
        for key, selected in [("NPage", "n20"), ("End", "n59"), ("PPage", "n39"), ("Home", "n00")]:
            terminal.press(key)
            terminal.shows(f"▸{selected}", f"─ {selected} ─")
        terminal.mouse(0, 3, 8)
        terminal.shows("▸n05")
        terminal.mouse(65, 3, 8)
        terminal.shows("▸n08", without="esc back")
        terminal.mouse(64, 3, 8)
        terminal.shows("▸n05")
        terminal.mouse(0, 3, 8)
        terminal.shows("▸n05", "esc back")
        terminal.mouse(2, 3, 9)
        terminal.resize(120, 24)
        terminal.shows("▸n05", "STORED")  # with no further key, so nothing is waiting for one


def test_any_size_is_survived():
    with example() as terminal:
        before = terminal.shows("from file", "deploy/cache")
        for size in [(1, 1), (2, 40), (200, 2), (20, 5), (63, 9), (64, 4), (300, 90)]:
            terminal.resize(*size)
            terminal.press("Tab", "Tab", "Tab", "e", "j", "e", "?", "?")
        terminal.resize(200, 60)
        terminal.shows("STORED +ACTUAL", "who holds .* what quota blocks", r"q quit\s*\Z")
        terminal.resize(80, 24)
        terminal.shows(re.escape(before))
        terminal.quit()


def test_suspending_gives_the_terminal_back():
    with example() as terminal:
        terminal.shows("▸shop", "from file")
        terminal.press("C-z")
        terminal.await_shell()
        terminal.resize(120, 30)
        terminal.press("fg", "Enter")
        terminal.shows("▸shop", "STORED")
        terminal.press("Down")
        terminal.shows("▸billing")
        terminal.quit()


@pytest.mark.parametrize("environment", [{"NO_COLOR": "1"}, {"TERM": "vt100"}])
def test_without_colour_in_the_c_locale(environment):
    with example(environment={"LANG": "C", **environment}) as terminal:
        assert terminal.shows(">shop +BD!", r"#+\. +90% BLOCKS", r"DRIFT \+6Gi").isascii()
        assert not re.search(r"\x1b\[(\d+;)*[34][0-8]", terminal.screen("-e"))


def test_control_characters_stay_text(tmp_path):
    hostile = "a\x1b]2;taken\x07\x1b[2J\x9b\rz"
    dump = dump_of(tmp_path / "dump.json", objects.pod(hostile),
                   counted_quota(hostile, {"pods": "2", hostile: "1"}, {"pods": "2"}))
    with Terminal(["--from", dump], size=(120, 30)) as terminal:
        terminal.shows(r"│ a\?\]2;taken\?\?\[2J\?\?z", r"pod/a\?\]2;taken")
        terminal.press("e")
        terminal.shows(r"Drift in a\?\]2;taken")
        assert terminal.describe("#{pane_title}") != "taken"


@pytest.mark.parametrize("ending, code", [
    ("C-c", 0), (signal.SIGTERM, 128 + signal.SIGTERM), (signal.SIGHUP, 128 + signal.SIGHUP)])
def test_every_ending_restores_the_terminal(ending, code):
    with example() as terminal:
        terminal.shows("▸shop")
        if isinstance(ending, str):
            terminal.press(ending)
        else:
            os.kill(terminal.pid, ending)
        assert terminal.exit_code() == code


def test_a_dump_on_standard_input_leaves_the_keyboard_working():
    with Terminal(["--from", "-"], redirect=f"2>log <'{EXAMPLE}'") as terminal:
        terminal.shows("▸shop")
        terminal.quit()


@pytest.mark.parametrize("name", ["dumb", "no-such-terminal"])
def test_a_terminal_that_cannot_do_it_is_named(name):
    with example(environment={"TERM": name}) as terminal:
        assert terminal.exit_code() == 2
        assert f"TERM={name}" in terminal.log


def test_without_a_terminal():
    result = run_plugin("browse", "--from", EXAMPLE, expect=2)
    assert "needs a terminal" in result.stderr and not result.stdout
