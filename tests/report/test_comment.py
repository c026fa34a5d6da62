import re

import pytest

from moss_review.model.errors import ReviewError
from moss_review.model.report import Change, Evidence, FileDiff, Fix, Ignore, Severity, Skipped
from moss_review.report.affected import diagram
from moss_review.report.comment import Progress, inline, summary
from moss_review.report.mermaid import flowchart
from support.reports import (
    BASE,
    HEAD,
    change,
    clean_report,
    finding,
    large_report,
    link,
    report,
    usual_report,
)


def unfolded(comment):
    return comment.partition("\n<details>")[0]


def test_a_clean_change_gets_one_line():
    comment = summary(clean_report(), link=link)
    assert unfolded(comment).strip() == "✅ **moss-review: no findings** · 1 function changed"
    assert comment.count("<details>") == 1
    assert "| Symbol | Change | Drift | Risk |" in comment
    assert "\n" not in summary(report(skipped=[Skipped("logo.png", "binary")]))


@pytest.mark.parametrize(
    ("moved_from", "cells"),
    [
        ("cart.py::sum_up", "| renamed | from `sum_up` |"),
        ("cart.py::Cart.total", "| moved | from `Cart.total` |"),
        ("cart.py::total", "| moved | within its file |"),
        ("old.py::total", "| moved | from `old.py::total` |"),
    ],
)
def test_a_rename_is_called_a_rename(moved_from, cells):
    change = Change(
        symbol="total", path="cart.py", line=1, kind="moved", drift=[], risk="low", tests=[], moved_from=moved_from
    )
    assert cells in summary(report(changes=[change]))


def test_a_usual_change():
    comment = summary(usual_report())
    assert unfolded(comment).startswith(
        "### 🔴 moss-review: 2 critical, 2 warnings, 1 suggestion\n"
        "4 functions changed\n\n"
        "🔴 **`charge` now requires `currency`, which this call omits**<br>"
        "2 places: `shop/api.py:40` in `checkout` · `jobs/renew.py:18` in `renew`, both outside this diff"
        " · <i>broken-call</i><br>"
        "↳ `currency` added here (`shop/billing.py:1`)<br>"
        "💡 Pass `currency`, or give it a default.\n\n"
    )
    assert "_round_up" not in unfolded(comment)
    assert re.findall("<summary>(.*)</summary>", comment) == [
        "What changed, function by function",
        "Who is affected",
        "Tests that reach the change",
        "1 suggestion",
        "1 inline ignore added",
        "1 file skipped",
    ]
    assert re.findall(r"^\| `(\w+)`", comment, re.MULTILINE) == ["charge", "refund", "total", "rates"]


def test_different_messages_stand_under_their_cause():
    cause = "`charge` changed"
    comment = summary(report(finding(cause=cause, message="One."), finding(cause=cause, message="Two.", line=7)))
    assert "**`charge` changed**<br>2 places" in comment
    assert "- `shop/api.py:40`: One.\n- `shop/api.py:7`: Two." in comment


def test_links_name_the_commit_in_which_the_line_counts():
    comment = summary(usual_report(), link=link)
    assert f"[`shop/api.py:40`]({link(HEAD, 'shop/api.py', 40)})" in comment
    assert f"[`shop/tax.py:22`]({link(BASE, 'shop/tax.py', 22)})" in comment
    deleted = report(finding(), changes=[change(path="old.py", kind="removed")], files=[FileDiff("old.py", None)])
    assert link(BASE, "old.py", 1) in summary(deleted, link=link)


def test_progress_marks_what_is_new():
    usual = usual_report()
    comment = summary(usual, progress=Progress(frozenset({usual.findings[1].fingerprint}), 2, 1))
    assert "4 functions changed · 1 new and 2 fixed since the last push · 1 dismissed" in comment
    assert comment.count("🆕") == 1
    assert "`renew` 🆕" in comment


def test_an_incomplete_review_claims_no_pass_and_no_fix():
    comment = summary(report(complete=False, errors=["bandit crashed."]), progress=Progress(frozenset(), 3, 0))
    assert comment.startswith("### ⛔ moss-review: review incomplete")
    assert "> bandit crashed." in comment
    assert "fixed" not in comment


def test_the_headline_says_that_source_was_skipped():
    comment = summary(report(skipped=[Skipped("big.py", "too large", changed_source=True)]))
    assert comment.startswith("❔ **moss-review: no findings in what was reviewed · 1 changed source file skipped**")
    assert "`big.py` (changed source): too large" in comment


def test_an_added_ignore_shows_even_with_no_finding():
    assert "ignores `secret`: no reason given" in summary(report(ignores=[Ignore("a.py", 1, "secret", "")]))


