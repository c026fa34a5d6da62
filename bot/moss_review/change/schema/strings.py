"""The strings of a program in any language, joined as the program joins them.

Each comes as a slice of the source with all but its content blanked out, so places in it are places in the file.
"""

import re
from collections.abc import Iterator
from functools import cache

from moss_review.languages.sql.tokens import HOLE

HASH_COMMENTS = frozenset("py pyw pyx rb rake sh bash zsh pl pm r R ex exs jl cr ps1 php".split())
DASH_COMMENTS = frozenset({"lua", "hs", "elm"})
LONG_QUOTES = frozenset("rb rake php sh bash zsh pl pm rs r R ex exs".split())
"""Here a plain quote can span lines."""
STRINGS = r"""
    | <<[<~-]?(?P<q>['"]?)(?P<tag>[A-Z_]{{2,}})(?P=q)[^\n]*\n (?P<here>.*?) ^\s*(?P=tag)\b
    | \br(?P<hashes>\#+)"(?P<raw>.*?)"(?P=hashes) | \bR"(?P<cpp_tag>\w*)\((?P<cpp>.*?)\)(?P=cpp_tag)"
    | @\$?"(?P<verbatim>(?:[^"]|"")*+)"
    | \"{{3}}(?P<triple>.*?)\"{{3}} | '{{3}}(?P<ticks>.*?)'{{3}} | `(?P<template>(?:\\`|[^`])*+)`
    | "(?P<double>(?:\\.|[^"\\{line}])*+)" | '(?P<single>(?:\\.|[^'\\{line}])*+)'"""
CONTENTS = ("here", "raw", "cpp", "verbatim", "triple", "ticks", "template", "double", "single")
ESCAPE = re.compile(r"\\[nrt\"'`\n]|\\\r")
JOINED = re.compile(r"[\s\\]*(?:\+|\.\.?|;?\s*\$?\w+\s*[+.]=|\)\s*(?:;\s*\w+)?\.[aA]ppend\()?\s*[rRfFuU$@]{0,2}")
FILLED = re.compile(r"\s*[+.]\s*[\w$][\w$.()\[\]>-]*\s*[+.]\s*[rRfFuU$@]{0,2}")
CLAUSE = re.compile(r"\s*(?:FROM|WHERE|(?:LEFT |INNER )?JOIN|SET|VALUES|AND|ORDER BY|GROUP BY)\b")
CONTINUED = re.compile(r"\s*(?:\+|\.\s*\$)")


@cache
def _lexer(suffix: str) -> re.Pattern[str]:
    comments = [r"\#[^\n]*"] if suffix in HASH_COMMENTS else [r"--[^\n]*"] if suffix in DASH_COMMENTS else []
    if not comments or suffix == "php":
        comments += [r"//[^\n]*", r"/\*.*?(?:\*/|\Z)"]
    if suffix == "rs":
        comments.append(r"'\w+\b(?!')")  # A lifetime opens no string.
    strings = STRINGS.format(line="" if suffix in LONG_QUOTES else r"\n")
    return re.compile(f"(?P<comment>{'|'.join(comments)}){strings}", re.VERBOSE | re.DOTALL | re.MULTILINE)


def without_comments(path: str, text: str) -> str:
    return _lexer(path.rpartition(".")[2]).sub(
        lambda found: " " * len(found[0]) if found["comment"] else found[0], text
    )


def strings(path: str, text: str) -> Iterator[tuple[int, str]]:
    """Where each starts, and its text."""
    text = without_comments(path, text)
    pieces: list[str] = []
    start = content_end = literal_end = 0
    for found in _lexer(path.rpartition(".")[2]).finditer(text):
        group = next(name for name in CONTENTS if found[name] is not None)
        content, gap = ESCAPE.sub(_unescaped, found[group]), text[literal_end : found.start()]
        if group == "verbatim":
            content = re.sub(r'""(\w+)""', r' "\1" ', content)
        width = found.start(group) - content_end
        if pieces and (JOINED.fullmatch(gap) or (gap.strip() == "," and CLAUSE.match(content))):
            is_one_word = content.startswith("_") or pieces[-1].endswith("_")
            pieces.append((HOLE if is_one_word else " ") * width)
        elif pieces and FILLED.fullmatch(gap):
            pieces.append(HOLE * width)
        else:
            if pieces:
                yield start, _finished(pieces, gap)
            start, pieces = found.start(group), []
        pieces.append(content)
        content_end, literal_end = found.end(group), found.end()
    if pieces:
        yield start, _finished(pieces, text[literal_end:])


def _unescaped(found: re.Match[str]) -> str:
    return f" {found[0][1]}" if found[0][1] in "\"'`" else " \r" if found[0][1] == "n" else "  "


def _finished(pieces: list[str], following: str) -> str:
    """What is added to the end may be further clauses or, after an underscore, the rest of a name."""
    text = "".join(pieces)
    return text + (HOLE if text.endswith("_") else f" {HOLE}") if CONTINUED.match(following) else text
