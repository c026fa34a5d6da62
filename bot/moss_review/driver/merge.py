"""The conflict that git cannot see: code that each branch gets right, and their merge does not."""

from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.model.report import Evidence, Finding

EXPLANATION = "Git merges the two branches cleanly, but the target branch has changed since this one forked."


def only_in_merge(review: Review, merge: Review, known: list[Finding], found: list[Finding]) -> list[Finding]:
    """The findings of the merge that the change alone does not have, placed in a commit that can be linked."""
    # Findings count stored lines.
    review, merge = review.stored, merge.stored
    seen = {finding.fingerprint for finding in known}
    # Git shows these conflicts itself, and the merge that we see lacks the change's side of them.
    conflicted = {skipped.path for skipped in merge.diff.skipped}
    fresh = []
    for finding in found:
        paths = {finding.path, *(evidence.path for evidence in finding.evidence)}
        if finding.fingerprint in seen or paths & conflicted or (conflicted and not finding.evidence):
            continue
        path, line, commit = _relocate(review, merge, finding.path, finding.line)
        side = "is on the target branch" if commit else "is in this change"
        fresh.append(
            replace(
                finding,
                path=path,
                line=line,
                end_line=line + finding.end_line - finding.line,
                commit=commit,
                message=f"After the merge, {finding.message} This code {side}.",
                cause=finding.cause and f"After the merge with the target branch, {finding.cause}",
                evidence=[_relocate_evidence(review, merge, evidence) for evidence in finding.evidence],
                remedy=f"{EXPLANATION} Rebase on it and mend this there.",
                fix=None,
            )
        )
    return fresh


def _relocate_evidence(review: Review, merge: Review, evidence: Evidence) -> Evidence:
    if evidence.commit:
        return evidence
    path, line, commit = _relocate(review, merge, evidence.path, evidence.line)
    return replace(evidence, path=path, line=line, commit=commit)


def _relocate(review: Review, merge: Review, path: str, line: int) -> tuple[str, int, str]:
    """A line of the merge as a line of head, if the change wrote it, or else of the target branch."""
    if line in merge.added_lines(path):
        text = merge.head.lines(path)[line - 1]
        twins = [own for own in review.added_lines(path) if review.head.lines(path)[own - 1] == text]
        return path, min(twins, key=lambda own: (abs(own - line), own), default=line), ""
    diff = next((file for file in merge.diff.files if file.new_path == path), None)
    return merge.old_path(path) or path, diff.reversed().line_in_head(line) if diff else line, merge.base.id
