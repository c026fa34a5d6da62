"""Finds the mentions of a symbol: words nominate files, and the judge decides each mention in them.

A symbol has *spellings*: its own name, and each alias that a mention gives it. To find the references to `charge`:

    from billing import charge as bill    nominated by "charge". It is a link, and adds the spelling "bill"
    bill(5)                               nominated by "bill"

A constructor is mentioned through its class, and through the subclasses that inherit it.

Rules ask the graph, which adds what frameworks and reflection do. This lies below it because finding subclasses,
which plug-ins and the judge need, is the same search.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from posixpath import commonprefix
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from moss_review.index.budget import Budget
from moss_review.languages.registry import language_of
from moss_review.model.facts import Call, Expr, ExprId, Import, Kind, Member, Placed, Role, Trait
from moss_review.model.links import Basis, Certainty, Link, LinkKind, Place
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, Instance, Value
from moss_review.resolve.judge import Judge

if TYPE_CHECKING:
    from moss_review.resolve.codebase import Codebase

FIRST_BATCH = 100_000
INERT_ROLES = (Role.TYPE, Role.BASE, Role.IMPORTED, Role.EXPORTED, Role.OWNER, Role.TESTED)
"""A class in one of these roles is named, but nobody gets to call it."""


class Spelling(Struct, frozen=True):
    """A name by which a symbol goes, and the file that gives it that name."""

    name: str
    origin: SourceFile
    is_local: bool
    holder: str = ""
    """A word that a file must hold too: the name of the class whose attribute this is."""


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


def is_named_in_damage(code: "Codebase", file: SourceFile, word: str) -> bool:
    """Whether syntax that the grammar does not know holds a word, and so may hide a mention."""
    return any(word in line for first, last in file.facts.damaged for line in code.lines(file.path)[first - 1 : last])


def _may_lead_to_subclass(mention: Expr) -> bool:
    return isinstance(mention, Placed) and (mention.role is Role.BASE or bool(mention.alias))


class ReferenceSearch:
    """Iterate over it for the links, nearest files first."""

    def __init__(
        self,
        code: "Codebase",
        target: Symbol,
        budget: Budget,
        *,
        without: Collection[str] = (),
        as_base: bool = False,
        finds_mixins: bool = True,
    ) -> None:
        """It passes over the files `without` and, with `as_base`, all that cannot inherit from the target."""
        self.code, self.target, self.budget = code, target, budget
        self._without, self._as_base, self._finds_mixins = without, as_base, finds_mixins
        self._judge = Judge(code, target, finds_mixins=finds_mixins)
        self._resolver = self._judge.resolver
        self.complete = True
        """False once a file that may hold a mention was over the budget or could not be read."""

    def __iter__(self) -> Iterator[Link]:
        if self.target.has(Trait.CONSTRUCTOR) and self._judge.owner:
            return self._constructions(self._judge.owner)
        return self._by_name()

    def _by_name(self) -> Iterator[Link]:
        target = self.target
        own_names = [target.name, *self._resolver.supplier.other_names(target)]
        is_hidden = (target.is_local or target.has(Trait.PRIVATE)) and not target.is_member
        pending = deque(Spelling(name, target.file, is_hidden) for name in own_names)
        asked, found = set(map(self._extent, pending)), set[tuple[SourceFile, ExprId]]()
        while pending:
            spelling = pending.popleft()
            for file in self._files_with(spelling):
                for expr in file.facts.mentions.get(spelling.name, ()):
                    if (file, expr) in found or (self._as_base and not _may_lead_to_subclass(file[expr])):
                        continue
                    link = self._judge.link(file, expr, by_own_name=spelling.name in own_names)
                    if not link:
                        continue
                    found.add((file, expr))
                    yield link
                    alias = self._alias(link)
                    if alias and asked.isdisjoint([self._extent(alias), (alias.name, None)]):
                        asked.add(self._extent(alias))
                        pending.append(alias)

    def _extent(self, spelling: Spelling) -> tuple[str, SourceFile | str | None]:
        """Equal for spellings whose searches look at the same mentions."""
        depends_on_origin = spelling.is_local or spelling.name == self._resolver.language.semantics.default_export
        return spelling.name, spelling.origin if depends_on_origin else spelling.holder or None

    def _alias(self, link: Link) -> Spelling | None:
        """The other name that a mention gives the target."""
        mention = link.mention
        if not mention or not mention.alias:
            return None
        is_renamed = isinstance(mention, Import) or mention.role is Role.EXPORTED
        if not is_renamed and not any(map(self._judge.is_target, self._resolver.values(link.file, link.expr))):
            return None
        scope = link.file.symbols[mention.scope]
        is_local = scope.is_callable and mention.alias in scope.definition.bindings
        # An attribute is a base only as `Holder.attribute`. Without that, `model` would nominate every file.
        outermost = [each.name for each in (scope, *scope.enclosing()) if each.kind is Kind.CLASS][-1:]
        holder = outermost[0] if self._as_base and scope.kind is Kind.CLASS else ""
        return Spelling(mention.alias, link.file, is_local, holder)

    def _files_with(self, spelling: Spelling) -> Iterator[SourceFile]:
        """Loads in growing batches: most searches stop early, and long ones keep the workers busy."""
        word, own, language = spelling.name, spelling.origin, self._resolver.language
        yield own
        if spelling.is_local:
            return
        hints = [self._judge.owner.name] if self._judge.owner else language.modules.module_words(own.path)
        batch, size, limit = list[str](), 0, FIRST_BATCH
        paths = self.code.containing(spelling.holder) if spelling.holder else nominated(self.code, own, word, hints)
        if spelling.holder:
            paths = [path for path in paths if language_of(path) is language_of(own.path)]
        for path in paths:
            if path == own.path or path in self._without:
                continue
            if self._as_base and not language.types.may_inherit(self.code, path, word):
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
        if len(files) < len(paths) or any(is_named_in_damage(self.code, file, word) for file in files):
            self.complete = False
        return files

    def _constructions(self, cls: Symbol) -> Iterator[Link]:
        """`Sub()` runs `Base.__init__` without naming it, and `cls()` names no class at all."""
        found: set[tuple[SourceFile, ExprId]] = set()
        family, known = [cls], {cls}
        for member in family:
            if self._is_constructed_by(member):
                search = ReferenceSearch(
                    self.code, member, self.budget, without=self._without, finds_mixins=self._finds_mixins
                )
                for link in search:
                    if link.role is Role.BASE and (subclass := link.file.symbols[link.context]) not in known:
                        known.add(subclass)
                        family.append(subclass)
                    elif link.role not in INERT_ROLES:
                        found.add((link.file, link.expr))
                        yield replace(link, target=self.target, basis=Basis.IMPLICIT)
                    elif link.role is Role.OWNER:
                        yield from self._calls_within(link.source, found)
                self.complete &= search.complete
            yield from self._calls_within(member, found)
        for base in self.code.inheritance.own_ancestors(cls)[1:]:
            yield from self._calls_within(base, found)

    def _is_constructed_by(self, cls: Symbol) -> bool:
        if cls is self._judge.owner:
            return True
        if self._resolver.language.semantics.has_overloads:
            return False
        inherited = self._resolver.member((Instance(cls),), self.target.name)
        return not self._judge.definitions.isdisjoint(inherited.symbols)

    def reads_from_family(self, source: Symbol) -> bool:
        """Whether a symbol, or one around it, reads a member of a class that has the target as its constructor.

        The search then looks at all its calls, which is how it finds `Base.__init__(self)`.
        """
        file = source.file
        return any(
            isinstance(value, Class) and self._is_constructed_by(value.symbol)
            for index, mention in file.references()
            if mention.role is Role.OWNER and file.symbol_at(mention.line).holds(source)
            for value in self._resolver.values(file, index)
        )

    def _calls_within(self, within: Symbol, found: set[tuple[SourceFile, ExprId]]) -> Iterator[Link]:
        for _, call in within.file.calls(within):
            if (within.file, call.target) not in found and (link := self.construction(within.file, call)):
                found.add((within.file, call.target))
                yield link

    def construction(self, file: SourceFile, call: Call) -> Link | None:
        """The link from a call such as `cls()` or `super().__init__()` to the target, a constructor."""
        mention = file[call.target]
        if not isinstance(mention, Placed):
            return None
        if isinstance(mention, Member) and mention.name not in (self.target.name, "__class__"):
            return None
        callees = self._resolver.callees(file, call)
        hits = [
            self._judge.is_target(callee) or (isinstance(callee, Class) and self._is_constructed_by(callee.symbol))
            for callee in callees
        ]
        if any(hits):
            certainty = Certainty.CERTAIN if all(hits) else Certainty.LIKELY
        elif any(map(self._may_be_subclass, callees)):
            certainty = Certainty.POSSIBLE
        else:
            return None
        source, place = file.symbol_at(mention.line), Place.at(file, mention)
        return Link(source, self.target, LinkKind.CALL, certainty, place, call.target, Basis.IMPLICIT)

    def _may_be_subclass(self, callee: Value) -> bool:
        owner = self._judge.owner
        if not owner or not isinstance(callee, Class) or callee.exact:
            return False
        if not self._finds_mixins:
            return callee.symbol in self.code.inheritance.own_ancestors(owner)
        return self.code.inheritance.may_stand_in(owner, callee.symbol)
