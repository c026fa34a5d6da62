"""What a rule says, before the driver makes a finding of it."""

from collections.abc import Sequence

from msgspec import Struct

from moss_review.model.links import Place
from moss_review.model.report import Confidence, Evidence, Fix, Severity


class Claim(Struct, frozen=True):
    """A finding as a rule states it. Levels, ignores and fingerprints are applied to it afterwards."""

    place: Place
    symbol: str
    message: str
    evidence: Sequence[Evidence] = ()
    cause: str = ""
    """A heading that claims with one cause share."""
    severity: Severity | None = None
    """Where it differs from the rule's."""
    variant: str = ""
    """Follows the rule's name after a slash, as in `bandit/B602`."""
    identity: str = ""
    """What the fingerprint rests on, in place of the text of the first line."""
    remedy: str = ""
    fix: Fix | None = None
    cwe: str = ""
    owasp: str = ""
    ignorable: bool = True
    """Whether an inline comment may silence it."""
    language: str = ""
    """The language that it is about, where that is not its file's, as with SQL in a string."""
    confidence: Confidence | None = None
    """Where it differs from the rule's. Doubt lowers the severity: see `Rule.weigh`."""
    on_request: bool = False
    """Whether it is too seldom useful to show, unless `levels` or `--only` names its variant."""
    fault: str = ""
    """What is wrong, in words that do not depend on who found it, such as `undefined:total` or `CWE-89`.

    Claims of several rules with the same fault on a shared line are one finding.
    """
