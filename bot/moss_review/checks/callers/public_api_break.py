import re
from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.checks.callers._announced import after_changelog, after_deprecation
from moss_review.checks.callers._reshaped import called_as, lookup, signatures_of
from moss_review.checks.callers._wording import demand
from moss_review.checks.rule import rule
from moss_review.languages.registry import language_of
from moss_review.model.claims import Claim
from moss_review.model.facts import Kind, Passing, Trait
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code
from moss_review.model.report import Confidence, Evidence, FileDiff, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Signature
from moss_review.resolve.arguments import narrowing, positional
from moss_review.resolve.codebase import Codebase

HARM = "which breaks the package's users."
MOST_BY_POSITION = 6
"""Whoever passes a later option names it."""
REMEDY = "Deprecate it first, or say so in the changelog."


@rule("public-api-break", Severity.WARNING)
def public_api_break(review: Review) -> Iterator[Claim]:
    """An explicit export of a published package is removed, or takes fewer calls than it did.

    Its users are in other repositories, where no check of this one sees them fail. A package is published if
    its manifest names it, and an export is explicit if `__all__` lists it or the package's `__init__.py`
    imports it, unless that is an inner one and uses it itself. The public methods of an exported class count too, and
    the attributes that its constructor sets. So does a parameter that moves, since a call by position then passes
    something else.

    It stays quiet if the symbol was deprecated before, or if the change names it in a changelog. It is a suggestion if
    the changelog or the symbol's documentation only may be speaking of this, and for an attribute that is neither a
    parameter nor documented, for a required parameter that only gets another name, and where named parameters replace
    `*args` or `**kwargs` that were handed on to another function. So it is for an inner package's export that neither
    the README nor the manual names.

    A Python project with a command or a `Dockerfile` is taken for a program, unless its classifiers address developers
    and no end users. Only the exports of a program's outermost package count, and they are suggestions.
    """
    for claim in _breaks(review):
        is_known = not _is_in_program(review, claim) and _is_advertised(review, claim.symbol.partition(".")[0])
        yield from after_changelog(review, claim if is_known else replace(claim, severity=Severity.SUGGESTION))


def _is_in_program(review: Review, claim: Claim) -> bool:
    side = review.base if claim.place.in_base else review.head
    file = side.source(claim.place.path)
    return file is not None and side.language(file).liveness.is_in_program(side.resolver(file), file.path)


def _is_advertised(review: Review, name: str) -> bool:
    """Whether users can have learnt of it: from the outermost package, the README or the manual."""
    base = review.base
    paths = base.containing(name)
    if base.sift(filter(_is_manual_page, paths), re.compile(rf"\b{re.escape(name)}\b").search):
        return True
    outermost = [path for path in paths if path in base.source_paths and not _is_in_inner_package(base, path)]
    return any(name in _promised(review, file) for file in base.load(outermost) if not base.is_test(file.path))


def _is_manual_page(path: str) -> bool:
    return is_kind(path, PathKind.PAGE) and not is_kind(path, PathKind.CHANGELOG)


def _is_in_inner_package(side: Codebase, path: str) -> bool:
    language = language_of(path)
    return bool(language and sum(each in side.paths for each in language.modules.package_files(path)) > 1)


def _breaks(review: Review) -> Iterator[Claim]:
    withdrawn = dict(each for diff, old, new in review.sources if old for each in _withdrawn(review, diff, old, new))
    yield from withdrawn.values()
    for change in review.changes:
        old = change.old
        is_reshaped = change.signature_changed or change.kind in ("removed", "moved")
        if old and is_reshaped and old not in withdrawn and _is_promised(review, old):
            yield from after_deprecation(review.base, old, _narrowed(review, old, change.new))


def _withdrawn(
    review: Review, diff: FileDiff, old: SourceFile, new: SourceFile | None
) -> Iterator[tuple[Symbol | str, Claim]]:
    """Each claim comes with what it is about, so that a symbol exported from two files is reported once."""
    for name in _promised(review, old):
        if _is_withdrawn(review, old, new if diff.new_path == diff.old_path else None, name):
            former = next(iter(lookup(review.base, old.module, name).symbols), None)
            word, lines = re.compile(rf"\b{re.escape(name)}\b"), review.base.lines(old.path)
            line = min((line for line in diff.removed_lines() if word.search(lines[line - 1])), default=1)
            message = f"{code(name)} is no longer exported, {HARM}"
            cause = f"{code(old.path)} lost exports, {HARM}".removesuffix(".")
            claims = [Claim(Place(old.path, line, line, in_base=True), name, message, cause=cause, remedy=REMEDY)]
            for claim in after_deprecation(review.base, former, claims) if former else claims:
                yield former or name, claim


def _promised(review: Review, file: SourceFile) -> list[str]:
    return review.base.language(file).liveness.promised_names(review.base.resolver(file), file)


def _is_withdrawn(review: Review, old: SourceFile, new: SourceFile | None, name: str) -> bool:
    if not new:
        return not _has_successor(review, old)
    module = review.head.language(new).modules.module_of(review.head, new.path)
    return name not in new.module.definition.bindings and review.head.resolver(new).member((module,), name).absent


