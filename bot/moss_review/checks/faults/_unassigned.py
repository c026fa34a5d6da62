"""Judges a local variable that ty finds unassigned on some path.

ty takes every branch to be possible, and most such paths are not:

    if verbose:                  if cached:
        start = clock()              rows = load()
    work()                       print(rows)          # nothing rules out `not cached`
    if verbose:
        print(clock() - start)   # ruled out

The *deciding* statements are those that assign the variable in some branches, and do not hold the read. A path is
believed only if no later test could depend on what they tested or assigned.
"""

from moss_review.checks.faults._site import Site
from moss_review.flow import tree
from moss_review.flow.control import ControlFlow
from moss_review.flow.forward import FlowState, ForwardAnalysis
from moss_review.flow.tree import AccessPath, FlowNode
from moss_review.model.claims import Claim
from moss_review.model.prose import code
from moss_review.model.values import Function

LOGGING = ("debug", "info", "warning", "print")
"""A branch that ends in any other unknown call may be leaving by it, as with `parser.error(...)`."""


class Assigned(FlowState):
    surely: bool = False


def unassigned_claim(site: Site) -> Claim | None:
    name, flow, read = site.diagnostic.quoted[0], site.flow, site.node
    if not flow or not isinstance(read, tree.NameExpr) or not site.scope.is_callable:
        return None
    if name not in site.scope.definition.bindings or site.expects("NameError", "UnboundLocalError"):
        return None
    if any(isinstance(node, tree.NamesStmt) and name in node.names for node in flow.nodes):
        return None
    analysis = Assignment(flow, read)
    analysis.run()
    state = analysis.state_at(read)
    if not state or state.surely or analysis.first_failure is not read or not analysis.deciding:
        return None
    first = analysis.deciding[0]
    # Whatever a later branch around the read tests, it may follow from the first in ways that we cannot see.
    if any(_is_in_a_branch(read, node) and node.start > first.start for node in site.around):
        return None
    if isinstance(first, tree.IfStmt):
        when = f"in only one branch of {code('if ' + flow.text(first.condition), 60)}"
    else:
        when = f"only if the `try` on line {first.line} gets that far"
    return site.claim(f"{code(name)} is assigned {when}, but this reads it either way.", f"undefined:{name}")


def _is_in_a_branch(read: FlowNode, node: FlowNode) -> bool:
    if isinstance(node, tree.IfStmt | tree.ChoiceExpr):
        return not node.condition.start <= read.start < node.condition.end
    return isinstance(node, tree.SwitchStmt) or (
        isinstance(node, tree.LogicalExpr) and read.start >= node.operands[0].end
    )


