"""A small Kubernetes API client. One kubectl call costs as much as about fifty of these."""

import http.client
import json
import ssl
import threading
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

MERGE_PATCH = "application/merge-patch+json"

# Kinds whose API version callers need not spell out.
API_VERSIONS = {
    "apps/v1": ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"],
    "batch/v1": ["Job", "CronJob"],
    "rbac.authorization.k8s.io/v1": ["Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"],
    "apiextensions.k8s.io/v1": ["CustomResourceDefinition"],
    "apiregistration.k8s.io/v1": ["APIService"],
    "scheduling.k8s.io/v1": ["PriorityClass"],
    "storage.k8s.io/v1": ["StorageClass"],
    "node.k8s.io/v1": ["RuntimeClass"],
    "resource.k8s.io/v1": ["ResourceClaim"],
}


def api_version_of(kind):
    return next((version for version, kinds in API_VERSIONS.items() if kind in kinds), "v1")


def plural_of(kind):
    name = kind.lower()
    if name.endswith("y"):
        return name[:-1] + "ies"
    return name + ("es" if name.endswith("s") else "s")


def collection_path(kind, namespace=None, api_version=None):
    api_version = api_version or api_version_of(kind)
    root = "/api/v1" if api_version == "v1" else f"/apis/{api_version}"
    scope = f"/namespaces/{namespace}" if namespace else ""
    return f"{root}{scope}/{plural_of(kind)}"


@dataclass
class Reply:
    status: int
    body: object

    @property
    def ok(self):
        return 200 <= self.status < 300

    @property
    def message(self):
        return self.body.get("message", "") if isinstance(self.body, dict) else self.body

    def value(self):
        assert self.ok, f"the server answered {self.status}: {self.message}"
        return self.body


class Api:
    """Requests as one user. With a namespace, the methods that take a kind work inside it."""

    def __init__(self, server, authority, token, namespace=None):
        self.server, self.authority, self.token = server, authority, token
        self.namespace = namespace
        self._per_thread = threading.local()

    def within(self, namespace):
        scoped = Api(self.server, self.authority, self.token, namespace)
        scoped._per_thread = self._per_thread
        return scoped

    def _connection(self):
        if not hasattr(self._per_thread, "connection"):
            context = ssl.create_default_context(cafile=self.authority)
            self._per_thread.connection = http.client.HTTPSConnection(
                urlsplit(self.server).netloc, context=context, timeout=120)
        return self._per_thread.connection

    def _exchange(self, *request):
        connection = self._connection()
        try:
            connection.request(*request)
            response = connection.getresponse()
            return response, response.read()
        except BaseException:
            connection.close()
            raise

    def request(self, method, path, body=None, content_type="application/json", **query):
        """Returns the Reply, whatever its status."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": content_type}
        target = f"{path}?{urlencode(query)}" if query else path
        request = (method, target, None if body is None else json.dumps(body).encode(), headers)
        try:
            response, text = self._exchange(*request)
        except (ConnectionError, ssl.SSLEOFError):
            # The server closed the kept connection: it was idle, or the server restarted.
            response, text = self._exchange(*request)
        is_json = response.getheader("Content-Type", "").startswith("application/json")
        return Reply(response.status, json.loads(text) if is_json else text.decode())

    def path(self, kind, name=None, subresource=None, api_version=None):
        parts = [collection_path(kind, self.namespace, api_version), name, subresource]
        return "/".join(part for part in parts if part)

    def try_create(self, manifest, **query):
        namespace = manifest["metadata"].get("namespace", self.namespace)
        path = collection_path(manifest["kind"], namespace, manifest["apiVersion"])
        return self.request("POST", path, manifest, **query)

    def create(self, manifest, **query):
        return self.try_create(manifest, **query).value()

    def get(self, kind, name, api_version=None):
        return self.request("GET", self.path(kind, name, None, api_version)).value()

    def list(self, kind, api_version=None, **query):
        path = self.path(kind, api_version=api_version)
        return self.request("GET", path, **query).value()["items"]

    def try_patch(self, kind, name, patch, subresource=None, api_version=None, **query):
        path = self.path(kind, name, subresource, api_version)
        return self.request("PATCH", path, patch, MERGE_PATCH, **query)

    def patch(self, kind, name, patch, subresource=None, api_version=None):
        return self.try_patch(kind, name, patch, subresource, api_version).value()

    def patch_status(self, kind, name, status):
        return self.patch(kind, name, {"status": status}, "status")

    def delete(self, kind, name, api_version=None, **query):
        return self.request("DELETE", self.path(kind, name, None, api_version), **query).value()