def test_a_models_finding_is_marked_and_kept_apart():
    guess = finding(rule="llm/logic", severity=Severity.WARNING, cause="x", message="A guess.")
    comment = summary(report(guess, finding(severity=Severity.WARNING, cause="x")))
    assert ["language model" in line for line in comment.splitlines() if line.startswith("🟡")] == [
        False,
        True,
    ]
    assert "language model" in inline(guess)


@pytest.mark.parametrize("limit", [600, 5_000, 65_000])
def test_a_large_change_fits_and_accounts_for_every_critical(limit):
    large = large_report()
    comment = summary(large, link=link, limit=limit)
    assert limit * 0.5 < len(comment.encode()) <= limit
    assert comment.count("<details>") == comment.count("</details>")
    shown = len(re.findall(r"\) in `(checkout|renew|OrderHandler\d+\.submit)`", comment))
    left_out = re.search(r"Left out to keep this comment short: (?:(\d+) critical)?", comment)
    assert shown + int(left_out[1] or 0) == large.count(Severity.CRITICAL)
    assert limit < 65_000 or shown == large.count(Severity.CRITICAL)


def test_a_long_group_counts_the_places_that_it_folds():
    many = report(*(finding(path=f"{n}.py") for n in range(9)), files=[FileDiff("8.py", "8.py")])
    assert "9 places: `0.py:40` · `1.py:40` · `2.py:40` and 6 more, 8 of them outside" in summary(many)


def test_with_no_room_the_headline_remains():
    assert summary(usual_report(), limit=100).startswith("🔴 **moss-review: 2 critical")


def test_a_busy_rule_does_not_hide_another():
    busy = [finding(message=f"Call {number} fails.") for number in range(30)]
    comment = summary(report(*busy, finding(rule="secret", message="A key is in the source.")))
    assert "A key is in the source" in unfolded(comment)
    assert "25 more findings, 25 critical" in comment


def test_the_diagram_marks_changed_and_broken_code():
    chart = diagram(usual_report())
    ids = {label: node for node, label in re.findall(r'(n\d+)\["(.*)"\]', chart)}
    assert f"{ids['checkout']} --> {ids['charge']}" in chart
    assert f"class {ids['checkout']},{ids['renew']} broken" in chart
    assert f"class {ids['charge']},{ids['refund']} changed" in chart
    assert diagram(large_report()).count("-->") <= 11
    assert diagram(clean_report()) == ""


def test_a_possible_edge_is_dotted_unless_it_is_also_certain():
    chart = flowchart([("a", "b")], possible=[("a", "b"), ("b", "end")])
    assert chart.endswith('n2["end"]\n  n0 --> n1\n  n1 -.-> n2')


def test_an_inline_comment_offers_its_fix():
    fixable = finding(fix=Fix('    doc = "```"\n'), evidence=[Evidence("a.py", 1, "here")])
    comment = inline(fixable, link=link, suggestion_tag="suggestion:-0+0")
    assert '\n\n````suggestion:-0+0\n    doc = "```"\n````\n\n' in comment
    assert link(HEAD, "a.py", 1) in comment
    assert "```" not in inline(fixable)
    assert "```suggestion\n```" in inline(finding(fix=Fix("")), suggestion_tag="suggestion")


def test_a_team_can_replace_one_block():
    template = '{% extends "default/summary.md.j2" %}{% block diagram %}{% endblock %}'
    template += "{% block footer %}Ask the platform team.{% endblock %}"
    comment = summary(usual_report(), templates={"summary.md.j2": template})
    assert comment.endswith("Ask the platform team.")
    assert "mermaid" not in comment
    assert "function by function" in comment


def test_an_override_gets_escaped_text_and_cannot_hide_a_failure():
    templates = {"summary.md.j2": "Fine! {{ findings[0].title }}"}
    comment = summary(report(finding(message="@all"), complete=False), templates=templates)
    assert comment == "⛔ **moss-review: review incomplete, 1 critical so far**\n\nFine! `@all`"


@pytest.mark.parametrize(
    "source",
    [
        "{% if %}",
        "{{ nonsense }}",
        "{{ 1 / 0 }}",
        "{{ headline.__class__.__mro__ }}",
        "{% include '../pyproject.toml' %}",
        "{% include 'summary.md.j2' %}",
        "{{ 'x' * 70000 }}",
    ],
)
def test_a_broken_override_is_named(source):
    with pytest.raises(ReviewError, match=r"summary\.md\.j2"):
        summary(usual_report(), templates={"summary.md.j2": source})


def test_only_the_broken_override_is_blamed():
    templates = {
        "inline.md.j2": "fine",
        "finding.md.j2": "\n{% macro finding(group) %}{{ group.no }}{% endmacro %}",
    }
    with pytest.raises(ReviewError, match=r"\(finding\.md\.j2, line 2\)"):
        summary(usual_report(), templates=templates)
