"""Admission reads quotas and LimitRanges from caches, which lag behind writes.

A cache gets changes in order. So once a refusal quotes a number that we have just written, the
cache has everything written before it.
"""

import itertools

from . import objects
from .waiting import wait_until

NAME = "admission-probe"


class AdmissionProbe:
    def __init__(self, api):
        self.api = api.within("kube-public")
        self.numbers = itertools.count(1001, 2)
        self.installed = False

    def catch_up(self):
        if not self.installed:
            self.api.create(objects.quota(NAME, {}))
            self.api.create(objects.limit_range(NAME))
            self.installed = True
            # The first answer may come from a direct read, which a cache with nothing falls to.
            self.catch_up()
        self._await_quotas(str(next(self.numbers)))
        self._await_limit_ranges(str(next(self.numbers)))

    def _await_refusal(self, write, manifest, number):
        def quoted():
            write()
            return number in self.api.try_create(manifest, dryRun="All").message
        wait_until(quoted, "admission's cache to catch up")

    def _await_quotas(self, number):
        status = {"hard": {"configmaps": "0"}, "used": {"configmaps": number}}
        self._await_refusal(lambda: self.api.patch_status("ResourceQuota", NAME, status),
                            objects.manifest("ConfigMap", NAME), number)
        self.api.patch_status("ResourceQuota", NAME, {"hard": None, "used": None})

    def _await_limit_ranges(self, number):
        spec = {"limits": [{"type": "PersistentVolumeClaim", "min": {"storage": number}}]}
        self._await_refusal(lambda: self.api.patch("LimitRange", NAME, {"spec": spec}),
                            objects.claim(NAME, "1"), number)
