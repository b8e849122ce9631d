"""A lived-in namespace with a blocked Deployment, and with confidences in every likely place."""

import base64
import json

from . import objects

CONFIDENTIAL = "hunter2-do-not-copy"
ENCODED = base64.b64encode(CONFIDENTIAL.encode()).decode()

NEW_OBJECTS = [objects.pod("extra", {"cpu": "600m"}), objects.claim("more", "1Gi"),
               objects.service("door"),
               objects.manifest("Secret", "another", stringData={"password": CONFIDENTIAL})]


def furnish(namespace):
    """Deployment web gets 3 of its 5 pods."""
    namespace.create(objects.limit_range(
        "defaults", {"type": "Container", "defaultRequest": {"cpu": "500m"}}))
    namespace.add_quota("compute", {"requests.cpu": "2", "pods": "10"})
    namespace.add_quota("objects", {"secrets": "5", "configmaps": "5", "services": "5",
                                    "requests.storage": "5Gi", "count/deployments": "1"})
    namespace.cluster.admission.catch_up()
    applied = {"annotations": {
        "kubectl.kubernetes.io/last-applied-configuration": json.dumps({"was": CONFIDENTIAL}),
        "example.com/webhook-url": CONFIDENTIAL}}
    telling = objects.container(env=[{"name": "PASSWORD", "value": CONFIDENTIAL}],
                                args=[f"--password={CONFIDENTIAL}"])
    for manifest in [
            objects.manifest("Secret", "login", metadata=applied, data={"password": ENCODED}),
            objects.manifest("ConfigMap", "settings", metadata=applied, data={"a": CONFIDENTIAL}),
            objects.claim("data", "2Gi", applied), objects.service("front"),
            objects.pod("cache", {"cpu": "300m"}, metadata=applied)]:
        namespace.create(manifest)
    web = objects.workload("Deployment", "web", {"containers": [telling]}, replicas=5)
    web["metadata"].update(applied)
    web["spec"]["template"]["metadata"].update(applied)
    namespace.create(web)
    namespace.await_pods(4)
    namespace.await_event("FailedCreate", "quota")
    return namespace
