"""Decides which changed files are reviewed, and with which hunks."""

from collections.abc import Iterator

from moss_review.change.line_diff import hunks_between
from moss_review.index.documents import is_document
from moss_review.index.index import LARGEST_EDITED, LARGEST_PARSED, is_bundle
from moss_review.index.words import is_binary
from moss_review.languages.registry import is_source, language_name
from moss_review.model.diff import Diff
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.report import FileDiff
from moss_review.model.settings import Settings, matches
from moss_review.resolve.codebase import Codebase


def is_reviewed(settings: Settings, file: FileDiff) -> bool:
    """A file that is moved into an ignored folder still is."""
    return not all(matches(settings.ignore, path) for path in (file.old_path, file.new_path) if path)


def files_as_read(diff: Diff, base: Codebase, head: Codebase) -> Iterator[FileDiff]:
    """Git's account of the change, corrected for what git cannot know."""
    for file in diff.files:
        old_path, new_path = file.old_path, file.new_path
        if not is_reviewed(head.settings, file):
            yield file
        elif old_path and new_path and matches(head.settings.ignore, old_path):
            # Nobody has reviewed it, so all of it is new.
            yield _compared(base, head, old_path, None)
            yield _compared(base, head, None, new_path)
        elif is_document(base.blobs.get(old_path or "", "")) or is_document(head.blobs.get(new_path or "", "")):
            compared = _compared(base, head, old_path, new_path)
            if compared.hunks or old_path != new_path or head.document(file.path).unread:
                yield compared
        elif not file.hunks and _is_too_large_for_git(base, head, file):
            yield _compared(base, head, old_path, new_path)
        else:
            yield file


def is_worth_any_size(base: Codebase, head: Codebase, file: FileDiff) -> bool:
    """Whether a changed file is read even if it is large or looks minified, so that padding hides nothing."""
    sides = [(code, path) for code, path in ((base, file.old_path), (head, file.new_path)) if path]
    if all(holds_bundle(code, path) for code, path in sides):
        return False
    return not (file.old_path and base.size(file.old_path) > LARGEST_PARSED and base.is_generated(file.old_path))


def holds_bundle(code: Codebase, path: str) -> bool:
    name = language_name(path)
    return bool(name and is_bundle(name, code.unmasked(path)))


def _is_too_large_for_git(base: Codebase, head: Codebase, file: FileDiff) -> bool:
    if not is_source(file.path) and not is_kind(file.path, PathKind.TOOLING):
        return False
    if base.blobs.get(file.old_path or "") == head.blobs.get(file.new_path or ""):
        return False
    largest = max(code.size(path) for code, path in ((base, file.old_path), (head, file.new_path)) if path)
    return LARGEST_PARSED < largest <= LARGEST_EDITED and is_worth_any_size(base, head, file)


def _compared(base: Codebase, head: Codebase, old_path: str | None, new_path: str | None) -> FileDiff:
    return FileDiff(old_path, new_path, hunks_between(_lines(base, old_path), _lines(head, new_path)))


def _lines(code: Codebase, path: str | None) -> list[str]:
    return code.lines(path) if path and code.read(path) and not is_binary(code.read(path)) else []
