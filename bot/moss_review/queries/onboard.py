from typing import Annotated

from msgspec import Meta

from moss_review.model.errors import ReviewError
from moss_review.model.facts import Kind
from moss_review.model.prose import code as quoted
from moss_review.model.symbols import Symbol
from moss_review.queries.support.budget import Positive, fitted
from moss_review.queries.support.declaration import Answer
from moss_review.queries.support.neighbours import Neighbour, Neighbourhood, walk
from moss_review.queries.support.notes import Notebook, ShownNote
from moss_review.queries.support.places import Located, section, source_lines, summary
from moss_review.queries.support.reaching import tests_reaching
from moss_review.queries.support.subjects import subjects_of
from moss_review.queries.support.workspace import Workspace

CANDIDATES = 8
MOST = {"callee": 10, "type": 5, "caller": 5, "test": 3, "related": 5}
HEADINGS = {
    "entry": "Start here",
    "callee": "What it calls",
    "type": "Key types",
    "caller": "Who calls it",
    "test": "Tests that show it at work",
    "related": "Also about this",
}
LINES_A_STEP = 30
LINES_OF_ENTRY = 120


class Reading(Located, omit_defaults=True):
    role: str
    summary: str = ""
    source: str = ""
    """Its beginning, where the tokens allow."""

    def __str__(self) -> str:
        heading = super().__str__() + (f": {self.summary}" if self.summary and not self.source else "")
        return f"{heading}\n{self.source}\n" if self.source else heading


class ReadingOrder(Answer, omit_defaults=True):
    steps: list[Reading]
    notes: list[ShownNote]
    notice: str = ""

    def text(self) -> str:
        parts = [
            section(heading, (it for it in self.steps if it.role == role), "") for role, heading in HEADINGS.items()
        ]
        lines = [line for part in (*parts, section("Notes", self.notes)) for line in part]
        return "\n".join([*lines[1:], "", self.notice]).rstrip()

    def symbols(self) -> list[str]:
        return [step.address for step in self.steps]


def onboard(
    workspace: Workspace,
    concept: Annotated[str, Meta(description="what you want to understand, in a few words")],
    *,
    depth: Annotated[int, Meta(description="how many calls to follow from the entry point", gt=0)] = 2,
    tokens: Annotated[Positive, Meta(description="print no more than this many tokens")] = 4000,
) -> ReadingOrder:
    """Gives a reading order for a concept: its entry point, what that calls, the key types, its callers and tests."""
    code, near = workspace.code, workspace.code.derived(Neighbourhood)
    subjects = subjects_of(workspace, concept, CANDIDATES)
    found, notice = subjects.symbols, " ".join(subjects.notices)
    if not found:
        raise ReviewError(f"No code fits {quoted(concept)}. Try other words, or a name.")
    entry = _entry_point(near, found, concept)
    methods = [child for child in entry.children if child.is_callable] if entry.kind is Kind.CLASS else []
    callees = [link.symbol for link, _, _ in walk(entry, lambda each: _certain(near.callees(each)), depth)]
    owners = [outer for outer in entry.enclosing() if outer.kind is Kind.CLASS]
    tests = [code.symbol(test.path, test.symbol) for test in tests_reaching(code, entry).tests[: MOST["test"]]]
    groups = {
        "entry": [entry],
        "callee": [*(method for method in found if method in methods), *callees],
        "type": owners + [link.symbol for each in (entry, *callees) for link in _certain(near.types(each))],
        "caller": [link.symbol for link in _certain(near.callers(entry)) if not code.is_test_code(link.symbol)],
        "test": [test for test in tests if test],
        "related": found,
    }
    roles: dict[Symbol, str] = {}
    for role, symbols in groups.items():
        roles |= dict.fromkeys(
            [each for each in dict.fromkeys(symbols) if each not in roles][: MOST.get(role, 1)], role
        )
    notes = code.derived(Notebook).on(roles)
    order = list(roles)

    def beginning(symbol: Symbol) -> str:
        most = LINES_OF_ENTRY if symbol is entry else LINES_A_STEP
        lines = [] if symbol.kind is Kind.MODULE else source_lines(code, symbol)
        return "\n".join(lines[:most] + (["..."] if lines[most:] else []))

    def with_first(count: int) -> ReadingOrder:
        """Every step is named before any note is added, and every note before any source."""
        quoting = order[: max(0, count - len(order) - len(notes))]
        steps = [
            Reading(
                each.qualified, each.path, each.line, roles[each], summary(each), beginning(each) * (each in quoting)
            )
            for each in order[:count]
        ]
        return ReadingOrder(steps, notes[: max(0, count - len(order))], notice if count else "")

    return fitted(with_first, 2 * len(order) + len(notes), tokens)


def _entry_point(near: Neighbourhood, found: list[Symbol], concept: str) -> Symbol:
    """A good match that leads on to other matches, since reading starts at the top."""
    if concept.strip() in (found[0].name, found[0].qualified):
        return found[0]

    def promise(symbol: Symbol) -> float:
        reached = [link.symbol for link, _, _ in walk(symbol, lambda each: _certain(near.callees(each)), 2)]
        led_to = sum(1 / (2 + rank) for rank, each in enumerate(found) if each in reached)
        return (1 / (2 + found.index(symbol)) + led_to / 3) * (1 if reached else 0.5)

    return max(found, key=promise)


def _certain(links: list[Neighbour]) -> list[Neighbour]:
    return [link for link in links if link.certain]
