import re
from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.checks.faults._site import Site
from moss_review.checks.faults._witnesses import testimony
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.facts import Kind, Trait
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import Symbol


@rule("hidden-definition", Severity.WARNING)
def hidden_definition(review: Review) -> Iterator[Claim]:
    """A function or class is defined twice in one scope, or a dictionary has one key twice with different values.

    The second hides the first, so a hidden test never runs. A definition whose decorator may register it, and one
    that is used before the second, are left alone.
    """
    yield from testimony(review, "ruff", ["F811"], _redefinition)
    yield from testimony(review, "ruff", ["F601"], _repeated_key)


def _redefinition(site: Site) -> Claim | None:
    name, first_line = site.diagnostic.quoted[0], re.search(r"line (\d+)", site.diagnostic.message)
    defined = {each.line: each for each in site.file.symbols if each.name == name and _is_statement(each)}
    first, second = defined.get(int(first_line[1]) if first_line else 0), defined.get(site.place.line)
    if not first or not second or first.parent is not second.parent or is_kind(site.file.path, PathKind.NOTEBOOK):
        return None
    if _may_be_registered(site, first) or (first.is_local and site.head.is_test(site.file.path)):
        return None
    added = site.review.added_lines(site.file.path)
    message = f"{code(name)} is defined again here, which hides the definition on line {first.line}."
    claim = site.claim(message, f"hidden:{name}") if {first.line, second.line} & added else None
    return replace(claim, evidence=[Evidence(first.path, first.line, "hidden")]) if claim else None


def _is_statement(symbol: Symbol) -> bool:
    return symbol.kind in (Kind.FUNCTION, Kind.METHOD, Kind.CLASS)


def _may_be_registered(site: Site, symbol: Symbol) -> bool:
    if symbol.kind is Kind.CLASS:
        return bool(symbol.definition.decorators or symbol.definition.bases) and not site.head.is_test(symbol.path)
    if site.head.is_test(symbol.path) and symbol.name.startswith("test"):
        return False
    return len(symbol.definition.decorators) > symbol.has(Trait.STATIC, Trait.CLASS_METHOD, Trait.PROPERTY)


def _repeated_key(site: Site) -> Claim | None:
    from moss_review.flow import tree

    flow, mapping = site.flow, next((each for each in site.around if isinstance(each, tree.MappingExpr)), None)
    if not flow or not mapping:
        return None
    pairs = [each for each in mapping.entries if isinstance(each, tree.PairExpr) and flow.text(each.key) == site.text]
    is_edited = any(each.line in site.review.added_lines(site.file.path) for each in pairs)
    if not is_edited or len({flow.text(each.value) for each in pairs}) < 2:
        return None
    message = f"The key {code(site.text)} is on line {pairs[0].line} too, with another value, which this one replaces."
    return site.claim(message, "hidden")
