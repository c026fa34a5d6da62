"""Classes that can no longer be instantiated, because they lack a method which a base requires."""

from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.callers._reshaped import expects, lookup
from moss_review.graph.graph import graph_of
from moss_review.model.claims import Claim
from moss_review.model.facts import Kind, Trait
from moss_review.model.links import Place
from moss_review.model.prose import code, listed
from moss_review.model.report import Evidence
from moss_review.model.symbols import Symbol
from moss_review.model.values import Class
from moss_review.resolve.codebase import Codebase


def unimplemented_methods(review: Review) -> Iterator[Claim]:
    for cls in dict.fromkeys(_suspects(review)):
        resolver, old = review.head.resolver(cls.file), review.in_base(cls)
        missing = [method for method in _still_abstract(review.head, cls) if method.parent is not cls]
        if (
            not missing
            or (old and _still_abstract(review.base, old))
            or not resolver.language.types.enforces_abstract(resolver, cls)
        ):
            continue
        for use in graph_of(review.head).links_to(cls):
            call, is_expected = use.call, expects(use.file, use.expr, resolver.language.semantics.misfit_errors)
            if call and not is_expected and resolver.callees(use.file, call) == (Class(cls),):
                names = listed(code(method.name) for method in missing)
                message = f"{code(cls.name)} lacks {names}, which its base requires, so it cannot be instantiated."
                evidence = [
                    Evidence(missing[0].path, missing[0].line, "declared abstract here"),
                    Evidence(use.file.path, call.line, "instantiated here"),
                ]
                yield Claim(Place.of(cls), cls.qualified, message, evidence, f"Classes must now implement {names}")
                break


def unmet_interfaces(review: Review) -> Iterator[Claim]:
    """Where only shape ties a type to an interface, the compiler refuses one that lacks a method."""
    for method in dict.fromkeys(_required_methods(review)):
        interface = method.parent or method
        for cls in review.head.inheritance.implementers(interface):
            old, was_required = review.in_base(cls), review.in_base(method)
            was_lacking = old and was_required and lookup(review.base, old, was_required.name).absent
            if lookup(review.head, cls, method.name).absent and not was_lacking:
                cause = f"{code(interface.name)} requires {code(method.name)}"
                message = f"{cause}, which {code(cls.name)} lacks, though it is used as one."
                evidence = [Evidence(method.path, method.line, "required here")]
                yield Claim(Place.of(cls), cls.qualified, message, evidence, cause)


def _required_methods(review: Review) -> Iterator[Symbol]:
    """The interface methods of head that are new, or that a type may just have lost."""
    for change in review.changes:
        old, new = change.old, change.new
        if review.head.language(change.symbol.file).semantics.has_subtypes or change.kind not in (
            "added",
            "removed",
            "moved",
        ):
            continue
        if new and new.is_callable and new.parent and new.parent.has(Trait.INTERFACE):
            yield new
        elif old and old.kind is Kind.METHOD:
            yield from filter(None, map(review.in_head, review.base.inheritance.conformed(old)))


def _suspects(review: Review) -> Iterator[Symbol]:
    for change in review.changes:
        symbol = change.symbol
        if review.head.language(symbol.file).semantics.has_overloads:
            continue
        if change.new and symbol.kind is Kind.CLASS and (not change.old or change.signature_changed):
            yield symbol
        elif symbol.kind is Kind.METHOD and symbol.parent and change.kind not in ("behaviour", "cosmetic"):
            if change.is_verbatim:
                continue
            cls = symbol.parent if change.new else review.in_head(symbol.parent)
            names = {each.name for each in (change.old, change.new) if each}
            if (
                cls
                and cls.kind is Kind.CLASS
                and any(method.name in names for method in _still_abstract(review.head, cls))
            ):
                yield from [cls, *review.head.inheritance.subclasses(cls)]


def _still_abstract(side: Codebase, cls: Symbol) -> list[Symbol]:
    declared = [
        each for base in side.inheritance.own_ancestors(cls) for each in base.children if each.has(Trait.ABSTRACT)
    ]
    return [
        each for each in declared if (found := lookup(side, cls, each.name)).symbols == (each,) and not found.partial
    ]
