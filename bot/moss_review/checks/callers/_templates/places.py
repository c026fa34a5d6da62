"""Where in a template a finding points, and its one-click fix."""

import re

from moss_review.change.review import Review
from moss_review.frameworks.templates.reading.outlines import Outlines
from moss_review.model.links import Place
from moss_review.model.report import Fix

LONGEST_TAG = 20


def changed_templates(review: Review) -> list[str]:
    paths = [file.new_path for file in review.files if file.new_path and not file.new_path.endswith(".py")]
    return [path for path in paths if review.head.derived(Outlines).is_template(path)]


def place_of(review: Review, path: str, line: int, name: str) -> Place:
    """A Jinja expression may go on for several lines after the one that it starts on."""
    lines = review.head.lines(path)[line - 1 : line - 1 + LONGEST_TAG]
    line = next((number for number, text in enumerate(lines, line) if name in text), line)
    return Place(path, line, line)


def renaming(review: Review, place: Place, old: str, new: str, *, uses: int = 1, after: str = "") -> Fix | None:
    """Certain only if the line has the name just as often as it has broken uses of it. `after` is a pattern."""
    text = review.head.lines(place.path)[place.line - 1]
    mended, count = re.subn(rf"({after})(?<![\w-]){re.escape(old)}(?![\w-])", lambda found: found[1] + new, text)
    return Fix(mended) if count == uses else None
