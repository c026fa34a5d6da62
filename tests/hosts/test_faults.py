import ssl
import time

import pytest
import trustme

from moss_review.hosts.failures import HostError
from support.fake_github import FakeGitHub
from support.fake_gitlab import FakeGitLab
from support.fake_server import TOKEN
from support.reports import finding

FINDINGS = [finding(line=line) for line in (12, 20, 30)]


def assert_all_posted_once(host, publisher):
    assert len(host.summaries) == 1
    assert sorted(thread["line"] for thread in host.threads) == [12, 20, 30]
    assert publisher.problems == []


@pytest.mark.parametrize("after_effect", [False, True])
@pytest.mark.parametrize("write", ["create_summary", "create_inline"])
def test_a_502_neither_loses_nor_doubles_a_comment(host, publish, write, after_effect):
    host.fail(getattr(host, write), 502, after_effect=after_effect)
    assert_all_posted_once(host, publish(*FINDINGS))
    assert host.faults[0].times == 0


def test_a_failed_read_is_tried_again(host, publish):
    host.fail("GET", 503, times=2)
    assert_all_posted_once(host, publish(*FINDINGS))


@pytest.mark.parametrize(("headers", "wait"), [({"Retry-After": 7}, 7), ({}, 60)])
def test_a_429_is_waited_out(host, publish, waits, headers, wait):
    host.fail(host.create_inline, 429, headers=headers)
    assert_all_posted_once(host, publish(*FINDINGS))
    assert waits == [wait]


@pytest.mark.parametrize("host", [FakeGitHub], indirect=True)
def test_a_403_for_the_secondary_limit_is_waited_out(host, publish, waits):
    host.fail(host.create_summary, 403, message="You have exceeded a secondary rate limit.")
    assert_all_posted_once(host, publish(*FINDINGS))
    assert waits == [60]


@pytest.mark.parametrize("header", ["Retry-After", "RateLimit-Reset"])
def test_nobody_waits_an_hour(host, publish, waits, header):
    value = 3600 if header == "Retry-After" else int(time.time()) + 3600
    host.fail(".", 429, times=99, headers={header: value, "RateLimit-Remaining": 0})
    publisher = publish(*FINDINGS)
    assert (publisher.failed, publisher.standing.exit_code(), waits) == (True, 1, [])


def test_one_refused_line_does_not_cost_the_others(host, publish):
    host.unplaceable = {12}
    publisher = publish(*FINDINGS)
    assert sorted(thread["line"] for thread in host.threads) == [20, 30]
    assert "api.py:12" in host.summaries[0]
    assert "1 finding" in publisher.problems[0]


def test_a_422_that_left_comments_behind_doubles_none(host, publish):
    host.fail(host.create_inline, 422, after_effect=True)
    publish(*FINDINGS)
    assert sorted(thread["line"] for thread in host.threads) == [12, 20, 30]


def test_a_read_only_token_keeps_the_verdict(host, publish, waits):
    host.read_only = True
    publisher = publish(*FINDINGS)
    assert (publisher.posted, publisher.standing.exit_code(), waits) == (False, 1, [])
    assert len(host.writes) == 1
    [problem] = publisher.problems
    assert "403" in problem


def test_unreadable_threads_leave_the_summary_and_add_no_comment(host, publish):
    host.fail(r"GET .*(pulls/\d+/comments|discussions)", 500, times=99)
    assert publish(*FINDINGS).posted
    assert host.threads == []


@pytest.mark.parametrize("token", ["", "expired", f"{TOKEN}\nmore"])
def test_a_missing_or_bad_token_is_one_problem(host, publish, enter_job, token):
    publisher = publish(*FINDINGS, job=enter_job(host, {host.token_variable: token}))
    [problem] = publisher.problems
    assert publisher.failed
    assert TOKEN not in problem


def test_a_token_pasted_with_its_line_end_works(host, publish, enter_job):
    assert_all_posted_once(host, publish(*FINDINGS, job=enter_job(host, {host.token_variable: f"{TOKEN}\r\n"})))


@pytest.mark.parametrize("status", [200, 302, 500])
def test_an_odd_reply_is_a_problem_that_never_shows_the_token(host, publish, status):
    host.fail(".", status, times=99, message=f"Header was: {TOKEN}", headers={"Location": f"{host.url}/login"})
    publisher = publish(*FINDINGS)
    assert publisher.failed
    assert TOKEN not in "".join(publisher.problems)
    assert not any(request.path == "/login" for request in host.requests)


def test_a_host_that_is_down_keeps_the_verdict(host, publish, enter_job):
    job = enter_job(host)
    host.__exit__()
    publisher = publish(*FINDINGS, job=job)
    assert (publisher.failed, publisher.standing.exit_code()) == (True, 1)


def test_gitlab_trusts_the_runners_certificate_authority_and_no_other(origin, enter_job, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with FakeGitLab(origin, tls) as host:
        with pytest.raises(HostError):
            enter_job(host).conversation().status()
        job = enter_job(host, {"CI_SERVER_TLS_CA_FILE": str(tmp_path / "ca.pem")})
        assert job.conversation().status().head == job.head