class Assignment(ForwardAnalysis[Assigned]):
    def __init__(self, flow: ControlFlow, read: tree.NameExpr) -> None:
        super().__init__(flow, Assigned())
        self._name, self._read = read.name, read
        self.deciding: list[tree.IfStmt | tree.TryStmt] = []
        self.first_failure: FlowNode | None = None
        self._related: set[AccessPath] = set()
        idle = [each for each in flow.nodes if isinstance(each, tree.IfStmt) and self._is_idle(each)]
        self._idle_tests = set(tree.walk(*(each.condition for each in idle)))

    def _is_idle(self, branching: tree.IfStmt) -> bool:
        """Whether control goes on to the read whichever way it comes out."""
        jumps = tree.ReturnStmt | tree.RaiseStmt | tree.JumpStmt
        parts = list(tree.walk(branching))
        ends = [block[-1] for block in (branching.then, branching.otherwise) if block]
        may_leave = any(isinstance(each, jumps) for each in parts) or any(map(self.flow.never_returns, ends))
        return not may_leave and self._read not in parts and not self._assigns(branching)

    def join(self, states: list[Assigned]) -> Assigned:
        return Assigned(all(state.surely for state in states))

    def assign(self, target: FlowNode, value: FlowNode | None) -> None:
        if isinstance(target, tree.NameExpr) and target.name == self._name:
            self.state = Assigned(True)

    def assume(self, test: FlowNode, holds: bool) -> None:
        # `:=` in a test assigns on the paths that go on to use it.
        if self._assigns(test) or (self._depends(test) and test not in self._idle_tests):
            self.state = Assigned(True)

    def note(self, node: FlowNode) -> None:
        super().note(node)
        is_read = isinstance(node, tree.NameExpr) and node.name == self._name
        if is_read and self.state.reachable and not self.state.surely:
            self.first_failure = self.first_failure or node

    def statement(self, node: FlowNode) -> None:
        decides = isinstance(node, tree.IfStmt | tree.TryStmt) and self._assigns(node) and not self.state.surely
        holds_read = node.start <= self._read.start < node.end
        if self._is_taken_to_assign(node) or (decides and self._is_beyond_us(node, holds_read)):
            self.state = Assigned(True)
        super().statement(node)
        if decides and not holds_read and not self.state.surely and isinstance(node, tree.IfStmt | tree.TryStmt):
            self.deciding.insert(0, node)
            self._related |= _tested_or_assigned(node)

    def _is_taken_to_assign(self, node: FlowNode) -> bool:
        """A loop is taken to run, an earlier round to have assigned, and a `match` to have a case for each value."""
        if isinstance(node, tree.ForStmt) and self._depends(node.source):
            return True
        return isinstance(node, tree.ForStmt | tree.WhileStmt | tree.SwitchStmt) and self._assigns(node)

    def _is_beyond_us(self, node: FlowNode, holds_read: bool) -> bool:
        if not holds_read:
            return self._is_open_chain(node) or self._may_leave(node) or not self._can_be_cut_short(node)
        # A handler may catch only what is raised after the assignment.
        return isinstance(node, tree.TryStmt) and self._read.start >= node.body[-1].end

    def _assigns(self, node: FlowNode) -> bool:
        return (self._name,) in _assigned(node)

    def _depends(self, test: FlowNode) -> bool:
        return any(path[:length] in self._related for path in _read_paths(test) for length in range(1, len(path) + 1))

    def _may_leave(self, node: FlowNode) -> bool:
        parts = [
            each for each in tree.walk(node) if isinstance(each, tree.IfStmt | tree.TryStmt) and self._assigns(each)
        ]
        blocks = [block for each in parts if isinstance(each, tree.IfStmt) for block in (each.then, each.otherwise)]
        blocks += [handler.body for each in parts if isinstance(each, tree.TryStmt) for handler in each.handlers]
        ends = [block[-1] for block in blocks if block and not any(map(self._assigns, block))]
        calls = [end.value if isinstance(end, tree.AwaitExpr) else end for end in ends]
        return any(isinstance(call, tree.CallExpr) and not self._returns(call) for call in calls)

    def _returns(self, call: tree.CallExpr) -> bool:
        callee, library = self.flow.callee(call), self.flow.qualified_name(call)
        if isinstance(callee, Function):
            return not callee.symbol.definition.raises and bool(callee.symbol.definition.results)
        return library.startswith("logging.") or (library or "".join(tree.path_of(call.target)[-1:])) in LOGGING

    def _is_open_chain(self, node: FlowNode) -> bool:
        """`if ... elif ...` with no `else`, anywhere within."""
        rests = (each.otherwise for each in tree.walk(node) if isinstance(each, tree.IfStmt) and self._assigns(each))
        return any(len(rest) == 1 and isinstance(rest[0], tree.IfStmt) and not rest[0].otherwise for rest in rests)

    def _can_be_cut_short(self, node: FlowNode) -> bool:
        """Whether a handler is meant for an error that comes before the assignment is done."""
        if not isinstance(node, tree.TryStmt):
            return True
        last = node.body[-1]
        is_last = (
            isinstance(last, tree.AssignExpr) and self._assigns(last) and not any(map(self._assigns, node.body[:-1]))
        )
        return is_last or not any(map(self._assigns, node.body))


def _assigned(node: FlowNode) -> set[AccessPath]:
    paths = set()
    for part in tree.walk(node):
        match part:
            case tree.AssignExpr(operator=operator) if operator:
                continue
            case tree.AssignExpr(target) | tree.ForStmt(target) | tree.WithStmt(target=tree.FlowNode() as target):
                paths |= set(map(tree.path_of, tree.targets_in(target)))
            case tree.CaseClause(captures=captures):
                paths |= set(map(tree.path_of, captures))
            case tree.DefinitionExpr(name, rebinds):
                paths |= {(each,) for each in (name, *rebinds)}
    return paths


def _read_paths(node: FlowNode) -> set[AccessPath]:
    """The longest ones: `self.mode` and not `self`."""
    path = tree.path_of(node)
    return {path} if path else {each for part in node.children() for each in _read_paths(part)}


def _tested_or_assigned(node: FlowNode) -> set[AccessPath]:
    parts = list(tree.walk(node))
    tested = {path for each in parts if isinstance(each, tree.IfStmt) for path in _read_paths(each.condition)}
    # A test of `order.paid` may be repeated as one of `order` or of `order.total`.
    roots = {path[:1] for path in tested if path[0] not in ("self", "cls")}
    counted = {tree.path_of(each) for each in parts if isinstance(each, tree.AssignExpr)}
    filled = {tree.path_of(each.target)[:-1] for each in parts if isinstance(each, tree.CallExpr) and _fills(each)}
    return tested | roots | counted | filled | _assigned(node)


def _fills(call: tree.CallExpr) -> bool:
    return tree.path_of(call.target)[-1:] in (("append",), ("add",), ("extend",))
