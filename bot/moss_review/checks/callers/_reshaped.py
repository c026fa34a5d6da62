"""The calls that a change may have broken, and what they were before it."""

from collections.abc import Iterator

from moss_review.change.changes import ChangedSymbol
from moss_review.change.review import Review
from moss_review.model.facts import Call, ExprId, Kind, Reference, Role, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, Function, Instance, Lookup, Signature
from moss_review.resolve.arguments import narrowing
from moss_review.resolve.codebase import Codebase

BINDING_TRAITS = {Trait.STATIC, Trait.CLASS_METHOD, Trait.PROPERTY}


def lookup(code: Codebase, scope: Symbol, name: str) -> Lookup:
    """A name as users of a class or module see it, inherited members included."""
    resolver = code.resolver(scope.file)
    if scope.kind is Kind.CLASS:
        return resolver.member((Instance(scope),), name)
    return resolver.scope_member(scope, name) or Lookup(())


def signatures_of(code: Codebase, symbol: Symbol) -> list[Signature] | None:
    """What a caller of a function, a method on an instance, or a class must pass."""
    resolver = code.resolver(symbol.file)
    if symbol.kind is Kind.CLASS:
        return resolver.signatures((Class(symbol),))
    owner = resolver.language.types.owner_of(resolver, symbol) or symbol.parent
    found = lookup(code, owner, symbol.name) if owner else None
    return resolver.signatures(found.values) if found and found.values else None


def narrowed(review: Review, old: Symbol, new: Symbol) -> bool:
    """Whether some call that fitted may not fit now."""
    if review.head.language(new.file).semantics.has_overloads and len(new.file.named[new.qualified]) > 1:
        return True
    after, before = signatures_of(review.head, new), signatures_of(review.base, old)
    if after and before and not (old.definition.traits ^ new.definition.traits) & BINDING_TRAITS:
        return any(all(narrowing(each, other) for other in after) for each in before)
    return bool(after)


def reshaped_symbols(review: Review) -> list[Symbol]:
    """The functions and classes of head that take other arguments than what their names stood for in base."""
    found: list[Symbol] = []
    for change in review.changes:
        if change.kind != "cosmetic" and not change.is_verbatim:
            found += _reshaped_by(review, change)
    for _, old, new in review.sources:
        if old and new:
            names = [imported.alias for _, imported in new.imports() if review.edits(new.path, imported)]
            found += [symbol for name in names for symbol in _rebound(review, old.module, new.module, name)]
    return list(dict.fromkeys(found))


def _reshaped_by(review: Review, change: ChangedSymbol) -> Iterator[Symbol]:
    old, new = change.old, change.new
    if old and new and (change.signature_changed or change.moved) and (new.is_callable or new.kind is Kind.CLASS):
        if narrowed(review, old, new):
            yield from [new, *review.head.inheritance.subclasses(new)] if new.kind is Kind.CLASS else [new]
    elif (
        old
        and new
        and new.kind is Kind.CONSTANT
        and any(isinstance(value, Function | Class) for value in lookup(review.head, new.file.module, new.name).values)
    ):
        yield new
    for symbol, counterpart in ((old, review.in_head), (new, review.in_base)):
        if not symbol or not symbol.parent or not (other := counterpart(symbol.parent)):
            continue
        before, after = (symbol.parent, other) if symbol is old else (other, symbol.parent)
        if change.kind in ("added", "removed", "moved"):
            yield from _rebound(review, before, after, symbol.name)
        shapes_constructor = symbol.kind is Kind.FIELD or (symbol.has(Trait.CONSTRUCTOR) and not (old and new))
        shapes_constructor |= bool(before.definition.parameters or after.definition.parameters)
        if shapes_constructor and after.kind is Kind.CLASS and narrowed(review, before, after):
            yield from [after, *review.head.inheritance.subclasses(after)]


def _rebound(review: Review, old_scope: Symbol, new_scope: Symbol, name: str) -> list[Symbol]:
    """What a name has come to stand for, if it stood for something else that took other arguments."""
    if name not in old_scope.definition.bindings and old_scope.kind is not Kind.CLASS:
        return []
    before, after = lookup(review.base, old_scope, name), lookup(review.head, new_scope, name)
    if before.absent or [symbol.address for symbol in before.symbols] == [symbol.address for symbol in after.symbols]:
        return []
    return [
        new for new in after.symbols if not before.symbols or any(narrowed(review, old, new) for old in before.symbols)
    ]


def new_calls(review: Review) -> Iterator[tuple[SourceFile, Call]]:
    for _, _, file in review.sources:
        if file:
            yield from ((file, call) for _, call in file.each_on(Call, review.rewritten_lines(file)))


def former_references(
    review: Review, file: SourceFile, line: int, name: str
) -> list[tuple[SourceFile, ExprId, Reference]]:
    """The references of base that one in head may descend from: those with its name, in the same definition."""
    user = file.symbol_at(line)
    former = review.in_base(user)
    if not former:
        return []
    found = [
        (former.file, index, reference)
        for index, reference in former.file.references_to(name)
        if former.file.symbol_at(reference.line).qualified == former.qualified
    ]
    resolver = review.head.resolver(file)
    if resolver.language.semantics.has_overloads:
        # A library's type is not found either, and it does not descend from a member that shares its name.
        here = [each for at, each in file.references_to(name) if each.line == line and resolver.lookup(file, at).absent]
        found = [each for each in found if not here or _manner(each[2]) in map(_manner, here)]
    if line in review.added_lines(file.path):
        return found
    # An unedited line reads as it did, which is far quicker to test than where a line went.
    before, text = review.base.lines(former.path), review.head.lines(file.path)[line - 1 : line]
    alike = [each for each in found if before[each[2].line - 1 : each[2].line] == text]
    return [each for each in alike if review.line_in_head(former.path, each[2].line) == line] or found


def _manner(reference: Reference) -> tuple[type, bool]:
    return type(reference), reference.role in (Role.TYPE, Role.BASE)


def former_calls(review: Review, file: SourceFile, call: Call) -> list[tuple[SourceFile, Call]]:
    references = former_references(review, file, call.line, file.name_of(call.target))
    return [
        (old, found)
        for old, index, reference in references
        if isinstance(found := old[reference.context], Call) and found.target == index
    ]


def expects(file: SourceFile, expr: ExprId, errors: frozenset[str]) -> bool:
    """Whether the code around an expression is ready for one of these errors."""
    return any(not errors.isdisjoint(block.errors) for block in file.try_blocks_around(expr))


def called_as(symbol: Symbol) -> Symbol:
    """What a caller names: a constructor goes by its class."""
    return symbol.parent if symbol.has(Trait.CONSTRUCTOR) and symbol.parent else symbol
