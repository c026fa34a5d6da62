"""Which faults count as new, how doubt lowers a level, and that one fault is one finding."""

import pytest

from moss_review.api import Project, review
from moss_review.change.introduced import introduced, of_claim
from moss_review.checks.rule import rules_named
from moss_review.driver.duplicates import without_duplicates
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.report import Confidence, Severity

RUN = "def run(job):\n    job.prepare()\n    return risky(job.command, timeout=30)\n"
REPORT = """
def draw(title, rows):
    canvas = risky(Theme("plain"), width=80, height=24)
    canvas.heading(title)
    return canvas.table(rows).finish()
"""
REWRITTEN = """
def draw_with(title, rows, theme="plain", *, footer=None):
    canvas = risky(Look(theme))
    canvas.heading(title.upper(), footer)
    return canvas.table(rows).finish()
"""


def new_places(repo, before, after):
    """Where a checker that objects to every `risky(` is upheld, and which files of base it had to read."""
    repo.commit(before)
    repo.write(after)
    asked = []

    def check(code, paths):
        numbered = [(path, *each) for path in paths for each in enumerate(code.lines(path), 1)]
        return [Claim(Place(path, at, at), "", "", fault="risky") for path, at, line in numbered if "risky(" in line]

    with Project(repo.path) as project:
        change = project.workspace().change_since(None)

        def in_base(paths):
            asked.extend(paths)
            return check(change.base, paths)

        found = check(change.head, [file.new_path for file in change.files if file.new_path])
        return [(each.place.path, each.place.line) for each in introduced(change, found, in_base, of_claim)], asked


@pytest.mark.parametrize(
    ("before", "after", "new"),
    [
        ({"a.py": RUN}, {"a.py": "import os\n\n" + RUN}, []),
        ({"a.py": RUN}, {"a.py": None, "b.py": RUN}, []),
        ({"a.py": RUN}, {"a.py": RUN.replace("job", "task").replace("run", "start")}, []),
        ({"a.py": RUN + "x = 1\n"}, {"a.py": "x = 1\n", "b.py": "risky(job.command, timeout=30)\n"}, [("b.py", 1)]),
        ({"a.py": "x = 1\nrisky(x)\n"}, {"a.py": "x = 1\n", "b.py": "def f(x):\n    risky(x)\n"}, []),
        ({"a.py": REPORT}, {"a.py": REWRITTEN}, []),
        ({"a.py": RUN}, {"a.py": "def wipe(disk):\n    return risky(disk.path)\n"}, [("a.py", 2)]),
        ({"a.py": RUN}, {"a.py": RUN.replace("job.prepare()", "risky(job.setup)")}, [("a.py", 2)]),
        ({"a.py": RUN}, {"a.py": RUN + "x = 1\n", "b.py": RUN}, [("b.py", 3)]),
        ({".moss-review.toml": 'ignore = ["old/"]', "old/a.py": RUN}, {"old/a.py": None, "a.py": RUN}, [("a.py", 3)]),
    ],
)
def test_a_fault_is_followed_and_a_copy_is_new(repo, before, after, new):
    assert new_places(repo, before, after)[0] == new


def test_base_is_read_only_where_a_candidate_can_have_come_from(repo):
    after = {"a.py": RUN + "risky(1)\n", "b.py": "x = 2\n"}
    assert new_places(repo, {"a.py": RUN, "b.py": "x = 1\n"}, after) == ([("a.py", 4)], ["a.py"])


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        (None, ("critical", "certain")),
        (Confidence.LIKELY, ("warning", "likely")),
        (Confidence.POSSIBLE, ("suggestion", "possible")),
    ],
)
def test_only_a_certain_claim_is_critical(stated, expected):
    [rule] = rules_named("broken-call")
    assert rule.weigh(Claim(Place("a.py", 1, 1), "", "", confidence=stated)) == expected


def test_a_finding_carries_its_confidence(repo):
    repo.commit({"lib.py": "def f(a): ...\n", "app.py": "from lib import f\nf(1)\n"})
    repo.write({"lib.py": "def f(a, b): ...\n"})
    assert [each.confidence for each in review(repo.path, only=["broken-call"]).findings] == ["certain"]


def test_one_fault_is_told_by_the_gravest_rule_whatever_its_check(repo):
    repo.commit({"a.py": RUN})
    [call], [orphan] = rules_named("broken-call"), rules_named("orphaned")
    milder = Claim(Place("a.py", 2, 2), "", "", fault="call:f", severity=Severity.WARNING)
    graver = Claim(Place("a.py", 1, 3), "", "", fault="call:f")
    others = [Claim(Place("a.py", 2, 2), "", "", fault="call:g"), Claim(Place("a.py", 4, 4), "", "", fault="call:f")]
    claims = [(orphan, milder), (call, graver), *((orphan, each) for each in others)]
    with Project(repo.path) as project:
        kept = without_duplicates(project.workspace().change_since(None), claims)
    assert [claim for _, claim in kept] == [graver, *others]
