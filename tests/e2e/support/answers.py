"""The plugin's JSON answers, in shapes that are easy to assert on."""

import json

from .quantities import value_of


def audit_rows(result):
    """Rows by (namespace, quota, resource)."""
    return {(quota["namespace"], quota["name"], row["name"]): row
            for quota in result.json()["quotas"] for row in quota["resources"]}


def audit(namespace, *arguments, expect, **options):
    """Audits one namespace, and returns its rows by (quota, resource)."""
    result = namespace.plugin("audit", "-o", "json", *arguments, expect=expect, **options)
    return {key[1:]: row for key, row in audit_rows(result).items()}


def summary(row):
    """State, cause code, stored and actual."""
    return row["state"], (row.get("cause") or {}).get("code"), row["stored"], row["actual"]


def counts(rows):
    return {key: (row["state"], value_of(row["actual"])) for key, row in rows.items()}


def holders(namespace, *arguments, expect=0):
    return namespace.plugin("top", "-o", "json", *arguments, expect=expect).json()["holders"]


def as_list(manifests):
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": list(manifests)})


def explain(namespace, *arguments, expect, **options):
    result = namespace.plugin("explain", "-o", "json", *arguments, expect=expect, **options)
    return result.json()["objects"]


def explain_manifests(namespace, manifests, *arguments, expect):
    return explain(namespace, "-f", "-", *arguments, stdin=as_list(manifests), expect=expect)


def refusal_messages(explained):
    return [refusal["message"] for refusal in explained["refusals"]]


def fit(explained):
    """How many pods fit, and how many are wanted."""
    return explained["replicas"]["fit"], explained["replicas"]["wanted"]


def server_reason(reply):
    """A refusal by the server, without the prefix that names the object."""
    assert not reply.ok, "the server admitted it"
    return reply.message.split(" is forbidden: ", 1)[-1]
