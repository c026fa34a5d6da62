"""Finds the markers that git leaves in a file when a merge conflicts."""

import re
from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.languages.registry import LANGUAGES
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.report import FileDiff

OPENING, CLOSING = "<<<<<<< ", ">>>>>>> "
MARKER = re.compile(r"(<{7}|>{7}) [^<>\s]")
"""A line of `=` alone proves nothing, since it underlines headings too."""


def conflict_markers(review: Review, file: FileDiff) -> Iterator[Claim]:
    if not file.new_path or not file.hunks:
        return
    # Changed data can be many megabytes, which are not worth masking and splitting into lines.
    if not review.head.sift([file.new_path], lambda text: OPENING in text or CLOSING in text):
        return
    path, added = file.new_path, review.added_lines(file.new_path)
    conflicts = [span for span in _marked_spans(review.head.lines(path)) if span[0] in added or span[-1] in added]
    if not conflicts or (file.old_path and _marked_spans(review.base.lines(file.old_path))):
        return
    for span in conflicts:
        encloses_old_text = not added.issuperset(span)
        if encloses_old_text or not _may_be_an_example(review, path, span):
            what = "The markers of a merge conflict are" if len(span) > 1 else "A marker of a merge conflict is"
            remedy = "Keep the lines that belong here, and delete the markers."
            yield Claim(Place(path, span[0], span[-1]), "", f"{what} still here.", remedy=remedy, fault="syntax")


def _marked_spans(lines: list[str]) -> list[range]:
    """The lines of each conflict. A marker that has lost its partner is a span of one line."""
    spans: list[range] = []
    is_open = False
    for number, line in enumerate(lines, 1):
        if line.startswith((OPENING, CLOSING)) and MARKER.match(line):
            start = spans.pop().start if is_open and line.startswith(CLOSING) else number
            spans.append(range(start, number + 1))
            is_open = line.startswith(OPENING)
    return spans


def _may_be_an_example(review: Review, path: str, span: range) -> bool:
    source = review.head.source(path)
    if source and source.language in LANGUAGES:
        is_data = review.head.is_test(path) and not review.old_path(path) and not source.facts.definitions[1:]
        return is_data or not source.is_damaged(span[0], span[-1])
    if review.head.is_test(path) or is_kind(path, PathKind.TEST_LIKE):
        return True
    above = review.head.lines(path)[: span[0] - 1]
    is_fenced = sum(line.lstrip().startswith(("```", "~~~")) for line in above) % 2 == 1
    # A new file has no two versions that could have conflicted, unless a rebase added it.
    return is_fenced or (not review.old_path(path) and not review.head.lines(path)[span[0] - 1].endswith(" HEAD"))
