"""Gathers what the model reads, and fits it into the token budget."""

from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from moss_review.change.notes import notes_on_path, notes_on_symbol, read_notes
from moss_review.change.review import Review
from moss_review.checks.llm._listing import WIDEST_LINE, ListedCode, concealed, passages
from moss_review.graph.graph import graph_of
from moss_review.index.budget import Budget
from moss_review.model.facts import Kind, Role
from moss_review.model.links import LinkKind
from moss_review.model.report import Finding
from moss_review.model.symbols import Symbol

BYTES_PER_TOKEN = 3
CODE_SHARE = 0.65
"""What the changed code may take at first. It also gets whatever the context leaves."""
GUIDELINES = ("AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md")
MOST_NEIGHBOURS = 5
SEARCHED_BYTES = 2_000_000
LONGEST_HEADER = 12
CUT = "\n(cut short)"


class Material(Struct, frozen=True):
    text: str
    shown: list[ListedCode]
    left_out: int
    """How many changed passages did not fit whole."""


def gather(review: Review, findings: Iterable[Finding], size: int) -> Material:
    """`size` is in bytes."""
    changed = passages(review)
    first = _fitted(changed, int(size * CODE_SHARE))
    sections = {
        "Already reported": [f"- {finding.path}:{finding.line} {finding.message}" for finding in findings],
        "The team's notes": _notes(review, first),
        "Callers and callees": _neighbours(review, first),
        "The project's guidelines": _guidelines(review, first),
    }
    texts = [concealed("\n".join([f"\n\n## {title}", *items])) for title, items in sections.items() if items]
    heading = "## The change\n"
    context = _shared(texts, size - _size(heading) - sum(_size(passage.text) + 1 for passage in first))
    shown = _fitted(changed, size - _size(heading + context))
    left_out = len(changed) - sum(passage in changed for passage in shown)
    return Material(heading + "\n".join(passage.text for passage in shown) + context, shown, left_out)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _fitted(changed: list[ListedCode], room: int) -> list[ListedCode]:
    """Those that fit whole or, if none does, as much of the first as fits from its first change on."""
    kept = []
    for passage in changed:
        if (size := _size(passage.text) + 1) <= room:
            kept.append(passage)
            room -= size
    if kept or not changed:
        return kept
    start = next((index for index, (mark, _, _) in enumerate(changed[0].rows) if mark != " "), 0)
    part = replace(changed[0], rows=changed[0].rows[max(0, start - 2) :])
    while _size(part.text) >= room and part.rows:
        part = replace(part, rows=part.rows[: len(part.rows) * 3 // 4])
    return [part] if part.rows else []


def _shared(texts: list[str], room: int) -> str:
    """Short texts stay whole, and the long ones share the rest evenly."""
    cut = {}
    for position, text in enumerate(sorted(texts, key=_size)):
        share = room // (len(texts) - position)
        start = text.encode(errors="replace")[: max(0, share - len(CUT))].decode(errors="ignore")
        cut[text] = text if _size(text) <= share else start and start + CUT
        room -= _size(cut[text])
    return "".join(cut[text] for text in texts)


def _notes(review: Review, shown: list[ListedCode]) -> list[str]:
    notes = read_notes(review.trusted)
    found = [
        note
        for passage in shown
        for note in (notes_on_symbol(notes, passage.symbol) if passage.symbol else notes_on_path(notes, passage.path))
    ]
    return [f"- About {', '.join(note.mentions)}: {note.text}" for note in dict.fromkeys(found)]


def _guidelines(review: Review, shown: list[ListedCode]) -> list[str]:
    """From the trusted side, so that a change cannot write its own reviewer's instructions."""
    folders = [folder for passage in shown for folder in PurePosixPath(passage.path).parents]
    folders = list(dict.fromkeys([*folders, PurePosixPath(".github"), PurePosixPath("docs")]))
    paths = [path for name in GUIDELINES for folder in folders if (path := str(folder / name)) in review.trusted.paths]
    texts = {"\n".join(review.trusted.lines(path)).strip(): path for path in paths}
    return [f"### {path}\n{text}" for text, path in sorted(texts.items(), key=lambda item: len(item[0]))]


def _neighbours(review: Review, shown: list[ListedCode]) -> list[str]:
    """One of each function's neighbours comes before the second of any."""
    functions, budget = [passage.symbol for passage in shown if passage.symbol], Budget(SEARCHED_BYTES)
    lists = [
        islice(found, MOST_NEIGHBOURS)
        for function in functions
        for found in (_callers(review, function, functions, budget), _callees(review, function, functions))
    ]
    return list(dict.fromkeys(entry for turn in zip_longest(*lists) for entry in turn if entry))


def _callers(review: Review, function: Symbol, shown: list[Symbol], budget: Budget) -> Iterator[str]:
    for use in graph_of(review.head).links_to(function, budget):
        is_new = not any(other.holds(use.source) for other in shown) and not review.head.is_test(use.file.path)
        if use.is_certain and use.role is not Role.IMPORTED and is_new:
            call = _source(review, use.file.path, use.place.line, use.place.end_line)
            yield f"### {use.source.address} uses {function.qualified}\n{_skeleton(review, use.source)}\n{call}"


def _callees(review: Review, function: Symbol, shown: list[Symbol]) -> Iterator[str]:
    links = graph_of(review.head).links_from(function)
    for target in dict.fromkeys(link.target for link in links if link.is_certain and link.kind is LinkKind.CALL):
        if isinstance(target, Symbol) and target.is_callable and not any(other.holds(target) for other in shown):
            yield f"### {target.address} is called\n{_skeleton(review, target)}"


def _skeleton(review: Review, symbol: Symbol) -> str:
    """Its header and the first line of its documentation."""
    if symbol.kind is Kind.MODULE:
        return "..."
    last = max([symbol.line, *(part.end_line for part in review.head.syntax(symbol).header.children)])
    summary = symbol.definition.doc.strip().partition("\n")[0][:WIDEST_LINE]
    return f"{_source(review, symbol.path, symbol.lines.start, last)}\n    ... {summary}".rstrip()


def _source(review: Review, path: str, first: int, last: int) -> str:
    lines = review.head.lines(path)[first - 1 : last][:LONGEST_HEADER]
    return "\n".join(concealed(line)[:WIDEST_LINE] for line in lines)
