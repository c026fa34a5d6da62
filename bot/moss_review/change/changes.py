"""Maps a diff onto symbols, and says how each one changed."""

from collections.abc import Container, Iterator
from itertools import zip_longest

from msgspec import Struct

from moss_review.change.moves import pair_moves
from moss_review.model.facts import Defined, Import, Kind, Trait
from moss_review.model.report import ChangeKind, FileDiff
from moss_review.model.settings import matches
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.syntax import Form, Node
from moss_review.resolve.codebase import Codebase


class ChangedSymbol(Struct, frozen=True):
    symbol: Symbol
    """The new symbol, or the old one if it was removed."""
    old: Symbol | None
    new: Symbol | None
    moved: bool = False
    signature_changed: bool = False
    body_changed: bool = False
    locals_renamed: bool = False
    is_verbatim: bool = False
    """Whether it only went along with its file, with none of its own text changed."""

    @property
    def is_only_laid_out(self) -> bool:
        """Whether both versions have the same code, down to the names of its variables."""
        is_edited = self.signature_changed or self.body_changed or self.locals_renamed
        return bool(self.old and self.new) and not self.moved and not is_edited

    @property
    def kind(self) -> ChangeKind:
        if not self.old or not self.new:
            return "added" if self.new else "removed"
        if self.moved:
            return "moved"
        return "signature" if self.signature_changed else "behaviour" if self.body_changed else "cosmetic"


def changed_symbols(
    base: Codebase, head: Codebase, files: list[FileDiff], same_code: Container[str] = ()
) -> list[ChangedSymbol]:
    """The files of head in `same_code` are known to mean what they meant, so their definitions are not compared."""
    changes: list[ChangedSymbol] = []
    removed: list[Symbol] = []
    added: list[Symbol] = []
    for diff in files:
        old_file, new_file = base.source(diff.old_path or ""), head.source(diff.new_path or "")
        if diff.old_path in base.unread or diff.new_path in head.unread:
            continue
        old, new = _principals(old_file), _principals(new_file)
        if old_file and new_file:
            pairs = [(old[name], new[name]) for name in new if name in old]
            is_same_file = diff.path in same_code or base.blobs[old_file.path] == head.blobs[diff.path]
            changes += _compare_file(base, head, diff, pairs, is_same_file)
        removed += [
            symbol for name, symbol in old.items() if name not in new and not _may_be_hidden(head, new_file, symbol)
        ]
        added += [
            symbol for name, symbol in new.items() if name not in old and not _may_be_hidden(base, old_file, symbol)
        ]
    removed, added = ([symbol for symbol in side if symbol.kind is not Kind.MODULE] for side in (removed, added))
    # Code that comes out of an ignored folder has never been reviewed, so it counts as added.
    reviewed = [symbol for symbol in removed if not matches(head.settings.ignore, symbol.path)]
    moves = pair_moves(base, head, reviewed, added)
    arrived = set(moves.values())
    changes += [compare(base, head, old_symbol, new_symbol, moved=True) for old_symbol, new_symbol in moves.items()]
    # What a file held is not known to be gone while a link or the build may still supply that file.
    gone = [symbol for symbol in removed if symbol not in moves and not head.may_appear(symbol.path)]
    changes += [ChangedSymbol(symbol, symbol, None) for symbol in gone]
    changes += [ChangedSymbol(symbol, None, symbol) for symbol in added if symbol not in arrived]
    return sorted(changes, key=lambda change: (change.symbol.path, change.symbol.line, change.symbol.qualified))


def _principals(file: SourceFile | None) -> dict[str, Symbol]:
    return {name: symbol for name in file.named if (symbol := file.principal(name))} if file else {}


def _may_be_hidden(code: Codebase, file: SourceFile | None, symbol: Symbol) -> bool:
    """Syntax that the grammar does not know never proves a symbol gone."""
    return bool(file and file.facts.damaged and symbol.name in code.text(file.path))


def _compare_file(
    base: Codebase, head: Codebase, diff: FileDiff, pairs: list[tuple[Symbol, Symbol]], is_same_file: bool
) -> Iterator[ChangedSymbol]:
    added_lines, removed_lines = diff.added_lines(), diff.removed_lines()
    for old, new in pairs:
        renamed_file = old.path != new.path and new.kind is not Kind.MODULE
        if new.has(Trait.ASSIGNED) and old.has(Trait.ASSIGNED):
            continue
        if is_same_file or (_source(base, old) == _source(head, new) and _secrets(base, old) == _secrets(head, new)):
            is_reordered = (
                new.kind is not Kind.MODULE
                and new.line in added_lines
                and old.line in removed_lines
                and _neighbour(old) != _neighbour(new)
            )
            if renamed_file or is_reordered:
                yield ChangedSymbol(new, old, new, moved=True, is_verbatim=renamed_file)
            continue
        change = compare(base, head, old, new, moved=renamed_file)
        if change.kind != "cosmetic" or (new.kind is not Kind.MODULE and _own_text(base, old) != _own_text(head, new)):
            yield change


