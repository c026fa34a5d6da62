from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._members import new_mistakes
from moss_review.checks.faults._site import Site
from moss_review.checks.faults._witnesses import testimony
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.report import Severity


@rule("missing-attribute", Severity.CRITICAL)
def missing_attribute(review: Review) -> Iterator[Claim]:
    """Code reads a member that the module, class or object does not have, or assigns a property with no setter.

    It is critical for a module, for `self`, and for a value whose type the code itself shows. Where the type is only
    declared, or the class has a library base, it is a warning. It offers the nearest member.

    It stays quiet if a subclass or a mixin has the member, if anything assigns it from outside, and where the code
    checks with `hasattr` or expects `AttributeError`. It knows the standard library, but no other.
    """
    yield from new_mistakes(review)
    yield from testimony(review, "ty", ["missing-attribute", "missing-union-attribute"], _witnessed)


def _witnessed(site: Site) -> Claim | None:
    from moss_review.checks.faults._library_members import witnessed_claim

    return witnessed_claim(site)
