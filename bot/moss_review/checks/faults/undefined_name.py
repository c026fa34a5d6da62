from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._site import Site
from moss_review.checks.faults._witnesses import testimony
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.report import Severity


@rule("undefined-name", Severity.CRITICAL)
def undefined_name(review: Review) -> Iterator[Claim]:
    """Code reads a name that nothing defines, or a local variable that is not assigned yet.

    It offers the nearest name, or the import that the rest of the repository uses. It is a warning if only some
    paths leave the variable unassigned, if only a type checker reads the name, and in code that another program may
    run with names of its own, such as a notebook or a file of settings.

    It stays quiet where the code expects `NameError`, a star import may bring the name, or other files already count
    on its being injected. A loop is taken to run, and a chain of `elif` to cover every case.
    """
    yield from testimony(review, "ruff", ["F821", "F823"], _undefined)
    yield from testimony(review, "ty", ["unresolved-reference"], _undefined)
    yield from testimony(review, "ty", ["possibly-unresolved-reference"], _unassigned)


def _undefined(site: Site) -> Claim | None:
    from moss_review.checks.faults._names import undefined_claim

    return undefined_claim(site)


def _unassigned(site: Site) -> Claim | None:
    from moss_review.checks.faults._unassigned import unassigned_claim

    return unassigned_claim(site)
