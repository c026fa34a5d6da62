"""A Jupyter notebook as one Python module: its code cells in order, without prose or outputs."""

import json
import re
from collections.abc import Iterator
from typing import Any

from moss_review.model.documents import Document, Region

Line = tuple[int, str]
"""The stored line on which it starts, and its text."""

JSON_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*+:)?|[\[\]{}]')
PYTHON_TOKEN = re.compile(r"""\\.|\"\"\"|'''|["'#()\[\]{}]""")
PYTHON_CELLS = {"time", "timeit", "capture", "prun", "debug"}
"""The cell magics whose body runs in the notebook's own Python."""
TIMED = re.compile(r"(\s*(?:[\w.]+\s*=\s*)?)%(?:time|timeit|prun)\s+(?:-[nrpsl] ?\w+\s+|-[oqtc]\s+)*+([^\s!%-].*)")
CAPTURED = re.compile(r"(\s*[\w.,\[\] ]+=\s*)([!%].*)")
DEFINES_NAMES = re.compile(r"%(run|pylab|load|store +-r)\b")
COMMAND = re.compile(
    r"\s*[!%?]|\s*[\w.*]+\?\??\s*$|(pip|conda|cd|ls|cat|mkdir|pwd) +(?!(in|is|if|and|or|not)\b)[\w./~$-][^(=]*(==|$)"
)
"""A shell line, a magic or a call for help. IPython takes the commonest magics without their `%` too."""


def read(content: bytes) -> Document:
    try:
        stored = content.decode("utf-8-sig")
        notebook = json.loads(stored) if stored.strip() else {"cells": []}
        language, sources = _kernel_language(notebook), _sources(stored)
        cells = [
            (number + 1, _lines(sources.get(number, [])))
            for number, cell in enumerate(notebook["cells"])
            if cell["cell_type"] == "code"
        ]
    except (ValueError, RecursionError):
        return Document(content, unread="not valid JSON in UTF-8, as a notebook must be")
    except (KeyError, TypeError, AttributeError):
        return Document(content, unread="not a notebook of format 4")
    text, regions, line_map = bytearray(), [], []
    for number, lines in cells:
        if not lines:
            continue
        code = [line for _, line in lines]
        code = _as_python(code) if language == "python" else code
        start = len(text)
        text += "".join(f"{line}\n" for line in code).encode(errors="replace")
        regions.append(Region(language, start, len(text), f"cell {number}"))
        line_map += [stored_line for stored_line, _ in lines]
    return Document(bytes(text), tuple(regions), tuple(line_map))


def _kernel_language(notebook: Any) -> str:
    metadata = notebook.get("metadata") or {}
    named = (metadata.get("kernelspec") or {}).get("language") or (metadata.get("language_info") or {}).get("name")
    language: str = (named or "python").lower()
    return "python" if "python" in language else language


def _sources(stored: str) -> dict[int, list[Line]]:
    """By cell, the strings of its source. `json` has checked the syntax, but cannot say where a value stands."""
    sources: dict[int, list[Line]] = {}
    keys: list[str | None] = []  # For each open bracket, the key last read in it.
    cell, line, counted = -1, 1, 0
    for token in JSON_TOKEN.finditer(stored):
        is_in_cell = keys[:2] == ["cells", None]
        if token[2]:
            keys[-1] = json.loads(token[1]) if len(keys) <= 3 else ""
        elif token[1]:
            if is_in_cell and keys[2:] in (["source"], ["source", None]):
                line += stored.count("\n", counted, token.start())
                counted = token.start()
                sources.setdefault(cell, []).append((line, json.loads(token[1])))
        elif token[0] in "[{":
            cell += is_in_cell and len(keys) == 2
            keys.append(None)
        else:
            keys.pop()
    return sources


def _lines(strings: list[Line]) -> list[Line]:
    """A string usually holds one line, but may hold several, or part of one."""
    lines: list[tuple[int, list[str]]] = []
    is_open = False
    for stored_line, string in strings:
        for piece in re.findall(r"[^\n]*\n|[^\n]+", string):
            if not is_open:
                lines.append((stored_line, []))
            lines[-1][1].append(piece)
            is_open = not piece.endswith("\n")
    return [(stored_line, "".join(pieces).rstrip("\r\n")) for stored_line, pieces in lines]


def _as_python(cell: list[str]) -> list[str]:
    """Line for line. What only IPython understands is kept in comments, so its words can still be found."""
    first = next((line.strip() for line in cell if line.strip() and not line.lstrip().startswith("#")), "")
    if first.startswith("%%") and first[2:].partition(" ")[0] not in PYTHON_CELLS:
        return [f"# {line}" for line in cell]
    # IPython takes the first line's indentation off the whole cell.
    indent = cell[0].removesuffix(cell[0].lstrip()) if cell[0].strip() else ""
    return list(_statements([line.removeprefix(indent) for line in cell]))


def _statements(cell: list[str]) -> Iterator[str]:
    depth, quote, is_continued, is_command = 0, "", False, False
    for line in cell:
        if is_continued and is_command:
            yield f"# {line}"
        else:
            # Inside brackets or a string, `%` and `!=` are Python's own.
            stand_in = None if depth or quote or is_continued else _stand_in(line)
            is_command = stand_in is not None
            if stand_in is None:
                depth, quote = _left_open(line, depth, quote)
            yield stand_in or line
        is_continued = line.endswith("\\")


def _stand_in(line: str) -> str | None:
    """Python that binds and calls what a line of IPython does. None if the line is Python already."""
    if (timed := TIMED.fullmatch(line)) and not line.endswith("\\"):
        return timed[1] + timed[2]
    if captured := CAPTURED.fullmatch(line):
        return f'{captured[1]}__import__("IPython").get_ipython().getoutput("")  # {captured[2]}'
    if DEFINES_NAMES.match(line):
        return f"from IPython import *  # {line}"
    if COMMAND.match(line):
        return f"{line.removesuffix(line.lstrip())}pass  # {line.lstrip()}"
    return None


def _left_open(line: str, depth: int, quote: str) -> tuple[int, str]:
    """The number of brackets, and the string, that are open after a line."""
    for token in PYTHON_TOKEN.findall(line):
        if quote:
            quote = "" if token.startswith(quote) else quote
        elif token == "#":
            break
        elif token[0] in "\"'":
            quote = token
        elif token in "([{":
            depth += 1
        elif token in ")]}":
            depth = max(0, depth - 1)
    return depth, quote if len(quote) == 3 or line.endswith("\\") else ""
