"""The names that a change took away, and the references that may still ask for them."""

from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from moss_review.change.changes import ChangedSymbol
from moss_review.change.package_moves import finds_nothing
from moss_review.change.review import Review
from moss_review.checks.callers._importers import Importers
from moss_review.checks.callers._reshaped import lookup
from moss_review.index.budget import Budget
from moss_review.languages.python.imports import imported_paths, loaded_names
from moss_review.model.facts import ExprId, Import, Injected, Kind, Reference
from moss_review.model.links import Basis
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Instance, Module
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.references import ReferenceSearch, nominated


class Loss(Struct, frozen=True):
    """A name that a module or class of base offered, and that it no longer binds."""

    name: str
    scope: Symbol
    line: int
    paths: list[str]
    """The files of head that may refer to it."""
    symbol: Symbol | None = None
    is_injected: bool = False
    """Whether it is a name under which a framework supplied the symbol."""


def losses(review: Review) -> dict[str, list[Loss]]:
    found = [loss for _, old, new in review.sources if old for loss in _module_losses(review, old, new)]
    found += [loss for change in review.changes for loss in _symbol_losses(review, change)]
    by_name: dict[str, list[Loss]] = {}
    for loss in found:
        if not review.head.may_appear(loss.scope.path):
            by_name.setdefault(loss.name, []).append(loss)
    return by_name


def _symbol_losses(review: Review, change: ChangedSymbol) -> Iterator[Loss]:
    old, new = change.old, change.new
    if not old or change.kind == "cosmetic":
        return
    resolver = review.base.resolver(old.file)
    kept = review.head.supplier.other_names(new) if new and new.path == old.path else []
    for name in review.base.supplier.other_names(old):
        if name not in kept:
            yield Loss(name, old.file.module, old.line, nominated(review.head, old.file, name), old, is_injected=True)
    may_be_lost = change.kind in ("removed", "moved") and not (change.is_verbatim and old.is_member)
    if may_be_lost and (cls := resolver.language.types.owner_of(resolver, old)):
        yield from _member_losses(review, cls, [old])
    if old.kind is Kind.CLASS and change.signature_changed:
        inherited = [member for base in review.base.inheritance.own_ancestors(old)[1:] for member in base.children]
        yield from _member_losses(review, old, inherited)


def _member_losses(review: Review, cls: Symbol, members: list[Symbol]) -> Iterator[Loss]:
    now = review.in_head(cls)
    for member in members:
        if now and lookup(review.head, now, member.name).absent:
            line = member.line if cls.holds(member) else cls.line
            yield Loss(member.name, cls, line, nominated(review.head, cls.file, member.name), member)


def _module_losses(review: Review, old: SourceFile, new: SourceFile | None) -> Iterator[Loss]:
    language = review.base.language(old)
    words = language.modules.module_words(old.path)
    importers_by = cache(lambda word: review.derived(Importers).of(old, word))
    if not new or new.path != old.path:
        yield from (Loss(word, old.module, 1, importers_by(word)) for word in words)
    for name, bindings in old.module.definition.bindings.items():
        is_bound = new is not None and name in new.module.definition.bindings
        if (
            new
            and is_bound
            and language.modules.wildcard_offers(new, name) >= language.modules.wildcard_offers(old, name)
        ):
            continue
        paths, symbol = nominated(review.head, old, name), old.principal(name)
        source = old[bindings[-1].value]
        # Most modules import `os`, and few take it from here. Those that do must name this module, as must
        # whoever is the first to miss a deleted module of Python's.
        if isinstance(source, Import) or (not new and old.language == "python"):
            importers = {(new or old).path, *(path for word in words for path in importers_by(word))}
            paths = [path for path in paths if path in importers]
        if isinstance(source, Import):
            yield Loss(name, old.module, source.line, paths)
        else:
            yield Loss(name, old.module, symbol.line if symbol else 1, paths, symbol)
    yield from _wildcard_losses(review, old, new)


def _wildcard_losses(review: Review, old: SourceFile, new: SourceFile | None) -> Iterator[Loss]:
    resolver = review.base.resolver(old)
    kept = {wildcard.module for _, wildcard in new.wildcards()} if new else set()
    for index, wildcard in old.wildcards():
        modules = [] if wildcard.module in kept else resolver.values(old, index)
        for source in review.base.load(path for each in modules if isinstance(each, Module) for path in each.paths):
            for name in source.module.definition.bindings:
                if resolver.language.modules.wildcard_offers(source, name):
                    yield Loss(name, old.module, wildcard.line, nominated(review.head, old, name))


