"""A file's facts, placed at a path in one snapshot."""

import re
from collections.abc import Iterator, Set
from functools import cached_property
from typing import TypeVar

from moss_review.model.facts import (
    CALLABLE_KINDS,
    MODULE,
    PAGE_SIZE,
    AnyExpr,
    Call,
    Definition,
    Expr,
    ExprId,
    Facts,
    Import,
    Kind,
    Placed,
    Reference,
    Text,
    Trait,
    TryBlock,
)

E = TypeVar("E", bound=Expr)
P = TypeVar("P", bound=Placed)

WORD = re.compile(r"\w+")


class Symbol:
    """A definition. Each exists once in its snapshot, so symbols compare by identity."""

    __slots__ = ("_scopes", "definition", "file", "index")

    def __init__(self, file: "SourceFile", index: int, definition: Definition) -> None:
        self.file, self.index, self.definition = file, index, definition
        self._scopes: tuple[Symbol, ...] = ()

    def __repr__(self) -> str:
        return self.address

    @property
    def address(self) -> str:
        return f"{self.file.path}::{self.definition.qualified}"

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def qualified(self) -> str:
        return self.definition.qualified

    @property
    def kind(self) -> Kind:
        return self.definition.kind

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def line(self) -> int:
        return self.definition.line

    @property
    def lines(self) -> range:
        return range(self.definition.first_line, self.definition.end_line + 1)

    @property
    def expressions(self) -> range:
        """Everything within it, nested definitions included."""
        return range(self.definition.first_expr, self.definition.end_expr)

    @property
    def parent(self) -> "Symbol | None":
        return None if self.index == MODULE else self.file.symbols[self.definition.parent]

    @property
    def children(self) -> list["Symbol"]:
        return self.file.children.get(self.index, [])

    @property
    def is_callable(self) -> bool:
        return self.definition.kind in CALLABLE_KINDS

    @property
    def is_member(self) -> bool:
        parent = self.parent
        is_in_class = parent is not None and parent.kind is Kind.CLASS and not parent.is_namespace
        return is_in_class or self.kind in (Kind.METHOD, Kind.FIELD)

    @property
    def is_namespace(self) -> bool:
        """Whether it is a file's module, or a module inside a file."""
        return self.index == MODULE or Trait.NAMESPACE in self.definition.traits

    @property
    def is_test_only(self) -> bool:
        """Whether it is test code, whatever the name of its file."""
        return any(each.has(Trait.TEST_ONLY) for each in self.scopes)

    @property
    def is_local(self) -> bool:
        """Whether it is defined inside a function."""
        return any(outer.is_callable for outer in self.enclosing())

    @property
    def is_unimplemented(self) -> bool:
        """Whether it is a method that only its overrides can carry out."""
        is_refusal = self.has(Trait.STUB) and bool(self.definition.raises)
        return is_refusal or self.has(Trait.ABSTRACT) or any(outer.has(Trait.INTERFACE) for outer in self.enclosing())

    def has(self, *traits: Trait) -> bool:
        """Whether it has any of them."""
        return not self.definition.traits.isdisjoint(traits)

    @property
    def scopes(self) -> tuple["Symbol", ...]:
        """Itself and the definitions around it, innermost first."""
        if not self._scopes:
            parent = self.parent
            self._scopes = (self, *parent.scopes) if parent else (self,)
        return self._scopes

    def enclosing(self) -> Iterator["Symbol"]:
        """The definitions around it, innermost first."""
        return iter(self.scopes[1:])

    def holds(self, other: "Symbol") -> bool:
        return self in other.scopes


