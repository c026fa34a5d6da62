"""Python's ways to put values into text."""

import re
from collections.abc import Iterator
from string import Formatter

from moss_review.flow.taint.library import Invocation
from moss_review.flow.taint.values import CLEAN, AbstractValue, concatenated, mixed, text_value
from moss_review.frameworks.support.security import (
    ValueShape,
)

PERCENT_FIELD = r"%(?:\((\w+)\))?[-#0 +.\d*]*([a-zA-Z%])"
NUMBER_FORMATS = tuple("dioxXeEfFgG")


def percent(template: AbstractValue, given: AbstractValue) -> AbstractValue:
    if template.taints or template.constant is None:
        return concatenated([template, given])
    return concatenated(_percent_parts(template.text, given))


def _percent_parts(template: str, given: AbstractValue) -> Iterator[AbstractValue]:
    done = position = 0
    for field in re.finditer(PERCENT_FIELD, template):
        yield text_value(template[done : field.start()])
        done = field.end()
        if field[2] != "%":
            value = given.item(field[1]) if field[1] else given.field(str(position)) or given
            yield CLEAN if field[2] in NUMBER_FORMATS else value
            position += 1
    yield text_value(template[done:])


def braces(template: AbstractValue, call: Invocation) -> AbstractValue:
    if not template.taints and template.constant is not None:
        try:
            return concatenated(list(_brace_parts(template.text, call)))
        except ValueError:
            pass
    return concatenated([template, *call.given])


def _brace_parts(template: str, call: Invocation) -> Iterator[AbstractValue]:
    for position, (literal, field, spec, _) in enumerate(Formatter().parse(template)):
        yield text_value(literal)
        if field is not None:
            name, *members = re.split(r"[.\[]", field.replace("]", ""))
            value = call.argument(int(name or position)) if not name or name.isdecimal() else None
            value = value or call.keywords.get(name) or mixed(each.item(name) for each in call.spreads)
            for member in members:
                value = value.item(member)
            yield CLEAN if (spec or "").endswith(NUMBER_FORMATS) else value


def joined(separator: AbstractValue, parts: AbstractValue) -> AbstractValue:
    pieces = [value for _, value in parts.fields] + (
        [AbstractValue(parts.loose)] if parts.loose or not parts.fields else []
    )
    return concatenated([piece for value in pieces for piece in (separator, value)][1:])


def added(left: AbstractValue, right: AbstractValue) -> AbstractValue:
    if ValueShape.COLLECTION in (left.shape, right.shape):
        return left.storing(None, right)
    if ValueShape.LITERAL in (left.shape, right.shape):
        return CLEAN
    return concatenated([left, right])
