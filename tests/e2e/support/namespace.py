"""A namespace of a test cluster, and the steps that tests take on its quotas."""

from . import objects
from .api import Api
from .plugin import run
from .waiting import wait_until

# A key that nothing serves. Adding it to spec.hard or removing it makes the controller recount.
RECOUNT_KEY = "example.com/test-recount"


class Namespace(Api):
    """An administrator's client inside one namespace."""

    def __init__(self, cluster, name):
        api = cluster.api
        super().__init__(api.server, api.authority, api.token, name)
        self._per_thread = api._per_thread
        self.cluster, self.name = cluster, name

    def status(self, quota):
        return self.get("ResourceQuota", quota).get("status", {})

    def used(self, quota):
        return self.status(quota).get("used", {})

    def await_counted(self, quota):
        """Waits until the controller has seen the quota's present set of keys."""
        def counted():
            stored = self.get("ResourceQuota", quota)
            return stored["spec"]["hard"].keys() == stored["status"].get("hard", {}).keys()
        wait_until(counted, f"the controller to count {self.name}/{quota}")

    def recount(self, quota):
        for value in ("0", None):
            self.patch("ResourceQuota", quota, {"spec": {"hard": {RECOUNT_KEY: value}}})
            self.await_counted(quota)

    def await_used(self, quota, expected):
        """Recounts until status.used has these values: the controller's cache may lag."""
        def reached():
            if expected.items() <= self.used(quota).items():
                return True
            self.recount(quota)
        wait_until(reached, f"{self.name}/{quota} to store {expected}")

    def await_pods(self, count):
        """Use this while controllers create pods: a recount beside them lets too many through."""
        wait_until(lambda: len(self.list("Pod")) == count, f"{count} pods in {self.name}")

    def add_quota(self, name, hard, used=None, **spec):
        """Creates a quota and waits for its first count, or for the values in used."""
        self.create(objects.quota(name, hard, **spec))
        self.await_counted(name)
        if used:
            self.await_used(name, used)

    def store_used(self, quota, used):
        """Falsifies status.used; None removes a key. Freeze the controllers first."""
        self.patch_status("ResourceQuota", quota, {"used": used})

    def ask_admission(self, manifest):
        """The Reply to a dry run, given with knowledge of all that was written before."""
        self.cluster.admission.catch_up()
        return self.try_create(manifest, dryRun="All")

    def leak(self, manifest, times=1):
        """Creates an existing object again. Admission charges each try before it fails."""
        self.cluster.admission.catch_up()
        for _ in range(times):
            assert self.try_create(manifest).body["reason"] == "AlreadyExists"

    def run_commands(self, commands):
        """Runs what the plugin suggested, as pasted into a shell."""
        assert commands
        for command in commands:
            run(["sh", "-c", command], environment=self.cluster.environment(), expect=0)

    def await_event(self, reason, phrase):
        """Returns the message of an event that has this reason and holds the phrase."""
        def message():
            events = self.list("Event", fieldSelector=f"reason={reason}")
            return next((each["message"] for each in events if phrase in each["message"]), None)
        return wait_until(message, f"a {reason} event about {phrase} in {self.name}")

    def mark_ready(self, pods):
        """Does the part of the kubelet, for those of the pods that still exist."""
        running = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        for pod in pods:
            reply = self.try_patch("Pod", pod["metadata"]["name"], {"status": running}, "status")
            assert reply.ok or reply.status == 404, reply.message

    def grant(self, user, role, kind="ClusterRole"):
        """Binds a role such as view or edit here, and waits until it lets the user list quotas."""
        group = "rbac.authorization.k8s.io"
        self.create(objects.manifest(
            "RoleBinding", f"{user}-{role}",
            roleRef={"apiGroup": group, "kind": kind, "name": role},
            subjects=[{"apiGroup": group, "kind": "User", "name": user}]))
        client = self.cluster.client(user)
        wait_until(lambda: client.request("GET", self.path("ResourceQuota")).ok,
                   f"{user} to get {role}")

    def plugin(self, *arguments, **options):
        return self.cluster.plugin(*arguments, "-n", self.name, **options)

    def kubectl(self, *arguments, **options):
        return self.cluster.kubectl(*arguments, "-n", self.name, **options)
