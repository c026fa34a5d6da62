import re
from bisect import bisect_left
from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.checks.security._alerts import symbol_at
from moss_review.checks.security._weaknesses import CREDENTIAL, cwe_name, fault_name, owasp_name
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.report import Severity
from moss_review.model.secrets import Secret, find_secrets


@rule("secret", Severity.CRITICAL)
def secret(review: Review) -> Iterator[Claim]:
    """An added line, in a file of any kind, holds a provider's token or a private key.

    Anyone who can read the repository can use it, and deleting the line leaves it in the history. The value
    is blanked out of every report and of the cache. In tests this is a warning.

    It stays quiet for a placeholder, and for a credential that the change only moved. It knows formats, so it
    cannot see a plain password, or a token that is encoded or split up. It reads head, not each commit.
    """
    for path in (diff.new_path for diff in review.files if diff.new_path and diff.hunks):
        for found, lines, values in _located(review.head.text(path)):
            if found.is_placeholder or review.added_lines(path).isdisjoint(lines):
                continue
            if values <= review.derived(_removed_values):
                continue
            place = Place(path, lines[0], lines[-1])
            severity = Severity.WARNING if review.head.is_test(path) else Severity.CRITICAL
            yield Claim(
                place,
                symbol_at(review, place),
                f"This adds {'an' if found.kind[0] in 'AOn' else 'a'} {found.kind} to the repository.",
                severity=severity,
                remedy="Revoke it, since it stays in the history, and read its successor from a secret store.",
                cwe=cwe_name(CREDENTIAL),
                owasp=owasp_name(CREDENTIAL),
                fault=fault_name(CREDENTIAL),
            )


def _located(text: str) -> Iterator[tuple[Secret, list[int], set[str]]]:
    """Each credential, with its lines and what stands on them."""
    secrets = list(find_secrets(text))
    line_ends = [end.start() for end in re.finditer("\n", text)] if secrets else []
    for found in secrets:
        lines = [bisect_left(line_ends, start) + 1 for start, _ in found.spans]
        yield found, lines, {text[start:end] for start, end in found.spans}


def _removed_values(review: Review) -> set[str]:
    removed: set[str] = set()
    for diff in review.diff.files:
        removed_lines = diff.removed_lines()
        for _, lines, values in _located(review.base.text(diff.old_path or "")):
            if not removed_lines.isdisjoint(lines):
                removed |= values
    return removed
