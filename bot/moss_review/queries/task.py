from collections.abc import Iterable, Iterator
from itertools import accumulate, islice, zip_longest
from typing import Annotated, TypeVar

from msgspec import Meta
from msgspec.structs import replace

from moss_review.model.facts import Kind
from moss_review.model.symbols import Symbol
from moss_review.queries.patterns import patterns
from moss_review.queries.support.brief import Brief, Dependant, Destination, Excerpt
from moss_review.queries.support.budget import Positive, most_that_fit, tokens_in, too_few
from moss_review.queries.support.neighbours import BYTES_PER_SIDE_SEARCH, Neighbourhood
from moss_review.queries.support.notes import Notebook
from moss_review.queries.support.places import Located, declared, source_lines
from moss_review.queries.support.reaching import tests_reaching
from moss_review.queries.support.search.question import Question
from moss_review.queries.support.search.terms import stem, words
from moss_review.queries.support.subjects import lately_edited, subjects_of
from moss_review.queries.support.workspace import Workspace
from moss_review.resolve.codebase import Codebase

T = TypeVar("T")

SHARES = (15, 50, 15, 10, 10)
"""Of the tokens, in percent, for the overview, the code, the impact, the placement and the notes."""
CONTEXT_SHARE = 0.15
"""Of the code's part, for the signatures of what it uses."""
MOST_NAMED = 20
MOST_QUOTED = 8
MOST_FOLLOWED = 3
MOST_ENTRIES = 20
MOST_BYTES_FOR_STYLE = 500_000
FAIR_EXCERPT = 350
FEWEST_LINES = 8
OPENING_LINES = 3
LINES_AROUND = 2


def task(
    workspace: Workspace,
    description: Annotated[str, Meta(description="what you are about to do, in a sentence")],
    *,
    tokens: Annotated[Positive, Meta(description="print no more than this many tokens")] = 4000,
) -> Brief:
    """Briefs you for a task: the code to change, what could break, the tests, where new code goes, and the notes."""
    code, near, brief = workspace.code, workspace.code.derived(Neighbourhood), Brief.empty()
    frame = tokens_in(brief)
    if frame > tokens:
        raise too_few(brief)
    # Each limit counts all the parts before it, so what one leaves flows to the next.
    overview, quoting, impact, placing, total = (frame + (tokens - frame) * end // 100 for end in accumulate(SHARES))
    found = subjects_of(workspace, description, MOST_NAMED, lately_edited(workspace))
    subjects, main = found.symbols, found.symbols[:MOST_FOLLOWED]

    def pack(part: list[T], items: Iterable[T], limit: int) -> None:
        for item in islice(items, MOST_ENTRIES):
            if item not in part:
                part.append(item)
                if tokens_in(brief) > limit:
                    part.pop()

    # However small its share, a brief that names nothing is of no use.
    pack(brief.symbols_to_change, map(Located.of, subjects[:1]), total)
    pack(brief.symbols_to_change, map(Located.of, subjects), overview)

    reserved = int((quoting - overview) * CONTEXT_SHARE)
    quoted = _quote(code, brief, subjects, Question(description), quoting - reserved)
    used = _in_turns([*near.types(each), *near.callees(each)] for each in main)
    pack(brief.context, (declared(code, it.symbol) for it in used if it.certain and it.symbol not in quoted), quoting)

    reached = {each: tests_reaching(code, each) for each in main}
    pack(brief.untested, (Located.of(each) for each in main if reached[each].verdict == "untested"), impact)
    pack(brief.impact, _in_turns(_dependants(code, each) for each in main), (tokens_in(brief) + impact) // 2)
    pack(brief.tests, (test.id for test in _in_turns(each.tests for each in reached.values())), impact)

    by_file = {each.path: each for each in reversed(main)}
    homes = [by_file[path] for path in dict.fromkeys(each.path for each in main)]
    places = [_beside(each, next((test.path for test in reached[each].tests), "")) for each in homes]
    pack(brief.placement, places[:1], placing)
    pack(brief.style, _style(workspace, homes[0]) if homes else (), placing)
    pack(brief.placement, places, placing)

    pack(brief.notes, code.derived(Notebook).on(subjects[:MOST_QUOTED]), total)
    pack(brief.notices, found.notices, total)
    return brief


def _quote(code: Codebase, brief: Brief, subjects: list[Symbol], question: Question, limit: int) -> list[Symbol]:
    quoted: list[Symbol] = []
    for symbol in subjects[:MOST_QUOTED]:
        if any(other.holds(symbol) and excerpt.whole for other, excerpt in zip(quoted, brief.code, strict=True)):
            continue
        # One long function must not crowd out the rest.
        spent = tokens_in(brief)
        room = limit if symbol is subjects[-1] else min(limit, spent + max(FAIR_EXCERPT, (limit - spent) * 2 // 5))
        if excerpt := _excerpt(brief, symbol, source_lines(code, symbol), question, room):
            brief.code.append(excerpt)
            quoted.append(symbol)
    return quoted


def _excerpt(brief: Brief, symbol: Symbol, lines: list[str], question: Question, limit: int) -> Excerpt | None:
    wanted = set(map(stem, question.words))
    fits = [len(wanted.intersection(map(stem, words(line)))) for line in lines]
    opening = symbol.line - symbol.lines.start + OPENING_LINES

    def worth(index: int) -> tuple[bool, int]:
        return index < opening, max(fits[max(0, index - LINES_AROUND) : index + LINES_AROUND + 1])

    best_first = sorted(range(len(lines)), key=worth, reverse=True)

    def of(count: int) -> Excerpt:
        kept = set(best_first[:count])
        shown = [line if at in kept else "..." for at, line in enumerate(lines) if at in kept or at - 1 in kept]
        return Excerpt(symbol.qualified, symbol.path, symbol.line, "\n".join(shown), count == len(lines))

    most = most_that_fit(lambda count: replace(brief, code=[*brief.code, of(count)]), len(lines), limit)
    return of(most) if most >= min(FEWEST_LINES, len(lines)) else None


def _dependants(code: Codebase, symbol: Symbol) -> list[Dependant]:
    return [
        Dependant(link.symbol.qualified, link.symbol.path, link.line, symbol.qualified)
        for link in code.derived(Neighbourhood).users(symbol, BYTES_PER_SIDE_SEARCH)
        if link.certain and not code.is_test_code(link.symbol)
    ]


def _beside(symbol: Symbol, test_file: str) -> Destination:
    outer = next(each for each in (symbol, *symbol.enclosing()) if not each.is_local or each.kind is Kind.MODULE)
    return Destination(outer.path, outer.qualified, outer.lines.stop, test_file)


def _style(workspace: Workspace, symbol: Symbol) -> list[str]:
    """The habits of its folder or, where that is too much to read, of its file."""
    code, folder = workspace.code, "".join(symbol.path.rpartition("/")[:2])
    sizes = code.index.words.sizes([code.blobs[path] for path in code.source_paths if path.startswith(folder)])
    found = patterns(workspace, folder if sum(sizes) <= MOST_BYTES_FOR_STYLE else symbol.path).patterns
    return [each.text for each in found if each.language == symbol.file.language and not each.in_tests]


def _in_turns(lists: Iterable[list[T]]) -> Iterator[T]:
    return (item for row in zip_longest(*lists) for item in row if item is not None)
