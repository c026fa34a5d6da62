from collections.abc import Iterator

from moss_review.analysis.review import Review
from moss_review.checks.rule import Claim, Place, rule
from moss_review.checks.security._ledger import Ledger, symbol_at
from moss_review.checks.security._weaknesses import CREDENTIAL, cwe_name, owasp_name
from moss_review.model.report import Severity
from moss_review.model.secrets import find_secrets


@rule("secret", Severity.CRITICAL)
def secret(review: Review) -> Iterator[Claim]:
    """An added line, in a file of any kind, holds a provider's token or a private key.

    Anyone who can read the repository can use it, and deleting the line leaves it in the history. The value
    is blanked out of every report and of the cache. In tests this is a warning.

    It stays quiet for a placeholder, and for a credential that the change only moved. It knows formats, so it
    cannot see a plain password, or a token that is encoded or split up. It reads head, not each commit.
    """
    ledger = review.derived(Ledger)
    for path in (diff.new_path for diff in review.files if diff.new_path and diff.hunks):
        text = review.head.text(path)
        for found in find_secrets(text):
            first, last = (text.count("\n", 0, offset) + 1 for offset in (found.spans[0][0], found.spans[-1][1]))
            if found.is_placeholder or review.added_lines(path).isdisjoint(range(first, last + 1)):
                continue
            if review.derived(_former_values).issuperset(text[start:end] for start, end in found.spans):
                continue
            place = Place(path, first, last)
            severity = Severity.WARNING if review.head.is_test(path) else Severity.CRITICAL
            ledger.enter("secret", place, CREDENTIAL, severity)
            yield Claim(
                place,
                symbol_at(review, place),
                f"This adds {'an' if found.kind[0] in 'AOn' else 'a'} {found.kind} to the repository.",
                severity=severity,
                remedy="Revoke it, since it stays in the history, and read its successor from a secret store.",
                cwe=cwe_name(CREDENTIAL),
                owasp=owasp_name(CREDENTIAL),
            )


def _former_values(review: Review) -> set[str]:
    """Those on the lines that the change removed."""
    values = set()
    for diff in review.diff.files:
        text, removed = review.base.text(diff.old_path or ""), diff.removed_lines()
        for found in find_secrets(text):
            if any(text.count("\n", 0, start) + 1 in removed for start, _ in found.spans):
                values |= {text[start:end] for start, end in found.spans}
    return values
