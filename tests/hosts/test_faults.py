import ssl
import subprocess
import time

import pytest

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


@pytest.mark.parametrize("host", [FakeGitHub], indirect=True)
def test_a_422_for_pacing_is_waited_out_and_any_other_keeps_its_reason(host, publish, waits):
    host.fail(host.create_inline, 422, message="Validation Failed", errors=[{"message": "was submitted too quickly"}])
    assert_all_posted_once(host, publish(*FINDINGS))
    assert (waits, len(host.reviews)) == ([60], 1)
    host.fail(host.create_inline, 422, times=2, message="Validation Failed", errors=["The issue is locked"])
    assert "Validation Failed: The issue is locked" in publish(finding(line=35)).problems[0]


@pytest.mark.parametrize("host", [FakeGitLab], indirect=True)
def test_a_thread_that_a_push_resolved_dismisses_nothing(host, publish):
    publish(*FINDINGS)
    standing, mended, dismissed = host.threads
    host.resolve(dismissed, "grace")
    for thread in host.threads:
        host.outdate(thread, "grace")
    assert publish(FINDINGS[0], FINDINGS[2]).standing.findings == [FINDINGS[0]]
    assert not standing["resolved"]
    assert "Fixed" in mended["body"]
    host.resolve(standing, "grace")
    assert publish(FINDINGS[0], FINDINGS[2]).standing.findings == []


@pytest.mark.parametrize(
    ("fake", "variable"),
    [
        (FakeGitLab, "CI_SERVER_TLS_CA_FILE"),
        (FakeGitLab, "SSL_CERT_FILE"),
        (FakeGitHub, "SSL_CERT_FILE"),
        (FakeGitHub, "REQUESTS_CA_BUNDLE"),
    ],
)
def test_a_private_authority_is_trusted_once_it_is_named(origin, enter_job, tmp_path, fake, variable):
    """Made by plain openssl, it states no key usage, and Python 3.13 by default refuses that."""
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    signed = "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    for options in ("-subj /CN=Acme -keyout ca.key -out ca.pem", f"-subj /CN=host -keyout key -out host.pem {signed}"):
        subprocess.run(f"{new} {options}".split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "host.pem", tmp_path / "key")
    with fake(origin, tls) as host:
        with pytest.raises(HostError, match="unable to get local issuer certificate"):
            enter_job(host).conversation().status()
        job = enter_job(host, {variable: str(tmp_path / "ca.pem")})
        assert job.conversation().status().head == job.head
