"""Runs every fixture through the real pipeline. A surplus finding fails it, just as a missing one does."""

import pytest

from moss_review.api import Project
from moss_review.index.snapshot import Snapshot
from support.fixtures import FOLDER, commit_sides, scenarios

CASES = [
    pytest.param(scenario, id=f"{path.relative_to(FOLDER).with_suffix('')}: {scenario.title}")
    for path in sorted(FOLDER.glob("*/*.md"))
    if path.parent.name != "demo"
    for scenario in scenarios(path)
]


def place_of(expectation, report):
    """Deleted code is reported at the line of head where it was."""
    diffs = [file for file in report.files if file.old_path == expectation.path and file.new_path]
    if expectation.side == "base" and diffs:
        return diffs[0].new_path, diffs[0].line_in_head(expectation.line)
    return expectation.path, expectation.line


def unmatched(expectations, report, found):
    """What was expected and is not among `found`, and what of `found` is left over."""
    left, missing = list(found), []
    for expected in expectations:
        path, line = place_of(expected, report)
        fitting = [
            (where, at, name, severity, text)
            for where, at, name, severity, text in left
            if (where, name) == (path, expected.name) and expected.severity in ("", severity) and expected.text in text
            if at == line or (expected.side == "base" and at < line and not fitting_line(left, path, line))
        ]
        if fitting:
            left.remove(fitting[-1])
        else:
            missing.append(expected)
    return missing, left


def fitting_line(found, path, line):
    """A deletion at the end of a file is reported on the last line that is left."""
    return any((where, at) == (path, line) for where, at, *_ in found)


@pytest.mark.parametrize("scenario", CASES)
def test_fixture(scenario, repo, monkeypatch):
    target, head = commit_sides(repo, scenario)
    with Project(repo.path) as project:
        report = project.review(base=target, head=head, only=scenario.rules)
        monkeypatch.setattr(Snapshot, "containing", every_file_with)
        exhaustive = project.review(base=target, head=head, only=scenario.rules)

    assert report.errors == []
    findings = [(each.path, each.line, each.rule, each.severity.value, each.message) for each in report.findings]
    assert unmatched([each for each in scenario.expectations if each.mark == "expect"], report, findings) == (
        [],
        [],
    )
    if expected_changes := [each for each in scenario.expectations if each.mark == "change"]:
        changes = [
            (each.path, each.line, each.kind, "", " | ".join([each.symbol, *each.drift])) for each in report.changes
        ]
        assert unmatched(expected_changes, report, changes) == ([], [])
    assert exhaustive.findings == report.findings


def every_file_with(snapshot, word):
    """Stands in for the word table: it reads every file, and nominates any that holds the letters."""
    return sorted(path for path in snapshot.paths if all(each in snapshot.text(path) for each in word.split()))
