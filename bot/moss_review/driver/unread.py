"""Lists the files that the review could not read, so that none passes in silence."""

from msgspec.structs import replace

from moss_review.change.files import holds_bundle
from moss_review.change.review import Review
from moss_review.index.index import BINARY, LARGEST_PARSED, MINIFIED, OTHER_LANGUAGE
from moss_review.index.words import is_binary
from moss_review.languages.registry import LANGUAGES, OUTLINED, OUTLINED_SUFFIXES, is_source, language_name
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code as quoted
from moss_review.model.report import FileDiff, Skipped
from moss_review.model.settings import matches

ONLY_OUTLINED = "only outlined: callers, tests and dead code are not checked in its language"
NEEDS_EXTRA = "its language needs the `languages` extra: install moss-review again with it"
REMEDY = "Mend that or, if nobody writes it by hand, list it in the `generated` setting on the target branch."


def list_unread(review: Review) -> list[str]:
    """Returns an error for each file that the change puts out of our reach, since it may hide a failure."""
    errors = []
    review.skipped = [
        replace(each, changed_source=each.changed_source or is_source(each.path)) for each in review.skipped
    ]
    blamed = {finding.path for finding in review.findings if finding.rule == "syntax-error"}
    unparsable = set(filter(is_source, blamed))
    for file in review.files:
        path, code = file.path, review.head if file.new_path else review.base
        source = code.source(path) if is_source(path) else None
        if reason := code.unread.get(path):
            review.skip(path, reason, changed_source=True)
            if _is_made_unreadable(review, file, reason):
                errors.append(f"{quoted(path)} could not be reviewed: {reason}. {REMEDY}")
        elif reason := review.base.unread.get(file.old_path or ""):
            review.skip(path, f"before the change: {reason}", changed_source=True)
        elif file.new_path and path in unparsable:
            review.skip(path, "it has a syntax error, so it was read only in part", changed_source=True)
        elif source and file.new_path and source.language in OUTLINED:
            # It happens in every change to such a project, so it stays out of the headline.
            line = _damage_in_change(review, path, source.facts.damaged)
            review.skip(
                path, ONLY_OUTLINED + (f", and the parser does not know the syntax at line {line}" if line else "")
            )
        elif source and file.new_path and (damaged := _damage_in_change(review, path, source.facts.damaged)):
            line = code.stored_line(path, damaged)
            reason = f"line {line} has syntax that the parser does not know, so it was read only in part"
            review.skip(path, reason, changed_source=True)
        elif not file.new_path or path not in code.paths or source:
            continue
        elif code.size(path) > LARGEST_PARSED:
            review.skip(path, "larger than 1 MB", changed_source=is_source(path))
        elif not file.hunks and file.old_path in (path, None) and is_binary(code.unmasked(path)):
            review.skip(path, "binary")
        elif is_source(path) and not language_name(path):
            has_extra = path.rpartition(".")[2] in OUTLINED_SUFFIXES
            review.skip(path, NEEDS_EXTRA if has_extra else OTHER_LANGUAGE, changed_source=True)
        elif code.unmasked(path).startswith(b"#!/"):
            review.skip(path, "a script whose name does not tell its language", changed_source=True)
    for path, reason in list(review.head.unread.items()):
        # An untouched bundle holds most short words, and nobody expects it to be reviewed.
        if reason != MINIFIED and not any(skipped.path == path for skipped in review.skipped):
            review.skip(path, reason)
            if _may_be_broken(review, path):
                unchecked = f"{quoted(path)} names code that the change reshapes, and its calls were not checked"
                review.skipped.append(Skipped("", unchecked, step="callers"))
    return errors


def _may_be_broken(review: Review, path: str) -> bool:
    """Whether a hand-written file that we cannot read may use something that is gone or called differently."""
    if review.head.is_generated(path):
        return False
    reshaped = (
        each.old for each in review.changes if each.old and (not each.new or each.moved or each.signature_changed)
    )
    return any(path in review.head.containing(symbol.name) for symbol in reshaped)


def _is_made_unreadable(review: Review, file: FileDiff, reason: str) -> bool:
    path, head = file.path, review.head
    if not file.new_path or matches(review.settings.generated, path):
        return False
    if file.old_path and language_name(file.old_path) and is_source(file.old_path):
        return review.base.source(file.old_path) is not None and not review.base.is_generated(file.old_path)
    # A new file may be no program at all: a bundle, a test's odd input, or a video whose name ends in `.ts`.
    if language_name(path) not in LANGUAGES or reason in (MINIFIED, OTHER_LANGUAGE):
        return False
    if head.is_test(path) or is_kind(path, PathKind.NOT_OURS) or holds_bundle(head, path):
        return False
    return reason != BINARY or "\N{REPLACEMENT CHARACTER}" not in head.text(path)


def _damage_in_change(review: Review, path: str, damaged: list[tuple[int, int]]) -> int | None:
    """The first line of unknown syntax that lies in changed code."""
    if not damaged:
        return None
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
