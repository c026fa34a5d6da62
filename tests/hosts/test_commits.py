"""Finding the merge base, head and target from checkouts as the runners make them."""

import base64

import pytest

from moss_review.hosts.checkout import Checkout
from moss_review.model.errors import ReviewError
from support.fake_github import FakeGitHub
from support.fake_gitlab import FakeGitLab
from support.fake_project import check_out
from support.fake_server import TOKEN

on_github = pytest.mark.parametrize("host", [FakeGitHub], indirect=True)
on_gitlab = pytest.mark.parametrize("host", [FakeGitLab], indirect=True)


@pytest.fixture
def commits(origin):
    """Main moved on, the branch took that in, and main moved on again."""
    stale = origin.git("rev-parse", "main")
    origin.git("switch", "--quiet", "main")
    base = origin.commit({"one.txt": "1"})
    origin.commit({"two.txt": "2"})
    target = origin.commit({"three.txt": "3"})
    origin.git("switch", "--quiet", "feature")
    origin.git("merge", "--quiet", "--no-edit", base)
    head = origin.commit({"four.txt": "4"})
    origin.git("switch", "--quiet", "--detach", "main")
    origin.git("merge", "--quiet", "--no-edit", "feature")
    origin.git("update-ref", "refs/pull/7/merge", "HEAD")
    origin.git("update-ref", "refs/pull/7/head", head)
    return {
        "stale": stale,
        "base": base,
        "target": target,
        "head": head,
        "merge": origin.git("rev-parse", "HEAD"),
    }


def assert_found(job, clone, commits):
    refs = clone.git("for-each-ref")
    assert job.base_and_target(Checkout(clone.path)) == (commits["base"], commits["target"])
    assert job.head == commits["head"]
    assert "four.txt" in clone.git("diff", "--name-only", commits["base"], job.head)
    assert clone.git("cat-file", "-t", commits["target"]) == "commit"
    assert clone.git("for-each-ref") == refs


def test_a_shallow_checkout_of_head_stays_shallow(host, enter_job, commits):
    clone = check_out(host.origin, "feature")
    assert_found(enter_job(host), clone, commits)
    assert not Checkout(clone.path).has(commits["stale"])


def test_a_complete_clone_stays_complete(host, enter_job, commits):
    clone = check_out(host.origin, "feature", depth=0)
    assert_found(enter_job(host), clone, commits)
    assert clone.git("rev-parse", "--is-shallow-repository") == "false"


@on_github
def test_the_test_merge_names_the_target_where_the_event_is_out_of_date(host, enter_job, commits):
    pull = host.pull()
    pull["base"] |= {"sha": commits["stale"], "ref": "since-deleted"}
    job = enter_job(host, {"GITHUB_SHA": commits["merge"]}, event={"pull_request": pull})
    assert_found(job, check_out(host.origin, "refs/pull/7/merge"), commits)


@on_github
def test_history_is_fetched_if_the_api_will_not_compare(host, enter_job, commits):
    host.fail("compare", 404)
    assert_found(enter_job(host), check_out(host.origin, "refs/pull/7/merge"), commits)


@on_gitlab
def test_a_merged_result_is_reviewed_at_the_branchs_own_head(host, enter_job, commits):
    variables = {
        "CI_COMMIT_SHA": commits["merge"],
        "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": commits["head"],
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": commits["target"],
    }
    assert_found(enter_job(host, variables), check_out(host.origin, "refs/pull/7/merge"), commits)


@on_gitlab
def test_a_forks_own_main_is_not_the_target(host, enter_job, commits, tmp_path):
    host.origin.git("clone", "--quiet", "--mirror", ".", tmp_path / "parent.git")
    variables = {"CI_PROJECT_ID": "99", "CI_MERGE_REQUEST_PROJECT_URL": (tmp_path / "parent").as_uri()}
    job = enter_job(host, variables)
    host.origin.git("branch", "--force", "main", "feature")
    assert_found(job, check_out(host.origin, "feature"), commits)


def test_a_server_that_gives_nothing_by_id_gives_its_branches(host, enter_job, commits):
    clone = check_out(host.origin, "feature")
    clone.git("config", "protocol.version", "0")
    assert_found(enter_job(host), clone, commits)


def test_a_remote_out_of_reach_is_an_error_with_a_remedy(host, enter_job, commits, tmp_path):
    clone = check_out(host.origin, "feature")
    clone.git("remote", "set-url", "origin", tmp_path / "gone")
    with pytest.raises(ReviewError, match=r"could not be fetched.*fetch-depth: 0"):
        enter_job(host).base_and_target(Checkout(clone.path))


@on_github
@pytest.mark.parametrize("kept", ["", "Basic kept-by-checkout"])
def test_a_private_fetch_carries_one_credential(host, enter_job, commits, kept):
    clone = check_out(host.origin, "feature")
    clone.git("remote", "set-url", "origin", f"{host.url}/acme/shop")
    if kept:
        clone.git("config", f"http.{host.url}/.extraheader", f"AUTHORIZATION: {kept}")
    with pytest.raises(ReviewError) as raised:
        enter_job(host).base_and_target(Checkout(clone.path))
    ours = "Basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
    assert host.requests[0].headers.get_all("Authorization") == [kept or ours]
    assert TOKEN not in str(raised.value) + (clone.path / ".git/config").read_text()
