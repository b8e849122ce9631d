"""Manifests, dumps and kubeconfigs as people save them, with kubectl as the judge where it can."""

import codecs
import json
import os

import pytest
import yaml

from support import objects
from support.answers import audit_rows
from support.plugin import SANITIZER_EXIT, plugin_path, run, run_plugin
from support.quantities import value_of

SECRET = "hunter2"
POD = "apiVersion: v1\nkind: Pod\n"

SAVED_AS = {
    "plain": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
}


def as_json(value, **options):
    return json.dumps(value, ensure_ascii=False, **{"indent": 4, **options}) + "\n"


def as_yaml(*values, **options):
    return yaml.safe_dump_all(values, allow_unicode=True, **options)


def in_list(items, kind="List"):
    return {"apiVersion": "v1", "items": items, "kind": kind}


def typed_lists(items):
    """As the API server sends them, with no kind on the items, but with the keys sorted."""
    return [in_list([{key: item[key] for key in item.keys() - {"apiVersion", "kind"}}
                     for item in items if item["kind"] == kind], kind + "List")
            for kind in sorted({item["kind"] for item in items})]


LAID_OUT_AS = {
    "json list": lambda items: as_json(in_list(items)),
    "json with tabs": lambda items: as_json(in_list(items), indent="\t"),
    "json objects": lambda items: "".join(map(as_json, items)),
    "json between dashes": lambda items: "---\n".join(map(as_json, items)),
    "json typed lists": lambda items: "".join(map(as_json, typed_lists(items))),
    "yaml list": lambda items: as_yaml(in_list(items)),
    "yaml documents": lambda items: "# Zoë\n---\n--- # empty\n" + as_yaml(*items) + "---\n",
    "yaml in flow style": lambda items: as_yaml(in_list(items), default_flow_style=True),
    "yaml typed lists": lambda items: as_yaml(*typed_lists(items)),
}


def stored_quota(used):
    hard = {"requests.cpu": "1"}
    return {**objects.quota("compute", hard, metadata={"namespace": "shop"}),
            "status": {"hard": hard, "used": {"requests.cpu": used}}}


def stored_pod(name):
    metadata = {"namespace": "shop", "annotations": {"note": "Zoë \0"}, "labels": {"data": "a"}}
    return objects.pod(name, {"cpu": "100m"}, metadata=metadata)


DUMP = [stored_quota("200m"), stored_pod("first"), stored_pod("second")]


def audited_cpu(source, **options):
    result = run_plugin("audit", "-A", "-o", "json", "--from", source, expect=0, **options)
    return audit_rows(result)["shop", "compute", "requests.cpu"]["actual"]


def refusal(source, **options):
    result = run_plugin("audit", "-A", "--from", source, expect=2, **options)
    assert not result.stdout
    return result.prose


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize("layout", LAID_OUT_AS)
def test_a_dump_gives_the_same_count_however_it_is_saved(layout, tmp_path):
    for saving, save in SAVED_AS.items():
        content = save(LAID_OUT_AS[layout](DUMP))
        assert audited_cpu(written(tmp_path / "dump", content)) == "200m", saving
        assert audited_cpu("-", stdin=content) == "200m", saving


@pytest.mark.parametrize("saving", SAVED_AS)
def test_a_kubeconfig_works_however_it_is_saved(saving, cluster, tmp_path):
    configuration = yaml.safe_load(cluster.kubeconfig.read_text())
    for text in (as_yaml(configuration), as_json(configuration)):
        path = written(tmp_path / "config", SAVED_AS[saving](text))
        cluster.kubectl("get", "quota", "--kubeconfig", path, expect=0)
        cluster.plugin("audit", "-n", "default", "--kubeconfig", path, expect=0)


def pod_text(name, resources):
    return (f"{POD}metadata: {{name: {name}}}\nspec:\n  containers:\n"
            f"  - {{name: app, image: app, resources: {resources}}}\n")