def deleted_module(review: Review, file: SourceFile, imported: Import) -> str | None:
    """The file that an import found in base, if it is gone. In head such an import may look like a library's."""
    if not review.derived(_removes_a_path):
        return None
    if not finds_nothing(review.head, file, imported.module):
        return None
    language = review.head.language(file)
    before = language.modules.find_module(review.base, review.old_path(file.path) or file.path, imported.module)
    paths = [path for module in before if isinstance(module, Module) for path in module.paths]
    if len(before) != 1 or not paths or paths[0] in review.head.paths:
        return None
    return None if review.head.may_appear(paths[0]) else paths[0]


def _removes_a_path(review: Review) -> bool:
    return any(diff.old_path not in (None, diff.new_path) for diff, _, _ in review.sources)


def suspects(review: Review, lost: dict[str, list[Loss]]) -> Iterator[tuple[SourceFile, ExprId]]:
    """References to a lost name, in changed code, or on a result whose class the change replaced."""
    review.head.load(dict.fromkeys(path for found in lost.values() for loss in found for path in loss.paths))
    for name, found in lost.items():
        for file in review.head.load(dict.fromkeys(path for loss in found for path in loss.paths)):
            yield from ((file, index) for index, _ in file.references_to(name))
            yield from ((file, index) for index, imported in file.imports() if name in imported.module)
    for diff, former, new in review.sources:
        if new:
            yield from ((new, index) for index, _ in new.each_on(Reference, review.rewritten_lines(new)))
        if new and diff.old_path != diff.new_path:
            yield from ((new, index) for index in _displaced_imports(review, former, new))
    keeps_meaning = cache(lambda old, new: _keeps_its_meaning(review, old, new))
    for change in review.changes:
        old, now = change.old, change.new
        if old and now and change.is_verbatim and keeps_meaning(old.file, now.file):
            # What a framework injects depends on the folder.
            if now.is_callable and review.head.is_test(now.path):
                yield from ((now.file, index) for index, each in now.file.references(now) if isinstance(each, Injected))
        elif old and now and change.kind != "cosmetic" and now.kind not in (Kind.MODULE, Kind.CLASS):
            users = _resolved_users(review.head, now) if _gives_another_class(review, old, now) else []
            for user in dict.fromkeys([now, *users]):
                yield from ((user.file, index) for index, _ in user.file.references(user))


def _resolved_users(code: Codebase, symbol: Symbol) -> list[Symbol]:
    """Only where a lookup ends at a symbol does anything follow from its class."""
    search = ReferenceSearch(code, symbol, Budget(), finds_mixins=False)
    return [use.source for use in search if use.basis in (Basis.RESOLVED, Basis.IMPLICIT)]


def _displaced_imports(review: Review, old: SourceFile | None, new: SourceFile) -> list[ExprId]:
    """Those of a new or moved file, but for the ones that lead to the same modules of ours as before."""
    if not old or new.language != "python":
        return [index for index, _ in new.imports()]
    before, after = _loaded_before(review, old), imported_paths(review.head, new)
    return [
        index
        for index, each in new.imports()
        if not after[each.module] or any(after[name] != before.get(name) for name in loaded_names(each))
    ]


def _loaded_before(review: Review, old: SourceFile) -> dict[str, set[str | None]]:
    """By the paths that those files have in head."""
    return {name: set(map(review.moved_module, paths)) for name, paths in imported_paths(review.base, old).items()}


def _keeps_its_meaning(review: Review, old: SourceFile, new: SourceFile) -> bool:
    """Whether no import of a moved file leads to another of our files now. Elsewhere, neighbours need no import."""
    if new.language != "python":
        return False
    before = _loaded_before(review, old)
    # An import that the change rewrote must lead to a file that one of the old ones led to.
    any_before = set().union(*before.values())
    return all(paths <= before.get(each, any_before) for each, paths in imported_paths(review.head, new).items())


def _gives_another_class(review: Review, old: Symbol, new: Symbol) -> bool:
    def spelling(symbol: Symbol) -> list[str]:
        definition = symbol.definition
        return list(map(symbol.file.name_of, [definition.annotation] if definition.annotation else definition.results))

    def classes(side: Codebase, symbol: Symbol) -> set[str]:
        values = side.resolver(symbol.file).returned(symbol)
        return {value.symbol.qualified for value in values if isinstance(value, Instance)}

    if spelling(old) == spelling(new):
        return False
    before, after = classes(review.base, old), classes(review.head, new)
    return bool(before and after and before.isdisjoint(after))
