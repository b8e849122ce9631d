"""The test bench itself: other tests prove nothing unless these hold."""

import pytest

from support import objects
from support.plugin import run


def test_frozen_controllers_leave_stored_usage_alone(cluster, namespace):
    namespace.create(objects.pod("only"))
    namespace.add_quota("pods", {"pods": "5"}, used={"pods": "1"})
    with cluster.frozen():
        namespace.delete("Pod", "only")
        assert namespace.list("Pod") == []
        assert namespace.used("pods") == {"pods": "1"}
    namespace.await_used("pods", {"pods": "0"})


def test_the_developers_settings_do_not_reach_programs(monkeypatch):
    monkeypatch.setenv("KUBECONFIG", "production.yaml")
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.invalid")
    variables = run(["env"], expect=0).stdout
    assert "KUBECONFIG" not in variables and "PROXY" not in variables


def test_a_sanitizer_report_fails_the_test():
    with pytest.raises(AssertionError):
        run(["sh", "-c", "echo '==12==ERROR: LeakSanitizer: detected memory leaks' >&2"])