def test_values_mean_what_they_mean_to_kubectl(namespace, tmp_path):
    """kubectl creates the pods, so the server's count is the judge of our reading of the file."""
    spellings = ["0.1", "0.0001", "010", "0o17", "08", "0x1F", "0b11", "1_000", "+1", "1e3", ".5",
                 "1.", "'010'", "!!str 011", "' 3 '", "~", "123456789.123", "1e20"]
    resources = [f"{{requests: {{cpu: {spelling}}}}}" for spelling in spellings] + [
        "{requests: {cpu: 1, cpu: 2}}",
        "{limits: &a {cpu: 64}, requests: {<<: *a, cpu: 32}}",
        "{limits: &a {cpu: 256}, requests: {cpu: 128, <<: *a}}",
        "{limits: &a {cpu: 4096}, requests: {<<: [{cpu: 2048}, *a]}}"]
    texts = [pod_text(f"pod-{index}", each) for index, each in enumerate(resources)]
    path = written(tmp_path / "pods.yaml", "---\n".join(texts))
    created = namespace.kubectl("create", "--dry-run=server", "--validate=false", "-f", path,
                                "-o", "jsonpath={..requests.cpu} ", expect=0).stdout.split()
    for text, by_kubectl in zip(texts, created, strict=True):
        dump = text.replace("{name: pod", "{namespace: shop, name: pod") + "---\n"
        counted = audited_cpu("-", stdin=dump + as_yaml(stored_quota(by_kubectl)))
        assert value_of(counted) == value_of(by_kubectl), text


def names_read(namespace, *source):
    """By kubectl and by the plugin; None for a refusal."""
    theirs = namespace.kubectl("create", "--dry-run=client", "--validate=false", "-o", "name",
                               "-f", *source)
    ours = namespace.plugin("explain", "--dry-run=client", "-o", "json", "-f", *source)
    return (None if theirs.code else [line.split("/")[1] for line in theirs.stdout.split()],
            None if ours.code == 2 else [each["name"] for each in ours.json()["objects"]])


FIRST, SECOND = pod_text("first", "{}"), pod_text("second", "{}")
PODS = [objects.pod("first"), objects.pod("second")]
MANIFESTS = {
    **{layout: (lay_out(PODS), ["first", "second"]) for layout, lay_out in LAID_OUT_AS.items()},
    "powershell json": (SAVED_AS["powershell"](LAID_OUT_AS["json objects"](PODS)),
                        ["first", "second"]),
    "no dashes between objects": (FIRST + SECOND, ["second"]),
    "items on any kind": (FIRST + f"items: {json.dumps(PODS[1:])}", ["second"]),
    "items that are no array": (FIRST + "items: {a: b}", None),
    "list in a list": (as_yaml(in_list([in_list(PODS)])), None),
    "array": (as_json(PODS), None),
    "text after dashes": (FIRST + "--- " + json.dumps(PODS[1]), None),
    "anchor of another document": (FIRST + "a: &a 1\n---\n" + SECOND + "a: *a", None),
    "infinity": (pod_text("first", "{requests: {cpu: .inf}}"), None),
    "empty": ("# nothing\n", None),
}


@pytest.mark.parametrize("case", MANIFESTS)
def test_manifests_hold_the_objects_that_kubectl_finds(case, namespace, tmp_path):
    content, names = MANIFESTS[case]
    assert names_read(namespace, written(tmp_path / "manifest", content)) == (names, names)


@pytest.mark.parametrize("flags, names", [
    ([], ["dot", "b", "d"]), (["-R"], ["dot", "b", "c", "d"])])
def test_folders_hold_the_objects_that_kubectl_finds(flags, names, namespace, tmp_path):
    for file, name in [("d.json", "d"), ("b.yml", "b"), (".a.yaml", "dot"), ("c/c.yaml", "c"),
                       ("e.YAML", "e"), ("f.txt", "f")]:
        written(tmp_path / file, as_json(objects.pod(name)))
    os.symlink("..", tmp_path / "c/loop")
    assert names_read(namespace, tmp_path, *flags) == (names, names)


SECRET_START = "apiVersion: v1\nkind: Secret\nstringData:\n"


@pytest.mark.parametrize("content, line, cause", [
    (SECRET_START + f"  a: {SECRET}: x\n", 4, "a colon cannot stand here"),
    (SECRET_START + f"\ta: {SECRET}\n", 4, "a tab as indentation"),
    (SECRET_START + f"  a: *{SECRET}\n", 4, "an alias names no earlier anchor"),
    ((SECRET_START + f"  a: {SECRET}é\n").encode("latin-1"), 4, "save the file as UTF-8"),
    (f'{{"data": {{\n"a": "{SECRET}', 2, "ends in the middle"),
    (f'{{"data": {{\n"a": "{SECRET}"\n"b": ""}}}}', 3, "expected ',' or '}'"),
    (f"{SECRET}\n", 1, "expected a Kubernetes object"),
    ("---\n" + pod_text("web", "{requests: {cpu: lots}}"), 2, "resources.requests.cpu"),
    (pod_text("web", '{requests: {cpu: "1\\0m"}}'), 1, "resources.requests.cpu"),
])
def test_errors_give_file_line_and_cause_but_no_secret(content, line, cause, tmp_path):
    path = written(tmp_path / "broken", content)
    message = refusal(path)
    assert f"{path}:{line}: " in message and cause in message
    assert SECRET not in message


