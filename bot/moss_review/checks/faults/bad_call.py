from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._site import Site
from moss_review.checks.faults._witnesses import testimony
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.prose import code
from moss_review.model.report import Severity

SHAPE_CODES = """unknown-argument missing-argument too-many-positional-arguments parameter-already-assigned
    positional-only-parameter-as-kwarg no-matching-overload""".split()
FORMAT_FAULTS = {
    "F501": "This `%` template is malformed",
    "F502": "This `%` template has named placeholders, but is given a sequence",
    "F503": "This `%` template has plain placeholders, but is given a mapping",
    "F505": "This `%` template has a placeholder that is given no value",
    "F506": "This `%` template mixes named and plain placeholders",
    "F507": "This `%` template is not given one value for each placeholder",
    "F508": "A `*` in a `%` template needs a sequence of values",
    "F509": "This `%` template has a placeholder that does not exist",
    "F521": "This template is malformed, so `format` fails",
    "F524": "This template has a placeholder for which `format` is given no value",
    "F525": "This template mixes numbered and unnumbered placeholders",
}
LOGGING_FAULTS = {"PLE1205": "more values than placeholders", "PLE1206": "more placeholders than values"}


@rule("bad-call", Severity.CRITICAL)
def bad_call(review: Review) -> Iterator[Claim]:
    """A call is given arguments that it cannot take.

    It covers the standard library's signatures, text where bytes are needed and the reverse, a class or an uncalled
    function in place of a plain value, and templates for `%`, `format` and `logging` whose values do not match. It is
    a warning where the types are only declared, and for `logging`, which loses the message and goes on.

    Other mismatches of type are left to a type checker, since most of them run well.
    """
    yield from testimony(review, "ruff", FORMAT_FAULTS, _format)
    yield from testimony(review, "ruff", LOGGING_FAULTS, _logging)
    yield from testimony(review, "ty", [*SHAPE_CODES, "invalid-argument-type"], _arguments)


def _format(site: Site) -> Claim | None:
    if site.expects("TypeError", "ValueError", "KeyError", "IndexError"):
        return None
    names = site.diagnostic.message.rpartition(": ")[2] if site.diagnostic.code in ("F505", "F524") else ""
    message = FORMAT_FAULTS[site.diagnostic.code] + (f": {code(names)}." if names else ".")
    return site.claim(message, "format", is_certain=not site.head.is_test(site.file.path))


def _logging(site: Site) -> Claim | None:
    from moss_review.flow import tree

    call = next((node for node in site.around if isinstance(node, tree.CallExpr)), None)
    if not site.flow or not call or site.head.is_test(site.file.path):
        return None
    # Other loggers fill in `{}`, or take any values.
    template = next((each.value for each in call.arguments if isinstance(each, tree.TextExpr)), "")
    is_other_style = "{" in template or not site.flow.qualified_name(call).startswith("logging.")
    if site.diagnostic.code == "PLE1205" and is_other_style:
        return None
    message = f"This message has {LOGGING_FAULTS[site.diagnostic.code]}, so `logging` prints an error in its place."
    return site.claim(message, "format")


def _arguments(site: Site) -> Claim | None:
    from moss_review.checks.faults._arguments import shape_claim, type_claim

    if site.expects("TypeError"):
        return None
    return type_claim(site) if site.diagnostic.code == "invalid-argument-type" else shape_claim(site)
