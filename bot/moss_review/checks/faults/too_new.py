import re
import sys
from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._site import Site
from moss_review.checks.faults._types import is_plain, is_standard
from moss_review.checks.faults._witnesses import SYNTAX, testimony
from moss_review.checks.rule import rule
from moss_review.model.checking import NEWEST_PYTHON
from moss_review.model.claims import Claim
from moss_review.model.facts import Role
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code
from moss_review.model.report import Severity

CODES = """import-not-found missing-module-member missing-attribute unknown-argument no-matching-overload
    unsupported-operator unresolved-reference""".split()
NEWER_MODULES = ("annotationlib", "compression")
"""Not yet in the standard library of the oldest Python that runs us."""
NEWER_BUILTINS = ("aiter", "anext", "ExceptionGroup", "BaseExceptionGroup", "EncodingWarning")


@rule("too-new", Severity.WARNING)
def too_new(review: Review) -> Iterator[Claim]:
    """New code needs a later Python than the oldest that its project declares.

    It covers syntax, and the standard library's modules, members and keywords. The version comes from
    `requires-python` or its equivalent in Poetry or setuptools, down to 3.7. Scripts, docs and examples may use
    another, and code under a test of the version, a flag or `hasattr` is left alone.
    """
    yield from testimony(review, "ruff", [SYNTAX], _syntax)
    yield from testimony(review, "ty", CODES, _library)


def _is_bound_by_the_version(site: Site) -> bool:
    is_apart = is_kind(site.file.path, PathKind.SIDE_CODE | PathKind.TOOLING)
    return site.is_edited and site.declared_python is not None and not is_apart


def _syntax(site: Site) -> Claim | None:
    added = re.search(r"added in (?:Python )?(3\.\d+)", site.diagnostic.message)
    # Test runners can leave a file out by version.
    if not added or not _is_bound_by_the_version(site) or site.head.is_test(site.file.path):
        return None
    message = f"This syntax needs Python {added[1]}, but the project declares that it runs on 3.{site.declared_python}."
    return site.claim(message, "syntax")


def _library(site: Site) -> Claim | None:
    if not _is_bound_by_the_version(site) or not (subject := _subject(site)) or _is_guarded(site, subject):
        return None
    if site.repeats(NEWEST_PYTHON) and site.repeats(NEWEST_PYTHON - 3):
        return None
    message = f"{code(subject)} is not in Python 3.{site.declared_python}, on which the project declares that it runs."
    return site.claim(message, f"undefined:{subject.rpartition('.')[2]}")


def _subject(site: Site) -> str:
    """What may be new. Empty if the diagnostic is not about the standard library, which spares asking again."""
    said = site.diagnostic
    first, second, *_ = [*said.quoted, "", ""]
    match said.code:
        case "import-not-found" if first.partition(".")[0] in (*sys.stdlib_module_names, *NEWER_MODULES):
            return first
        case "missing-module-member" | "missing-attribute" if said.message.startswith("Module "):
            return f"{first}.{second}" if is_standard(first) else ""
        case "missing-attribute" if is_plain(first):
            return f"{first.partition('[')[0]}.{second}"
        case "unknown-argument":
            return f"{second}({first}=...)"
        case "no-matching-overload" | "unsupported-operator" if "=" in site.text or first == "|":
            return site.text
        case "unresolved-reference" if first in NEWER_BUILTINS:
            return first
    return ""


def _is_guarded(site: Site, subject: str) -> bool:
    from moss_review.flow import tree

    if site.expects("ImportError", "ModuleNotFoundError", "AttributeError", "NameError", "TypeError", "Exception"):
        return True
    references = [each for _, each in site.file.references_to(subject.rpartition(".")[2])]
    if any(each.role is Role.PROBED for each in references) or not site.flow or not site.around:
        return True
    if any(isinstance(node, tree.CatchClause) for node in site.around):
        return True
    # Within a function, an annotation is never evaluated.
    assignments = [node for node in site.around if isinstance(node, tree.AssignExpr) and node.annotation]
    if site.scope.is_callable and any(node.target.end <= site.span[0] < node.value.start for node in assignments):
        return True
    # Any test of something from outside the function may stand for the version.
    own = site.scope.definition.bindings if site.scope.is_callable else {}
    tests = [each.test for each in site.flow.conditions_at(site.around[0]) or []]
    return any(name not in own and name not in ("isinstance", "len") for name in tree.names_in(tests))
