"""Random namespaces with tight quotas, and random creates and updates to try in them."""

import copy
from dataclasses import dataclass

from . import objects, random_objects, random_pods
from .quantities import quantity_of, value_of

APPLY_PATCH = "application/apply-patch+yaml"
CLAIM = "PersistentVolumeClaim"

LIMITS_BY_KEY_ENDING = {
    "cpu": ["750m", "3", "8500m", "20", "60"],
    "memory": ["900M", "3Gi", "8G", "20Gi", "6e10"],
    "ephemeral-storage": ["1Gi", "5G", "20Gi"],
    "hugepages-2Mi": ["0", "64Mi", "1Gi"],
    "hugepages-1Gi": ["0", "2Gi"],
    "requests.storage": ["1Gi", "4G", "8Gi", "20Gi"],
    "devices": ["4", "40"],
    "": ["0", "1", "2", "3", "5", "8", "12"],
}
CONTAINER_LIMITS = [
    {"default": {"cpu": "2", "memory": "1536Mi"}, "defaultRequest": {"cpu": "50m", "memory": "1M"}},
    {"default": {"cpu": "2", "memory": "2G", "ephemeral-storage": "2Gi"}},
    {"default": {"cpu": "500m", "memory": "1Gi"}},
    {"defaultRequest": {"cpu": "0", "memory": "0"}},
    {"max": {"cpu": "1500m", "memory": "2Gi"}},
    {"min": {"cpu": "5m", "memory": "1M"}},
    {"maxLimitRequestRatio": {"cpu": "20"}, "default": {"cpu": "2"}},
]
POD_LIMITS = [
    {"type": "Pod", "max": {"cpu": "3"}},
    {"type": "Pod", "min": {"memory": "10M"}},
    {"type": "Pod", "maxLimitRequestRatio": {"memory": "8"}},
]
CLAIM_LIMITS = {"type": CLAIM, "min": {"storage": "1M"}, "max": {"storage": "3Gi"}}


def random_limit(random, key):
    return random.choice(next(limits for ending, limits in LIMITS_BY_KEY_ENDING.items()
                              if key.endswith(ending)))


def add_limit_ranges(random, namespace):
    """Only one gives defaults: between two that disagree, the server picks at random."""
    if random.random() < 0.6:
        limits = {"type": "Container", **random.choice(CONTAINER_LIMITS)}
        namespace.create(objects.limit_range("containers", limits))
    if random.random() < 0.35:
        namespace.create(objects.limit_range("totals", random.choice(POD_LIMITS), CLAIM_LIMITS))


def add_quotas(random, namespace):
    other_keys = ["count/configmaps", *random_objects.DEVICE_KEYS]
    for index in range(random.randint(2, 5)):
        scopes, keys = random_objects.random_quota_shape(random, namespace.cluster.minor,
                                                         other_keys)
        chosen = random.sample(keys, max(2, len(keys) // 3))
        namespace.create(objects.quota(
            f"quota-{index}", {key: random_limit(random, key) for key in chosen}, **scopes))


@dataclass
class Request:
    """A write. "apply" sends only the fields that a user keeps in a file; the rest send all."""
    verb: str
    manifest: dict

    def send(self, namespace):
        kind, name = self.manifest["kind"], self.manifest["metadata"]["name"]
        if self.verb == "create":
            return namespace.try_create(self.manifest)
        if self.verb == "apply":
            return namespace.request("PATCH", namespace.path(kind, name), self.manifest,
                                     APPLY_PATCH, fieldManager="test", force="true")
        subresource = "resize" if self.verb == "resize" else None
        return namespace.request("PUT", namespace.path(kind, name, subresource), self.manifest)


class Tenant:
    """Makes requests in one namespace, and remembers the admitted ones to update them later."""

    def __init__(self, random, namespace, node_ports):
        self.random, self.namespace, self.node_ports = random, namespace, node_ports
        self.admitted = {"Pod": {}, "Service": {}, CLAIM: {}}

    def next_request(self, name):
        makers = [self.create_pod] * 5 + [self.create_service, self.create_claim] * 2
        makers += [self.create_other]
        for kind, update in [("Pod", self.update_pod), ("Service", self.update_service),
                             (CLAIM, self.update_claim)]:
            makers += [update] * (3 if self.admitted[kind] else 0)
        request = None
        while not request:
            request = self.random.choice(makers)(name)
        request.manifest["metadata"]["namespace"] = self.namespace.name
        return request

    def note_admitted(self, request):
        kind, name = request.manifest["kind"], request.manifest["metadata"]["name"]
        if kind in self.admitted and request.verb in ("create", "apply"):
            self.admitted[kind][name] = request.manifest
        if kind == CLAIM:
            # Only a bound claim may change.
            self.namespace.patch_status(CLAIM, name, {"phase": "Bound"})

    def pick(self, kind):
        name = self.random.choice(list(self.admitted[kind]))
        return copy.deepcopy(self.admitted[kind][name]), self.namespace.get(kind, name)

    def create_pod(self, name):
        spec = random_pods.random_pod_spec(self.random, completeness=0.85)
        if self.random.random() < 0.03:
            spec[self.random.choice(["priorityClassName", "runtimeClassName"])] = "absent"
        return Request("create", objects.manifest("Pod", name, spec=spec))

    def create_service(self, name):
        return Request("apply", random_objects.random_service(self.random, name, self.node_ports))

    def create_claim(self, name):
        return Request("apply", random_objects.random_claim(self.random, name))

    def create_other(self, name):
        return Request("create", self.random.choice([
            objects.manifest("ConfigMap", name),
            random_objects.random_resource_claim(self.random, name)]))

    def update_pod(self, _):
        _, stored = self.pick("Pod")
        spec = stored["spec"]
        if "activeDeadlineSeconds" not in spec and self.random.random() < 0.25:
            spec["activeDeadlineSeconds"] = 86400
            return Request("replace", stored)
        resources = self.random.choice(spec["containers"])["resources"]
        name = self.random.choice(["cpu", "memory"])
        if "resources" in spec or not value_of(resources.get("requests", {}).get(name)):
            return None
        # One factor for the request and the limit keeps the QoS class, as validation demands.
        factor = value_of(self.random.choice(["0.5", "2", "10", "100"]))
        for amounts in resources.values():
            if name in amounts:
                amounts[name] = quantity_of(max(value_of(amounts[name]) * factor, value_of("1m")))
        return Request("resize", stored)

    def update_service(self, _):
        written, _ = self.pick("Service")
        return self.create_service(written["metadata"]["name"])

    def update_claim(self, _):
        written, stored = self.pick(CLAIM)
        verb, claim = self.random.choice([("apply", written), ("replace", stored)])
        annotations = stored["metadata"].get("annotations", {})
        expandable = annotations.get(random_objects.BETA_CLASS,
                                     stored["spec"].get("storageClassName"))
        size = value_of(stored["spec"]["resources"]["requests"]["storage"])
        if expandable and self.random.random() < 0.7:
            size += value_of(self.random.choice(random_objects.CLAIM_SIZES))
        else:
            claim["spec"]["volumeAttributesClassName"] = self.random.choice(
                random_objects.ATTRIBUTES_CLASSES)
        claim["spec"]["resources"]["requests"]["storage"] = quantity_of(size)
        return Request(verb, claim)
