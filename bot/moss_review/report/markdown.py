"""Turns untrusted text into Markdown that can only be read.

Hosts look for mentions, references and addresses after they undo backslash escapes, but never inside code.
So nothing is escaped here: a word is either plainly harmless, or it goes in a code span.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import quote

from moss_review.report.escape import clipped, one_line, plain

LONGEST_PROSE = 1_000
LONGEST_CODE = 300
# GitHub's parser closes any fence at a run of 255 backticks, however long the fence is.
LONGEST_FENCE = 255

CODE_SPAN = re.compile(r"`([^`]+)`")
OPENERS = "(\"' "
CLOSERS = ")\"',.;?!"
HARMLESS = re.compile(r"(?:[^\W_]+(?:[-./',][^\W_]+)*%?|[—…→·])?")
# An address, a tracker's key such as GH-12, or a commit.
LINKED = re.compile(r"www|[a-z]-\d|(?<![a-z0-9])[0-9a-f]{7,}(?![a-z0-9])", re.IGNORECASE)
QUICK_ACTION = re.compile(r"^/\w", re.MULTILINE)
COMMENT_OPENER = "<!--"


def code(text: str) -> str:
    # Hosts find their hidden markers in the raw text, where a code span is no shelter.
    inner = clipped(one_line(text), LONGEST_CODE).replace("`", "'").replace(COMMENT_OPENER, "<! --").strip()
    return f"`{inner}`" if inner else ""


def prose(text: str) -> str:
    """A sentence in which backticks enclose code, on one line."""
    pieces = _pieces(clipped(one_line(" ".join(text.split())), LONGEST_PROSE))
    # Two spans that touched would read as one run of backticks, so they are joined first.
    return "".join(
        (code if is_code else str)("".join(piece for piece, _ in run))
        for is_code, run in groupby(filter(lambda item: item[0], pieces), key=lambda item: item[1])
    ).strip()


def linked(label: str, url: str) -> str:
    # With "]:" in its label, a link that starts a paragraph would be read as a definition.
    return f"[{code(label.replace(']:', '] :'))}]({quote(url, safe=':/#%?=@+', errors='replace')})"


def cell(markdown: str) -> str:
    """For a table, where a pipe ends the cell even inside a code span."""
    return markdown.replace("\\|", "\\ |").replace("|", "\\|")


def suggestion(replacement: str, tag: str) -> str:
    """A fenced one-click fix. It cannot be altered to make it safe, so an unsafe one gives nothing."""
    text = replacement.replace("\r\n", "\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    if plain(text) != text or COMMENT_OPENER in text or QUICK_ACTION.search(text) or len(fence) > LONGEST_FENCE:
        return ""
    lines = text.removesuffix("\n") + "\n" if text else ""
    return f"{fence}{tag}\n{lines}{fence}"


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    """The text in order, each piece with whether it must be code."""
    for position, part in enumerate(CODE_SPAN.split(text)):
        if position % 2:
            yield (part.strip(), True) if part.strip() else (" ", False)
        else:
            for word in re.split("( )", part):
                yield from _word_pieces(word)


def _word_pieces(word: str) -> list[tuple[str, bool]]:
    rest = word.lstrip(OPENERS)
    core = rest.removesuffix(":").rstrip(CLOSERS)
    if HARMLESS.fullmatch(core) and not LINKED.search(core):
        return [(word, False)]
    return [(word.removesuffix(rest), False), (core, True), (rest.removeprefix(core), False)]
