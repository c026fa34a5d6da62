"""The team's notes in `docs/notes.toml`, and which of them are about a symbol or a path."""

import re
from collections.abc import Iterable
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from moss_review.index.snapshot import Snapshot
from moss_review.model.errors import ReviewError
from moss_review.model.facts import Kind
from moss_review.model.settings import matches
from moss_review.model.symbols import Symbol

NOTES_PATH = "docs/notes.toml"
TABLE_HEADER = re.compile(r"\s*\[\[\s*note\s*\]\]")
DOTTED_NAME = re.compile(r"[\w$]+(\.[\w$]+)*")


class _Table(Struct, forbid_unknown_fields=True):
    text: Annotated[str, Meta(min_length=1)]
    sentiment: Annotated[float, Meta(ge=-1, le=1)] = 0
    mentions: list[str] | str = []


class _File(Struct, forbid_unknown_fields=True):
    note: list[_Table] = []


class Note(Struct, frozen=True):
    text: str
    sentiment: float
    mentions: tuple[str, ...]
    line: int
    """Where its table starts in the file."""


def read_notes(snapshot: Snapshot) -> list[Note]:
    if NOTES_PATH not in snapshot.paths:
        return []
    try:
        tables = msgspec.convert(snapshot.toml(NOTES_PATH), _File).note
    except msgspec.ValidationError as error:
        problem, _, where = str(error).partition(" - at ")
        place = re.match(r"`\$\.note\[(\d+)\]\.?(\w*)", where)
        where = f" in note {int(place[1]) + 1}" + (f", at `{place[2]}`" if place[2] else "") if place else ""
        raise ReviewError(
            f"`{NOTES_PATH}` has a fault{where}: {problem}. "
            "Each `[[note]]` takes `text`, a `sentiment` from -1 to 1, and a list of `mentions`."
        ) from None
    headers = [number for number, line in enumerate(snapshot.lines(NOTES_PATH), 1) if TABLE_HEADER.match(line)]
    lines = headers if len(headers) == len(tables) else [1] * len(tables)
    return [
        Note(table.text.strip(), table.sentiment, _tidied(table.mentions), line)
        for table, line in zip(tables, lines, strict=True)
    ]


def _tidied(mentions: list[str] | str) -> tuple[str, ...]:
    given = [mentions] if isinstance(mentions, str) else mentions
    tidy = (mention.strip().replace("\\", "/").removeprefix("./").removesuffix("()") for mention in given)
    return tuple(filter(None, tidy))


def names_path(mention: str, path: str) -> bool:
    """Whether a mention is a file, a folder above it or a pattern for it. The leading folders may be left out."""
    if "*" in mention:
        return matches((mention,), path)
    is_word = "/" not in mention and "." not in mention
    return f"/{path}/".startswith(f"/{mention.strip('/')}/") or (
        not is_word and f"/{mention.strip('/')}/" in f"/{path}/"
    )


def names_symbol(mention: str, symbol: Symbol) -> bool:
    """Whether a mention is this very symbol: `path::Qualified.name`, a dotted name or a bare one."""
    path, _, dotted = mention.rpartition("::")
    if path:
        return names_path(path, symbol.path) and f".{symbol.qualified}".endswith(f".{dotted}")
    module = symbol.path.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")
    if symbol.kind is Kind.MODULE:
        return "." in dotted and f".{module}".endswith(f".{dotted}")
    return f".{module}.{symbol.qualified}".endswith(f".{dotted}")


def notes_on_path(notes: Iterable[Note], path: str) -> list[Note]:
    return [note for note in notes if any(names_path(mention, path) for mention in note.mentions)]


def notes_on_symbol(notes: Iterable[Note], symbol: Symbol) -> list[Note]:
    """The notes on a symbol, on what encloses it, and on its file."""
    subjects = [symbol, *symbol.enclosing()]
    return [
        note
        for note in notes
        if any(
            names_path(mention, symbol.path) or any(names_symbol(mention, subject) for subject in subjects)
            for mention in note.mentions
        )
    ]


def symbols_named(snapshot: Snapshot, mention: str) -> list[Symbol]:
    path, _, dotted = mention.rpartition("::")
    if not DOTTED_NAME.fullmatch(dotted):
        return []
    last = dotted.rpartition(".")[2]
    modules = [each for each in snapshot.source_paths if f"/{last}" in f"/{each}"] if "." in dotted else []
    paths = [each for each in (*snapshot.containing(last), *modules) if not path or names_path(path, each)]
    return [symbol for file in snapshot.load(paths) for symbol in file.symbols if names_symbol(mention, symbol)]


def exists(snapshot: Snapshot, mention: str) -> bool:
    """Whether a snapshot holds what a mention names. A note whose mention names nothing is stale."""
    return any(names_path(mention, path) for path in snapshot.paths) or bool(symbols_named(snapshot, mention))
