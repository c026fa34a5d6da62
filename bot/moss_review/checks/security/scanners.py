from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.checks.security._scans import Scans
from moss_review.model.claims import Claim
from moss_review.model.report import Severity


@rule("bandit", Severity.WARNING, prepare=lambda review: review.derived(Scans).start("bandit"))
def bandit(review: Review) -> Iterator[Claim]:
    """bandit finds a risky call in Python code that base did not have, as in `bandit/B602`.

    A flaw that was only moved, renamed or reformatted is not new. A call that is given only constants and
    checked values is not reported, and one whose callers all pass such values is a suggestion. In tests a
    warning becomes a suggestion. `# nosec` and `.bandit` have no effect.

    bandit judges one call at a time and cannot tell where its arguments come from; `tainted-flow` does that.
    Code with syntax newer than the Python that runs the review is read by ruff's copies of the same tests.
    """
    return review.derived(Scans).report("bandit")


@rule("semgrep", Severity.WARNING, prepare=lambda review: review.derived(Scans).start("semgrep"))
def semgrep(review: Review) -> Iterator[Claim]:
    """A semgrep rule matches code that base did not have, as in `semgrep/python-unverified-jwt`.

    The built-in rules cover what bandit lacks in Python, the commonest flaws in JavaScript, TypeScript, Go and
    Java, and script injection in GitHub workflows. The `semgrep-rules` setting adds a team's own. What counts
    as new, and how grave it is, is judged as for `bandit`. `nosemgrep` and `.semgrepignore` have no effect.

    These rules follow a value within one function only.
    """
    return review.derived(Scans).report("semgrep")
