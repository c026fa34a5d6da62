"""How code catches and raises errors."""

import re
from collections.abc import Iterator, Sequence

from moss_review.change.conventions.choices import Choice
from moss_review.change.drift.difference import value_of
from moss_review.model.facts import Call, Kind, Name, Reference
from moss_review.model.prose import code as quoted
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.syntax import Form, Node
from moss_review.resolve.codebase import Codebase

ANY_ERROR = re.compile(r"(?:Base)?Exception\b|Throwable\b")
PROTOCOL_ERRORS = re.compile(
    r"(NotImplemented|Assertion|Attribute|Import|Key|Index|Type)Error|Stop\w*Iteration|SystemExit"
)
"""The language prescribes these, so raising one is no choice."""


def handlers(code: Codebase, file: SourceFile, symbols: Sequence[Symbol]) -> Iterator[Choice]:
    starts = [block.start for block in file.facts.try_blocks if block.handlers]
    for symbol in symbols:
        if symbol.kind in (Kind.FUNCTION, Kind.METHOD) and any(start in symbol.expressions for start in starts):
            for node in code.syntax(symbol).body.walk():
                yield from _handler(symbol, node) if node.form == Form.CATCH else ()


def _handler(symbol: Symbol, handler: Node) -> Iterator[Choice]:
    caught, body, line = value_of(handler), handler.children[-1], handler.line
    is_broad = not caught or caught is body or bool(ANY_ERROR.match(caught.text))
    raises = [node for node in body.walk() if node.form == Form.RAISE]
    if not (is_broad and raises):
        way = "catch every error" if is_broad else "name the errors that they catch"
        yield Choice("handlers", way, symbol, line, "This handler catches every error", not is_broad)
    is_silent = not body.children
    # To pass over one named error is a decision.
    is_sound = not (is_silent and is_broad)
    way = "do nothing with the error" if is_silent else "do something about the error"
    yield Choice("error handlers", way, symbol, line, "This handler ignores the error", is_sound)
    for node in raises:
        if (error := value_of(node)) and error.form == Form.CALL:
            is_chained = node.child("cause") is not None
            way = "name their cause with `from`" if is_chained else "do not name their cause"
            subject = "This error does not name its cause"
            yield Choice("errors raised in a handler", way, symbol, node.line, subject, is_chained)


def raised_errors(code: Codebase, file: SourceFile, symbols: Sequence[Symbol]) -> Iterator[Choice]:
    for symbol in symbols:
        for error in symbol.definition.raises:
            made = file[error]
            cls = file[made.target] if isinstance(made, Call) else made
            if not isinstance(cls, Reference) or not cls.name[:1].isupper() or PROTOCOL_ERRORS.fullmatch(cls.name):
                continue
            # An error that its own function catches is only a jump.
            if any(cls.name in block.errors for block in file.try_blocks_around(error)):
                continue
            subject, is_vague = f"This raises a plain {quoted(cls.name)}", bool(ANY_ERROR.fullmatch(cls.name))
            way = "are a plain `Exception`" if is_vague else "are more specific than `Exception`"
            yield Choice("errors", way, symbol, cls.line, subject, not is_vague)
            scopes = (symbol, *symbol.enclosing())
            is_built_in = isinstance(cls, Name) and all(cls.name not in each.definition.bindings for each in scopes)
            if not is_vague:
                way = "are of a built-in class" if is_built_in else "are of the project's or a library's own classes"
                yield Choice("raised errors", way, symbol, cls.line, subject, not is_built_in)
