"""Each way to install, from a fresh clone. It takes two builds: a release, and one from source."""

import hashlib
import os
import re
import shlex
import tarfile

import pytest
import yaml

from support.answers import audit_rows
from support.plugin import ROOT, run

ADDRESS = "https://downloads.invalid/quota"
MAINTAINER = "Test <test@example.invalid>"
BUILD_SECONDS = 1800
XTERM_ALTERNATE_SCREEN = "\x1b[?1049h"
INSTALLED = ["bin/kubectl-quota", "bin/kubectl_complete-quota", "share/man/man1/kubectl-quota.1",
             "share/bash-completion/completions/kubectl-quota", "share/doc/kubectl-quota/copyright",
             "share/fish/vendor_completions.d/kubectl-quota.fish",
             "share/doc/kubectl-quota/schema.json"]


def succeed(*command, **options):
    return run(command, expect=0, timeout=BUILD_SECONDS, **options).stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The working tree is committed to a scratch repository, so that unsaved work is tested too."""
    folder = tmp_path_factory.mktemp("install")
    git = ["git", "--git-dir", folder / "origin", "--work-tree", ROOT,
           "-c", "user.name=test", "-c", "user.email="]
    succeed("git", "init", "--bare", folder / "origin")
    succeed(*git, "add", "--all", cwd=ROOT)
    succeed(*git, "commit", "--message", "The working tree")
    succeed("git", "clone", (folder / "origin").as_uri(), folder / "clone")
    return folder / "clone"


@pytest.fixture(scope="module")
def manifest(clone):
    # What a release needs is installed already, so its call of scripts/packages does nothing.
    succeed(clone / "scripts/release", ADDRESS)
    return yaml.safe_load((clone / "dist/quota.yaml").read_text())


@pytest.fixture(scope="module")
def krew_root(clone, manifest, tmp_path_factory):
    """Installs as krew does: verify, unpack, link."""
    (platform,) = manifest["spec"]["platforms"]
    archive = clone / "dist" / platform["uri"].removeprefix(ADDRESS + "/")
    assert hashlib.sha256(archive.read_bytes()).hexdigest() == platform["sha256"]
    root = tmp_path_factory.mktemp("krew")
    with tarfile.open(archive) as content:
        for member in content:
            assert member.isfile() or member.isdir()
            assert not member.name.startswith("/") and ".." not in member.name
        content.extractall(root / "store")
    (root / "bin").mkdir()
    (root / "bin/kubectl-quota").symlink_to(root / "store" / platform["bin"])
    return root


@pytest.fixture(scope="module")
def build(clone):
    succeed("cmake", "-S", clone, "-B", clone / "build", "-G", "Ninja", "-DBUILD_TESTING=OFF")
    succeed("cmake", "--build", clone / "build")
    return clone / "build"


def only_installed(cluster, programs):
    """An environment whose PATH has no other copy of the plugin."""
    path = [programs, cluster.kubectl_path.parent, os.defpath]
    return {"PATH": os.pathsep.join(map(str, path))}


def assert_works(namespace, programs):
    namespace.add_quota("size", {"pods": "3"}, used={"pods": "0"})
    options = {"environment": only_installed(namespace.cluster, programs), "cwd": "/", "expect": 0}
    rows = audit_rows(namespace.kubectl("quota", "-o", "json", **options))
    assert rows[namespace.name, "size", "pods"]["state"] == "ok"
    words = ["__complete", "quota", "-n", namespace.name, "audit", ""]
    assert namespace.cluster.kubectl(*words, **options).stdout == "size\n:4\n"


def needed_libraries(binary):
    return set(re.findall(r"NEEDED +(lib[\w-]+)", succeed("objdump", "-p", binary)))


def test_the_manifest_follows_the_rules_of_krew(manifest, krew_root):
    assert manifest["apiVersion"] == "krew.googlecontainertools.github.com/v1alpha2"
    assert (manifest["kind"], manifest["metadata"]) == ("Plugin", {"name": "quota"})
    spec = manifest["spec"]
    assert re.fullmatch(r"v\d+\.\d+\.\d+", spec["version"])
    assert succeed(krew_root / "bin/kubectl-quota", "version").split()[1] == spec["version"]
    assert len(spec["shortDescription"].splitlines()) == 1
    assert re.search(r"glibc 2\.\d+ ", spec["caveats"])
    architecture = succeed("dpkg", "--print-architecture").strip()
    selector = spec["platforms"][0]["selector"]
    assert selector == {"matchLabels": {"os": "linux", "arch": architecture}}
    assert not re.search(r"@[A-Z0-9]+@", str(manifest))


def test_the_archive_needs_only_libc_and_libcurl_and_has_the_licences(krew_root):
    store = krew_root / "store"
    assert needed_libraries(store / "kubectl-quota") == {"libc", "libcurl"}
    assert (store / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    for library in ("jansson", "ncurses", "protobuf-c", "yaml"):
        assert "Copyright" in (store / f"licenses/{library}.txt").read_text()


def test_the_linked_in_ncurses_finds_the_terminal_description(krew_root):
    browse = shlex.join(map(str, [krew_root / "bin/kubectl-quota", "browse", "--from",
                                  ROOT / "docs/example/cluster.json"]))
    on_a_terminal = ["script", "--quiet", "--return", "--command", browse, "/dev/null"]
    shown = run(on_a_terminal, stdin="q", environment={"TERM": "xterm-256color"}, expect=0)
    assert XTERM_ALTERNATE_SCREEN in shown.stdout
    run(on_a_terminal, stdin="q", environment={"TERM": "no-such-terminal"}, expect=2)


def test_a_krew_install_works_after_its_caveats(manifest, krew_root, namespace):
    steps = [line for line in manifest["spec"]["caveats"].splitlines() if line.startswith("  ")]
    succeed("sh", "-ec", "\n".join(steps), environment={
        **only_installed(namespace.cluster, krew_root / "bin"), "KREW_ROOT": krew_root})
    assert_works(namespace, krew_root / "bin")


@pytest.mark.parametrize("arguments", [[], ["http://downloads.invalid"], [ADDRESS + '"|']])
def test_a_release_needs_a_plain_https_address(arguments):
    assert "https address" in run([ROOT / "scripts/release", *arguments], expect=2).stderr


def test_cmake_install(build, namespace, tmp_path):
    succeed("cmake", build, "-DQUOTA_DEB_MAINTAINER=")
    succeed("cmake", "--install", build, "--prefix", tmp_path)
    for name in [*INSTALLED, "share/zsh/site-functions/_kubectl-quota"]:
        assert (tmp_path / name).is_file()
    assert_works(namespace, tmp_path / "bin")


def test_the_deb(build, namespace, tmp_path):
    succeed("cmake", build, f"-DQUOTA_DEB_MAINTAINER={MAINTAINER}")
    succeed("cpack", cwd=build)
    (package,) = build.glob("kubectl-quota_*.deb")
    assert succeed("dpkg-deb", "--field", package, "Maintainer").strip() == MAINTAINER
    succeed("dpkg-deb", "--extract", package, tmp_path)
    for name in [*INSTALLED, "share/zsh/vendor-completions/_kubectl-quota"]:
        assert (tmp_path / "usr" / name).is_file()
    depends = succeed("dpkg-deb", "--field", package, "Depends")
    assert "libcurl4 (>= 7.77)" in depends
    for library in needed_libraries(tmp_path / "usr/bin/kubectl-quota"):
        assert re.search(rf"\b{library}[\d-]+\b", depends), library
    assert "Inst kubectl-quota" in succeed("apt-get", "install", "--simulate", package)
    assert_works(namespace, tmp_path / "usr/bin")
