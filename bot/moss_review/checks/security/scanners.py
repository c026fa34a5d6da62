from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.checks.security._relevance import by_purpose
from moss_review.checks.security._scans import Scans
from moss_review.model.claims import Claim
from moss_review.model.report import Severity


@rule("bandit", Severity.WARNING, prepare=lambda review: review.derived(Scans).start("bandit"))
def bandit(review: Review) -> Iterator[Claim]:
    """bandit finds a risky call in Python code that base did not have, as in `bandit/B602`.

    A flaw that was only moved, renamed or reformatted is not new. A call that is given only constants and checked
    values is not reported. Unpickling, unescaped markup, a shell command that is handed over whole, and anything in an
    example, a migration or the project's own scripts are suggestions. `# nosec` and `.bandit` have no effect.

    Weak signs are shown only if `levels` or `--only` names their test: a hash that guards no credential, a certificate
    check that an option turns off, a call whose callers all pass harmless values, and calls in tests are among them.

    bandit judges one call at a time and cannot tell where its arguments come from; `tainted-flow` does that.
    Code with syntax newer than the Python that runs the review is read by ruff's copies of the same tests.
    """
    return (by_purpose(review.head, claim) for claim in review.derived(Scans).report("bandit"))


@rule("semgrep", Severity.WARNING, prepare=lambda review: review.derived(Scans).start("semgrep"))
def semgrep(review: Review) -> Iterator[Claim]:
    """A semgrep rule matches code that base did not have, as in `semgrep/python-unverified-jwt`.

    The built-in rules cover what bandit lacks in Python, the commonest flaws in JavaScript, TypeScript, Go and
    Java, and script injection in GitHub workflows. The `semgrep-rules` setting adds a team's own. What counts
    as new, and how grave it is, is judged as for `bandit`. `nosemgrep` and `.semgrepignore` have no effect.

    These rules follow a value within one function only. A hash that guards no credential is a weak sign here too.
    """
    return (by_purpose(review.head, claim) for claim in review.derived(Scans).report("semgrep"))
