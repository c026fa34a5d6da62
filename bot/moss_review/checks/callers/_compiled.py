"""Classes that a compiler now rejects: an override that overrides nothing, or an abstract method left undone."""

from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.model.claims import Claim
from moss_review.model.facts import Kind, Trait
from moss_review.model.links import Place
from moss_review.model.prose import code, listed
from moss_review.model.report import Evidence
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.members import is_method


def rejected_classes(review: Review) -> Iterator[Claim]:
    told: set[Symbol] = set()
    for cls in dict.fromkeys(_suspects(review)):
        old = review.in_base(cls)
        known = {(each.qualified, _arity(each)) for each in _undone(review.base, old)} if old else set()
        undone = [each for each in _undone(review.head, cls) if (each.qualified, _arity(each)) not in known]
        strays = [method for method in cls.children if _has_strayed(review, cls, method)]
        lacking = []
        for wanted in undone:
            attempts = [each for each in _members(review.head, cls, wanted.name) if not each.has(Trait.ABSTRACT)]
            if attempt := next((each for each in attempts if _is_spare(review.head, cls, each)), None):
                strays.append(attempt)
            else:
                lacking.append(wanted)
        yield from (_stray(review, method) for method in dict.fromkeys(strays) if method not in told)
        told.update(strays)
        if lacking:
            names = listed(dict.fromkeys(code(method.name) for method in lacking))
            message = f"{code(cls.name)} lacks {names}, which its base requires, so it does not compile."
            evidence = [Evidence(lacking[0].path, lacking[0].line, "declared here")]
            yield Claim(Place.of(cls), cls.qualified, message, evidence, f"Classes must now implement {names}")


def _suspects(review: Review) -> Iterator[Symbol]:
    for change in review.changes:
        symbol = change.symbol
        if review.head.language(symbol.file).semantics.has_overloads and change.kind not in ("behaviour", "cosmetic"):
            cls = symbol if symbol.kind is Kind.CLASS else symbol.parent
            cls = cls if change.new or not cls else review.in_head(cls)
            if cls and cls.kind is Kind.CLASS:
                is_inherited = not symbol.has(Trait.PRIVATE, Trait.STATIC, Trait.CONSTRUCTOR)
                yield from [cls, *(review.head.inheritance.subclasses(cls) if is_inherited else ())]


def _arity(member: Symbol) -> int | None:
    return len(member.definition.parameters) if is_method(member) else None


def _lineage(side: Codebase, cls: Symbol) -> list[Symbol]:
    resolver = side.resolver(cls.file)
    return [
        part
        for base in side.inheritance.own_ancestors(cls)
        for part in resolver.language.types.parts_of(resolver, base)
    ]


def _members(side: Codebase, cls: Symbol, name: str) -> list[Symbol]:
    return [each for base in _lineage(side, cls) for each in base.children if each.name == name]


def _undone(side: Codebase, cls: Symbol) -> list[Symbol]:
    resolver = side.resolver(cls.file)
    if not resolver.language.types.enforces_abstract(resolver, cls):
        return []
    members = [each for base in _lineage(side, cls) for each in base.children if each.kind is not Kind.CLASS]
    done = {(each.name, _arity(each)) for each in members if not each.has(Trait.ABSTRACT)}
    return [
        each
        for each in members
        if (each.name, _arity(each)) not in done and not resolver.language.types.is_given_to_all(cls, each.name)
    ]


def _replaced(side: Codebase, method: Symbol) -> list[Symbol]:
    return [each for each in side.inheritance.overridden(method) if _arity(each) == _arity(method)]


def _is_spare(side: Codebase, cls: Symbol, method: Symbol) -> bool:
    """Whether a method of the class carries out nothing that a base declares."""
    return method.parent is cls and not _replaced(side, method)


def _has_strayed(review: Review, cls: Symbol, method: Symbol) -> bool:
    resolver = review.head.resolver(cls.file)
    language = resolver.language
    if not language.types.must_override(method) or _replaced(review.head, method):
        return False
    if any(base.file.facts.damaged or base.has(Trait.OPEN) for base in _lineage(review.head, cls)):
        return False
    old = review.in_base(method)
    twins = [each for each in old.file.named[old.qualified] if _arity(each) == _arity(method)] if old else []
    formers = [former for twin in twins for former in _replaced(review.base, twin)]
    if any(map(language.types.must_override, twins)) and not formers:
        return False
    libraries = [base for base in resolver.ancestors(cls) if not isinstance(base, Symbol)]
    if all(base and language.library.external_base_has(base, method.name) is False for base in libraries):
        return True
    # A library's base may declare it, unless ours was the first to, and the bases are the same as then.
    was = old and old.parent and review.base.resolver(old.file).ancestors(old.parent)
    is_same = libraries == [base for base in was or () if not isinstance(base, Symbol)]
    return (
        is_same
        and bool(review.head.inheritance.overridden(method))
        and any(not language.types.must_override(former) for former in formers)
    )


def _stray(review: Review, method: Symbol) -> Claim:
    name = code(method.qualified)
    if bases := review.head.inheritance.overridden(method):
        base = bases[0]
        own, wanted = len(method.definition.parameters), len(base.definition.parameters)
        counts = f"it takes {own} parameter{'s' * (own != 1)} and the base takes {wanted}"
        message = f"{name} does not fit {code(base.qualified)}: {counts}, so it does not compile."
        evidence = [Evidence(base.path, base.line, f"{code(base.qualified)} is declared here")]
        return Claim(
            Place.of(method), method.qualified, message, evidence, f"Overrides no longer fit {code(base.qualified)}"
        )
    old = review.in_base(method)
    formers = review.base.inheritance.overridden(old) if old else []
    evidence = [Evidence(each.path, each.line, "it overrode this", review.base.id) for each in formers[:1]]
    message = f"{name} is declared as an override, but no base has {code(method.name)}, so it does not compile."
    return Claim(Place.of(method), method.qualified, message, evidence, f"No base has {code(method.name)}")