class SourceFile:
    def __init__(self, path: str, language: str, facts: Facts) -> None:
        self.path, self.language, self.facts = path, language, facts
        self.symbols = [Symbol(self, index, definition) for index, definition in enumerate(facts.definitions)]
        self._pages: list[list[AnyExpr] | None] = [None] * len(facts.pages)
        self._spellings: dict[str, list[ExprId]] = {}

    def __repr__(self) -> str:
        return self.path

    def __getitem__(self, expr: ExprId) -> AnyExpr:
        return (self._pages[expr // PAGE_SIZE] or self._page(expr // PAGE_SIZE))[expr % PAGE_SIZE]

    def _page(self, number: int) -> list[AnyExpr]:
        page = self._pages[number] = self._pages[number] or self.facts.pages[number].read()
        return page

    def each(self, kind: type[E], span: range) -> list[tuple[ExprId, E]]:
        """The expressions of one kind in a run of positions."""
        numbers = range(span.start // PAGE_SIZE, min(len(self._pages), (span.stop - 1) // PAGE_SIZE + 1))
        found: list[tuple[ExprId, E]] = []
        for number in numbers:
            first = number * PAGE_SIZE
            start = max(first, span.start)
            rows = self._page(number)[start - first : span.stop - first]
            found += [(index, expr) for index, expr in enumerate(rows, start) if isinstance(expr, kind)]
        return found

    def each_on(self, kind: type[P], lines: Set[int]) -> list[tuple[ExprId, P]]:
        """The expressions of one kind that touch any of these lines."""
        first, last = min(lines, default=1), max(lines, default=0)
        return [
            (index, expr)
            for number, page in enumerate(self.facts.pages)
            if page.line <= last and first <= page.end_line
            if not lines.isdisjoint(range(page.line, page.end_line + 1))
            for index, expr in enumerate(self._page(number), number * PAGE_SIZE)
            if isinstance(expr, kind) and not lines.isdisjoint(expr.lines)
        ]

    @property
    def module(self) -> Symbol:
        return self.symbols[MODULE]

    @cached_property
    def named(self) -> dict[str, list[Symbol]]:
        """By qualified name. Overloads and conditional definitions share one."""
        named: dict[str, list[Symbol]] = {}
        for symbol in self.symbols:
            if symbol.kind is not Kind.LAMBDA:
                named.setdefault(symbol.qualified, []).append(symbol)
        return named

    def principal(self, qualified: str) -> Symbol | None:
        """The one that stands for all the definitions of a name: not an overload, a setter or a reassignment."""
        twins = self.named.get(qualified, [])
        main = [twin for twin in twins if not twin.has(Trait.OVERLOAD, Trait.ACCESSOR, Trait.ASSIGNED)]
        return next(
            iter([twin for twin in main if twin.is_callable or twin.kind is Kind.CLASS] or main or twins),
            None,
        )

    @cached_property
    def children(self) -> dict[int, list[Symbol]]:
        children: dict[int, list[Symbol]] = {}
        for symbol in self.symbols[1:]:
            children.setdefault(symbol.definition.parent, []).append(symbol)
        return children

    def symbol_at(self, line: int) -> Symbol:
        """The innermost named definition around a line."""
        return self._symbols_by_line[line if 0 <= line < len(self._symbols_by_line) else 0]

    @cached_property
    def _symbols_by_line(self) -> list[Symbol]:
        by_line = [self.module] * (self.module.definition.end_line + 1)
        for symbol in self.symbols[1:]:
            if symbol.kind is not Kind.LAMBDA and not symbol.has(Trait.ASSIGNED):
                lines = symbol.lines
                by_line[lines.start : lines.stop] = [symbol] * len(lines)
        return by_line

    def calls(self, within: Symbol | None = None) -> Iterator[tuple[ExprId, Call]]:
        return iter(self.each(Call, (within or self.module).expressions))

    def references(self, within: Symbol | None = None) -> Iterator[tuple[ExprId, Reference]]:
        return iter(self.each(Reference, (within or self.module).expressions))

    def references_to(self, name: str) -> Iterator[tuple[ExprId, Reference]]:
        for index in self.facts.mentions.get(name, ()):
            if isinstance(expr := self[index], Reference):
                yield index, expr

    def spelling(self, word: str) -> list[ExprId]:
        """The strings that hold a word, a mapping's keys among them, and the calls with a keyword that holds it.

        `nickname` is in `"by:nickname"`, `{"nickname": 1}` and `filter(author__nickname=name)`. For the references to
        a name, and the strings that are nothing but a dotted name, `facts.mentions` is quicker.
        """
        if word not in self._spellings:
            # A page that is still encoded holds its strings as they are, so most pages need not be decoded.
            spelt = word.encode(errors="replace")
            pages = [number for number, page in enumerate(self.facts.pages) if spelt in bytes(page.encoded)]
            self._spellings[word] = [
                index
                for number in pages
                for index, expr in enumerate(self._page(number), number * PAGE_SIZE)
                if isinstance(expr, Text | Call) and _spells(expr, word)
            ]
        return self._spellings[word]

    def imports(self) -> Iterator[tuple[ExprId, Import]]:
        return ((index, found) for index in self.facts.imports if isinstance(found := self[index], Import))

    def wildcards(self) -> Iterator[tuple[ExprId, Import]]:
        return ((index, found) for index, found in self.imports() if index in self.facts.wildcards)

    def name_of(self, expr: ExprId) -> str:
        """The last name in a reference, or in what a call calls: `c` for `a.b.c` and `a.b.c()`."""
        found = self[expr]
        if isinstance(found, Call):
            return self.name_of(found.target)
        return found.name if isinstance(found, Reference) else ""

    def try_blocks_around(self, expr: ExprId) -> list[TryBlock]:
        return [block for block in self.facts.try_blocks if block.start <= expr < block.end]

    def is_damaged(self, first: int, last: int) -> bool:
        """Whether the grammar failed on any of these lines."""
        return any(start <= last and first <= end for start, end in self.facts.damaged)

    def is_type_only(self, expr: ExprId) -> bool:
        return any(start <= expr < end for start, end in self.facts.type_only)


def _spells(expr: Text | Call, word: str) -> bool:
    text = expr.value if isinstance(expr, Text) else " ".join(expr.keywords)
    if not word or word not in text:
        return False
    return any(word == each or ("__" in each.strip("_") and word in each.split("__")) for each in WORD.findall(text))
