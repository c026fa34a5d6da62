"""The names that a change took away, and the references that may still ask for them."""

from collections.abc import Iterator

from msgspec import Struct

from moss_review.analysis.review import Review
from moss_review.analysis.uses import nominated
from moss_review.checks.callers._reshaped import lookup
from moss_review.model.facts import ExprId, Import, Kind, Reference
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Instance, Module


class Loss(Struct, frozen=True):
    """A name that a module or class of base offered, and that it no longer binds."""

    name: str
    scope: Symbol
    line: int
    paths: list[str]
    """The files of head that may refer to it."""


def losses(review: Review) -> list[Loss]:
    found = [loss for _, old, new in review.sources if old for loss in _module_losses(review, old, new)]
    for change in review.changes:
        old, new = change.old, change.new
        if old and old.is_member and change.kind in ("removed", "moved"):
            resolver = review.base.resolver(old.file)
            found += _member_losses(review, resolver.language.owner_of(resolver, old), [old])
            found += [
                Loss(name, old, old.line, nominated(review.head, old.file, name))
                for name in resolver.language.other_names(old)
            ]
        elif old and change.kind != "cosmetic":
            language = review.base.language(old.file)
            gone = set(language.other_names(old)) - set(language.other_names(new) if new else ()) - {old.name}
            found += [
                Loss(name, old.file.module, old.line, nominated(review.head, old.file, name)) for name in sorted(gone)
            ]
        if old and new and new.kind is Kind.CLASS and change.signature_changed:
            inherited = [member for base in review.base.inheritance.own_ancestors(old)[1:] for member in base.children]
            found += _member_losses(review, old, inherited)
    return found


def _member_losses(review: Review, cls: Symbol | None, members: list[Symbol]) -> Iterator[Loss]:
    now = review.in_head(cls) if cls else None
    for member in members:
        if cls and now and lookup(review.head, now, member.name).absent:
            yield Loss(
                member.name,
                cls,
                member.line if member.file is cls.file else cls.line,
                nominated(review.head, cls.file, member.name),
            )


def _module_losses(review: Review, old: SourceFile, new: SourceFile | None) -> Iterator[Loss]:
    language, resolver = review.base.language(old), review.base.resolver(old)
    words = language.module_words(old.path)
    if not new or new.path != old.path:
        yield from (Loss(word, old.module, 1, _importers(review, old, word)) for word in words)
    kept = new.module.definition.bindings if new else {}
    unlisted = {
        name for name in kept if new and language.wildcard_offers(old, name) and not language.wildcard_offers(new, name)
    }
    for name, bindings in old.module.definition.bindings.items():
        if name in kept and name not in unlisted:
            continue
        source = old[bindings[-1].value]
        paths = nominated(review.head, old, name)
        if isinstance(source, Import):
            # Most modules import `os`, and few take it from here. Those that do must name this module.
            importers = {path for word in words for path in _importers(review, old, word)}
            paths = [path for path in paths if path in importers or path == (new or old).path]
        definition = bindings[-1].definition
        yield Loss(
            name,
            old.module,
            old.symbols[definition].line if definition else getattr(source, "line", 1),
            paths,
        )
    still = {getattr(new[index], "module", "") for index in new.facts.wildcards} if new else set()
    for index in old.facts.wildcards:
        if isinstance(wildcard := old[index], Import) and wildcard.module not in still:
            modules = [module for module in resolver.values(old, index) if isinstance(module, Module)]
            for source_file in review.base.load(path for module in modules for path in module.paths):
                names = [
                    name
                    for name in source_file.module.definition.bindings
                    if language.wildcard_offers(source_file, name)
                ]
                yield from (Loss(name, old.module, wildcard.line, nominated(review.head, old, name)) for name in names)


def _importers(review: Review, module: SourceFile, word: str) -> list[str]:
    """A package's own files can import it without naming it."""
    folder, _, name = module.path.rpartition("/")
    inside = (
        [path for path in review.head.source_paths if path.startswith(f"{folder}/")]
        if not name.startswith(word)
        else []
    )
    return [*nominated(review.head, module, word), *inside]


def suspects(review: Review, lost: list[Loss]) -> Iterator[tuple[SourceFile, ExprId, Reference]]:
    """References to a lost name, in changed code, or on a result whose class the change replaced."""
    review.head.load({path: None for loss in lost for path in loss.paths})
    for loss in lost:
        for file in review.head.load(loss.paths):
            yield from ((file, index, reference) for index, reference in file.references_to(loss.name))
            imports = [(index, file[index]) for index in file.facts.imports]
            yield from (
                (file, index, found)
                for index, found in imports
                if isinstance(found, Import) and loss.name in found.module
            )
    for diff, _, new in review.sources:
        added = review.added_lines(diff.path)
        for index, reference in new.references() if new and added else ():
            if new and not added.isdisjoint(range(reference.line, reference.end_line + 1)):
                yield new, index, reference
    for change in review.changes:
        if change.old and change.new and change.kind != "cosmetic" and change.new.kind not in (Kind.MODULE, Kind.CLASS):
            users = (
                [use.user for use in review.head.uses(change.new)]
                if _gives_another_class(review, change.old, change.new)
                else []
            )
            for user in dict.fromkeys([change.new, *users]):
                yield from ((user.file, index, reference) for index, reference in user.file.references(user))


def _gives_another_class(review: Review, old: Symbol, new: Symbol) -> bool:
    def classes(symbol: Symbol, in_head: bool) -> set[str]:
        side = review.head if in_head else review.base
        values = side.resolver(symbol.file).returned(symbol)
        return {value.symbol.qualified for value in values if isinstance(value, Instance)}

    written = [
        [symbol.file.name_of(expr) for expr in (symbol.definition.annotation, *symbol.definition.results)]
        for symbol in (old, new)
    ]
    if written[0] == written[1] or (old.definition.annotation and written[0][0] == written[1][0]):
        return False
    before, after = classes(old, in_head=False), classes(new, in_head=True)
    return bool(before and after and not before & after)
