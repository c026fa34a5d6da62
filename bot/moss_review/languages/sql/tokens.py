"""SQL as tokens, grouped by brackets and split into statements.

No grammar knows every dialect, nor the templates and placeholders in real queries. Tokens survive all of them.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

HOLE = "\x01"
"""Stands for a part of a string that the program fills in."""
DEEPEST = 60
DEFAULT_SCHEMAS = frozenset({"public", "dbo", "main"})
ROUTINES = ("function", "procedure", "proc", "trigger")
DEFINED = ("table", "view", "index", "type", "schema", "sequence", "extension", "(", *ROUTINES)
TOKEN = re.compile(
    r"""(?P<comment> --[^\r\n]* | /\*.*?(?:\*/|\Z) | \#[ ][^\r\n]* )
    | (?P<value> [EeNnXx]?'(?:[^'\\]|''|\\'(?![\s,;)])|\\[^']|\\)*+' | \d[\w.]* | (?<!:)[:@]@?\w+ | \?\d* )
    | (?P<mark> \$\w*\$ )
    | (?P<hole> (?:\w*(?:\x01|\{\{[^{}]*\}\}|\{%[^{}]*%\}|[$\#]?\{[^{}\n]*\}|%(?:\(\w+\)|\[\d\])?[a-zA-Z]|\$\w+))++\w* )
    | (?P<word> \w+ )
    | (?P<quoted> "[^"\n]*" | `[^`\n]*` | (?<![\w\])])\[[^\W\d][\w ]*\] )
    | (?P<sign> :: | => | \S )""",
    re.VERBOSE | re.DOTALL,
)
KINDS: dict[str | None, "TokenKind"] = {"value": "value", "hole": "hole", "word": "word", "quoted": "quoted"}

TokenKind = Literal["word", "quoted", "value", "hole", "sign", "group"]


class Token(Struct, eq=False):
    kind: TokenKind
    text: str
    key: str
    """A word in small letters, or a sign. Empty for the rest, so that a quoted name is never a keyword."""
    start: int
    end: int
    inner: list["Token"] = []
    """What the brackets of a group hold."""

    @property
    def name(self) -> str:
        """What it names, in one spelling. Empty if it is no name, or one that is filled in later."""
        if self.kind == "quoted":
            return "" if re.search(r"[\x01{%$]", self.text) else self.spelling.lower()
        return self.key if self.kind == "word" else ""

    @property
    def spelling(self) -> str:
        return self.text[1:-1].strip() if self.kind == "quoted" else self.text


NOTHING = Token("sign", "", "", 0, 0)
Tokens = Sequence[Token]


def at(tokens: Tokens, index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else NOTHING


def skip(tokens: Tokens, index: int, *keys: str) -> int:
    while at(tokens, index).key in keys:
        index += 1
    return index


def split(tokens: Tokens, *keys: str) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.key in keys:
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def flat(tokens: Tokens) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from flat(token.inner)


def dotted(tokens: Tokens, index: int) -> tuple[str, Token, int]:
    """A name with its schema, unless that is the default one; its last token; and the position after it."""
    parts = [at(tokens, index)]
    while at(tokens, index + 1).key == ".":
        index += 2
        parts.append(at(tokens, index))
    names = [part.name for part in parts[-2:]]
    if len(names) == 2 and names[0] in DEFAULT_SCHEMAS:
        del names[0]
    return ".".join(names) if all(names) else "", parts[-1], index + 1


def tokenise(text: str, offset: int = 0) -> list[Token]:
    levels: list[list[Token]] = [[]]
    for found in TOKEN.finditer(text):
        if found.lastgroup == "comment":
            continue
        kind = KINDS.get(found.lastgroup, "sign")
        key = found[0].lower() if kind in ("word", "sign") else ""
        token = Token(kind, found[0], key, found.start() + offset, found.end() + offset)
        if key == ";":
            # A template can leave a bracket open. That must not swallow the statements after it.
            del levels[1:]
        for outer in levels[:-1]:
            outer[-1].end = token.end
        if key == ")" and len(levels) > 1:
            levels.pop()
            continue
        levels[-1].append(token)
        if key == "(" and len(levels) < DEEPEST:
            token.kind = "group"
            levels.append(token.inner)
    return levels[0]


def created(statement: Tokens) -> tuple[str, int]:
    """What a `CREATE` statement makes, and where the name of that stands."""
    if at(statement, 0).key == "create":
        for index, token in enumerate(statement[:16]):
            if token.key in DEFINED:
                return token.key, skip(statement, index + 1, "if", "not", "exists")
    return "", 0


def statements(tokens: Tokens) -> Iterator[Tokens]:
    """A routine is one statement, whatever its body holds. Semicolons are optional before a change of schema."""
    start = depth = 0
    quote, is_routine = "", False
    for index, token in enumerate(tokens):
        key, before, after = token.key, at(tokens, index - 1).key, at(tokens, index + 1).key
        starts = key in ("create", "alter", "drop", "rename") and after in ("table", "view", "or", *ROUTINES)
        if not quote and depth <= 0 and (key == ";" or token.text == "GO" or starts):
            if index > start:
                yield tokens[start:index]
            start, depth, is_routine = index + (not starts), 0, False
        if index == start:
            is_routine = created(tokens[index : index + 20])[0] in ROUTINES
        elif is_routine and len(key) > 1 and key[0] == "$":
            quote = "" if key == quote or (before == "end" and not quote) else quote or key
        elif is_routine and not quote and key in ("begin", "case") and before != "end":
            depth += not after.startswith("tran")
        elif is_routine and not quote and key == "end" and after not in ("if", "loop", "while", "repeat"):
            depth -= 1
    if start < len(tokens):
        yield tokens[start:]