@pytest.mark.parametrize("kind", ["pod", "POD", "Pod.", "Pods", "\uff30\uff4f\uff44"])
def test_a_misspelt_kind_is_not_passed_over(kind, tmp_path):
    misspelt = {**stored_pod("third"), "kind": kind}
    assert "has no kind" in refusal("-", stdin=as_yaml(*DUMP, misspelt))
    dump = written(tmp_path / "dump", as_yaml(*DUMP))
    result = run_plugin("explain", "-f", "-", "--from", dump, stdin=as_yaml(misspelt), expect=2)
    assert "has no kind" in result.prose


def test_a_pod_may_have_a_thousand_containers(tmp_path):
    def explain(count, expect):
        pod = objects.pod("many", initContainers=[{"name": f"init-{n}"} for n in range(count - 1)])
        return run_plugin("explain", "-f", "-", "-n", "shop", "--from", dump,
                          stdin=json.dumps(pod), expect=expect)
    dump = written(tmp_path / "dump", as_yaml(*DUMP))
    assert "pod/many" in explain(1000, None).stdout
    assert 'standard input:1: Pod "many": its pod has more than the limit' in explain(1001, 2).prose


@pytest.mark.parametrize("layout", ["json list", "yaml list"])
def test_a_list_that_was_cut_short_is_never_counted(layout):
    text = LAID_OUT_AS[layout](DUMP)
    for length in range(20, text.rindex("kind"), len(text) // 12):
        assert "standard input:" in refusal("-", stdin=text[:length])


def run_capped(path, mebibytes):
    """AddressSanitizer reserves terabytes of addresses, so it has to enforce the cap itself."""
    sanitized = b"__asan_init" in plugin_path().read_bytes()
    limit = "" if sanitized else f"ulimit -v {(mebibytes + 100) * 1024}; "
    options = f"exitcode={SANITIZER_EXIT}:quarantine_size_mb=8:hard_rss_limit_mb={mebibytes + 60}"
    script = f'{limit}ulimit -t 20; cat "$1" | "$0" audit -A -o json --from -'
    return run(["sh", "-c", script, plugin_path(), path], environment={"ASAN_OPTIONS": options})


def alias_bomb():
    levels = [f"a{level}: &a{level} [{f'*a{level - 1}, ' * 9}]\n" for level in range(1, 30)]
    return POD + "a0: &a0 x\n" + "".join(levels)


TOO_MUCH = {
    "aliases": (alias_bomb, "aliases expand past the limit"),
    "aliases over many items": (
        lambda: (f"kind: List\na: &a {json.dumps({**stored_pod('a'), 'b': [1] * 100000})}\n"
                 "items:\n" + "- *a\n" * 100000), "aliases expand past the limit"),
    "nested merges": (lambda: "<<: {" * 200 + "".join(f"k{n}: 1, " for n in range(50000))
                      + "}" * 200, "larger than the limit"),
    "yaml nesting": (lambda: "[" * 1000000, "limit of 256 levels"),
    "json nesting": (lambda: '{"a":' * 1000000, "limit of 256 levels"),
    "yaml values": (lambda: "a:\n" + "- 1\n" * 600000, "500000 values"),
    "json values": (lambda: '{"a": [' + "1," * 600000 + "1]}", "500000 values"),
    "yaml string": (lambda: "a: " + "x" * (70 << 20), "limit of 64 MiB"),
    "json string": (lambda: '{"a": "' + "x" * (70 << 20), "limit of 64 MiB"),
    "directives": (lambda: "".join(f"%TAG !a{n}! x\n" for n in range(300000)), "%TAG"),
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_too_much_is_refused_in_bounded_memory_and_time(case, tmp_path):
    make, cause = TOO_MUCH[case]
    path = written(tmp_path / "large", make())
    result = run_capped(path, 400)
    path.unlink()
    assert result.code == 2 and cause in result.prose, str(result)


@pytest.mark.parametrize("start, item, end", [
    ('{"items": [', "{},\n", '{}], "kind": "List"}}'), ("items:\n", "- {}\n", "- {}\nkind: List")])
def test_a_dump_larger_than_memory_streams(start, item, end, tmp_path):
    path = tmp_path / "large"
    with path.open("w") as file:
        file.write(start)
        for number in range(1500):
            pod = {**stored_pod(f"pod-{number}"), "padding": "x" * 100000}
            file.write(item.format(json.dumps(pod)))
        file.write(end.format(json.dumps(stored_quota("150"))))
    result = run_capped(path, 30)
    path.unlink()
    assert result.code == 0, str(result)
    assert audit_rows(result)["shop", "compute", "requests.cpu"]["actual"] == "150"
