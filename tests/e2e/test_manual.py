"""The man page and the JSON schema, against the program that they describe."""

import re

import jsonschema
import pytest

from support.plugin import ROOT, run, run_plugin, schema_validator

EXAMPLE = ["--from", ROOT / "docs/example/cluster.json"]


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--?[A-Za-z][a-z-]*", text))


def test_the_man_page_has_the_commands_and_flags_of_the_help():
    page = run(["man", "--warnings", "--local-file", ROOT / "docs/kubectl-quota.1"], expect=0)
    assert page.stderr == ""
    overview = run_plugin("--help", expect=0).stdout
    commands = re.findall(r"^  (\w+)  ", overview.split("Commands:")[1].split("\n\n")[0], re.M)
    assert "audit" in commands
    section = re.search(r"^COMMANDS\n(.*?)^\w", page.stdout, re.M | re.S)[1]
    assert set(commands) <= set(re.findall(r"^ {7}(\w+)", section, re.M))
    helps = overview + "".join(run_plugin("help", name, expect=0).stdout for name in commands)
    assert flags_in(page.stdout) == flags_in(helps)


def members(value):
    """Each (object, name) at any depth."""
    if isinstance(value, dict):
        for name in list(value):
            yield value, name
            yield from members(value[name])
    elif isinstance(value, list):
        for item in value:
            yield from members(item)


@pytest.mark.parametrize("arguments", [
    ["audit", "-n", "shop", "--problems"], ["top", "-n", "shop", "requests.storage"],
    ["explain", "-n", "shop"]], ids=lambda arguments: arguments[0])
def test_the_schema_catches_any_renamed_member(arguments):
    answer = run_plugin(*arguments, *EXAMPLE, "-o", "json").json()
    assert run_plugin(*arguments, *EXAMPLE, "-o", "yaml").yaml() == answer
    places = list(members(answer))
    assert len(places) > 10
    for holder, name in places:
        holder["renamed"] = holder.pop(name)
        assert not schema_validator().is_valid(answer), name
        holder[name] = holder.pop("renamed")


def test_the_schema_is_well_formed():
    jsonschema.Draft7Validator.check_schema(schema_validator().schema)