def _neighbour(symbol: Symbol) -> str:
    before = [other for other in (symbol.parent or symbol).children if other.line < symbol.line]
    return before[-1].name if before else ""


def _twins(symbol: Symbol) -> list[Symbol]:
    return [twin for twin in symbol.file.named[symbol.qualified] if twin is symbol or not twin.has(Trait.ASSIGNED)]


def _source(code: Codebase, symbol: Symbol) -> list[list[str]]:
    return [code.lines(twin.path)[twin.lines.start - 1 : twin.lines.stop - 1] for twin in _twins(symbol)]


def _secrets(code: Codebase, symbol: Symbol) -> list[list[bytes]]:
    return [code.secrets_on(twin.path, twin.lines) for twin in _twins(symbol)]


def _own_text(code: Codebase, symbol: Symbol) -> list[str]:
    lines = code.lines(symbol.path)
    own = [
        lines[line - 1]
        for twin in _twins(symbol)
        for line in twin.lines
        if line <= len(lines) and symbol.file.symbol_at(line) is twin
    ]
    return [line for line in own if line.strip() or not symbol.children]


def compare(base: Codebase, head: Codebase, old: Symbol, new: Symbol, *, moved: bool) -> ChangedSymbol:
    def headers(code: Codebase, symbol: Symbol) -> list[object]:
        return [code.syntax(twin).header.key() for twin in _twins(symbol)]

    def bodies(code: Codebase, symbol: Symbol, rename: bool) -> Iterator[object]:
        renames = {twin: local_names(twin) if rename else None for twin in _twins(symbol)}
        return (
            statement.key(names)
            for twin, names in renames.items()
            for statement in code.syntax(twin).body.children
            if twin.kind is not Kind.MODULE or _does_something(statement)
        )

    def same_bodies(rename: bool) -> bool:
        # It stops at the first statement that differs, since a body may have thousands.
        return all(one == other for one, other in zip_longest(bodies(base, old, rename), bodies(head, new, rename)))

    if old.has(Trait.ASSIGNED) or new.has(Trait.ASSIGNED):
        return ChangedSymbol(new, old, new, moved, signature_changed=old.has(Trait.ASSIGNED) != new.has(Trait.ASSIGNED))
    differs = not same_bodies(rename=False)
    is_renamed = differs and same_bodies(rename=True) and _same_parameter_order(old, new)
    signature_changed = headers(base, old) != headers(head, new)
    return ChangedSymbol(new, old, new, moved, signature_changed, differs and not is_renamed, is_renamed)


def _same_parameter_order(old: Symbol, new: Symbol) -> bool:
    """A name that both versions have must not be mistaken for another's new name."""
    before, after = ([parameter.name for parameter in symbol.definition.parameters] for symbol in (old, new))
    return all(after.index(name) == position for position, name in enumerate(before) if name in after)


def _does_something(statement: Node) -> bool:
    """Imports, and the conditions around them, only bring names into a module."""
    if statement.form in (Form.IF, Form.ELSE, Form.TRY, Form.CATCH):
        blocks = [part for part in statement.children if part.form in (Form.BLOCK, Form.IF, Form.ELSE, Form.CATCH)]
        return any(map(_does_something, blocks))
    return (
        any(map(_does_something, statement.children)) if statement.form == Form.BLOCK else statement.form != Form.IMPORT
    )


def local_names(symbol: Symbol) -> dict[str, str]:
    """A stand-in for each local variable that does not depend on its name."""
    lambdas = [child for child in symbol.children if child.kind is Kind.LAMBDA]
    scopes = [scope for scope in (*reversed(list(symbol.enclosing())), symbol, *lambdas) if scope.is_callable]
    names: dict[str, str] = {}
    for depth, scope in enumerate(scopes):
        variables = [
            (binding.at, name)
            for name, bindings in scope.definition.bindings.items()
            if (binding := next((each for each in bindings if not each.is_inner), None))
            and not isinstance(symbol.file[binding.value], Import)
            and not (isinstance(symbol.file[binding.value], Defined) and binding.definition)
        ]
        variables.sort(key=lambda variable: variable[0])
        names |= {
            name: f"${depth}.{position}"
            for position, (_, name) in enumerate(variables)
            if scope not in lambdas or name not in names
        }
    return names
