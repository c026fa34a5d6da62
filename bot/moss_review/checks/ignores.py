"""Comments of the form `moss-review: ignore[rule] reason`."""

import re
from collections.abc import Collection, Iterator

from moss_review.change.review import Review
from moss_review.model.links import Place
from moss_review.model.report import Ignore

COMMENT = re.compile(r"(?:#|//|--|/\*|<!--)\s*moss-review:\s*ignore\[([\w\s,./-]+)\]\s*(.*)")
LEADS_IN = ("#", "//", "--", "/*", "<!--", "@")
"""A comment above these lines, or among them, belongs to the statement that follows."""


def _rules(match: re.Match[str]) -> list[str]:
    return [name.strip() for name in match[1].split(",")]


def is_ignored(review: Review, place: Place, names: Collection[str]) -> bool:
    """Whether a comment on a finding's lines, or just above them, names its rule."""
    lines = review.head.lines(place.path)
    first = min(place.line, len(lines))
    while first > 1 and lines[first - 2].lstrip().startswith(LEADS_IN):
        first -= 1
    comments = filter(None, map(COMMENT.search, lines[first - 1 : place.end_line]))
    return any(name in names for comment in comments for name in _rules(comment))


def added_ignores(review: Review) -> Iterator[Ignore]:
    for file in review.files:
        if not file.new_path or not file.hunks or b"moss-review:" not in review.head.unmasked(file.new_path):
            continue
        before = review.base.lines(file.old_path or "")
        moved = {found[0].strip() for line in file.removed_lines() if (found := COMMENT.search(before[line - 1]))}
        for line in sorted(file.added_lines()):
            if (found := COMMENT.search(review.head.lines(file.new_path)[line - 1])) and found[0].strip() not in moved:
                reason = found[2].removesuffix("-->").removesuffix("*/").strip()
                yield from (Ignore(file.new_path, line, name, reason) for name in _rules(found))
