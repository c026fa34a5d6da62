"""Finds the uses of a symbol. Words nominate files, and the resolver judges each mention in them."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import commonprefix
from typing import TYPE_CHECKING

from msgspec import Struct

from moss_review.languages.registry import language_of
from moss_review.model.facts import (
    MODULE,
    Call,
    ExprId,
    Import,
    Injected,
    Member,
    Placed,
    Reference,
    Role,
    Trait,
)
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import (
    NOT_KNOWN,
    NULL,
    Class,
    External,
    Function,
    Instance,
    Super,
    Value,
    is_vague,
)

if TYPE_CHECKING:
    from moss_review.resolve.codebase import Codebase

WHOLE_REPOSITORY = 64_000_000
FIRST_BATCH = 100_000
INERT_ROLES = (Role.TYPE, Role.BASE, Role.IMPORTED, Role.EXPORTED, Role.OWNER, Role.TESTED)
"""A class in one of these roles is named, but nobody gets to call it."""


class Budget:
    """How many bytes of source some searches may look at. A file counts once, cached or not."""

    def __init__(self, size: int = WHOLE_REPOSITORY) -> None:
        self.left = size
        self._paid: set[str] = set()

    def admits(self, path: str, size: int) -> bool:
        if path not in self._paid and size <= self.left:
            self.left -= size
            self._paid.add(path)
        return path in self._paid


class Use(Struct, frozen=True):
    file: SourceFile
    expr: ExprId
    place: Placed
    """The reference, or the string that spells the name."""
    certain: bool

    @property
    def user(self) -> Symbol:
        return self.file.symbol_at(self.place.line)

    @property
    def call(self) -> Call | None:
        found = self.file[self.place.context] if self.place.role is Role.CALLED else None
        return found if isinstance(found, Call) else None


class Spelling(Struct, frozen=True):
    """A name by which a symbol goes, and the file that gives it that name."""

    name: str
    origin: SourceFile
    is_local: bool


def is_sealed_off(code: "Codebase", symbol: Symbol) -> bool:
    """Whether only a reference that the resolver follows can reach a symbol."""
    language = code.language(symbol.file)
    return language.semantics.enforces_privacy and not symbol.is_member and language.liveness.is_private(symbol)


def nominated(code: "Codebase", near: SourceFile, word: str, hints: Iterable[str] = ()) -> list[str]:
    """The files that could refer to `near` by a word. Those that hold a hint too, and lie closer, come first."""
    own = code.language(near)
    naming = own.modules.files_naming(code, near.path, word)
    paths = [path for path in naming if (language := language_of(path)) and language.family == own.family]
    hinted = {path for hint in hints for path in code.containing(hint)} if len(paths) > 2 else set()
    return sorted(
        paths,
        key=lambda path: (
            path != near.path,
            path not in hinted,
            -len(commonprefix([path, near.path]).split("/")),
            path,
        ),
    )


class UseSearch:
    def __init__(self, code: "Codebase", symbol: Symbol, budget: Budget, *, as_base: bool = False) -> None:
        """With `as_base`, it may pass over the files in which a class is used but not inherited from."""
        self.code, self.symbol, self.budget, self._as_base = code, symbol, budget, as_base
        self.resolver = code.resolver(symbol.file)
        self.complete = True
        """False once a file that may hold a use was over the budget or could not be read."""
        self._twins = set(symbol.file.named.get(symbol.qualified, [symbol]))

    @cached_property
    def _owner(self) -> Symbol | None:
        return self.resolver.language.types.owner_of(self.resolver, self.symbol)

    def __iter__(self) -> Iterator[Use]:
        if self.symbol.has(Trait.CONSTRUCTOR) and self._owner:
            return self._constructions(self._owner)
        return self._by_name()

    def _by_name(self) -> Iterator[Use]:
        symbol = self.symbol
        own_names = [symbol.name, *self.resolver.language.modules.other_names(symbol)]
        is_hidden = (symbol.is_local or symbol.has(Trait.PRIVATE)) and not symbol.is_member
        pending = deque(Spelling(name, symbol.file, is_hidden) for name in own_names)
        asked, found = set(map(self._reach, pending)), set[tuple[SourceFile, ExprId]]()
        while pending:
            spelling = pending.popleft()
            name = spelling.name
            for file in [spelling.origin] if spelling.is_local else self._files_with(name, spelling.origin):
                for index in file.facts.mentions.get(name, ()):
                    if (file, index) in found or not (use := self._judge(file, index, name in own_names)):
                        continue
                    found.add((file, index))
                    yield use
                    if (alias := self._alias(use)) and asked.isdisjoint([self._reach(alias), (alias.name, None)]):
                        asked.add(self._reach(alias))
                        pending.append(alias)

    def _reach(self, spelling: Spelling) -> tuple[str, SourceFile | None]:
        """Equal for spellings whose searches look at the same mentions."""
        depends_on_origin = spelling.is_local or spelling.name == self.resolver.language.semantics.default_export
        return spelling.name, spelling.origin if depends_on_origin else None

    def _alias(self, use: Use) -> Spelling | None:
        """The other name that a use gives the symbol."""
        place = use.place
        if not place.alias or not (
            isinstance(place, Import)
            or place.role is Role.EXPORTED
            or any(map(self._is_it, self.resolver.values(use.file, use.expr)))
        ):
            return None
        scope = use.file.symbols[place.scope]
        is_local = scope.is_callable and place.alias in scope.definition.bindings
        return Spelling(place.alias, use.file, is_local)

    def _files_with(self, word: str, own: SourceFile) -> Iterator[SourceFile]:
        """Loads in growing batches: most searches stop early, and long ones keep the workers busy."""
        yield own
        hints = [self._owner.name] if self._owner else self.resolver.language.modules.module_words(own.path)
        batch, size, limit = list[str](), 0, FIRST_BATCH
        for path in nominated(self.code, own, word, hints):
            if path == own.path or (
                self._as_base and not self.resolver.language.types.may_inherit(self.code, path, word)
            ):
                continue
            if not self.budget.admits(path, self.code.size(path)):
                self.complete = False
                continue
            batch.append(path)
            size += self.code.size(path)
            if size > limit:
                yield from self._load(batch, word)
                batch, size, limit = [], 0, limit * 4
        yield from self._load(batch, word)

    def _load(self, paths: list[str], word: str) -> list[SourceFile]:
        files = self.code.load(paths)
        hidden = any(
            word in line
            for file in files
            for first, last in file.facts.damaged
            for line in self.code.lines(file.path)[first - 1 : last]
        )
        self.complete &= len(files) == len(paths) and not hidden
        return files

    def _is_it(self, value: Value) -> bool:
        return isinstance(value, Function | Class) and value.symbol in self._twins

    def _judge(self, file: SourceFile, index: ExprId, by_own_name: bool) -> Use | None:
        place = file[index]
        if not isinstance(place, Placed):
            return None
        if not isinstance(place, Reference):
            return (
                Use(file, index, place, certain=False)
                if by_own_name and not is_sealed_off(self.code, self.symbol)
                else None
            )
        lookup = self.resolver.lookup(file, index)
        values = [self._is_it(value) for value in lookup.values if value is not NULL]
        if any(values) or not self._twins.isdisjoint(lookup.symbols):
            by_name = bool(lookup.symbols) and self._twins.issuperset(lookup.symbols) and not lookup.partial
            return Use(
                file,
                index,
                place,
                certain=(bool(values) and all(values))
                or (by_name and (not any(values) or not self.symbol.is_callable)),
            )
        if not by_own_name:
            return None
        if isinstance(place, Member):
            possible = any(map(self._may_hold_it, self.resolver.values(file, place.owner)))
        else:
            is_top = self.symbol.definition.parent == MODULE
            possible = (
                lookup is NOT_KNOWN
                and (is_top or self.resolver.language.semantics.class_scope_is_visible)
                and not isinstance(place, Injected)
            )
            # A bare name may have a receiver, whose class may be one that overrides the method.
            receivers = [each.receiver for each in lookup.values if isinstance(each, Function) and each.receiver]
            possible |= self.resolver.language.semantics.class_scope_is_visible and any(
                map(self._may_hold_it, receivers)
            )
        return Use(file, index, place, certain=False) if possible else None

    def _may_hold_it(self, owner: Value) -> bool:
        """Whether a receiver whose lookup did not end at the symbol could still end there when the code runs."""
        if is_vague(owner) or owner is NULL:
            is_top = self.symbol.definition.parent == MODULE
            return self._owner is not None or (is_top and not is_sealed_off(self.code, self.symbol))
        if self._owner is None:
            return False
        if isinstance(owner, External):
            return not self.resolver.language.library.is_sealed(owner) or self.code.inheritance.extends_external(
                self._owner, owner
            )
        if isinstance(owner, Super):
            return self.code.inheritance.are_mixed(self._owner, owner.symbol)
        if isinstance(owner, Instance | Class) and not owner.exact:
            return self.code.inheritance.may_stand_in(self._owner, owner.symbol)
        return False

    def _constructions(self, cls: Symbol) -> Iterator[Use]:
        """`Sub()` runs `Base.__init__` without naming it, and `cls()` names no class at all."""
        found: set[tuple[SourceFile, ExprId]] = set()
        family, known = [cls], {cls}
        for member in family:
            inherits = self._is_constructed_by(member)
            search = UseSearch(self.code, member, self.budget)
            for use in search if inherits else ():
                if use.place.role is Role.BASE and (subclass := use.file.symbols[use.place.context]) not in known:
                    known.add(subclass)
                    family.append(subclass)
                elif use.place.role not in INERT_ROLES:
                    found.add((use.file, use.expr))
                    yield use
                elif use.place.role is Role.OWNER:
                    yield from self._calls_of_it(use.user, found)
            self.complete &= search.complete
            yield from self._calls_of_it(member, found)
        for base in self.code.inheritance.own_ancestors(cls)[1:]:
            yield from self._calls_of_it(base, found)

    def _is_constructed_by(self, cls: Symbol) -> bool:
        inherited = self.resolver.member((Instance(cls),), self.symbol.name)
        if self.resolver.language.semantics.has_overloads:
            return cls is self._owner
        return cls is self._owner or not self._twins.isdisjoint(inherited.symbols)

    def _calls_of_it(self, within: Symbol, found: set[tuple[SourceFile, ExprId]]) -> Iterator[Use]:
        file = within.file
        for _, call in file.calls(within):
            target = file[call.target]
            is_plain = isinstance(target, Member) and target.name not in (self.symbol.name, "__class__")
            if is_plain or not isinstance(target, Placed) or (file, call.target) in found:
                continue
            callees = self.resolver.callees(file, call)
            hits = [
                self._is_it(callee) or (isinstance(callee, Class) and self._is_constructed_by(callee.symbol))
                for callee in callees
            ]
            through_base = any(
                isinstance(callee, Class)
                and not callee.exact
                and self._owner
                and self.code.inheritance.may_stand_in(self._owner, callee.symbol)
                for callee in callees
            )
            if any(hits) or through_base:
                found.add((file, call.target))
                yield Use(file, call.target, target, certain=all(hits))
