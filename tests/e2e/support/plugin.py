"""Runs the plugin as a user would, in an environment that holds nothing of the developer's."""

import atexit
import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import jsonschema
import yaml

ROOT = Path(__file__).resolve().parents[3]
SANITIZER_EXIT = 99
SANITIZER_REPORT = re.compile(r"==\d+==\s*ERROR: \w+Sanitizer|: runtime error: ")


def plugin_path():
    path = Path(os.environ.get("KUBECTL_QUOTA", ROOT / "build/bin/kubectl-quota")).resolve()
    assert os.access(path, os.X_OK), f"{path} is missing: build it, or set KUBECTL_QUOTA"
    return path


@functools.cache
def scratch_home():
    home = tempfile.mkdtemp(prefix="kubectl-quota-home-")
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    return home


def clean_environment(**changes):
    """Built from nothing, so no kubeconfig, proxy or colour setting leaks in. None unsets."""
    environment = {
        "PATH": os.environ["PATH"], "HOME": scratch_home(), "LANG": "C.UTF-8",
        "ASAN_OPTIONS": f"exitcode={SANITIZER_EXIT}",
        "UBSAN_OPTIONS": f"exitcode={SANITIZER_EXIT}:print_stacktrace=1", **changes}
    return {name: str(value) for name, value in environment.items() if value is not None}


@functools.cache
def schema_validator():
    return jsonschema.Draft7Validator(json.loads((ROOT / "docs/schema.json").read_text()))


def check_schema(document):
    """Holds an answer of the plugin to docs/schema.json. Kubernetes' own objects pass through."""
    if isinstance(document, dict) and document.get("apiVersion", "").startswith("kubectl-quota/"):
        schema_validator().validate(document)
    return document


@dataclass
class Result:
    command: list
    code: int
    stdout: str
    stderr: str

    def __str__(self):
        command = " ".join(self.command)
        return f"{command} exited {self.code}\n{self.stdout[:6000]}\n{self.stderr[:6000]}"

    def json(self):
        assert self.stdout, str(self)
        return check_schema(json.loads(self.stdout))

    def yaml(self):
        return check_schema(yaml.safe_load(self.stdout))

    @property
    def prose(self):
        """Both streams on one line, for finding a phrase wherever it was wrapped."""
        return " ".join((self.stdout + self.stderr).split())


def run(command, stdin="", environment=None, expect=None, timeout=300, cwd=None):
    """Runs any program. A crash or sanitizer report fails the test, as does an unexpected exit."""
    command = [str(word) for word in command]
    finished = subprocess.run(
        command, input=stdin.encode() if isinstance(stdin, str) else stdin, capture_output=True,
        env=clean_environment(**(environment or {})), timeout=timeout, cwd=cwd)
    result = Result(command, finished.returncode, finished.stdout.decode(errors="replace"),
                    finished.stderr.decode(errors="replace"))
    assert not SANITIZER_REPORT.search(result.stderr), str(result)
    assert 0 <= result.code != SANITIZER_EXIT, str(result)
    assert expect is None or result.code == expect, f"expected exit {expect}, but {result}"
    return result


def run_plugin(*arguments, **options):
    return run([plugin_path(), *arguments], **options)
