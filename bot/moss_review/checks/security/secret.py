from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.checks.security._alerts import symbol_at
from moss_review.checks.security._credentials import Credential, credentials_in
from moss_review.checks.security._weaknesses import CREDENTIAL, cwe_name, fault_name, owasp_name
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.report import Severity
from moss_review.model.secrets import PASSWORD, PRIVATE_KEY


@rule("secret", Severity.CRITICAL)
def secret(review: Review) -> Iterator[Claim]:
    """An added line, in a file of any kind or size, holds a provider's token, a private key or a server's password.

    Anyone who can read the repository can use it, and deleting the line leaves it in the history. The value
    is blanked out of every report and of the cache. In tests this is a warning, once for each value. A private key
    there is a suggestion, since most are made for the tests.

    It stays quiet for a placeholder, and for a credential that the change only moved. A password counts only
    in a connection address or string, and not for a local or example server. It cannot see a token that is encoded
    or split up. It reads head, not each commit.
    """
    said_in_tests: set[bytes] = set()
    for diff in review.files:
        path = diff.new_path
        if not path or review.head.blobs.get(path) == review.base.blobs.get(diff.old_path or ""):
            continue
        in_head = credentials_in(review.head, path)
        if not in_head:
            continue
        in_base = credentials_in(review.base, diff.old_path or "")
        for found in _only_here(in_head, review.added_lines(path), in_base):
            if found.digests <= review.derived(_removed):
                continue
            severity = Severity.CRITICAL
            if review.head.is_test(path):
                # Recorded traffic repeats one key hundreds of times, and it is revoked only once.
                if found.digests <= said_in_tests:
                    continue
                said_in_tests |= found.digests
                severity = Severity.SUGGESTION if found.kind == PRIVATE_KEY else Severity.WARNING
            place = Place(path, found.lines[0], found.lines[-1])
            kind = "server's password" if found.kind == PASSWORD else found.kind
            yield Claim(
                place,
                symbol_at(review, place),
                f"This adds {'an' if kind[0] in 'AOn' else 'a'} {kind} to the repository.",
                severity=severity,
                remedy="Revoke it, since it stays in the history, and read its successor from a secret store.",
                cwe=cwe_name(CREDENTIAL),
                owasp=owasp_name(CREDENTIAL),
                fault=fault_name(CREDENTIAL),
            )


def _only_here(found: list[Credential], changed_lines: set[int], other_side: list[Credential]) -> list[Credential]:
    """Those on changed lines. A large or binary file has no such lines, so the values are compared too."""
    known = {digest for each in other_side for digest in each.digests}
    return [each for each in found if not changed_lines.isdisjoint(each.lines) or not each.digests <= known]


def _removed(review: Review) -> set[bytes]:
    removed: set[bytes] = set()
    for diff in review.diff.files:
        if in_base := credentials_in(review.base, diff.old_path or ""):
            in_head = credentials_in(review.head, diff.new_path or "")
            for found in _only_here(in_base, diff.removed_lines(), in_head):
                removed |= found.digests
    return removed
