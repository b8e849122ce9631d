"""The README's examples, run as a newcomer would run them, and the links between the pages."""

import re

import pytest

from support.plugin import ROOT, run

EXAMPLES = re.findall(r"^```console\n\$ (.*?)\n(.*?)^```", (ROOT / "README.md").read_text(),
                      re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_there_are_examples():
    assert len(EXAMPLES) >= 4


@pytest.mark.parametrize("command, output", EXAMPLES, ids=[each for each, _ in EXAMPLES])
def test_an_example_prints_what_the_readme_shows(command, output):
    assert run(["sh", "-c", command], cwd=ROOT, expect=0, timeout=900).stdout == output


def test_the_demo_needs_no_arguments_and_passes_on_a_usage_error(tmp_path):
    assert "DRIFT" in run([ROOT / "scripts/demo"], cwd=tmp_path, expect=0, timeout=900).stdout
    assert "unknown flag" in run([ROOT / "scripts/demo", "--nope"], expect=2).stderr


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor


def test_every_cause_is_in_the_manual():
    sources = "".join(path.read_text() for path in (ROOT / "src/analysis").glob("*.c"))
    codes = set(re.findall(r'"((?:[A-Z][a-z]+){2,}|Forbidden|Uninitialized)"', sources))
    documented = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/drift.md").read_text(), re.MULTILINE)
    assert set(documented) == codes - {"PriorityClass"}
