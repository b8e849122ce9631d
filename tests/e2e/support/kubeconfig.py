"""Writes kubeconfigs and credential plugins for tests of how the plugin connects."""

import base64
import json

import yaml

EXEC_VERSION = "client.authentication.k8s.io/v1"


def encoded(path):
    return base64.b64encode(path.read_bytes()).decode()


def write_kubeconfig(path, cluster, user, namespace):
    """One cluster, user and context, all named "test". Fields set to None are left out."""
    def entry(kind, fields):
        return [{"name": "test", kind: {key: value for key, value in fields.items()
                                        if value is not None}}]
    path.write_text(yaml.safe_dump(json.loads(json.dumps({
        "apiVersion": "v1", "kind": "Config", "current-context": "test",
        "clusters": entry("cluster", cluster), "users": entry("user", user),
        "contexts": entry("context", {"cluster": "test", "user": "test", "namespace": namespace}),
    }, default=str))))
    return path


class CredentialPlugin:
    """Replies with each status in turn, and then with the last for ever."""

    def __init__(self, folder, *statuses):
        self.path, self._log = folder / "login", folder / "login.log"
        self._log.write_text("")
        replies = folder / "login.replies"
        replies.write_text("".join(
            json.dumps({"apiVersion": EXEC_VERSION, "kind": "ExecCredential", "status": status})
            + "\n" for status in statuses))
        self.path.write_text(
            "#!/bin/sh\n"
            "printf '%s\\n' \"$KUBERNETES_EXEC_INFO\" | grep . >>\"$0.log\"\n"
            "head -n $(wc -l <\"$0.log\") \"$0.replies\" | tail -n 1\n")
        self.path.chmod(0o700)

    def user(self, **fields):
        return {"exec": {"apiVersion": EXEC_VERSION, "command": self.path,
                         "interactiveMode": "Never", **fields}}

    @property
    def runs(self):
        """The KUBERNETES_EXEC_INFO of each run so far."""
        return [json.loads(line) for line in self._log.read_text().splitlines()]
