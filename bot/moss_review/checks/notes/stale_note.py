from collections.abc import Iterator

from moss_review.change.notes import NOTES_PATH
from moss_review.change.review import Review
from moss_review.checks.notes._subjects import lost_subjects, notes_in_head, quoted, severity_of, trusted_notes
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity


@rule("stale-note", Severity.SUGGESTION)
def stale_note(review: Review) -> Iterator[Claim]:
    """The change removed, renamed or moved the subject of a note, and left the note as it was.

    Such a note never shows again, though what it says may still hold. One with a negative sentiment is a warning.

    It stays quiet while anything else answers to the mention. `moss-review health` lists the notes that were
    stale already.
    """
    lost, in_head = review.derived(lost_subjects), notes_in_head(review)
    is_edited = in_head is not None and any(NOTES_PATH in (file.old_path, file.new_path) for file in review.diff.files)
    for note in review.derived(trusted_notes):
        for mention in (mention for mention in note.mentions if mention in lost):
            was, successor = lost[mention]
            holders = [each for each in in_head or () if mention in each.mentions]
            line = next((each.line for each in holders if each.text == note.text), holders[0].line if holders else None)
            if line is None and is_edited:
                continue
            fate = f"is now {code(successor)}" if successor else "this change removed"
            yield Claim(
                # A note that the target branch gained after the fork has no line in head.
                Place(NOTES_PATH, line, line) if line else was,
                mention.rpartition("::")[2],
                f"A note mentions {code(mention)}, which {fate}: {quoted(note)}",
                [Evidence(was.path, was.line, "where its subject was", review.base.id)],
                severity=severity_of(note),
                identity=note.text,
                remedy="Update the note's `mentions`, or delete the note.",
            )
