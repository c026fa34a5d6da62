"""Reads a `.vue` file into its blocks, and its template into steps."""

import re
from collections import Counter

from moss_review.languages.documents.components import (
    MARKUP,
    SCRIPT,
    STYLE,
    TAG_NAME,
    BindingPattern,
    Code,
    Component,
    MarkupAttribute,
    ScopeMark,
    Tag,
    Word,
    camel_case,
    end_of,
    pascal_case,
    read_attributes,
    words_in,
)
from moss_review.model.documents import Document, Region

NEXT_MARK = re.compile(rb"<!--|\{\{|" + TAG_NAME.pattern)
LOOP_WORD = re.compile(rb"\s(?:in|of)\s")
STYLE_BINDING = re.compile(rb"v-bind\([^()]*")
ENTITIES = {b"&lt;": b"<", b"&gt;": b">", b"&quot;": b'"', b"&#39;": b"'", b"&apos;": b"'", b"&amp;": b"&"}
VOID_ELEMENTS = frozenset("area base br col embed hr img input link meta param source track wbr".split())
SLOT_SCOPES = ("#", "v-slot", "slot-scope")
ANY_PROP = Code(0, b"")


def read(content: bytes) -> Document:
    return parse(content).document


def parse(content: bytes) -> Component:
    component, position = Component(content), 0
    while mark := NEXT_MARK.search(content, position):
        position = end_of(content, b"-->", mark.end()) if mark[0] == b"<!--" else mark.end()
        if mark[2] and not mark[1]:
            attributes, position, is_empty = read_attributes(content, position)
            if mark[2] != b"style" and any(each.name in ("src", "functional") for each in attributes):
                component.is_open = True
            if not is_empty:
                position = _block(component, mark[2], position, attributes)
    return component


def _block(component: Component, tag: bytes, start: int, attributes: list[MarkupAttribute]) -> int:
    language = next((each.value for each in attributes if each.name == "lang"), None)
    if tag == b"template" and language in (None, b"html"):
        end = _Template(component).read(start)
        component.regions.append(Region(MARKUP, start, end))
        return end
    label = {b"script": SCRIPT, b"style": STYLE}.get(tag, MARKUP)
    end = component.add_raw_block(label, tag, start, attributes)
    if label == STYLE:
        for binding in STYLE_BINDING.finditer(component.content, start, end):
            component.steps += words_in(binding.start(), binding[0])
    elif tag == b"template":
        # In Pug and the like, any word may be a use.
        component.steps += words_in(start, component.content[start:end])
    return end


def _unescaped(text: bytes) -> bytes:
    for entity, character in ENTITIES.items():
        text = text.replace(entity, character)
    return text


