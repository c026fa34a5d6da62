"""Where a function is handed to a router, and what it is then passed."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.registry import frameworks_for
from moss_review.frameworks.support.security import RequestMember
from moss_review.model.facts import Call, Defined, Kind, Role
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase


class Serving(Framework):
    """A part whose framework passes requests to JavaScript functions.

    A handler's file may import nothing of its framework, so it is asked even where none is seen in use.
    """

    def handler_inputs(self, function: Symbol) -> dict[int, RequestMember]:
        """What it passes to a function, by position. Empty if that is none of its handlers."""
        return {}


def handler_inputs(code: Codebase, function: Symbol) -> dict[int, RequestMember]:
    """By position. Empty unless some framework takes it for a handler."""
    parts = frameworks_for(code, function.file) if function.definition.parameters else []
    return next(filter(None, (part.handler_inputs(function) for part in parts if isinstance(part, Serving))), {})


def calls_given(function: Symbol) -> list[Call]:
    """The calls in its own file that take a function as an argument, written in place or by its name."""
    file = function.file
    if function.kind is not Kind.LAMBDA:
        given = [file[each.context] for _, each in file.references_to(function.name) if each.role is Role.ARGUMENT]
        return [call for call in given if isinstance(call, Call)]
    made = Defined(function.index)
    return [
        call for _, call in file.each_on(Call, {function.line}) if any(file[each] == made for each in call.arguments)
    ]
