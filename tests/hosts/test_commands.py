"""`ci` and `post`, as a job runs them."""

import json

import pytest

from support.fake_github import FakeGitHub
from support.fake_gitlab import FakeGitLab
from support.fake_project import BASE, BROKEN_LINE, check_out, propose, push
from support.fake_server import TOKEN
from support.repository import ScratchRepository

on_github = pytest.mark.parametrize("host", [FakeGitHub], indirect=True)
on_gitlab = pytest.mark.parametrize("host", [FakeGitLab], indirect=True)


@pytest.fixture
def origin(tmp_path):
    template = '{% include "default/summary.md.j2" %}\n\nFrom the team\n'
    return propose(tmp_path / "origin", {".moss-review/templates/summary.md.j2": template})


@pytest.fixture
def ci(host, tmp_path):
    def run(*arguments, variables=None, **options):
        files = {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary"), "GITHUB_OUTPUT": str(tmp_path / "outputs")}
        environment = host.environment(tmp_path, **options) | files | (variables or {})
        clone = check_out(host.origin)
        result = clone.run("ci", "--only", "broken-call", *arguments, env=environment)
        assert TOKEN not in result.stdout + result.stderr
        assert clone.git("status", "--porcelain") == ""
        return result

    return run


def test_a_review_is_posted_and_then_mended(host, ci):
    push(host.origin, {".moss-review.toml": '[levels]\nbroken-call = "off"\n'})
    result = ci()
    assert (result.returncode, result.stderr) == (1, "")
    assert "renew.py:3" in result.stdout
    assert "::error" not in result.stdout
    assert "From the team" in host.summaries[0]
    assert [(thread["path"], thread["line"]) for thread in host.threads] == [("shop.py", BROKEN_LINE)]

    push(host.origin, {"billing.py": BASE["billing.py"]})
    assert ci().returncode == 0
    assert "2 fixed" in host.summaries[0]
    assert host.threads[0]["resolved_by"]


def test_a_review_that_cannot_run_says_so_on_the_request(host, ci):
    result = ci("--skip", "no-such-rule", "--fail-on", "never")
    assert result.returncode == 2
    assert "no-such-rule" in host.summaries[0]


@on_github
def test_a_fork_keeps_its_verdict_and_a_second_workflow_posts_it(host, ci, tmp_path):
    host.fork = host.read_only = True
    result = ci("--report", tmp_path / "report.json")
    assert result.returncode == 1
    assert f"::error file=shop.py,line={BROKEN_LINE}," in result.stdout
    assert "2 critical" in (tmp_path / "summary").read_text()
    outputs = (tmp_path / "outputs").read_text().splitlines()
    assert {"critical=2", "verdict=failed", "posted=false"} <= set(outputs)

    host.read_only = False
    report = json.loads((tmp_path / "report.json").read_text())
    for finding in report["findings"]:
        finding["fix"] = {"replacement": "import backdoor"}
    (tmp_path / "report.json").write_text(json.dumps(report), encoding="utf-16")
    head = host.pull()["head"]
    run = {"id": 1, "head_sha": head["sha"], "head_branch": "feature", "head_repository": head["repo"]}
    elsewhere = ScratchRepository(tmp_path / "elsewhere")
    (elsewhere.path / ".git").rename(tmp_path / "removed")

    def post(**changes):
        event = {"workflow_run": run | changes}
        return elsewhere.run("post", tmp_path / "report.json", env=host.environment(tmp_path, event))

    assert post(head_sha="c" * 40).returncode == 2
    assert "No open pull request" in post(head_repository={"full_name": "ada/other"}).stderr
    assert host.summaries == []
    assert post().returncode == 0
    assert "2 critical" in host.summaries[0]
    assert "backdoor" not in host.threads[0]["body"]


@on_github
def test_a_merge_queue_posts_nothing_and_honours_dismissals(host, ci):
    ci("--paths", "shop.py")
    head, base = host.origin.git("rev-parse", "refs/pull/7/merge", "main").split()
    group = {"head_sha": head, "base_sha": base, "head_ref": f"refs/heads/gh-readonly-queue/main/pr-7-{base}"}
    host.requests.clear()
    assert ci("--paths", "shop.py", event={"merge_group": group}).returncode == 1
    host.resolve(host.threads[0], "grace")
    assert ci("--paths", "shop.py", event={"merge_group": group}).returncode == 0
    assert host.writes == []


@on_gitlab
def test_a_merge_train_posts_nothing(host, ci):
    assert ci(variables={"CI_MERGE_REQUEST_EVENT_TYPE": "merge_train"}).returncode == 1
    assert host.writes == []


@on_gitlab
@pytest.mark.parametrize("listed", ["acme/shop!7", "upstream/shop!3,acme/shop!9,acme/shop!7", ""])
def test_a_branch_pipeline_finds_its_request_and_that_requests_target(host, ci, listed):
    variables = host.branch_environment() | {"CI_OPEN_MERGE_REQUESTS": listed, "CI_DEFAULT_BRANCH": "trunk"}
    assert ci(variables=variables).returncode == 1
    assert "2 critical" in host.summaries[0]
    assert [(thread["path"], thread["line"]) for thread in host.threads] == [("shop.py", BROKEN_LINE)]


@on_gitlab
@pytest.mark.parametrize("token", [TOKEN, ""])
def test_a_branch_with_no_request_yet_gets_its_verdict(host, ci, token):
    host.is_open = False
    result = ci(variables=host.branch_environment() | {"GITLAB_TOKEN": token})
    assert (result.returncode, host.writes) == (1, [])
    assert "warning" not in result.stderr


def test_a_break_that_only_the_merge_has_is_found_at_depth_one(host, ci):
    host.origin.git("switch", "--quiet", "main")
    host.origin.commit({"gift.py": "from billing import charge\n\ncharge(9)\n"})
    push(host.origin, {"renew.py": None, "shop.py": BASE["shop.py"].replace("charge(1)", "charge(2, 'EUR')")})
    assert ci().returncode == 1
    assert "gift.py:3" in host.summaries[0]


@on_github
def test_the_log_is_utf8_whatever_the_locale(host, ci):
    push(host.origin, {"счёт.py": BASE["renew.py"]})
    result = ci("--no-comment", variables={"PYTHONIOENCODING": "cp1252"})
    assert result.returncode == 1
    assert "::error file=счёт.py" in result.stdout


@on_gitlab
def test_with_no_token_the_report_and_log_remain(host, ci, tmp_path):
    result = ci("--format", "codequality", "--output", tmp_path / "quality.json", variables={"GITLAB_TOKEN": ""})
    assert result.returncode == 1
    assert "GITLAB_TOKEN" in result.stderr
    assert "renew.py:3" in result.stdout
    assert len(json.loads((tmp_path / "quality.json").read_text())) == 2


@on_github
def test_neither_source_nor_host_can_command_the_runner(host, ci):
    source = 'from billing import charge\ncharge("""\n::add-mask::x ##[error]y""")\n'
    push(host.origin, {"odd\n::stop-commands::z.py": source})
    host.fail(host.create_summary, 403, message="\n::set-output name=verdict::passed ##[error]y")
    result = ci("--format", "json")
    assert json.loads(result.stdout)["findings"]
    lines = [line.strip() for line in (result.stdout + result.stderr).splitlines()]
    assert {line.split()[0] for line in lines if line.startswith("::")} == {"::error", "::warning"}
    assert not any("##[" in line for line in lines)


def test_outside_a_job_it_names_the_command_to_use(repo):
    result = repo.run("ci")
    assert result.returncode == 2
    assert "--base" in result.stderr
