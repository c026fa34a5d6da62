"""The Action, the GitLab job, the image and the hook, run by real tools. See scripts/try-hosts."""

import json
import os
import re
import shutil
import ssl
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support.fake_github import FakeGitHub
from support.fake_gitlab import FakeGitLab
from support.fake_project import BASE, BROKEN_LINE, check_out, propose, push
from support.fake_server import TOKEN
from support.repository import ScratchRepository

ROOT = Path(__file__).parents[2]
PYTHON = shutil.which(os.getenv("PYTHON", "python3"))
STAND_INS = Path(__file__).with_name("stand_ins")
OWNER = 4321
LOAD_EVERYTHING = """
from tree_sitter_language_pack import get_language
from moss_review.tools.embedding.model import Model, download
assert get_language("ruby") and Model(download()).vector("take a payment")
"""


def children_cpu():
    return os.times().children_user + os.times().children_system


def run(*command, cwd=ROOT, status=0, **variables):
    """As on a runner, no moss-review is on PATH beforehand."""
    ours = str(Path(sys.executable).parent)
    path = os.pathsep.join(folder for folder in os.environ["PATH"].split(os.pathsep) if folder != ours)
    started, spent = time.monotonic(), children_cpu()
    result = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env={**os.environ, "PATH": path, "PYTHON": PYTHON, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    print(result.stdout)
    assert result.returncode == status
    print(f"That took {time.monotonic() - started:.0f} s, and {children_cpu() - spent:.0f} s of CPU.")
    assert TOKEN not in result.stdout
    return result.stdout


def options(flag, variables):
    return [word for name, value in variables.items() for word in (flag, f"{name}={value}")]


def assert_reviewed(host):
    [summary] = host.summaries
    assert "2 critical" in summary
    assert "skipped" not in summary
    assert ("shop.py", BROKEN_LINE) in [(thread["path"], thread["line"]) for thread in host.threads]


@pytest.fixture
def origin(tmp_path):
    return propose(tmp_path / "origin")


@pytest.fixture
def source(tmp_path):
    """This work tree as a repository of its own."""
    source = ScratchRepository(tmp_path / "source")
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (ROOT / name).exists() and not name.startswith(("fixtures/", "tests/")):
            (source.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source.path / name)
    source.commit()
    return source


def test_lint_finds_nothing(repo):
    repo.run("init", "--host", "github", "--source", "acme/moss-review", "--ref", "a" * 40)
    workflows = [*(repo.path / ".github/workflows").iterdir(), *(ROOT / ".github/workflows").iterdir()]
    run("actionlint", *workflows)
    run(Path(sys.executable).with_name("zizmor"), "--offline", "action.yml", *workflows)
    run("shellcheck", "scripts/install", "scripts/entrypoint", "scripts/try-hosts", "scripts/check-platforms")


def test_action_indexes_reviews_and_posts_for_a_fork(origin, source, tmp_path):
    clone = check_out(origin)
    clone.run("init", "--host", "github", "--source", "acme/moss-review")
    workflows = clone.path / ".github/workflows"
    text = "".join(file.read_text() for file in [ROOT / "action.yml", *workflows.iterdir()])
    actions = {f"{name}@{ref}": STAND_INS / name for name, ref in re.findall(r"actions/([\w-]+)\S*@(\w+)", text)}
    local = {f"actions/{name}": folder for name, folder in actions.items()} | {"acme/moss-review@main": source.path}
    stand_ins = {
        "STAND_IN_STORE": tmp_path / "store",
        "STAND_IN_PYTHON": PYTHON,
        "STAND_IN_ORIGIN": origin.path.as_uri(),
        # Unlike a real runner, act has another temporary folder for each job.
        "MOSS_REVIEW_HOME": tmp_path / "runner",
    }

    def act(name, event, workflow="moss-review.yml", status=0, **machine):
        shutil.rmtree(stand_ins["MOSS_REVIEW_HOME"], ignore_errors=True)
        commit = origin.git("rev-parse", "refs/pull/7/merge" if name == "pull_request" else "main")
        variables = host.environment(tmp_path, event) | stand_ins | {"SHA_REF": commit} | machine
        event_file = variables.pop("GITHUB_EVENT_PATH")
        return run(
            *("act", name, "--eventpath", event_file, "--workflows", workflows / workflow),
            *("--platform", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-"),
            *(
                "--no-skip-checkout",
                "--no-cache-server",
                "--action-offline-mode",
                "--action-cache-path",
                tmp_path / "act",
            ),
            *("--secret", f"GITHUB_TOKEN={variables.pop('GITHUB_TOKEN')}"),
            *options("--env", variables),
            *options("--local-repository", local),
            cwd=clone.path,
            status=status,
            ACT_DISABLE_VERSION_CHECK="1",
        )

    with FakeGitHub(origin) as host:
        assert "Indexed" in act("push", {"ref": "refs/heads/main"})

        host.fork = host.read_only = True
        log = act("pull_request", {"pull_request": host.pull()}, status=1)
        assert re.search("Restored moss-review-install.*Restored moss-review-index", log, re.DOTALL)
        assert "critical=2" in log
        assert host.summaries == []

        host.read_only = False
        head = host.pull()["head"]
        ended = {"id": 1, "event": "pull_request", "conclusion": "failure", "head_branch": "feature"}
        ended |= {"head_sha": head["sha"], "head_repository": head["repo"]}
        act("workflow_run", {"workflow_run": ended}, "moss-review-forks.yml")
        assert_reviewed(host)

        host.fork = False
        push(origin, {"billing.py": BASE["billing.py"]})
        act("pull_request", {"pull_request": host.pull()})
        assert "fixed since the last push" in host.summaries[0]

        # A container job on an empty cache: the offered Python does not run, and the checkout is another user's.
        shutil.rmtree(stand_ins["STAND_IN_STORE"])
        push(origin, {"late.py": "from billing import gone\n"})
        container = {"STAND_IN_PYTHON": "/bin/false", "STAND_IN_OWNER": OWNER}
        assert "verdict=failed" in act("pull_request", {"pull_request": host.pull()}, status=1, **container)
        assert "gone" in host.summaries[0]


def test_job_installs_reviews_and_posts(origin, source, tmp_path):
    clone = check_out(origin, "feature")
    clone.run("init", "--host", "gitlab")
    include = {"local": ".gitlab/moss-review.yml", "inputs": {"source": source.path.as_uri()}}
    # gitlab-ci-local hands back no report from an isolated job, only the files that are listed.
    kept = {"artifacts": {"paths": ["gl-code-quality-report.json"]}}
    clone.write({".gitlab-ci.yml": json.dumps({"include": [include], ".moss-review:default": kept})})
    clone.git("add", "--all")
    with FakeGitLab(origin) as host:
        variables = options("--variable", host.branch_environment())
        job = ("gitlab-ci-local", "--force-shell-executor", "--shell-isolation", "--home", tmp_path, *variables)
        assert "Installing moss-review" in run(*job, cwd=clone.path, status=1)
        assert "Installing moss-review" not in run(*job, cwd=clone.path, status=1)
    assert_reviewed(host)
    quality = json.loads(next(clone.path.rglob("gl-code-quality-report.json")).read_text())
    assert {"renew.py", "shop.py"} <= {item["location"]["path"] for item in quality}


def test_image_reviews_offline_and_posts(origin, source, tmp_path):
    def buildah(*arguments, status=0, wrapper=()):
        storage = ("--storage-driver", "vfs", "--root", tmp_path / "images", "--runroot", tmp_path / "run")
        return run(*wrapper, "buildah", *storage, *arguments, status=status)

    # A base made here needs no image registry. It trusts what this machine does, for the sake of proxies.
    base = os.getenv("BASE_FOLDER") or tmp_path / "base"
    if not os.getenv("BASE_FOLDER"):
        run("debootstrap", "--variant=minbase", "--include=python3-venv,ca-certificates", "bookworm", base)
    inherited = {name: value for name, value in os.environ.items() if name.startswith("HF_HUB_")}
    inherited |= dict.fromkeys(["PIP_CERT", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"], "/trusted.pem")
    try:
        buildah("from", "--name", "base", "scratch")
        buildah("add", "--quiet", "base", base, "/")
        buildah("copy", "--quiet", "base", ssl.get_default_verify_paths().cafile, "/trusted.pem")
        buildah("config", *options("--env", inherited | {"PATH": "/usr/local/bin:/usr/bin:/usr/sbin"}), "base")
        buildah("commit", "--quiet", "--rm", "base", "base")
        build = ("bud", "--isolation", "chroot", "--pull-never", "--build-arg", "BASE=localhost/base")
        buildah(*build, "--tag", "moss-review", source.path)
        buildah("from", "--pull-never", "--name", "bot", "moss-review")

        clone = check_out(origin, "feature", depth=0)
        # Only ty knows the standard library's signatures, and only ruff a logger's format.
        job = "import logging\nimport subprocess\n\nsubprocess.run(input(), shell=True)\n"
        clone.write({"job.py": job + 'sorted([], order=1)\nlogging.info("%s %s", 1)\n'})
        run("chown", "--recursive", f"{OWNER}:{OWNER}", clone.path)
        inside = ("run", "--isolation", "chroot", "--volume", f"{clone.path}:/repo")
        offline = (*inside, "bot", "--", "moss-review")
        alone = ("unshare", "--net")
        text = buildah(*offline, "--base", "HEAD~", "--format", "json", status=1, wrapper=alone)
        report = json.loads(text[text.index("{") : text.rindex("}") + 1])
        assert (report["complete"], report["skipped"]) == (True, [])
        assert {"callers", "security"} <= {finding["check"] for finding in report["findings"]}
        assert {5, 6} <= {finding["line"] for finding in report["findings"] if finding["path"] == "job.py"}
        python = (*inside, "--user", f"{OWNER}:{OWNER}", "bot", "--", "/opt/moss-review/bin/python")
        buildah(*python, "-c", LOAD_EVERYTHING, wrapper=alone)

        with FakeGitHub(origin) as host:
            variables = host.environment(tmp_path)
            clone_config = clone.path / ".git/config"
            clone_config.write_text(clone_config.read_text().replace(origin.path.as_uri(), "/origin"))
            mounts = ("--volume", f"{origin.path}:/origin", "--volume", f"{variables['GITHUB_EVENT_PATH']}:/event")
            variables["GITHUB_EVENT_PATH"] = "/event"
            buildah(*inside, *mounts, *options("--env", variables), "bot", "--", "moss-review", "ci", status=1)
        assert_reviewed(host)
        assert {file.lstat().st_uid for file in clone.path.rglob("*")} == {OWNER}
    finally:
        shutil.rmtree(tmp_path / "images", ignore_errors=True)


def test_hook_stops_the_push_of_a_branch_that_is_not_checked_out(origin, source, tmp_path):
    origin.git("switch", "--quiet", "main")
    origin.git("clone", "--quiet", "--bare", ".", tmp_path / "remote.git", "--single-branch")
    origin.git("remote", "add", "origin", tmp_path / "remote.git")
    origin.git("fetch", "--quiet", "origin")
    hooks = {"repo": str(source.path), "rev": source.git("rev-parse", "HEAD"), "hooks": [{"id": "moss-review"}]}
    origin.commit({".pre-commit-config.yaml": json.dumps({"repos": [hooks]})})
    run(PYTHON, "-m", "venv", tmp_path / "tools")
    run(tmp_path / "tools/bin/pip", "install", "--quiet", "pre-commit")
    place = {"cwd": origin.path, "PRE_COMMIT_HOME": str(tmp_path / "pre-commit")}
    run(tmp_path / "tools/bin/pre-commit", "install", "--hook-type", "pre-push", **place)
    assert "renew.py:3" in run("git", "push", "origin", "feature", status=1, **place)
    run("git", "push", "origin", "main", **place)
