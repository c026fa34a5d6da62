"""Reads one Python file into facts."""

from moss_review.languages.python import assignments, calls, definitions, expressions, statements
from moss_review.languages.python.state import PythonState

HANDLERS = {
    **expressions.HANDLERS,
    **calls.HANDLERS,
    **assignments.HANDLERS,
    **statements.HANDLERS,
    **definitions.HANDLERS,
}


class PythonLowering(PythonState):
    handlers = HANDLERS

    def lower_file(self) -> None:
        definitions.lower_body(self, self.root)
        if self.exports_computed:
            self.exports = None
