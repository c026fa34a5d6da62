"""Reads a `.svelte` file into its scripts and styles, and all the rest into steps."""

import re

from moss_review.languages.documents.components import (
    SCRIPT,
    STYLE,
    TAG_NAME,
    BindingPattern,
    Code,
    Component,
    ScopeMark,
    Tag,
    end_of,
    read_attributes,
    words_in,
)
from moss_review.model.documents import Document

NEXT_MARK = re.compile(rb"<!--|\{|" + TAG_NAME.pattern)
ATTRIBUTE = re.compile(rb"""(/?>)|(\{)|([^\s=>/{]+)(\s*=\s*["']?)?""")
BLOCK_WORD = re.compile(rb"\s*([#:@/])(else\s+if|\w+)")
IN_CODE = re.compile(
    rb"""[{}`]|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"""
    rb"|(?<=[(,=:])\s*+/(?![/*])(?:[^/\\\n\[]|\\.|\[[^\]\n]{0,80}+\]){1,200}+/"
)
"""Braces, and what may hold one that does not count: a string, a comment, a regular expression."""
IN_TEMPLATE = re.compile(rb"\\.|`|\$\{")
BINDING_WORD = {b"each": re.compile(rb"\sas\s(?!const\b)"), b"await": re.compile(rb"\s(?:then|catch)\b")}
CALLING_DIRECTIVES = ("use", "transition", "in", "out", "animate")
SHORT_DIRECTIVES = ("bind", "class", "style")
"""With no value, these read the variable of their own name."""


def read(content: bytes) -> Document:
    return parse(content).document


def parse(content: bytes) -> Component:
    reader = _Reader(content)
    reader.read()
    return reader.component


def _closing_brace(content: bytes, position: int) -> int:
    """Of the brace that was opened just before a position."""
    nesting = [b"{"]
    while found := (IN_TEMPLATE if nesting[-1] == b"`" else IN_CODE).search(content, position):
        token, position = found[0], found.end()
        if token == b"}" or token == nesting[-1] == b"`":
            nesting.pop()
        elif token in (b"{", b"${", b"`"):
            nesting.append(token)
        if not nesting:
            return found.start()
    return len(content)


class _Reader:
    def __init__(self, content: bytes) -> None:
        self.component = Component(content)
        self._content, self._steps = content, self.component.steps
        self._blocks = 0
        self._is_in_head = False

    def read(self) -> None:
        content, position = self._content, 0
        while mark := NEXT_MARK.search(content, position):
            position, name = mark.end(), mark[2]
            if mark[0] == b"<!--":
                position = end_of(content, b"-->", position)
            elif not name:
                code, position = self._braces(position)
                self._mustache(code)
            elif name == b"svelte:head":
                self._is_in_head = not mark[1]
            elif mark[1]:
                continue
            elif name in (b"script", b"style"):
                position = self._raw_block(name, position)
            else:
                position = self._element(name.decode(errors="replace"), mark.start(), position)
        self._steps += [ScopeMark.CLOSE] * self._blocks

    def _raw_block(self, tag: bytes, position: int) -> int:
        attributes, position, is_empty = read_attributes(self._content, position)
        if self._is_in_head or self._blocks:
            # It is an element of the page, and no part of the component's code.
            self._steps += [word for each in attributes for word in words_in(each.start, each.value or b"")]
            return position if is_empty else end_of(self._content, b"</" + tag, position)
        label = SCRIPT if tag == b"script" else STYLE
        return position if is_empty else self.component.add_raw_block(label, tag, position, attributes)

    def _braces(self, start: int, directive: str = "") -> tuple[Code, int]:
        end = _closing_brace(self._content, start)
        return Code(start, self._content[start:end], directive), end + 1

    def _mustache(self, code: Code) -> None:
        found = BLOCK_WORD.match(code.text)
        if not found:
            self._steps.append(code)
            return
        sign, word = found[1], found[2]
        rest = Code(code.start + found.end(), code.text[found.end() :], (sign + word).decode())
        if sign in b"/:" and self._blocks:
            self._steps.append(ScopeMark.CLOSE)
            self._blocks -= 1
        if sign == b"/":
            return
        pattern = self._evaluate(word, rest)
        if sign != b"@":
            self._steps.append(ScopeMark.OPEN)
            self._blocks += 1
        self._steps += pattern

    def _evaluate(self, word: bytes, rest: Code) -> list[BindingPattern | Code]:
        """Adds what a block's header evaluates outside the block, and gives what belongs within."""
        start, text = rest.start, rest.text
        if word in (b"then", b"catch"):
            return [BindingPattern(start, text)]
        if word == b"snippet":
            name = re.split(rb"[(<]", text, maxsplit=1)[0]
            self._steps.append(BindingPattern(start, name, is_for_script=True))
            return [BindingPattern(start + len(name), text[len(name) :])]
        if word == b"const":
            return [Code(start, b"const" + text, rest.directive)]
        split = BINDING_WORD[word].search(text) if word in BINDING_WORD else None
        if word == b"each" and not split:
            # `{#each rows, index}` binds only the index.
            split = re.search(rb",(?=\s*\w+\s*$)", text)
        if not split:
            self._steps.append(rest)
            return []
        self._steps.append(Code(start, text[: split.start()], rest.directive))
        names, bracket, key = text[split.end() :].partition(b"(")
        keyed = [Code(start + split.end() + len(names), bracket + key)] if bracket else []
        return [BindingPattern(start + split.end(), names), *keyed]

    def _element(self, name: str, start: int, position: int) -> int:
        props: dict[str, Code | None] = {}
        spreads: list[Code] = []
        while found := ATTRIBUTE.search(self._content, position):
            position = found.end()
            if found[1]:
                break
            if found[2]:
                code, position = self._braces(position)
                text = code.text.strip()
                if text.startswith(b"..."):
                    spreads.append(Code(code.start, text[3:]))
                elif text.startswith(b"@"):
                    self._mustache(code)
                else:
                    props[text.decode(errors="replace")] = code
                continue
            attribute = found[3].decode(errors="replace")
            codes, position = self._value(position, found[4][-1:], attribute) if found[4] else (None, position)
            self._attribute(attribute, found.start(), codes, props)
        if name[0].isupper() or "." in name:
            self._steps.append(Tag(start, position, name, props, spreads))
        else:
            self._steps += filter(None, (*props.values(), *spreads))
        return position

    def _value(self, position: int, quote: bytes, attribute: str) -> tuple[list[Code], int]:
        """The code within an attribute's value, and the value's end."""
        is_quoted, codes = quote in (b'"', b"'"), []
        next_mark = re.compile(rb"\{|" + (quote if is_quoted else rb"(?=[\s>]|/>)"))
        while (found := next_mark.search(self._content, position)) and found[0] == b"{":
            code, position = self._braces(found.end(), attribute)
            codes.append(code)
        return codes, found.end() if found else len(self._content)

    def _attribute(self, name: str, start: int, codes: list[Code] | None, props: dict[str, Code | None]) -> None:
        directive, _, argument = name.partition("|")[0].partition(":")
        own = Code(start, argument.encode(), name)
        if directive == "let":
            self._steps += [BindingPattern(each.start, each.text) for each in codes or [own]]
            return
        if codes is None and directive in SHORT_DIRECTIVES and argument:
            codes = [own]
        if directive in CALLING_DIRECTIVES and argument:
            self._steps.append(own)
        first = codes[0] if codes else None
        self._steps += (codes or [])[1:]
        if not argument or (directive == "bind" and argument != "this"):
            props[argument or name] = first
        elif first:
            self._steps.append(first)
