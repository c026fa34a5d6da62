"""Where Express takes in a client's data, and what its response does with it."""

from moss_review.frameworks.support.fetch import NODE_REQUEST, NODE_RESPONSE, whole
from moss_review.frameworks.support.handlers import Serving, calls_given
from moss_review.frameworks.support.names import Names, qualified_name
from moss_review.frameworks.support.security import Hazard, RequestMember, Sink
from moss_review.model.symbols import Symbol

ROUTING = Names(r"express(.default)?(.Router)?()\S*.(get|post|put|patch|delete|all|use)")
USUAL_NAMES = (["req", "res"], ["request", "response"])


class ExpressDataFlow(Serving):
    sinks = (Sink(Hazard.HTML, Names("express(.default)?.Response()(.status())?.send"), needs="text"),)

    def handler_inputs(self, function: Symbol) -> dict[int, RequestMember]:
        names = [parameter.name for parameter in function.definition.parameters]
        # One that takes four is given an error first.
        if not 1 <= len(names) <= 3:
            return {}
        callees = (qualified_name(self.code, function.file, call.target) for call in calls_given(function))
        # A controller's file seldom imports Express, and its routes are declared elsewhere.
        if any(callee in ROUTING for callee in callees) or (names[:2] in USUAL_NAMES and self._is_installed()):
            return {0: whole(NODE_REQUEST), 1: NODE_RESPONSE}
        return {}

    def _is_installed(self) -> bool:
        paths = self.code.containing("express")
        return any('"express"' in self.code.text(path) for path in paths if path.endswith("package.json"))


FRAMEWORK = ExpressDataFlow
