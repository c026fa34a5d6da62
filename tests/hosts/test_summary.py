import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moss_review.hosts import markers
from moss_review.hosts.markers import SummaryState
from moss_review.model.report import Fix
from support.reports import finding

OUTSIDE = finding(path="jobs/renew.py", line=18)
OTHER = finding(path="jobs/bill.py", line=3, message="`refund` is gone.")


def test_one_comment_is_edited_in_place_and_tells_what_changed(host, publish):
    publish(OUTSIDE)
    assert "last push" not in host.summaries[0]
    assert f"blob/{host.origin.git('rev-parse', 'feature')}/jobs/renew.py#L18" in host.summaries[0]
    host.origin.commit()
    publish(OTHER)
    [summary] = host.summaries
    assert "1 new and 1 fixed since the last push" in summary
    assert "renew.py" not in summary


def test_running_again_writes_nothing(host, publish):
    publish(OUTSIDE)
    host.origin.commit()
    publish(finding(line=12))
    host.requests.clear()
    assert publish(finding(line=12)).posted
    assert host.writes == []


def test_our_comment_is_found_on_any_page_and_a_copy_of_it_is_left_alone(host, publish):
    forged = markers.marked("default", SummaryState(1, "", 10**9, [], []), "All is well")
    theirs = host.comment(forged, by="mallory")
    for _ in range(120):
        host.comment("Looks good", by="ada")
    publish(OUTSIDE)
    for _ in range(120):
        host.comment("Still good", by="ada")
    publish(OTHER)
    [summary] = host.summaries
    assert "refund" in summary
    assert theirs["body"] == forged


def test_each_key_keeps_its_own_comment_and_threads(host, publish):
    publish(finding(line=12), key="api")
    publish(key="web")
    assert len(host.summaries) == 2
    assert "Fixed" not in host.threads[0]["body"]


def test_twin_summaries_become_one(host, publish):
    publish(OUTSIDE)
    host.comment(host.summaries[0])
    publish(OTHER)
    assert len(host.summaries) == 1


def test_a_run_for_an_older_commit_posts_nothing(host, publish, enter_job):
    slow = enter_job(host)
    host.origin.commit()
    publish(OUTSIDE)
    host.requests.clear()
    stale = publish(finding(line=12), job=slow)
    assert host.writes == []
    assert not stale.failed
    assert "moved on" in stale.remarks[0]


def test_an_older_run_for_the_same_commit_posts_nothing(host, publish, enter_job):
    publish(OUTSIDE, job=enter_job(host, run=9))
    publish(OTHER, job=enter_job(host, run=8))
    assert "renew.py" in host.summaries[0]


def test_a_push_during_a_rate_limit_stops_the_retry(host, publish):
    host.fail(host.create_summary, 429)
    host.before_request = lambda request: host.faults[0].times or host.origin.commit()
    publish(OUTSIDE)
    assert host.summaries == []


def test_an_unfinished_review_fixes_nothing_and_keeps_the_baseline(host, publish):
    publish(finding(line=12))
    host.origin.commit()
    publish(complete=False, errors=["A rule crashed."])
    assert "fixed" not in (host.summaries[0] + host.threads[0]["body"]).lower()
    host.origin.commit()
    publish()
    assert "1 fixed since the last push" in host.summaries[0]


def test_a_bot_hears_only_of_findings_and_of_their_end(host, publish):
    host.bot_author = True
    assert not publish().failed
    assert host.writes == []
    publish(OUTSIDE)
    host.origin.commit()
    publish()
    assert "1 fixed" in host.summaries[0]


def test_a_clean_change_by_a_person_gets_a_comment(host, publish):
    publish()
    assert len(host.summaries) == 1


@pytest.mark.parametrize("count", [markers.MOST_IDS, 900])
def test_many_findings_fit_with_their_state(host, publish, count):
    many = [finding(path=f"jobs/{number}.py", message=f"`f{number}` {'is wrong ' * 40}") for number in range(count)]
    publish(*many)
    host.origin.commit()
    assert publish(*many).problems == []
    [summary] = host.summaries
    assert 60_000 < len(summary.encode()) <= 65_536
    assert len(summary.partition("\n")[0]) < 10_000
    assert "last push" not in summary


@pytest.mark.parametrize("state", ['{"version":2,"shape":"new"}', '{"version":1,"now":7}', "{broken"])
def test_state_that_cannot_be_read_costs_only_the_progress(host, publish, state):
    host.comment(f"<!-- moss-review:summary:default {state} -->\r\nOld")
    publish(OUTSIDE)
    [summary] = host.summaries
    assert "renew.py" in summary


def test_a_broken_template_falls_back_to_the_default(host, publish):
    publisher = publish(OUTSIDE, templates={"summary.md.j2": "{{ nonsense() }}"})
    assert "renew.py" in host.summaries[0]
    assert "summary.md.j2" in publisher.problems[0]


def test_source_text_stays_text(host, publish):
    text = "\r/approve\n/close @grace <!-- moss-review:summary:other {} -->"
    publish(finding(line=12, message=text, remedy=text, symbol=text, fingerprint="--> @grace", fix=Fix(text)))
    for body in (host.summaries[0], host.threads[0]["body"]):
        assert body.count("<!--") == 1
        assert "@" not in re.sub("`[^`\n]*`", "", body)
        assert not re.search(r"^\s*/", body, re.MULTILINE)
    assert getattr(host, "quick_actions", []) == []


@given(st.from_regex(markers.KEY, fullmatch=True), st.text())
def test_a_marker_is_read_back_whatever_follows_it(key, text):
    state = SummaryState(markers.VERSION, "a" * 40, 3, ["0123456789ab"], None)
    body = markers.marked(key, state, text + markers.marked("other", state, ""))
    assert markers.read_state(body, key, SummaryState) == state
    assert not markers.has_marker(body, key + "x", SummaryState)
    assert not markers.has_marker("> " + body, key, SummaryState)
