"""Lists the files that the review could not read, so that none passes in silence."""

from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.index.index import LARGEST_PARSED
from moss_review.index.words import is_binary
from moss_review.languages.registry import OUTLINED, OUTLINED_SUFFIXES, is_source, language_name

ONLY_OUTLINED = "only outlined: callers, tests and dead code are not checked in its language"
NEEDS_EXTRA = "its language needs the `languages` extra: install moss-review again with it"


def list_unread(review: Review) -> None:
    review.skipped = [
        replace(each, changed_source=each.changed_source or is_source(each.path)) for each in review.skipped
    ]
    for file in review.files:
        path, code = file.path, review.head if file.new_path else review.base
        source = code.source(path) if is_source(path) else None
        if reason := code.unread.get(path):
            review.skip(path, reason, changed_source=True)
        elif reason := review.base.unread.get(file.old_path or ""):
            review.skip(path, f"before the change: {reason}", changed_source=True)
        elif source and file.new_path and source.language in OUTLINED:
            # It happens in every change to such a project, so it stays out of the headline.
            line = _damage_in_change(review, path, source.facts.damaged)
            review.skip(
                path, ONLY_OUTLINED + (f", and the parser does not know the syntax at line {line}" if line else "")
            )
        elif source and file.new_path and (damaged := _damage_in_change(review, path, source.facts.damaged)):
            review.skip(
                path,
                f"line {damaged} has syntax that the parser does not know, so it was read only in part",
                changed_source=True,
            )
        elif not file.new_path or path not in code.paths or source:
            continue
        elif code.size(path) > LARGEST_PARSED:
            review.skip(path, "larger than 1 MB", changed_source=is_source(path))
        elif not file.hunks and file.old_path in (path, None) and is_binary(code.read(path)):
            review.skip(path, "binary")
        elif is_source(path) and not language_name(path):
            has_extra = path.rpartition(".")[2] in OUTLINED_SUFFIXES
            review.skip(path, NEEDS_EXTRA if has_extra else "its language is not analysed", changed_source=True)
        elif code.read(path).startswith(b"#!/"):
            review.skip(path, "a script whose name does not tell its language", changed_source=True)
    for path, reason in review.head.unread.items():
        if not any(skipped.path == path for skipped in review.skipped):
            review.skip(path, reason)


def _damage_in_change(review: Review, path: str, damaged: list[tuple[int, int]]) -> int | None:
    """The first line of unknown syntax that lies in changed code."""
    spans = [
        change.new.lines for change in review.changes if change.new and change.new.path == path and change.new.parent
    ]
    added = review.added_lines(path)
    return next(
        (
            first
            for first, last in sorted(damaged)
            if not added.isdisjoint(range(first, last + 1)) or any(first in span for span in spans)
        ),
        None,
    )
