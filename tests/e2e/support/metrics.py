"""Reads the plugin's Prometheus output, once promtool has accepted it."""

import re

from .plugin import run

LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


def samples(result):
    """Values by (name without its prefix, *label values). No series may stand twice."""
    run(["promtool", "check", "metrics"], stdin=result.stdout, expect=0)
    found = {}
    for line in result.stdout.splitlines():
        if not line.startswith("#"):
            series, value = line.rsplit(" ", 1)
            labels = [re.sub(r"\\(.)", r"\1", text) for _, text in LABEL.findall(series)]
            key = (re.match(r"kubectl_quota_(\w+)", series)[1], *labels)
            assert key not in found, line
            found[key] = float(value)
    return found