class _Template:
    def __init__(self, component: Component) -> None:
        self._content, self._steps = component.content, component.steps
        self._open: list[tuple[str, int]] = []
        """The elements around the place that is read, each with the number of scopes that it opened."""
        self._open_count = Counter[str]()
        self._verbatim_depth: int | None = None
        """The depth of the element with `v-pre`, within which nothing is code."""

    def read(self, position: int) -> int:
        content = self._content
        self._enter("template", 0)
        while self._open and (mark := NEXT_MARK.search(content, position)):
            position, name = mark.end(), (mark[2] or b"").decode(errors="replace")
            if mark[0] == b"<!--":
                position = end_of(content, b"-->", position)
            elif mark[1]:
                position = end_of(content, b">", position)
                self._leave(name)
            elif name:
                attributes, position, is_empty = read_attributes(content, position)
                self._element(name, mark.start(), position, attributes)
                if is_empty or name in VOID_ELEMENTS:
                    self._leave(name)
            elif self._verbatim_depth is None:
                position = end_of(content, b"}}", position)
                self._steps.append(Code(mark.end(), _unescaped(content[mark.end() : position - 2])))
        while self._open:
            self._leave(self._open[-1][0])
        return position

    def _enter(self, name: str, scopes: int) -> None:
        self._open.append((name, scopes))
        self._open_count[name] += 1

    def _leave(self, name: str) -> None:
        """Ends the innermost element of this name, and any that were left open within it."""
        closed = ""
        while self._open_count[name] and closed != name:
            closed, scopes = self._open.pop()
            self._open_count[closed] -= 1
            self._steps += [ScopeMark.CLOSE] * scopes
        if self._verbatim_depth is not None and len(self._open) <= self._verbatim_depth:
            self._verbatim_depth = None

    def _element(self, name: str, start: int, end: int, attributes: list[MarkupAttribute]) -> None:
        if self._verbatim_depth is None and any(each.name == "v-pre" for each in attributes):
            self._verbatim_depth = len(self._open)
        if self._verbatim_depth is not None:
            self._enter(name, 0)
            return
        loops = [each for each in attributes if each.name == "v-for"]
        slots = [each for each in attributes if each.name.startswith(SLOT_SCOPES) or _is_old_scope(name, each)]
        patterns = [BindingPattern(each.start, each.value or b"") for each in slots] + [
            self._loop(each) for each in loops
        ]
        if slots:
            # The attributes beside `v-slot` do not see its names, so they may mean the script's.
            self._steps += [word for each in attributes for word in _bound_words(each)]
        if patterns:
            self._steps += [ScopeMark.OPEN, *patterns]
        self._enter(name, 1 if patterns else 0)
        tag = Tag(start, end, pascal_case(name), {}, [])
        for attribute in attributes:
            if attribute not in loops and attribute not in slots:
                self._attribute(tag, attribute)
            if "[" in attribute.name:
                self._steps += words_in(attribute.start, attribute.name.partition("[")[2].encode())
        if name.islower() and "-" not in name:
            # Only HTML has such a name, unless the script binds it.
            self._steps += [code for code in (*tag.props.values(), *tag.spreads) if code and code.text]
            self._steps.append(Word(start, tag.name))
        else:
            self._steps.append(tag)

    def _loop(self, attribute: MarkupAttribute) -> BindingPattern:
        """Its source is evaluated before the loop's names are bound."""
        value = attribute.value or b""
        word = LOOP_WORD.search(value)
        if not word:
            return BindingPattern(attribute.start, value)
        self._steps.append(Code(attribute.start + word.end(), _unescaped(value[word.end() :]), "v-for"))
        return BindingPattern(attribute.start, value[: word.start()])

    def _attribute(self, tag: Tag, attribute: MarkupAttribute) -> None:
        name = attribute.name
        code = Code(attribute.start, _unescaped(attribute.value or b""), name)
        directive, _, argument = name.partition(".")[0].partition(":")
        prop = camel_case(argument)
        if name.startswith((":", "v-bind")):
            if not prop or "[" in prop:
                tag.spreads.append(code)
            else:
                tag.props[prop] = code if attribute.value else Code(attribute.start, prop.encode(), name)
        elif directive == "v-model":
            tag.props[prop or "modelValue"] = code
            if "[" in prop:
                tag.spreads.append(ANY_PROP)
        elif name.startswith(("@", "v-on:")):
            event = name.removeprefix("@").removeprefix("v-on:").partition(".")[0]
            # An event may have several handlers, with different modifiers.
            self._steps.append(code)
            tag.props[f"on{pascal_case(event)}"] = None
        elif name.startswith(("v-", ".")):
            self._steps += [code, Word(attribute.start, camel_case(directive))]
        elif name == "ref":
            self._steps += words_in(attribute.start, code.text)
        else:
            tag.props[camel_case(name)] = None


def _is_old_scope(element: str, attribute: MarkupAttribute) -> bool:
    return element == "template" and attribute.name == "scope"


def _bound_words(attribute: MarkupAttribute) -> list[Word]:
    is_code = attribute.name.startswith((":", "@", "v-"))
    return list(words_in(attribute.start, attribute.value or b"")) if is_code else []
