"""The statements of a function that only write to a log.

A log line calls a method that is named after a level, on what a logging library made. A logger is often a field or a
parameter of no known type, and then its name has to tell: `self.log.info(…)` is one, and `self.log.append(…)` is not.
"""

import re

from moss_review.frameworks.support.names import Names, qualified_name
from moss_review.model.facts import Kind
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Form, Node
from moss_review.resolve.codebase import Codebase

LEVEL = r"(?:trace|debug|info|notice|warn|err|exception|crit|log|print|verbose|success|fine|severe|with|at)\w*"
LEVEL_NAME = re.compile(f"(?i){LEVEL}")
SPELT_AS_LOGGING = re.compile(
    rf"(?i)([\w.]+[._])?_?(s?log|logger|logging|console|warnings)(\(\))?\s*(\.|::)\s*{LEVEL}!?\s*\("
    r"|(tracing::)?(trace|debug|info|warn|error)!|log_\w+\("
)
LOGGING_LIBRARIES = Names(r"(logging|loguru|structlog|pino|winston|bunyan|loglevel|consola|log/slog)\b\S*")


def is_logger(code: Codebase, symbol: Symbol) -> bool:
    """Whether it is a constant that a logging library made."""
    made = symbol.definition.results if symbol.kind is Kind.CONSTANT else ()
    return any(qualified_name(code, symbol.file, value).endswith(("getLogger()", "get_logger()")) for value in made)


class LogLines:
    def __init__(self, code: Codebase, function: Symbol) -> None:
        file = function.file
        calls = [call for _, call in file.calls(function) if LEVEL_NAME.fullmatch(file.name_of(call.target))]
        self._ends = {call.end for call in calls if qualified_name(code, file, call.target) in LOGGING_LIBRARIES}

    def __contains__(self, node: Node) -> bool:
        """A log line, or a test that guards nothing else."""
        if node.form == Form.IF and not node.child("alternative") and (branch := node.child("consequence")):
            return bool(branch.children) and all(map(self._is_log_line, branch.children))
        return self._is_log_line(node)

    def _is_log_line(self, node: Node) -> bool:
        if node.form not in (Form.CALL, "macro_invocation") or node.field:
            return False
        start = node.source[node.start : node.start + 80].decode(errors="replace")
        return node.end in self._ends or bool(SPELT_AS_LOGGING.match(start))