def _has_successor(review: Review, old: SourceFile) -> bool:
    """A module that became a package, or moved with its whole source folder, is imported as it was."""
    moved = review.new_path(old.path)
    stem = old.path.rpartition(".")[0]
    is_rehoused = bool(moved and old.path.endswith(f"/{moved}"))
    return is_rehoused or any(
        path.startswith(f"{stem}/") or path.endswith(f"/{old.path}") for path in review.head.source_paths
    )


def _is_promised(review: Review, symbol: Symbol) -> bool:
    language = review.base.language(symbol.file)
    chain = [symbol, *symbol.enclosing()][:-1]
    if not chain or symbol.is_local or any(map(language.liveness.is_private, chain)):
        return False
    top = chain[-1]
    for file in review.base.load([symbol.path, *language.modules.package_files(symbol.path)]):
        if top.name in _promised(review, file) and top in lookup(review.base, file.module, top.name).symbols:
            return True
    return False


def _narrowed(review: Review, old: Symbol, new: Symbol | None) -> Iterator[Claim]:
    cls = review.in_head(old.parent) if old.parent and old.is_member else None
    is_bare = old.kind is Kind.FIELD and not old.definition.results and not old.has(Trait.ASSIGNED)
    only_declares = is_bare and not (cls and cls.definition.decorators)
    is_incidental = old.has(Trait.CONSTRUCTOR) or (old.has(Trait.ASSIGNED) and not _constructor_of(old))
    if cls and not only_declares and not is_incidental and lookup(review.head, cls, old.name).absent:
        message = f"{code(old.qualified)} is gone from an exported class, {HARM}"
        confidence = Confidence.POSSIBLE if _may_be_internal(old) else None
        cause = f"The exported class {code(cls.name)} lost members, {HARM}".removesuffix(".")
        place = Place.of(old, in_base=True)
        yield Claim(place, old.qualified, message, cause=cause, remedy=REMEDY, confidence=confidence)
        return
    before, after = signatures_of(review.base, old) or [], (new and signatures_of(review.head, new)) or []
    # One that took anything at all unpacked its arguments itself, so its signature never said what it needs.
    took_anything = any(
        each.parameters and all(one.passing >= Passing.REST for one in each.parameters) for each in before
    )
    if not new or took_anything or not len(before) == len(after) == 1:
        return
    named = _without_forwarded(before[0], after[0])
    fault, moved = narrowing(named, after[0]), _displacement(named, after[0])
    is_doubtful = bool(fault and fault.kind == "unknown") and _only_renames(named, after[0])
    if not fault and not moved:
        fault, is_doubtful = narrowing(before[0], after[0]), True
    if what := demand(fault, after[0], changed=True) if fault else moved:
        message = f"{code(called_as(new).name)} is exported and {what}, {HARM}"
        cause = f"An export {what}, {HARM}".removesuffix(".")
        evidence = [Evidence(old.path, old.line, "its former signature", review.base.id)]
        yield Claim(
            Place.of(new),
            new.qualified,
            message,
            evidence,
            cause,
            Severity.SUGGESTION if is_doubtful else None,
            remedy=REMEDY,
        )


def _without_forwarded(before: Signature, after: Signature) -> Signature:
    """`*args` that was handed on never took more than its callee does, and new parameters may spell that out."""
    function, names = before.symbol, {parameter.name for parameter in before.parameters}
    if all(parameter.name in names for parameter in after.parameters):
        return before
    forwarded = {function.file.name_of(each) for _, call in function.file.calls(function) for each in call.spreads}
    kept = [each for each in before.parameters if each.passing < Passing.REST or each.name not in forwarded]
    return replace(before, parameters=tuple(kept))


def _only_renames(before: Signature, after: Signature) -> bool:
    """Whether only required parameters got other names. Those are mostly passed by position, which still works."""
    names = {parameter.name for parameter in after.parameters}
    return len(before.parameters) == len(after.parameters) and all(
        (was.passing, was.optional) == (now.passing, now.optional)
        and (was.name == now.name or (was.passing is Passing.EITHER and not was.optional and was.name not in names))
        for was, now in zip(before.parameters, after.parameters, strict=True)
    )


def _displacement(before: Signature, after: Signature) -> str | None:
    """Every call still fits, but an argument that is passed by position lands in another parameter."""
    names = {parameter.name for parameter in after.parameters}
    for place, (was, now) in enumerate(zip(positional(before.parameters), positional(after.parameters), strict=False)):
        if place >= MOST_BY_POSITION and was.optional:
            break
        if was.name != now.name and was.name in names and not was.name.startswith("_"):
            return f"now takes {code(now.name)} at the position of {code(was.name)}"
    return None


def _constructor_of(field: Symbol) -> Symbol | None:
    """The constructor that sets a field, if one does."""
    siblings = field.parent.children if field.parent else []
    return next((each for each in siblings if each.has(Trait.CONSTRUCTOR) and field.line in each.lines), None)


def _may_be_internal(member: Symbol) -> bool:
    """Few authors put an underscore before every attribute that is their own affair."""
    constructor = _constructor_of(member) if member.has(Trait.ASSIGNED) else None
    if not constructor or not member.parent:
        return False
    documented = re.findall(r"\w+", f"{member.parent.definition.doc} {constructor.definition.doc}")
    return member.name not in (*documented, *(parameter.name for parameter in constructor.definition.parameters))
