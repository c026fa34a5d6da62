"""Follows a member that a script reads back to the request whose answer holds it.

const order = await (await fetch("/api/order")).json();
order.owner.name                                            # is `json.owner.name` of that `fetch`
"""

from functools import cached_property

from moss_review.frameworks.routing.origins import entry, origin, own_function
from moss_review.frameworks.routing.requests import Request, RequestKind
from moss_review.frameworks.routing.table import RouteTable
from moss_review.model.facts import Argument, Call, Defined, Derived, ExprId, Member, Subscript
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase

MOST_STEPS = 16
GOING_THROUGH = ("then", "done", "map", "forEach", "filter", "find", "some", "every")
"""These give their callback what they are called on, or one of its elements."""


class Responses:
    """Those that one file reads."""

    def __init__(self, code: Codebase, file: SourceFile) -> None:
        self._code, self._file = code, file

    def source_of(self, expr: ExprId) -> tuple[Request, list[str]] | None:
        """The request, and the members that lead from its answer to this one."""
        code, file, names = self._code, self._file, list[str]()
        for _ in range(MOST_STEPS):
            found = file[expr]
            if not isinstance(found, Member):
                file, expr = origin(code, file, expr, steps=1)
                if file[expr] is not found:
                    continue
            if isinstance(found, Member):
                names.insert(0, found.name)
                expr = found.owner
            elif isinstance(found, Derived | Subscript):
                expr = found.source if isinstance(found, Derived) else found.owner
            elif isinstance(found, Argument) and found.position == 0 and file is self._file:
                expr = self._callers.get(found.function, 0)
            elif not isinstance(found, Call):
                return None
            elif request := self._request(file, expr):
                return request, names
            elif step := self._behind(file, found):
                file, expr = step
            else:
                return None
        return None

    def _request(self, file: SourceFile, call: ExprId) -> Request | None:
        requests = self._code.derived(RouteTable).requests_in(file.path)
        return next((each for each in requests if each.expr == call and each.manner is RequestKind.FETCH), None)

    def _behind(self, file: SourceFile, call: Call) -> tuple[SourceFile, ExprId] | None:
        """What a call gives back unchanged."""
        method, callback = file[call.target], file[call.argument(0, "")]
        if isinstance(method, Member) and method.name in ("json", "filter", "find"):
            return file, method.owner
        function = own_function(self._code, file, call)
        symbol = function.symbol if function else None
        if isinstance(method, Member) and method.name == "then" and isinstance(callback, Defined):
            symbol = file.symbols[callback.definition]
        return (symbol.file, symbol.definition.results[0]) if symbol and len(symbol.definition.results) == 1 else None

    @cached_property
    def _callers(self) -> dict[int, ExprId]:
        """For each callback, the expression whose value it is given."""
        file, found = self._file, {}
        for index, call in file.calls():
            method = file[call.target]
            is_passed_on = isinstance(method, Member) and method.name in GOING_THROUGH
            for given in (*call.arguments[: 1 if is_passed_on else None], entry(file, call.argument(0, ""), "success")):
                callback = file[given]
                if isinstance(callback, Defined):
                    found[callback.definition] = method.owner if isinstance(method, Member) and is_passed_on else index
        return found
