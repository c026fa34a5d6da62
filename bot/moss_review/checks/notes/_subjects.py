"""The notes that a review goes by, and what became of their subjects."""

from collections.abc import Iterator

from moss_review.change.notes import NOTES_PATH, Note, exists, names_path, names_symbol, read_notes
from moss_review.change.review import Review
from moss_review.model.errors import ReviewError
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Severity

LONGEST_TEXT = 500


def trusted_notes(review: Review) -> list[Note]:
    try:
        return read_notes(review.trusted)
    except ReviewError as error:
        if review.head.blobs.get(NOTES_PATH) == review.trusted.blobs[NOTES_PATH] or notes_in_head(review) is None:
            raise
        # The change that mends the file must be able to pass.
        review.skip("", f"The notes were not applied. {error}")
        return []


def notes_in_head(review: Review) -> list[Note] | None:
    try:
        return read_notes(review.head)
    except ReviewError as error:
        if review.head.blobs[NOTES_PATH] != review.trusted.blobs.get(NOTES_PATH):
            review.skip(NOTES_PATH, str(error))
        return None


def lost_subjects(review: Review) -> dict[str, tuple[Place, str]]:
    """For each mention that the change left naming nothing: where its subject was, and its new name if it has one."""
    mentions = {mention for note in review.derived(trusted_notes) for mention in note.mentions}
    departures = {mention: found for mention in mentions if (found := next(_departures(review, mention), None))}
    return {mention: found for mention, found in departures.items() if not exists(review.head, mention)}


def _departures(review: Review, mention: str) -> Iterator[tuple[Place, str]]:
    for change in review.changes:
        if change.old and change.kind in ("removed", "moved") and names_symbol(mention, change.old):
            yield Place.of(change.old, in_base=True), change.new.address if change.new else ""
    for file in review.touched_files:
        if file.old_path and file.old_path != file.new_path and names_path(mention, file.old_path):
            yield Place(file.old_path, 1, 1, in_base=True), file.new_path or ""


def severity_of(note: Note) -> Severity:
    return Severity.WARNING if note.sentiment < 0 else Severity.SUGGESTION


def quoted(note: Note) -> str:
    return code(note.text, LONGEST_TEXT)
