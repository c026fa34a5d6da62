"""The addresses in markup: links, forms, and the strings of scripts that stand in a template.

No grammar reads a template, whose tags may stand anywhere, so this goes by the text.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator

from moss_review.frameworks.routing.paths import HOLE
from moss_review.frameworks.routing.requests import Request, RequestKind, address_in
from moss_review.model.links import Place

COMMENT_ENDS = {"<!--": "-->", "{#": "#}", "{% comment": "{% endcomment", "{/*": "*/}"}
COMMENT_START = re.compile(r"<!--|\{#(?![a-z])|\{% comment|\{/\*|^[ \t]*(?://|\* )", re.MULTILINE)
COMPUTED = r"\{\{[^{}\n]{0,200}\}\}|\{%[^{}\n]{0,200}%\}|<%[^<>\n]{0,200}%>|\$?\{[^{}\n]{0,200}\}"
STRING = re.compile(rf"""(["'`])((?:{COMPUTED})?/(?:{COMPUTED}|[^\s"'`<>{{}}]){{0,300}}+)\1""")
ADDED = re.compile(r"""\s*\+\s*(?:(["'])([^\s"']{0,200})\1|[\w$.]+(?:\([^()\n]{0,200}\)|\[[^\]\n]{0,200}\])?)""")
ATTRIBUTE = re.compile(r"(?<![\w:.-])(href|to|action|hx-(get|post|put|patch|delete))=\{?$")
CALL = re.compile(r"\b(fetch|get|getJSON|post|put|patch|delete)\(\s*$")
FORM_METHOD = re.compile(r"""\bmethod=["']?(\w+|)""")
NEARBY = 300


def requests_in_markup(path: str, text: str, *, with_scripts: bool) -> Iterator[Request]:
    text = _without_comments(text)
    starts = [found.end() for found in re.finditer("\n", text)]
    end = 0
    while found := STRING.search(text, end):
        before, spelling, end = text[max(0, found.start() - 40) : found.start()], found[2], found.end()
        while added := ADDED.match(text, end):
            spelling, end = spelling + (HOLE if added[2] is None else added[2]), added.end()
        is_continued = before.rstrip().endswith("+")
        address = address_in(HOLE * is_continued + re.sub(COMPUTED, HOLE, spelling))
        if not address or "{%" in spelling:
            continue
        line = bisect_right(starts, found.start()) + 1
        place, attribute, call = Place(path, line, line), ATTRIBUTE.search(before), CALL.search(before)
        if attribute and attribute[1] == "action":
            yield Request(address, _form_method(text, found.start()), RequestKind.FETCH, place)
        elif attribute and attribute[2]:
            yield Request(address, attribute[2].upper(), RequestKind.FETCH, place)
        elif attribute:
            yield Request(address, "GET", RequestKind.VISIT, place)
        elif with_scripts and call:
            method = {"fetch": "", "getJSON": "GET"}.get(call[1], call[1].upper())
            base = "" if call[1] == "fetch" or "$." in before[-12:] else HOLE
            yield Request(base + address.removeprefix(HOLE) if base else address, method, RequestKind.FETCH, place)
        elif with_scripts:
            yield Request(address, "", RequestKind.MENTION, place)


def _without_comments(text: str) -> str:
    """With its lines where they were."""
    pieces, position = [], 0
    while found := COMMENT_START.search(text, position):
        end = text.find(COMMENT_ENDS.get(found[0], "\n"), found.end())
        end = len(text) if end < 0 else end
        pieces += [text[position : found.start()], "\n" * text.count("\n", found.start(), end)]
        position = end
    return "".join([*pieces, text[position:]])


def _form_method(text: str, position: int) -> str:
    """A form that names none is often sent by a script, with a method of its own."""
    tag = (
        text[max(0, position - NEARBY) : position].rpartition("<")[2]
        + text[position : position + NEARBY].partition(">")[0]
    )
    found = FORM_METHOD.search(tag)
    return found[1].upper() if found and "_method" not in text else ""
