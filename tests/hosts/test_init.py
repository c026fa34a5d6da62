import json
import subprocess
import sys
from importlib.metadata import PathDistribution
from pathlib import Path

import pytest
import yaml

from moss_review.hosts import setup
from moss_review.hosts.gitlab.pipeline import GITLAB_JOB, JobPlacement, placement
from moss_review.hosts.setup import InstallSource

ROOT = Path(__file__).parents[2]
COMMIT = "0123456789abcdef" * 2 + "01234567"


def tool(name, *arguments):
    result = subprocess.run([Path(sys.executable).with_name(name), *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_github_workflows_are_valid_and_safe_and_fit_the_action(repo):
    repo.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    assert repo.run("init", "--source", "acme/moss-review", "--ref", COMMIT).returncode == 0
    written = sorted((repo.path / ".github/workflows").iterdir())
    assert len(written) == 2
    assert '["trunk"]' in written[1].read_text()
    inputs = yaml.safe_load((ROOT / "action.yml").read_text())["inputs"]
    for file in written:
        [job] = yaml.safe_load(file.read_text())["jobs"].values()
        [step] = [step for step in job["steps"] if step["uses"] == f"acme/moss-review@{COMMIT}"]
        assert step["with"].keys() <= inputs.keys()
    workflows = [*written, *(ROOT / ".github/workflows").iterdir()]
    tool("check-jsonschema", "--builtin-schema", "vendor.github-workflows", *workflows)
    tool("check-jsonschema", "--builtin-schema", "vendor.github-actions", ROOT / "action.yml")
    tool("zizmor", "--offline", "--strict-collection", ROOT / "action.yml", *workflows)


def test_the_gitlab_job_is_valid_and_leaves_a_pipeline_alone(repo, tmp_path):
    repo.write({".gitlab-ci.yml": "test: {script: [make]}\n"})
    result = repo.run("init", "--source", "https://ada:hunter2@git.example.com:8443/tools/ci/moss.git")
    assert "- local: .gitlab/moss-review.yml" in result.stdout
    assert (repo.path / ".gitlab-ci.yml").read_text() == "test: {script: [make]}\n"
    header, jobs = (repo.path / GITLAB_JOB).read_text().split("\n---\n")
    inputs = yaml.safe_load(header)["spec"]["inputs"]
    assert inputs["source"]["default"] == "https://git.example.com:8443/tools/ci/moss.git"
    assert (inputs["pipeline"]["default"], inputs["stage"]["default"]) == ("branch", "test")
    for name, details in inputs.items():
        jobs = jobs.replace(f"$[[ inputs.{name} ]]", details["default"])
    assert "$[[" not in jobs
    (tmp_path / "jobs.yml").write_text(jobs)
    tool("check-jsonschema", "--builtin-schema", "vendor.gitlab-ci", tmp_path / "jobs.yml")


ON_REQUESTS = """{rules: [{if: '$CI_PIPELINE_SOURCE == "merge_request_event"'}]}"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("stages: [.pre, lint, ship]\nunit: {stage: lint, script: [!reference [.a, b]]}", ("branch", "lint")),
        ("\ufeffunit: {script: make}\r\nship: {rules: [{if: $CI_COMMIT_TAG}]}\r\n", ("branch", "test")),
        ("include: [/ci/more.yml, {local: .gitlab/moss-review.yml}]\nunit: {only: [main]}", ("branch", "check")),
        (f"workflow: {ON_REQUESTS}\nunit: {{script: make}}", ("merge_request", ".post")),
        (f".base: &base {ON_REQUESTS}\nunit: {{<<: *base}}", ("merge_request", ".post")),
        ("unit: {only: [merge_requests]}", ("merge_request", ".post")),
        # In these we cannot tell which pipeline holds the tests, so the job joins whichever there is.
        (f"lint: {ON_REQUESTS}\nunit: {{script: make}}", ("any", ".post")),
        (f"workflow: {ON_REQUESTS}\nunit: {{only: [branches]}}", ("any", ".post")),
        ("unit: {rules: [{changes: [src/*]}]}", ("any", ".post")),
        ("workflow: {rules: [{if: $CI_MERGE_REQUEST_IID, when: never}, {when: always}]}", ("any", ".post")),
        ("include: {project: acme/ci, file: all.yml}", ("any", ".post")),
        ("unit: [", ("any", ".post")),
    ],
)
def test_the_gitlab_job_joins_the_pipeline_that_the_project_has(repo, text, expected):
    repo.write({".gitlab-ci.yml": text.encode(), "ci/more.yml": "stages: [check]"})
    assert placement(repo.path) == JobPlacement(*expected)


@pytest.mark.parametrize(
    ("origin", "source", "name"),
    [
        ("git@github.com:acme/shop", "https://git.example.com/tools/moss", setup.PLACEHOLDER),
        ("git@github.com:acme/shop", "https://github.example.com/tools/moss", setup.PLACEHOLDER),
        ("git@git.example.com:acme/shop", "https://git.example.com/tools/moss", setup.PLACEHOLDER),
        ("git@github.example.com:acme/shop", "https://github.com/tools/moss", setup.PLACEHOLDER),
        ("git@github.example.com:acme/shop", "https://github.example.com/tools/moss", "tools/moss"),
        ("git@github.example.com:acme/shop", "tools/moss", "tools/moss"),
        ("git@github-work:acme/shop", "https://github.com/tools/moss", "tools/moss"),
    ],
)
def test_a_source_on_another_server_never_becomes_a_bare_name(repo, origin, source, name):
    repo.git("remote", "add", "origin", origin)
    assert repo.run("init", "--host", "github", "--source", source).returncode == 0
    assert f"uses: {name}@main" in (repo.path / ".github/workflows/moss-review.yml").read_text()


@pytest.mark.parametrize(
    ("server", "existing", "folder"),
    [
        ("gitea.example.com", "README", ".gitea"),
        ("codeberg.org", "README", ".forgejo"),
        ("codeberg.org", ".github/workflows/test.yml", ".github"),
        ("git.example.com", ".gitea/workflows/test.yml", ".gitea"),
    ],
)
def test_on_gitea_the_workflow_goes_beside_the_projects_own(repo, server, existing, folder):
    repo.git("remote", "add", "origin", f"git@{server}:acme/shop")
    repo.write({existing: "", ".github/CODEOWNERS": ""})
    assert "whole URL" in repo.run("init", "--source", "tools/moss").stderr
    repo.run("init", "--source", f"https://{server}/tools/moss.git")
    assert f"uses: https://{server}/tools/moss@main" in (repo.path / folder / "workflows/moss-review.yml").read_text()


def test_an_edited_file_is_replaced_only_by_force(repo):
    assert "--host" in repo.run("init").stderr
    repo.write({".github/workflows/moss-review-forks.yml": "mine"})
    assert repo.run("init").returncode == 2
    assert not (repo.path / ".github/workflows/moss-review.yml").exists()
    assert repo.run("init", "--force").returncode == 0
    assert "workflow_run" in (repo.path / ".github/workflows/moss-review-forks.yml").read_text()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("acme/moss", InstallSource("https://github.com", "acme/moss")),
        ("git@gitlab.com:acme/tools/moss.git", InstallSource("https://gitlab.com", "acme/tools/moss")),
        ("ssh://git@git.example.com:2222/acme/moss", InstallSource("https://git.example.com", "acme/moss")),
        ("git+https://github.com/acme/moss.js.git/", InstallSource("https://github.com", "acme/moss.js")),
        ("/srv/git/moss", None),
        ("../forks/acme/moss", None),
        ("acme/moss\nrun: x", None),
    ],
)
def test_a_source_is_read_from_the_usual_forms(text, expected):
    assert setup.parse_source(text) == expected


def test_the_source_is_worked_out_from_the_install(repo, tmp_path, monkeypatch):
    def installed(record):
        (tmp_path / "direct_url.json").write_text(json.dumps(record))
        return setup.installed_source()

    monkeypatch.setattr(setup, "distribution", lambda _: PathDistribution(tmp_path))
    from_git = {"url": "https://github.com/acme/moss.git", "vcs_info": {"commit_id": COMMIT}}
    assert installed(from_git) == InstallSource("https://github.com", "acme/moss", COMMIT)
    assert installed({"url": "https://example.com/wheels/moss.whl"}) is None
    assert installed({"url": repo.path.as_uri()}) is None
    pushed = repo.commit()
    repo.git("remote", "add", "origin", "git@github.com:acme/moss.git")
    repo.git("update-ref", "refs/remotes/origin/HEAD", pushed)
    repo.commit(message="Not pushed")
    assert installed({"url": repo.path.as_uri()}) == InstallSource("https://github.com", "acme/moss", pushed)
