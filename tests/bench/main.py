"""Runs the plugin and its peers in turn on one large cluster. Start it with scripts/bench."""

import argparse
import itertools
import json
import sys
import tempfile
import threading
from pathlib import Path
from urllib.parse import urlsplit

import browse
from fill import fill
from replay import Shape, serve
from slow_link import relay
from support import objects
from support.cluster import Cluster
from support.plugin import clean_environment, plugin_path
from support.waiting import wait_until
from timing import Stopwatch, overall, show, show_ratios

PLUGIN = str(plugin_path())
MANY = 100  # rounds of a command that takes milliseconds
EVERYTHING = "kubectl get pods,pvc,svc,quota -A"

# Less than an audit does: it sums two requests by namespace, with no scopes or init containers.
JQ_SUM = r"""
def number: capture("(?<n>[0-9.]+)(?<u>.*)")
  | (.n | tonumber) * ({"m": 0.001, "M": 1e6, "Mi": 1048576, "Gi": 1073741824}[.u] // 1);
[.items[] | select(.kind == "Pod")] | group_by(.metadata.namespace) | map({
  namespace: .[0].metadata.namespace, pods: length,
  cpu: [.[].spec.containers[].resources.requests.cpu // "0" | number] | add,
  memory: [.[].spec.containers[].resources.requests.memory // "0" | number] | add})
"""


def ours(words):
    return [PLUGIN, *words.split()]


