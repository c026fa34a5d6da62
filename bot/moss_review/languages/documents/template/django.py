"""Reads Django's template language.

As in Django, a tag ends on its own line and is split into *bits* at the spaces outside quotes. A bit is a value with
filters, perhaps after `name=`. Any library may add tags, so one that we do not know is read as a call with such bits.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from moss_review.languages.documents.template.outline import (
    DEFAULTS,
    ELEMENT,
    MOST_NAMES,
    UNTRACED,
    Dialect,
    Origin,
    Outline,
    TemplateScope,
    TemplateUse,
    UseKind,
    extended,
    filtered,
)

OPENER = re.compile(r"\{[{%#]")
CLOSERS = {"{{": "}}", "{%": "%}", "{#": "#}"}
STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
BIT = re.compile(rf"""(?:{STRING}|[^\s"']++)++""")
VALUE = rf"_\((?:{STRING})\)|{STRING}|[-+]?[\w.]++"
FIRST = re.compile(VALUE)
FILTER = re.compile(rf"\s*+\|\s*+(\w++)(?::({VALUE}))?")
KEYWORD = re.compile(r"(\w++)=(?!=)(.+)")
NOT_VARIABLES = frozenset("and or not in is as by with only reversed silent True False None".split())
WITHOUT_VALUES = frozenset("autoescape templatetag lorem localize localtime resetcycle partialdef partial".split())
JINJA_TAGS = frozenset("from import macro raw set".split())
TRANSLATING = ("blocktrans", "blocktranslate")
SCOPED = ("for", "with", "if", "ifequal", "ifnotequal", "block", *TRANSLATING)


class Piece(Struct, frozen=True):
    is_tag: bool
    content: str
    line: int


def pieces(text: str) -> Iterator[Piece]:
    """The tags and variables that Django would compile: not those in comments or in `verbatim`."""
    awaited = ""
    for number, line in enumerate(text.split("\n"), 1):
        for opener, content in _marks(line):
            if awaited:
                awaited = "" if opener == "{%" and content == awaited else awaited
            elif opener == "{%" and content.partition(" ")[0] in ("verbatim", "comment"):
                awaited = f"end{content}" if content.startswith("verbatim") else "endcomment"
            elif opener != "{#" and content:
                yield Piece(opener == "{%", content, number)


def _marks(line: str) -> Iterator[tuple[str, str]]:
    position, unclosed = 0, set()
    while found := OPENER.search(line, position):
        opener = found[0]
        end = -1 if opener in unclosed else line.find(CLOSERS[opener], found.end())
        if end < 0:
            # Remembering it keeps a long line of braces from being searched again and again.
            unclosed.add(opener)
            position = found.start() + 1
        else:
            yield opener, line[found.end() : end].strip()
            position = end + 2


def read(text: str) -> Outline:
    reader = _Reader()
    for piece in pieces(text):
        if len(reader.open) + len(reader.scope.names) > MOST_NAMES:
            return Outline(Dialect.DJANGO, is_damaged=True)
        reader.take(piece)
    return reader.outline


def _text_of(bit: str) -> str | None:
    return bit[1:-1] if re.fullmatch(STRING, bit) and "\\" not in bit else None


class _Reader:
    def __init__(self) -> None:
        self.outline, self.scope, self._line = Outline(Dialect.DJANGO), TemplateScope(), 0
        self.open: list[tuple[str, TemplateScope]] = []
        """The tags that await their end, each with the scope around it."""

    def take(self, piece: Piece) -> None:
        self._line = piece.line
        if not piece.is_tag:
            self._expression(piece.content)
            return
        name, *bits = BIT.findall(piece.content) or [""]
        self.outline.looks_like_jinja |= name in JINJA_TAGS or name.startswith(("-", "+"))
        if name.startswith("end") and name[3:] in SCOPED:
            self._close(name[3:])
        elif name == "load":
            self._load(bits)
        elif name in ("extends", "include") and bits:
            self._include(name, bits)
        elif name in SCOPED:
            inner = self._inside(name, bits)
            self.open.append((name, self.scope))
            self.scope = inner
        elif name in ("elif", "firstof"):
            self._tag(name, bits, is_conditional=True)
        elif name == "filter":
            self._expression(f"''|{' '.join(bits)}")
        else:
            self._tag(name, [] if name in WITHOUT_VALUES else bits)

    def _close(self, name: str) -> None:
        if self.open and self.open[-1][0] == name:
            outer = self.open.pop()[1]
            # What a branch sets is still there after it.
            kept = {each: UNTRACED for each in self.scope.names if each in self.outline.assigned}
            self.scope = outer.inner(kept | outer.names)

    def _load(self, bits: list[str]) -> None:
        uses = self.outline.uses
        if len(bits) > 2 and bits[-2] == "from":
            uses.append(TemplateUse(UseKind.LIBRARY, bits[-1], self._line, tuple(bits[:-2]), is_called=False))
        else:
            uses += [TemplateUse(UseKind.LIBRARY, bit, self._line, is_called=False) for bit in bits]

    def _include(self, tag: str, bits: list[str]) -> None:
        self._expression(bits[0])
        given = self._assignments(bits[1:])
        if name := _text_of(bits[0]):
            inclusion = self.scope.inclusion(tag, name, self._line, given, is_isolated="only" in bits)
            self.outline.inclusions.append(inclusion)

    def _inside(self, tag: str, bits: list[str]) -> TemplateScope:
        if tag == "block":
            self.outline.blocks.update(bits[:1])
            return self.scope.inner({"block": UNTRACED}, block="".join(bits[:1]))
        if tag == "for" and "in" in bits[:-1]:
            at = bits.index("in")
            targets, source = " ".join(bits[:at]).replace(",", " ").split(), self._expression(bits[at + 1])
            element = extended(source, ELEMENT) if len(targets) == 1 else UNTRACED
            return self.scope.inner(dict.fromkeys(targets, element) | {"forloop": UNTRACED})
        if tag in TRANSLATING:
            self.outline.uses.append(TemplateUse(UseKind.TAG, tag, self._line, is_called=False))
            if "asvar" in bits[:-1]:
                self._assign(bits[bits.index("asvar") + 1])
        if tag == "with" or tag in TRANSLATING:
            return self.scope.inner(self._assignments(bits))
        for bit in bits:
            self._expression(bit, is_conditional=True)
        return self.scope.inner(is_conditional=True)

    def _assignments(self, bits: list[str]) -> dict[str, Origin]:
        """Both `total=cart.total` and the older `cart.total as total`."""
        names = {}
        for position, bit in enumerate(bits):
            if keyword := KEYWORD.fullmatch(bit):
                names[keyword[1]] = self._expression(keyword[2])
            elif bit == "as" and 0 < position < len(bits) - 1:
                names[bits[position + 1]] = self._expression(bits[position - 1])
        return names

    def _tag(self, name: str, bits: list[str], *, is_conditional: bool = False) -> None:
        target = ""
        if "as" in bits[:-1]:
            at = bits.index("as")
            bits, target = bits[:at], bits[at + 1]
        arguments: list[str | None] = []
        keywords: dict[str, str | None] = {}
        origins: dict[int | str, Origin] = {}
        # What follows `by` is an attribute of each element, and no variable.
        for bit in bits[:1] if name == "regroup" else bits:
            keyword = KEYWORD.fullmatch(bit)
            origin = self._expression(keyword[2] if keyword else bit, is_conditional=is_conditional)
            origins[keyword[1] if keyword else len(arguments)] = origin
            if keyword:
                keywords[keyword[1]] = _text_of(keyword[2])
            else:
                arguments.append(_text_of(bit))
        use = TemplateUse(
            UseKind.TAG, name, self._line, tuple(arguments), keywords, is_stored=bool(target), origins=origins
        )
        self.outline.uses.append(use)
        if target:
            self._assign(target)

    def _assign(self, name: str) -> None:
        self.outline.assigned.add(name)
        self.scope = self.scope.inner({name: UNTRACED})

    def _expression(self, text: str, *, is_conditional: bool = False) -> Origin:
        first = FIRST.match(text)
        if not first:
            return UNTRACED
        filters, position = [], first.end()
        while found := FILTER.match(text, position):
            filters.append(found)
            position = found.end()
        self.outline.looks_like_jinja |= text.startswith("(", position)
        has_default = any(each[1] in DEFAULTS for each in filters)
        origin = self._value(first[0], is_conditional or has_default)
        for name, argument in (each.groups() for each in filters):
            if argument:
                self._value(argument, is_conditional)
            self.outline.uses.append(
                TemplateUse(UseKind.FILTER, name, self._line, (_text_of(argument),) if argument else ())
            )
            origin = filtered(origin, name)
        return origin

    def _value(self, text: str, is_conditional: bool) -> Origin:
        if not text[0].isalpha() or text in NOT_VARIABLES:
            return UNTRACED
        names = tuple(ELEMENT if name.isdigit() else name for name in text.split(".") if name)
        found = self.scope.read(names, self._line, is_conditional=is_conditional)
        self.outline.reads.append(found)
        return found.origin_at(len(names))
