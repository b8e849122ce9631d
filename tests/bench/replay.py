"""A loopback server with generated lists, for clusters too large to run for real.

Every pod asks for 100m of cpu and is as long as a real one, and stored usage is right, so an audit
that exits 0 has counted each exactly once.
"""

import bisect
import contextlib
import itertools
import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

GROUP = "replay.example.com"


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, *parts):
    body = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    return varint(number << 3 | 2) + varint(len(body)) + body


def amounts(number, values):
    return b"".join(field(number, field(1, key), field(2, field(1, str(value))))
                    for key, value in values.items())


def metadata(namespace, name, *more):
    return field(1, field(1, name), field(3, namespace), field(6, "1"), *more)


MANAGED_FIELDS = field(17, "x" * 4000)
POD_SPEC = field(2, field(2, field(1, "app"), field(8, amounts(2, {"cpu": "100m"}))))


@dataclass
class Shape:
    namespaces: int
    pods_each: int
    quotas_each: int = 1
    with_quotas: int = 10 ** 9  # how many of the namespaces have any
    custom_kinds: int = 0

    def count(self, plural, namespace):
        if plural == "resourcequotas":
            return self.quotas_each if namespace < self.with_quotas else 0
        return self.pods_each if plural == "pods" else int(plural.startswith("things"))

    def item(self, plural, namespace, number):
        if plural == "pods":
            return metadata(namespace, f"pod-{number}", MANAGED_FIELDS) + POD_SPEC
        if plural != "resourcequotas":
            return metadata(namespace, "one")
        used = {"pods": self.pods_each, "requests.cpu": f"{100 * self.pods_each}m",
                **{f"count/things{kind}.{GROUP}": 1 for kind in range(self.custom_kinds)}}
        hard = amounts(1, dict.fromkeys(used, "1M"))
        return (metadata(namespace, f"quota-{number}") + field(2, hard)
                + field(3, hard, amounts(2, used)))

    def page(self, plural, namespaces, start, limit):
        ends = list(itertools.accumulate(self.count(plural, each) for each in namespaces))
        stop = min(start + limit, ends[-1])
        items = (self.item(plural, f"ns-{namespaces[bisect.bisect_right(ends, index)]}", index)
                 for index in range(start, stop))
        head = field(1, field(2, "1"), field(3, str(stop) if stop < ends[-1] else ""))
        return b"k8s\0" + field(2, head, *(field(2, item) for item in items))

    def discovery(self, path):
        group, plurals = "", ["pods", "resourcequotas"]
        if path == "/apis":
            group, plurals = GROUP, [f"things{kind}" for kind in range(self.custom_kinds)]
        resources = [{"resource": plural, "scope": "Namespaced", "responseKind": {"kind": plural},
                      "verbs": ["create", "delete", "list", "watch"]} for plural in plurals]
        return {"items": [{"metadata": {"name": group},
                           "versions": [{"version": "v1", "resources": resources}]}]}

    def document(self, path):
        """What is not a list, or None."""
        if path == "/version":
            return {"gitVersion": "v1.34.3"}
        if path in ("/api", "/apis"):
            return self.discovery(path)
        if path.startswith("/api/v1/namespaces") and path.count("/") <= 4:
            return {"metadata": {"remainingItemCount": self.namespaces - 1}, "items": []}
        return None

    def answer(self, target):
        url = urlsplit(target)
        if document := self.document(url.path):
            return "application/json", json.dumps(document).encode()
        *steps, plural = url.path.split("/")
        query = {name: int(values[0]) for name, values in parse_qs(url.query).items()
                 if name in ("continue", "limit")}
        namespaces = [int(steps[-1][3:])] if "namespaces" in steps else range(self.namespaces)
        return ("application/vnd.kubernetes.protobuf",
                self.page(plural, namespaces, query.get("continue", 0), query["limit"]))


@contextlib.contextmanager
def serve(shape):
    """Gives the URL, and the list of requests so far. Each answer is made only once."""
    answers, requests = {}, []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            requests.append(self.path)
            if self.path not in answers:
                answers[self.path] = shape.answer(self.path)
            content_type, body = answers[self.path]
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
