"""Reads one JavaScript file into facts."""

from moss_review.languages.javascript import classes, expressions, functions, imports
from moss_review.languages.javascript.state import ScriptState

HANDLERS = {**expressions.HANDLERS, **functions.HANDLERS, **classes.HANDLERS, **imports.HANDLERS}


class JavaScriptLowering(ScriptState):
    handlers = HANDLERS

    def lower_file(self) -> None:
        self.lower_statements()
        self.lower_markup()
        imports.close_module(self)

    def lower_statements(self) -> None:
        self.visit_children(self.root)

    def lower_markup(self) -> None:
        """Only a component has any."""
