from collections.abc import Iterable, Sequence
from typing import Annotated

from msgspec import Meta

from moss_review.model.report import Verdict
from moss_review.model.symbols import Symbol
from moss_review.queries.support.budget import Tokens, fitted
from moss_review.queries.support.declaration import Answer
from moss_review.queries.support.neighbours import BYTES_PER_SIDE_SEARCH, Neighbour, Neighbourhood, walk
from moss_review.queries.support.places import Located, section
from moss_review.queries.support.reaching import tests_reaching
from moss_review.queries.support.workspace import Workspace

MOST_LINES_A_PART = 40
MOST_TEST_LINES = 10


class Linked(Located):
    """A user's `line` is that of the use. For what is used, it is that of the definition."""

    kind: str
    certain: bool
    depth: int
    via: str
    """The address of the symbol one step nearer."""

    def __str__(self) -> str:
        remarks = [
            self.kind if self.kind != "call" else "",
            "" if self.certain else "possible",
            f"through {self.via.rpartition('::')[2]}" if self.depth > 1 else "",
        ]
        return super().__str__() + (f" ({', '.join(filter(None, remarks))})" if any(remarks) else "")


class Related(Located):
    shares: str
    count: int

    def __str__(self) -> str:
        return f"{super().__str__()} (shared {self.shares}: {self.count})"


class Impact(Answer):
    symbol: str
    path: str
    line: int
    kind: str
    callers: list[Linked]
    callees: list[Linked]
    type_users: list[Linked]
    types: list[Linked]
    overrides: list[Located]
    overridden: list[Located]
    related: list[Related]
    verdict: Verdict
    tests: list[Located]
    complete: bool
    """Whether every file that could use the symbol was read."""
    left_out: int
    """How many entries did not fit into the tokens."""

    def text(self) -> str:
        parts: dict[str, Sequence[Located]] = {
            "Callers": self.callers,
            "Users of the type": self.type_users,
            "Overridden by": self.overrides,
            "Overrides": self.overridden,
            "Callees": self.callees,
            "Types used": self.types,
            "Related": self.related,
        }
        lines = [f"{self.path}:{self.line} {self.symbol} ({self.kind}, {self.verdict})"]
        if not (self.callers or self.type_users or self.left_out):
            lines.append("No use of it was found.")
        for heading, items in parts.items():
            lines += section(heading, _first(items, MOST_LINES_A_PART))
        lines += section("Tests, likeliest first", _first(self.tests, MOST_TEST_LINES))
        lines += [] if self.complete else ["", "It may have more users: not every file that holds its name was read."]
        return "\n".join(lines + (["", f"{self.left_out} more did not fit."] if self.left_out else []))

    def symbols(self) -> list[str]:
        return [each.address for each in (*self.callers, *self.type_users, *self.overrides)]

    def diagram(self) -> list[tuple[str, str, bool]]:
        inward = [(each.address, each.via, each.certain) for each in (*self.callers, *self.type_users)]
        return inward + [(each.via, each.address, each.certain) for each in (*self.callees, *self.types)]


def impact(
    workspace: Workspace,
    symbol: Annotated[str, Meta(description="`path::Qualified.name`, or a dotted or bare name")],
    *,
    depth: Annotated[int, Meta(description="how many calls away to look", gt=0)] = 1,
    tokens: Tokens = None,
) -> Impact:
    """Shows what a change to a symbol could affect: its callers, callees, types, related symbols and tests."""
    code, subject = workspace.code, workspace.find(symbol)
    near = code.derived(Neighbourhood)

    def callers_of(each: Symbol) -> list[Neighbour]:
        return near.callers(each) if each is subject else near.callers(each, BYTES_PER_SIDE_SEARCH)

    callers = [_user(link, origin, distance) for link, origin, distance in walk(subject, callers_of, depth)]
    callees = [_used(link, origin, distance) for link, origin, distance in walk(subject, near.callees, depth)]
    type_users = [_user(link, subject, 1) for link in near.users(subject) if link.kind in ("inherits", "type")]
    types = [_used(link, subject, 1) for link in near.types(subject)]
    overrides = list(map(Located.of, near.overrides(subject)))
    overridden = list(map(Located.of, code.inheritance.overridden(subject)))
    related = [*_related("callers", near.sharing_callers(subject)), *_related("types", near.sharing_types(subject))]
    reached = tests_reaching(code, subject)
    tests = [Located(test.symbol, test.path, test.line) for test in reached.tests]
    lengths = [len(part) for part in (callers, callees, type_users, types, overrides, overridden, related, tests)]

    def with_first(count: int) -> Impact:
        return Impact(
            subject.qualified,
            subject.path,
            subject.line,
            subject.kind.value,
            callers[:count],
            callees[:count],
            type_users[:count],
            types[:count],
            overrides[:count],
            overridden[:count],
            related[:count],
            reached.verdict,
            tests[:count],
            near.are_all_users_known(subject),
            sum(max(0, length - count) for length in lengths),
        )

    return fitted(with_first, max(lengths), tokens)


def _user(link: Neighbour, origin: Symbol, depth: int) -> Linked:
    return Linked(link.symbol.qualified, link.symbol.path, link.line, link.kind, link.certain, depth, origin.address)


def _used(link: Neighbour, origin: Symbol, depth: int) -> Linked:
    used = link.symbol
    return Linked(used.qualified, used.path, used.line, link.kind, link.certain, depth, origin.address)


def _related(shares: str, counts: Iterable[tuple[Symbol, int]]) -> list[Related]:
    return [Related(each.qualified, each.path, each.line, shares, count) for each, count in counts]


def _first(items: Sequence[Located], most: int) -> list[object]:
    return [*items[:most], *([f"and {len(items) - most} more, which `--format json` lists"] if items[most:] else [])]