class Bench:
    def __init__(self, cluster, scratch, sizes):
        self.cluster, self.scratch, self.sizes = cluster, scratch, sizes
        self.measure = Stopwatch(clean_environment(**cluster.environment())).measure
        by_size = sorted(sizes, key=sizes.get)
        average = sum(sizes.values()) / len(sizes)
        self.typical = next(name for name in by_size if sizes[name] >= average)
        self.median, self.largest = by_size[len(by_size) // 2], by_size[-1]

    def compare(self, words, peer_name, peer, rounds=5, repeats=1, exits=(0,), **targets):
        """Beside a slow peer, ours can run several times in each round."""
        theirs, *mine = self.measure(peer, *[ours(words)] * repeats, rounds=rounds, exits=exits)
        show_ratios(words.replace(f"{self.scratch}/", ""), overall(mine), peer_name, theirs,
                    **targets)

    def save(self, name, command):
        path = self.scratch / name
        self.measure(["sh", "-c", f"{command} > {path}"], rounds=1)
        return path

    def curl(self, path):
        headers = self.scratch / "headers"
        headers.write_text(f"Authorization: Bearer {self.cluster.tokens['admin']}\n"
                           "Accept: application/vnd.kubernetes.protobuf\n")
        return ["curl", "-sf", "--http1.1", "--cacert", self.cluster.authority, "-H",
                f"@{headers}", f"{self.cluster.server}{path}"]

    def audit(self):
        self.compare("audit -A", "kubectl get ... -o json | jq",
                     ["sh", "-c", f"{EVERYTHING} -o json | jq \"$0\"", JQ_SUM], rounds=5,
                     repeats=10, wall=1 / 20, cpu=1 / 100)
        self.compare("audit -A", "curl, only downloading the pods", self.curl("/api/v1/pods"),
                     rounds=25, wall=1.2)

    def namespace(self):
        for name in [self.median, self.typical, self.largest]:
            self.compare(f"audit -n {name}", f"kubectl get quota ({self.sizes[name]} pods there)",
                         ["kubectl", "get", "quota", "-n", name], rounds=MANY, wall=0.5)
        self.compare(f"audit -n {self.largest}", "curl, only downloading its pods",
                     self.curl(f"/api/v1/namespaces/{self.largest}/pods"), rounds=25)
        through, direct = self.measure(["kubectl", "quota", "version"], ours("version"), rounds=21)
        show_ratios("kubectl quota version", through, "the same without kubectl", direct)
        self.compare("__complete -n team-1", "kubectl's own completion",
                     ["kubectl", "__complete", "get", "-n", "team-1"], rounds=21, wall=1)

    def drift(self):
        self.compare("top -A", "audit -A", ours("audit -A"), rounds=15, wall=1.5)
        clean, = self.measure(ours("audit -A"), rounds=10)
        with self.cluster.frozen():
            self.store_pod_counts(excess=1)
            drifted, = self.measure(ours("audit -A"), rounds=10, exits=(1,))
            self.store_pod_counts(excess=0)
        show_ratios("audit -A, drift in every namespace", drifted, "audit -A", clean, wall=2.5)

    def store_pod_counts(self, excess):
        for name, pods in self.sizes.items():
            self.cluster.api.within(name).patch_status(
                "ResourceQuota", "compute", {"used": {"pods": str(pods + excess)}})

    def explain(self):
        sized = {"cpu": "10m", "memory": "16Mi"}
        release = self.scratch / "release.json"
        release.write_text("\n".join(json.dumps(each) for number in range(50) for each in [
            objects.deployment(f"new-{number}", 1, sized, sized), objects.service(f"new-{number}"),
            objects.manifest("ConfigMap", f"new-{number}"),
            objects.manifest("Secret", f"new-{number}")]))
        words = f"-n {self.typical} -f {release}"
        self.compare(f"explain {words}", "kubectl apply --dry-run=server",
                     ["kubectl", "apply", "--dry-run=server", *words.split()], rounds=15,
                     wall=1 / 5)
        for namespace, rounds in [(self.typical, MANY), (self.largest, 25)]:
            self.explain_live(namespace, rounds)

    def explain_live(self, namespace, rounds):
        api, pods = self.cluster.api.within(namespace), self.sizes[namespace]
        large = {"cpu": str(pods * 3 // 4), "memory": "1Gi"}
        api.create(objects.deployment("blocked", 5, large, large))
        for name, code in [("blocked", 1), (f"app-{pods}", 0)]:
            words = f"deploy/{name} -n {namespace}"
            self.cluster.plugin("explain", *words.split(), expect=code)
            self.compare(f"explain {words}", f"kubectl describe ({pods} pods there)",
                         ["kubectl", "describe", *words.split()], rounds=rounds, exits=(0, code),
                         wall=0.5)
        api.delete("Deployment", "blocked")

    def files(self):
        dump = self.save("dump.json", f"{EVERYTHING} -o json")
        self.compare(f"audit --from {dump}", f"jq on the same {dump.stat().st_size >> 20} MB",
                     ["jq", JQ_SUM, dump], rounds=3, exits=(0, 3), wall=1 / 2, megabytes=1 / 10)
        for path in [self.save("dump.yaml", f"{EVERYTHING} -o yaml"),
                     self.save("snapshot.json", f"{PLUGIN} snapshot -A")]:
            figures, = self.measure(ours(f"audit --from {path}"), rounds=3, exits=(0, 3))
            show(f"audit --from {path.name} ({path.stat().st_size >> 20} MB)", figures)

    def link(self):
        port, rounds = urlsplit(self.cluster.server).port, 50
        with relay(port, round_trip=0.030, megabits=100) as (far, sizes), relay(port) as (near, _):
            slow, quick = self.measure(ours(f"audit -A -s {far}"), ours(f"audit -A -s {near}"),
                                       rounds=rounds)
        print(f"  one audit moves {sum(sizes) / rounds / 1e6:.1f} MB")
        show_ratios("audit -A at 100 Mbit/s and 30 ms", slow, "through the same relay, no delay",
                    quick, wall=1.3)

    def browse(self):
        quiet = browse.measure(Path(PLUGIN), self.cluster.kubeconfig)
        finished = threading.Event()
        churn = threading.Thread(target=self.churn, args=(finished,))
        churn.start()
        try:
            busy = browse.measure(Path(PLUGIN), self.cluster.kubeconfig, seconds=30)
        finally:
            finished.set()
            churn.join()
        print(f"  {'':<24}{'quiet':>8}{'churn':>8}")
        for name in quiet:
            print(f"  {name:<24}{quiet[name]:8.1f}{busy[name]:8.1f}")

    def churn(self, finished):
        """About 20 pod operations a second, spread over the namespaces."""
        sized = {"cpu": "1m", "memory": "1Mi"}
        for name in itertools.cycle(self.sizes):
            if finished.wait(0.09):
                return
            api = self.cluster.api.within(name)
            api.create(objects.pod("churn", sized, sized))
            api.delete("Pod", "churn")

    def others(self):
        lines = [f"audit -A -o {form}" for form in ["table", "wide", "json", "yaml", "prometheus"]]
        lines += ["top -A -o json", "explain -A", "snapshot -A"]
        for line, figures in zip(lines, self.measure(*map(ours, lines), rounds=10)):
            show(line, figures)


def scale():
    shapes = {
        "15,000 pods in 1,000 namespaces": Shape(1000, 15, quotas_each=3),
        "150,000 pods in 1,000 namespaces": Shape(1000, 150, quotas_each=3),
        "150,000 pods in 10,000 namespaces": Shape(10000, 15, quotas_each=3),
        "50,000 pods in one namespace": Shape(1, 50000),
        "500 quotas on 2,000 pods in one namespace": Shape(1, 2000, quotas_each=500),
        "500 counted custom resources": Shape(20, 10, custom_kinds=500),
        "3 small quotas among 150,000 pods": Shape(10000, 15, with_quotas=3),
        "100 small quotas among 150,000 pods": Shape(10000, 15, with_quotas=100),
    }
    for name, shape in shapes.items():
        with serve(shape) as (url, requests):
            stopwatch = Stopwatch(clean_environment())
            stopwatch.measure(ours(f"audit -A -s {url}"), rounds=1)
            label = f"{name}, {len(requests)} GETs"
            show(label, *stopwatch.measure(ours(f"audit -A -s {url}"), rounds=3))


PARTS = ["audit", "namespace", "drift", "explain", "files", "link", "others", "browse", "scale"]


def run_on_real_cluster(parts, namespaces, pods):
    with tempfile.TemporaryDirectory() as scratch, Cluster(
            Path(scratch, "cluster"), controllers=["resourcequota"]) as cluster:
        print(f"Filling a control plane with {pods} pods", file=sys.stderr)
        sizes = fill(cluster, namespaces, pods)
        cluster.controllers("restart")  # so that it knows the custom resource
        wait_until(lambda: cluster.plugin("-A").code == 0, "the controller to count everything")
        bench = Bench(cluster, Path(scratch), sizes)
        for part in parts:
            print(f"== {part}")
            getattr(bench, part)()


def main():
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--namespaces", type=int, default=300)
    parser.add_argument("--pods", type=int, default=15000)
    options = parser.parse_args()
    parts = options.parts or PARTS
    if set(parts) - set(PARTS):
        parser.error(f"the parts are: {', '.join(PARTS)}")
    if real_parts := [part for part in parts if part != "scale"]:
        run_on_real_cluster(real_parts, options.namespaces, options.pods)
    if "scale" in parts:
        print("== scale")
        scale()


if __name__ == "__main__":
    main()
