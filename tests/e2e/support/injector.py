"""A real mutating webhook on loopback, which adds a sidecar to pods as a service mesh does."""

import base64
import contextlib
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from . import objects
from .plugin import run

SIDECAR = objects.container("mesh-proxy", requests={"cpu": "400m"})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        patch = [{"op": "add", "path": "/spec/containers/-", "value": SIDECAR}]
        review["response"] = {"uid": review.pop("request")["uid"], "allowed": True,
                              "patchType": "JSONPatch",
                              "patch": base64.b64encode(json.dumps(patch).encode()).decode()}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(review).encode())

    def log_message(self, *_):
        pass


def configuration(port, certificate, labels):
    return objects.manifest(
        "MutatingWebhookConfiguration", "mesh", "admissionregistration.k8s.io/v1", webhooks=[{
            "name": "inject.mesh.example.com", "admissionReviewVersions": ["v1"],
            "sideEffects": "None", "timeoutSeconds": 30,
            "namespaceSelector": {"matchLabels": labels},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"],
                       "resources": ["pods"]}],
            "clientConfig": {"url": f"https://127.0.0.1:{port}/",
                             "caBundle": base64.b64encode(certificate.read_bytes()).decode()}}])


@contextlib.contextmanager
def injecting(cluster, directory, labels):
    """Serves the webhook for namespaces with these labels."""
    key, certificate = directory / "webhook.key", directory / "webhook.crt"
    run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=webhook",
         "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate], expect=0)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            cluster.api.create(configuration(server.server_port, certificate, labels))
            yield
        finally:
            server.shutdown()
