"""Which arguments of a library's call are at risk."""

from collections.abc import Iterator

from msgspec import Struct

from moss_review.flow import tree
from moss_review.flow.body import last_name
from moss_review.flow.control import ControlFlow, control_flow
from moss_review.flow.taint.values import SENT, AbstractValue, either
from moss_review.flow.tree import FlowNode
from moss_review.frameworks.support.names import Names
from moss_review.frameworks.support.security import (
    Hazard,
    Sink,
    ValueShape,
)
from moss_review.frameworks.support.sql_calls import CLAUSE_KEYWORDS, QUERY_KEYWORDS, runs_sql


class Invocation(Struct, frozen=True):
    library: str
    """The callee's dotted name where it is known to lie outside the repository: `requests.Session().get`."""
    spelling: str
    """The names in the callee as the source has them: `self.cursor.execute`."""
    receiver: AbstractValue | None
    arguments: list[AbstractValue]
    keywords: dict[str, AbstractValue]
    spreads: list[AbstractValue]

    @property
    def name(self) -> str:
        return self.spelling.rpartition(".")[2]

    @property
    def given(self) -> list[AbstractValue]:
        return [*self.arguments, *self.keywords.values(), *self.spreads]

    def argument(self, position: int, *names: str) -> AbstractValue | None:
        if 0 <= position < len(self.arguments):
            return self.arguments[position]
        return next((self.keywords[name] for name in names if name in self.keywords), None)


_CLIENT_OPTIONS = frozenset({"transport", "connector", "base_url", "proxies", "proxy"})
_PATH_METHODS = ("read_text", "read_bytes", "write_text", "write_bytes", "open", "unlink")

PATH_BUILDERS = Names("os.path.join", "pathlib.(Pure)?(Posix)?Path")
TEXT_METHODS = frozenset(
    "strip lstrip rstrip lower upper title capitalize casefold encode decode removeprefix removesuffix".split()
)
WHOLE_METHODS = frozenset(
    "copy items keys values dict to_dict model_dump read get_json get_data json resolve absolute expanduser".split()
)
SPLIT_METHODS = frozenset("split rsplit splitlines partition rpartition".split())
CHECKING_NAME = r"(?i)valid|safe|allow|check|verif|match|ensure|assert|require|sanit|^_*(is|has)_|^is[a-z]"


def may_be_defused(hazard: Hazard, flow: ControlFlow) -> bool:
    """Whether it, or a function around it, sets up its response or HTTP client in a way that we do not follow."""
    defuses = {Hazard.HTML: _sets_content_type, Hazard.FETCH: _routes_requests}.get(hazard)
    if defuses is None:
        return False
    around = [control_flow(flow.code, outer) for outer in flow.symbol.enclosing() if outer.is_callable]
    return any(defuses(node) for each in (flow, *around) if each for node in each.nodes)


def _sets_content_type(node: FlowNode) -> bool:
    match node:
        case tree.AssignExpr(_, tree.TextExpr(text)) if text.lower().startswith("text/html"):
            return False
        case tree.AssignExpr(tree.MemberExpr(_, name) | tree.IndexExpr(_, tree.TextExpr(name))):
            return name.lower() in ("mimetype", "content_type", "content-type")
    return False


def _routes_requests(node: FlowNode) -> bool:
    return isinstance(node, tree.CallExpr) and (
        last_name(node) == "mount" or bool(_CLIENT_OPTIONS & node.keywords.keys())
    )


def risks(call: Invocation, sinks: list[Sink]) -> Iterator[tuple[Hazard, AbstractValue]]:
    """The arguments that this call would act on."""
    declared = [(sink.hazard, _at_risk(call, sink)) for sink in sinks]
    for hazard, value in (*declared, *_method_risks(call)):
        if value is not None:
            yield hazard, value


def _at_risk(call: Invocation, sink: Sink) -> AbstractValue | None:
    value = call.argument(sink.position, *sink.keywords)
    if value is None or not sink.needs:
        return value
    if sink.needs == "shell":
        return _command(value, call.keywords.get("shell"))
    if sink.needs == "html":
        content_type = call.argument(-1, "content_type", "mimetype", "headers")
        is_plain = all(other.shape is ValueShape.LITERAL for other in call.arguments[1:])
        is_html = "html" in content_type.text if content_type else is_plain
        return value if is_html and value.shape is ValueShape.TEXT else None
    loader = call.argument(1, "Loader")
    return value if loader is None or loader.text in ("Loader", "CLoader", "UnsafeLoader", "CUnsafeLoader") else None


def _command(command: AbstractValue, shell: AbstractValue | None) -> AbstractValue | None:
    """Without a shell, only the program's name and a script for `sh -c` are commands."""
    program = command.field("0")
    if shell and shell.constant not in ("False", "None", "0"):
        return (program or command) if shell.constant else None
    script, option = command.field("2"), command.field("1")
    if program and script and option and option.constant == "-c" and program.text.endswith("sh"):
        return script
    return program


def _method_risks(call: Invocation) -> Iterator[tuple[Hazard, AbstractValue | None]]:
    """A connection or an upload seldom has a declared type, so the method and its argument must tell."""
    if call.receiver is None:
        return
    query = call.argument(0, *QUERY_KEYWORDS)
    if query and runs_sql(call.name, f"{call.library} {call.spelling}", query.text):
        yield Hazard.SQL, query
    if clauses := [call.keywords[name] for name in CLAUSE_KEYWORDS.get(call.name, ()) if name in call.keywords]:
        yield Hazard.SQL, either(clauses)
    if call.name in _PATH_METHODS and call.receiver.shape is ValueShape.PATH:
        yield Hazard.PATH, call.receiver
    if call.name == "save" and any(taint.key[:2] == (SENT, "files") for taint in call.receiver.taints):
        yield Hazard.PATH, call.argument(0, "dst")
