import pytest
from msgspec.structs import replace

from moss_review.hosts.threads import MOST_THREADS
from moss_review.model.report import Fix, Severity, Skipped
from support.fake_github import FakeGitHub
from support.fake_gitlab import FakeGitLab
from support.reports import BASE, finding

BROKEN = finding(line=12)


def lines(host):
    return sorted(thread["line"] for thread in host.threads)


def test_only_grave_findings_on_added_lines_go_inline(host, publish):
    publisher = publish(
        BROKEN,
        finding(line=8, end_line=11, severity=Severity.WARNING),
        finding(line=13, severity=Severity.SUGGESTION),
        finding(line=14, commit=BASE),
        finding(line=41),
        finding(path="jobs/renew.py", line=15),
    )
    assert lines(host) == [10, 12]
    assert publisher.problems == []


def test_a_finding_that_moved_is_not_posted_again(host, publish):
    for _ in range(110):
        host.start_thread("A nit", by="ada")
    publish(BROKEN)
    host.origin.commit()
    publish(replace(BROKEN, line=20, end_line=20))
    assert len(host.threads) == 111


def test_somebody_elses_copy_of_a_thread_neither_hides_nor_dismisses(host, publish):
    publish(BROKEN, key="other")
    copy = host.threads[0]["body"].replace(":other ", ":default ")
    host.resolve(host.start_thread(copy, by="mallory"), "grace")
    publish(BROKEN)
    assert publish(BROKEN).standing.findings == [BROKEN]
    assert len(host.threads) == 3


def test_the_gravest_few_go_inline_however_often_it_runs(host, publish):
    findings = [finding(line=line, severity=Severity.WARNING) for line in range(10, 40)] + [finding(line=40)]
    publish(*findings)
    publish(*findings)
    assert len(host.threads) == MOST_THREADS
    assert 40 in lines(host)


def test_a_suggestion_replaces_exactly_the_findings_lines(host, publish):
    publish(finding(line=9, end_line=11, fix=Fix("charge('```')")))
    [thread] = host.threads
    if isinstance(host, FakeGitHub):
        assert (thread["start_line"], thread["line"]) == (9, 11)
        assert "````suggestion\ncharge('```')\n````" in thread["body"]
    else:
        assert thread["line"] == 10
        assert "````suggestion:-1+1\n" in thread["body"]


def test_no_suggestion_reaches_outside_the_diff(host, publish):
    publish(finding(line=2, end_line=11, fix=Fix("pass")))
    assert "```" not in host.threads[0]["body"]


def test_a_draft_gets_the_summary_only(host, publish):
    host.draft = True
    publish(BROKEN)
    assert (len(host.summaries), host.threads) == (1, [])
    host.draft = False
    publish(BROKEN)
    assert lines(host) == [12]


def test_a_thread_is_resolved_when_its_finding_goes_and_reopened_when_it_returns(host, publish):
    fixable = replace(BROKEN, fix=Fix("pass"))
    publish(fixable)
    [thread] = host.threads
    publish()
    assert thread["resolved_by"]
    assert "Fixed" in thread["body"]
    assert "```suggestion" not in thread["body"]
    for _ in range(2):
        assert publish(fixable).standing.findings == [fixable]
    assert host.threads == [thread]
    assert not thread["resolved_by"]
    assert "Fixed" not in thread["body"]


def test_without_the_right_to_resolve_the_comment_says_fixed(host, publish):
    host.may_resolve = False
    publish(BROKEN)
    assert publish().problems == []
    assert "Fixed" in host.threads[0]["body"]


def test_tidying_a_fixed_thread_away_is_no_dismissal(host, publish):
    host.may_resolve = False
    publish(BROKEN)
    publish()
    host.resolve(host.threads[0], "grace")
    for _ in range(2):
        assert publish(BROKEN).standing.findings == [BROKEN]
    host.resolve(host.threads[0], None)
    publish(BROKEN)
    host.resolve(host.threads[0], "grace")
    assert publish(BROKEN).standing.findings == []


def test_a_discussion_between_people_is_left_open(host, publish):
    publish(BROKEN)
    host.reply(host.threads[0], by="ada")
    publish()
    assert "Fixed" in host.threads[0]["body"]
    assert not host.threads[0]["resolved_by"]


@pytest.mark.parametrize("host", [FakeGitLab], indirect=True)
def test_a_system_note_is_no_reply(host, publish):
    publish(BROKEN)
    host.reply(host.threads[0], by="ada", system=True)
    publish()
    assert host.threads[0]["resolved"]


def test_a_finding_in_a_skipped_file_is_not_called_fixed(host, publish):
    publish(BROKEN)
    host.origin.commit()
    publish(skipped=[Skipped("shop/api.py", "larger than 1 MB", changed_source=True)])
    assert "fixed" not in (host.threads[0]["body"] + host.summaries[0]).lower()


def test_a_dismissed_finding_stays_dismissed(host, publish):
    publish(BROKEN)
    host.resolve(host.threads[0], "grace")
    for findings in ([BROKEN], [], [BROKEN]):
        host.origin.commit()
        assert publish(*findings).standing.exit_code() == 0
    [thread] = host.threads
    assert thread["resolved_by"]
    assert "1 dismissed" in host.summaries[0]
    assert "currency" not in host.summaries[0]


@pytest.mark.parametrize(("author", "fork", "verdict"), [("ada", True, 1), ("grace", True, 0), ("ada", False, 0)])
def test_an_author_dismisses_only_with_the_right_to_push(host, publish, author, fork, verdict):
    host.author, host.fork = author, fork
    publish(BROKEN)
    host.resolve(host.threads[0], author)
    assert publish(BROKEN).standing.exit_code() == verdict
    assert len(host.threads) == 1
