"""The library calls that report on the work, or only pace it."""

from moss_review.frameworks.support.names import Names, qualified_name
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

REPORTING = Names(
    r"(logging(.getLogger())?|loguru.logger|structlog.get_?[lL]ogger())(.(bind|getChild|opt)())*"
    ".(debug|info|success|warn|warning|error|exception|critical|fatal|log)",
    r"(sentry_sdk|statsd|opentelemetry|traceback|gc).\S+",
    "builtins.print|pprint.pp(rint)?|warnings.warn|(time|asyncio).sleep",
)


def reporting_calls(code: Codebase, function: Symbol) -> set[int]:
    """The bytes at which those in a function end, however it spells them."""
    file = function.file
    return {call.end for _, call in file.calls(function) if qualified_name(code, file, call.target) in REPORTING}
