"""What the single-file components of Vue and Svelte share: scripts, and markup that uses them.

The markup is read into a flat list of *steps*, which say where code stands in it and what is in scope there:

    <Row v-for="line in lines" :total="sum(line)" />

    Code "lines",  Scope.OPEN,  Pattern "line",  Tag "Row" with total=Code "sum(line)",  Scope.CLOSE
"""

import re
from collections.abc import Iterator
from enum import Enum

from msgspec import Struct

from moss_review.model.documents import Document, Region

SCRIPT, STYLE, MARKUP = "script", "style", "markup"
"""The labels of a component's regions."""
WORD = re.compile(rb"[A-Za-z_$][\w$]*")
TAG_NAME = re.compile(rb"<(/?)([A-Za-z][^\s/>]*)")
_ATTRIBUTE = re.compile(rb"""([^\s=>/][^\s=>]*?)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))|(?=[\s>]|/>|\Z))|(/?>)""")


class Code(Struct, frozen=True):
    """An expression, or the statements of an event handler."""

    start: int
    text: bytes
    directive: str = ""
    """What takes its value, as it is written: `v-html`, `:href`, `@html`. Empty where it is shown as text."""


class BindingPattern(Struct, frozen=True):
    """Binds its names in the scope that is open."""

    start: int
    text: bytes
    is_for_script: bool = False
    """Whether the scripts see it too."""


class Word(Struct, frozen=True):
    """A name that uses a binding of the script if there is one, and is no fault if there is none."""

    start: int
    name: str


class Tag(Struct, frozen=True):
    """A use of another component."""

    start: int
    end: int
    name: str
    props: dict[str, Code | None]
    """By the name that the component knows. A fixed text has no code."""
    spreads: list[Code]


class ScopeMark(Enum):
    OPEN = "open"
    CLOSE = "close"


Step = Code | BindingPattern | Word | Tag | ScopeMark


class MarkupAttribute(Struct, frozen=True):
    name: str
    start: int
    """Of its value, if it has one."""
    value: bytes | None


class Component(Struct):
    content: bytes
    regions: list[Region] = []
    steps: list[Step] = []
    script_attributes: dict[str, bytes | None] = {}
    """Those of all its `<script>` tags, such as `lang` and `setup`."""
    is_open: bool = False
    """Whether its markup gets names from elsewhere than the scripts that we read."""

    @property
    def document(self) -> Document:
        return Document(self.content, tuple(self.regions))

    def add_raw_block(self, label: str, tag: bytes, start: int, attributes: list[MarkupAttribute]) -> int:
        """Takes the content of a `<script>` or the like, in which nothing is markup. Gives the end of the block."""
        closing = re.compile(rb"</%s\s*>" % re.escape(tag)).search(self.content, start)
        end = closing.start() if closing else len(self.content)
        given = {each.name: each.value for each in attributes}
        if label == SCRIPT:
            self.script_attributes |= given
            self.is_open |= "src" in given
        if label == SCRIPT and given.get("lang") not in (None, b"js", b"jsx", b"ts", b"tsx", b"typescript"):
            label, self.is_open = MARKUP, True
        self.regions.append(Region(label, start, end))
        return closing.end() if closing else end


def read_attributes(content: bytes, start: int) -> tuple[list[MarkupAttribute], int, bool]:
    """Those of an HTML tag whose name ends at `start`, then the tag's end, and whether it closes itself."""
    attributes: list[MarkupAttribute] = []
    for found in _ATTRIBUTE.finditer(content, start):
        if found[5]:
            return attributes, found.end(), found[5] == b"/>"
        group = found.lastindex or 1
        value = found[group] if group > 1 else None
        attributes.append(MarkupAttribute(found[1].decode(errors="replace"), found.start(group), value))
    return attributes, len(content), False


def end_of(content: bytes, closing: bytes, start: int) -> int:
    """The position after the next `closing`, or the end of the file."""
    found = content.find(closing, start)
    return len(content) if found < 0 else found + len(closing)


def words_in(start: int, text: bytes) -> Iterator[Word]:
    return (Word(start + found.start(), found[0].decode()) for found in WORD.finditer(text))


def camel_case(name: str) -> str:
    first, *others = name.split("-")
    return first + "".join(map(pascal_case, others))


def pascal_case(name: str) -> str:
    return "".join(part[:1].upper() + part[1:] for part in name.split("-"))
