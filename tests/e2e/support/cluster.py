"""A real control plane on loopback, driven through scripts/cluster."""

import contextlib
import itertools
import os
import subprocess
from pathlib import Path

import yaml

from . import objects
from .admission import AdmissionProbe
from .api import Api
from .namespace import Namespace
from .plugin import ROOT, plugin_path, run, run_plugin
from .waiting import wait_until

DEFAULT_VERSION = "1.34.3"

# The periodic recount would repair staged drift at a moment that no test controls.
NO_PERIODIC_RECOUNT = "--resource-quota-sync-period=24h"


def cluster_script(*arguments, **variables):
    finished = subprocess.run([ROOT / "scripts/cluster", *arguments], text=True,
                              capture_output=True, env={**os.environ, **variables})
    assert finished.returncode == 0, finished.stderr
    return finished.stdout.strip()


class Cluster:
    """A context manager. Its users are admin, and tenant and viewer, who start with no rights."""

    def __init__(self, directory, version=DEFAULT_VERSION, apiserver_flags=(), controller_flags=(),
                 controllers=()):
        self.directory, self.version = Path(directory), version
        self.minor = int(version.split(".")[1])
        self.kubeconfig = self.directory / "kubeconfig"
        self.kubectl_path = self.directory / "bin/kubectl"
        self._flags = {"APISERVER_FLAGS": " ".join(apiserver_flags),
                       "CONTROLLER_FLAGS": " ".join([NO_PERIODIC_RECOUNT, *controller_flags]),
                       "CONTROLLERS": ",".join(controllers)}
        self._numbers = itertools.count(1)

    def __enter__(self):
        cluster_script("up", self.directory, self.version, **self._flags)
        configuration = yaml.safe_load(self.kubeconfig.read_text())
        entry = configuration["clusters"][0]["cluster"]
        self.server, self.authority = entry["server"], entry["certificate-authority"]
        self.tokens = {user["name"]: user["user"]["token"] for user in configuration["users"]}
        self.api = self.client("admin")
        self.admission = AdmissionProbe(self.api)
        return self

    def __exit__(self, *_):
        cluster_script("down", self.directory)

    def client(self, user):
        return Api(self.server, self.authority, self.tokens[user])

    def namespace(self, prefix="test", labels=None):
        name = f"{prefix}-{next(self._numbers)}"
        self.api.create(objects.manifest("Namespace", name, metadata={"labels": labels or {}}))
        return Namespace(self, name)

    def define(self, definition):
        """Installs a CustomResourceDefinition and waits until discovery has it."""
        self.api.create(definition)
        spec = definition["spec"]
        path = f"/apis/{spec['group']}/{spec['versions'][0]['name']}"

        def served():
            reply = self.api.request("GET", path)
            names = [each["name"] for each in reply.body["resources"]] if reply.ok else []
            return spec["names"]["plural"] in names
        wait_until(served, f"{definition['metadata']['name']} to be served")

    def controllers(self, action, *flags):
        """start, stop, restart, freeze or thaw. A start recounts every quota."""
        words = " ".join([NO_PERIODIC_RECOUNT, *flags]) if flags else ""
        cluster_script("controllers", self.directory, action, CONTROLLER_FLAGS=words)

    def apiserver(self, action, *flags):
        """start, stop or restart, on the same port and data. Flags replace the first ones."""
        cluster_script("apiserver", self.directory, action, APISERVER_FLAGS=" ".join(flags))

    @contextlib.contextmanager
    def frozen(self):
        """Suspends the controller manager, so that only admission writes quota status."""
        self.controllers("freeze")
        try:
            yield
        finally:
            self.controllers("thaw")

    def environment(self, changes=None):
        """Variables under which kubectl is this cluster's, and finds the plugin."""
        path = [plugin_path().parent, self.kubectl_path.parent, os.environ["PATH"]]
        return {"KUBECONFIG": self.kubeconfig, "PATH": os.pathsep.join(map(str, path)),
                **(changes or {})}

    def plugin(self, *arguments, environment=None, **options):
        return run_plugin(*arguments, environment=self.environment(environment), **options)

    def kubectl(self, *arguments, environment=None, **options):
        """Real kubectl; kubectl("quota", ...) reaches the plugin through it."""
        return run([self.kubectl_path, *arguments], environment=self.environment(environment),
                   **options)
