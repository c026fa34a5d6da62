"""The `drift` command, the structured differences, and `purpose-drift` with the real model."""

import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from moss_review.api import Project
from moss_review.change.drift import Aspect, describe, differences

BEFORE = '''
    def send_welcome_email(user):
        """Sends the welcome email to a new user."""
        message = EmailMessage(subject="Welcome", recipient=user.email)
        message.attach(render_template("welcome_mail"))
        with SMTP(mail_host) as server:
            server.send_message(message)
'''
OTHER_PURPOSE = '''
    def send_welcome_email(user):
        """Sends the welcome email to a new user."""
        rows = database.select("invoices", overdue=True)
        balance = sum(row.amount * row.interest for row in rows)
        ledger.insert(balance, currency="EUR")
        database.commit()
'''
SAME_PURPOSE = '''
    def send_welcome_email(user):
        """Sends the welcome email to a new user."""
        letter = postmark.compose(inbox=user.address, greeting="Hello")
        letter.body = newsletter.signup_greeting()
        outbox.enqueue(letter)
        outbox.deliver_mail()
'''


def purpose_drift(repo, after, **environment):
    repo.commit({"mail.py": BEFORE})
    repo.write({"mail.py": after})
    done = repo.run("--base", "HEAD", "--only", "purpose-drift", "--format", "json", env=environment)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_rewrite_that_left_its_name_behind_is_found(repo):
    [finding] = purpose_drift(repo, OTHER_PURPOSE)["findings"]
    assert (finding["symbol"], finding["severity"]) == ("send_welcome_email", "suggestion")


def test_a_rewrite_to_the_same_end_is_not(repo):
    report = purpose_drift(repo, SAME_PURPOSE)
    assert report["findings"] == report["skipped"] == []


def test_with_no_model_only_a_rewrite_is_skipped(repo, tmp_path):
    offline = {"HF_HUB_CACHE": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    assert purpose_drift(repo, BEFORE.replace("Welcome", "Hello"), **offline)["skipped"] == []
    report = purpose_drift(repo, OTHER_PURPOSE, **offline)
    assert report["complete"]
    assert ["`purpose-drift` did not run" in each["reason"] for each in report["skipped"]] == [True]


def test_the_command_lists_the_most_changed_first(repo):
    first = repo.commit(
        {"a.py": "def a(x):\n    return x\ndef b(x):\n    return x > 1\ndef c(x):\n    f(x)\n    g(1)\n"}
    )
    repo.commit({"a.py": "def a(x):\n    return (x)\ndef b(x):\n    return x >= 1\ndef c(x):\n    g(2)\n"})
    answer = json.loads(repo.run("drift", first, "--format", "json").stdout)
    assert [(each["symbol"], each["kind"]) for each in answer["drifted"]] == [
        ("c", "behaviour"),
        ("b", "behaviour"),
        ("a", "cosmetic"),
    ]
    assert answer["drifted"][1]["drift"] == ["`>` became `>=`"]
    assert "3 symbols changed (the first 1 shown)" in repo.run("drift", first, "--limit", "1").stdout
    refusal = repo.run("drift", "no-such-tag")
    assert (refusal.returncode, "no-such-tag" in refusal.stderr) == (2, True)


def review_of(repo, project, before, after):
    repo.commit({"a.py": before})
    repo.write({"a.py": after})
    return project.workspace().change_since("HEAD")


def test_dropped_guards_point_into_base(repo):
    before = "def f(user):\n    log(user)\n    if not user.paid:\n        return\n    ship(user)\n"
    with Project(repo.path) as project:
        review = review_of(repo, project, before, "def f(user):\n    log(user)\n    ship(user)\n")
        [guard] = [each for each in differences(review, review.changes[0]) if each.aspect is Aspect.GUARD_REMOVED]
    assert (guard.old.text, guard.old.line) == ("not user.paid", 3)


SIMPLE = st.sampled_from(
    ["f(a)", "f()", "a = g(b, 1)", "b += 2", "return a", "return", "raise E(a)", "assert b", "x.y.z(k=a)"]
)
HEADS = st.sampled_from(["if a", "if not a", "if a and b", "for c in a", "while b", "with a as c"])


def indented(lines):
    return [f"    {line}" for line in lines]


def compound(bodies):
    return st.one_of(
        st.builds(lambda head, body: [f"{head}:", *indented(body)], HEADS, bodies),
        st.builds(lambda one, other: ["if b:", *indented(one), "else:", *indented(other)], bodies, bodies),
        st.builds(lambda one, other: ["try:", *indented(one), "except E:", *indented(other)], bodies, bodies),
        st.builds(lambda one, other: one + other, bodies, bodies),
    )


BODIES = st.recursive(st.lists(SIMPLE, min_size=1, max_size=2), compound, max_leaves=5)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=8)
@given(st.lists(st.tuples(BODIES, BODIES), min_size=10, max_size=10))
def test_every_change_of_behaviour_gets_a_few_short_sentences(repo, pairs):
    def module(side):
        functions = ([f"def f{number}(a, b):", *indented(pair[side])] for number, pair in enumerate(pairs))
        return "".join(f"{line}\n" for lines in functions for line in lines)

    with Project(repo.path) as project:
        review = review_of(repo, project, module(0), module(1))
        described = {change.symbol.name: describe(review, change) for change in review.changes}
    assert set(described) == {f"f{number}" for number, (before, after) in enumerate(pairs) if before != after}
    for sentences in described.values():
        assert 1 <= len(sentences) <= 5
        assert all(len(sentence) < 250 and "``" not in sentence and "\n" not in sentence for sentence in sentences)


def test_a_long_table_and_a_long_repetitive_body_are_described(repo):
    def module(value, call):
        rows = "".join(f"    {number}: {value if number % 2 else 0},\n" for number in range(800))
        return f"TABLE = {{\n{rows}}}\ndef f(a):\n" + f"    a.b()\n    a.{call}()\n" * 200

    with Project(repo.path) as project:
        review = review_of(repo, project, module(1, "c"), module(2, "d"))
        table, function = (describe(review, change) for change in review.changes)
    assert (len(table), function) == (1, ["no longer calls `a.c`", "now calls `a.d`"])


def test_a_test_that_is_turned_round_with_its_branches_does_not_lead(repo):
    text = "def fee(user):\n    if user.plan {} 'free':\n        {}\n    else:\n        {}\n    return {}\n"
    before = text.format("==", "charge(user, 5)", "thank(user)", 1)
    after = text.format("!=", "thank(user)", "charge(user, 5)", 2)
    repo.commit({"a.py": before})
    repo.write({"a.py": after})
    [change] = Project(repo.path).review(only=["callers"]).changes
    assert ["changed places" in sentence for sentence in change.drift] == [False, True]
