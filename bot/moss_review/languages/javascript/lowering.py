"""Reads one JavaScript file into facts."""

from moss_review.languages.javascript import classes, expressions, functions, imports
from moss_review.languages.javascript.state import ScriptState

HANDLERS = {**expressions.HANDLERS, **functions.HANDLERS, **classes.HANDLERS, **imports.HANDLERS}


class JavaScriptLowering(ScriptState):
    handlers = HANDLERS

    def lower_file(self) -> None:
        super().lower_file()
        imports.close_module(self)
