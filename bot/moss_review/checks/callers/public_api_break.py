import re
from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.callers._reshaped import called_as, lookup, signatures_of
from moss_review.checks.callers._wording import demand
from moss_review.checks.rule import rule
from moss_review.languages.registry import is_source
from moss_review.model.claims import Claim
from moss_review.model.facts import Kind, Passing, Trait
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code
from moss_review.model.report import Evidence, FileDiff, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.arguments import narrowing

DEPRECATED = re.compile(r"(?i)deprecat|RemovedIn")
HARM = "which breaks the package's users."
REMEDY = "Deprecate it first, or say so in the changelog."


@rule("public-api-break", Severity.WARNING)
def public_api_break(review: Review) -> Iterator[Claim]:
    """An explicit export of a published package is removed, or takes fewer calls than it did.

    Its users are in other repositories, where no check of this one sees them fail. A package is published if
    its manifest names it, and an export is explicit if `__all__` lists it or the package's `__init__.py`
    imports it. The public methods of an exported class count too.

    It stays quiet if the symbol was deprecated before, or if the change edits a changelog.
    """
    if any(is_kind(file.path, PathKind.CHANGELOG) and not is_source(file.path) for file in review.diff.files):
        return
    withdrawn = dict(each for diff, old, new in review.sources if old for each in _withdrawn(review, diff, old, new))
    yield from withdrawn.values()
    for change in review.changes:
        old = change.old
        is_reshaped = change.signature_changed or change.kind in ("removed", "moved")
        if (
            old
            and is_reshaped
            and old not in withdrawn
            and _is_promised(review, old)
            and not _is_deprecated(review, old)
        ):
            yield from _narrowed(review, old, change.new)


def _withdrawn(
    review: Review, diff: FileDiff, old: SourceFile, new: SourceFile | None
) -> Iterator[tuple[Symbol | str, Claim]]:
    """Each claim comes with what it is about, so that a symbol exported from two files is reported once."""
    for name in _promised(review, old):
        if _is_withdrawn(review, old, new if diff.new_path == diff.old_path else None, name):
            former = next(iter(lookup(review.base, old.module, name).symbols), None)
            word, lines = re.compile(rf"\b{re.escape(name)}\b"), review.base.lines(old.path)
            line = min((line for line in diff.removed_lines() if word.search(lines[line - 1])), default=1)
            if not (former and _is_deprecated(review, former)):
                message = f"{code(name)} is no longer exported, {HARM}"
                yield former or name, Claim(Place(old.path, line, line, in_base=True), name, message, remedy=REMEDY)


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


def _is_deprecated(review: Review, symbol: Symbol) -> bool:
    lines = review.base.lines(symbol.path)
    own = [
        lines[line - 1]
        for line in symbol.lines
        if symbol.kind is not Kind.CLASS or symbol.file.symbol_at(line) is symbol
    ]
    return any(
        DEPRECATED.search(text)
        for text in (
            *own,
            symbol.definition.doc,
            *(outer.definition.doc for outer in symbol.enclosing() if outer.kind is Kind.CLASS),
        )
    )


def _narrowed(review: Review, old: Symbol, new: Symbol | None) -> Iterator[Claim]:
    cls = review.in_head(old.parent) if old.parent and old.is_member else None
    only_declares = old.kind is Kind.FIELD and not old.definition.results and not (cls and cls.definition.decorators)
    if (
        cls
        and not only_declares
        and not old.has(Trait.ASSIGNED, Trait.CONSTRUCTOR)
        and lookup(review.head, cls, old.name).absent
    ):
        message = f"{code(old.qualified)} is gone from an exported class, {HARM}"
        yield Claim(Place.of(old, in_base=True), old.qualified, message, remedy=REMEDY)
        return
    before, after = signatures_of(review.base, old) or [], (new and signatures_of(review.head, new)) or []
    # One that took anything at all unpacked its arguments itself, so its signature never said what it needs.
    took_anything = any(
        each.parameters and all(one.passing >= Passing.REST for one in each.parameters) for each in before
    )
    if new and not took_anything and len(before) == len(after) == 1 and (fault := narrowing(before[0], after[0])):
        message = f"{code(called_as(new).name)} is exported and {demand(fault, after[0], changed=True)}, {HARM}"
        cause = f"An export {demand(fault, after[0], changed=True)}, {HARM}".removesuffix(".")
        evidence = [Evidence(old.path, old.line, "its former signature", review.base.id)]
        yield Claim(Place.of(new), new.qualified, message, evidence, cause, remedy=REMEDY)
