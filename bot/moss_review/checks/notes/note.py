from collections.abc import Iterator

from moss_review.change.notes import NOTES_PATH, names_path, names_symbol
from moss_review.change.review import Review
from moss_review.checks.notes._subjects import lost_subjects, quoted, severity_of, trusted_notes
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity


@rule("note", Severity.SUGGESTION)
def note(review: Review) -> Iterator[Claim]:
    """The team keeps a note in `docs/notes.toml` about code that the change edits.

    A note with a negative sentiment is a warning. It shows once, at the first of its subjects that changed.
    A note on a class also shows for its members.

    A symbol whose layout, comments or variable names alone changed brings up no note. Nor do its callers.
    """
    lost = review.derived(lost_subjects)
    for each in review.derived(trusted_notes):
        subjects = [subject for mention in each.mentions if mention not in lost for subject in _edited(review, mention)]
        for mention, place, symbol in subjects[:1]:
            commit = "" if review.trusted.blobs[NOTES_PATH] == review.head.blobs.get(NOTES_PATH) else review.trusted.id
            yield Claim(
                place,
                symbol,
                f"The team has a note on {code(mention)}: {quoted(each)}",
                [Evidence(NOTES_PATH, each.line, "the note", commit)],
                severity=severity_of(each),
                identity=each.text,
            )


def _edited(review: Review, mention: str) -> Iterator[tuple[str, Place, str]]:
    for change in review.changes:
        sides = [symbol for symbol in (change.new, change.old) if symbol]
        subjects = (subject for symbol in sides for subject in (symbol, *symbol.enclosing()))
        if change.kind != "cosmetic" and any(names_symbol(mention, subject) for subject in subjects):
            yield mention, Place.of(change.symbol, in_base=not change.new), change.symbol.qualified
    for file in review.touched_files:
        if file.path != NOTES_PATH and any(
            names_path(mention, path) for path in (file.old_path, file.new_path) if path
        ):
            line = max(1, file.hunks[0].new_start) if file.hunks else 1
            changed = (
                each.symbol.qualified
                for each in review.changes
                if each.symbol.path == file.path and line in each.symbol.lines
            )
            yield mention, Place(file.path, line, line, in_base=not file.new_path), ["", *changed][-1]
