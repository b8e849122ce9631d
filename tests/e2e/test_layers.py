"""Dependencies run one way, and the pure layers stay pure."""

import re

import pytest

from support.plugin import ROOT

LAYERS = {folder.name: folder for folder in (ROOT / "src").iterdir()}


def text_of(layer):
    return "".join(path.read_text() for path in LAYERS[layer].glob("*.[ch]"))


def may_use(layer):
    declared = re.search(r"add_layer\((.*?)\)", (LAYERS[layer] / "CMakeLists.txt").read_text(),
                         re.DOTALL).group(1).split()[1:]
    return {layer}.union(*(may_use(each) for each in declared if each in LAYERS))


@pytest.mark.parametrize("layer", sorted(LAYERS))
def test_a_layer_includes_only_what_it_declares(layer):
    text = text_of(layer)
    assert set(re.findall(r'#include "(\w+)/', text)) <= may_use(layer)
    assert ("<curl/" in text) == (layer == "client")
    assert ("curses.h>" in text) == (layer == "tui")
    assert not re.search(r"\bexit\(", text)


@pytest.mark.parametrize("layer", ["quota", "analysis", "explain"])
def test_a_pure_layer_has_no_clock_environment_or_stream(layer):
    assert not re.findall(r"\b(?:time|steady_milliseconds|getenv|fopen|fprintf)\(", text_of(layer))
