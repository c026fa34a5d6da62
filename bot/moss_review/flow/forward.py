"""Carries a state through a function, along every path that control can take.

A *state* is what an analysis knows at one point. It is copied where control forks and *joined* where paths meet. After
a `return`, a `raise` or a call that never returns, it is not *reachable*, and takes no part in a join.

An analysis subclasses `ForwardAnalysis` and overrides `join` and the hooks that it needs. To find the variables that
every path has bound, let the state be a set of names, add to it in `assign`, and intersect in `join`:

    if ready:            # {}
        a = b = 1        # {a, b}
    elif late:
        sys.exit(1)      # not reachable
    else:
        a = 2            # {a}
    print(b)             # state_at gives {a}

A loop is repeated until its state settles, so a hook may see one node several times. `state_at` joins those visits.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Generic, Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from moss_review.flow import tree
from moss_review.flow.tree import FlowNode, Statements

if TYPE_CHECKING:
    from moss_review.flow.control import ControlFlow

MOST_ROUNDS = 8
DEEPEST_FINALLY = 3
"""Each `finally` is walked twice, so those that nest deeper are walked once."""


class FlowState(Struct, kw_only=True):
    reachable: bool = True

    def copy(self) -> Self:
        """A state that changes a list or a dictionary in place must copy that too."""
        return replace(self)


S = TypeVar("S", bound=FlowState)


class _JumpTarget(Generic[S]):
    """A loop, a switch or a labelled block that is under way, with the states that jump to it."""

    def __init__(self, label: str, *kinds: str) -> None:
        self.label, self.kinds = label, kinds
        self.arrivals: dict[str, list[S]] = {"break": [], "continue": []}


class ForwardAnalysis(ABC, Generic[S]):
    def __init__(self, flow: "ControlFlow", state: S) -> None:
        self.flow, self.state = flow, state
        self._visits: dict[FlowNode, list[S]] = {}
        self._targets: list[_JumpTarget[S]] = []
        self._loop_heads: dict[FlowNode, S] = {}
        self._attempts: list[list[S]] = []
        """For each `try` that is under way, the states in which an error may interrupt it."""
        self._finally_depth = 0

    def run(self) -> S:
        """Walks the function, and gives the state in which control runs off its end."""
        return self.block(self.flow.tree.body)

    def state_at(self, node: FlowNode) -> S | None:
        """After `run`: the state just before a statement or expression. None if no path reaches it."""
        return self.merge(self._visits[node]) if node in self._visits else None

    # The hooks. Each changes `self.state`.

    @abstractmethod
    def join(self, states: list[S]) -> S:
        """A new state that is true of each of these. There are at least two, and all are reachable."""

    def assume(self, test: FlowNode, holds: bool) -> None:
        """Control goes on only if the test came out so. A `not` is taken off. `and` and `or` follow their parts."""

    def assign(self, target: FlowNode, value: FlowNode | None) -> None:
        """A name, member or index is given a value. None if that is not an expression of its own, as in a loop."""

    def unbind(self, target: FlowNode) -> None:
        """It is deleted, declared with no value, or at the end of the block that declared it."""

    def leave(self, node: FlowNode) -> None:
        """Control leaves the function, or goes to a handler: by `return`, `raise`, or a call that never returns."""

    def interrupted(self, states: list[S]) -> S:
        """The state in a handler, from those before each statement of its `try` and the one at its end."""
        return self.merge(states)

    def may_match_no_case(self, switch: tree.SwitchStmt) -> bool:
        return not any(case.is_default and not case.guard for case in switch.cases)

    # Expressions

    def evaluate(self, node: FlowNode | None) -> object:
        """Visits an expression's parts in the order in which they run."""
        if node is None or not self.state.reachable:
            return None
        self.note(node)
        match node:
            case tree.LogicalExpr() | tree.NotExpr():
                self.state = self.merge(self.branches(node))
            case tree.ChoiceExpr(condition, then, otherwise):
                if_true, if_false = self.branches(condition)
                self.state = self.merge([self._evaluated(then, if_true), self._evaluated(otherwise, if_false)])
            case tree.AssignExpr(target, value, operator):
                self.evaluate(target if operator else None)
                self.evaluate(value)
                self.bind(target, None if operator else value)
            case tree.ComprehensionExpr():
                self._comprehension(node)
            case tree.DeclareStmt(target, _, declares):
                if declares:
                    self.unbind(target)
            case tree.DeleteStmt(target):
                for part in tree.targets_in(target):
                    self.evaluate(part)
                    self.unbind(part)
            case tree.DefinitionExpr(name, rebinds):
                self._bind_names(node, filter(None, [name, *rebinds]))
            case _:
                for part in node.children():
                    self.evaluate(part)
        return None

    def branches(self, test: FlowNode) -> tuple[S, S]:
        """Evaluates a condition, and gives the states in which it is true and false."""
        self.note(test)
        match test:
            case tree.NotExpr(operand):
                if_true, if_false = self.branches(operand)
                return if_false, if_true
            case tree.LiteralExpr(value):
                return self.fork(bool(value)), self.fork(not value)
            case tree.LogicalExpr("and" | "or"):
                if_true, if_false = self._short_circuit(test)
            case tree.LogicalExpr(_, [first, *rest]):
                self.evaluate(first)
                found = self._assuming(first, True, self.fork())
                for operand in rest:
                    self.evaluate(operand)
                self.state = self.merge([found, self.state])
                if_true, if_false = self.fork(), self.fork()
            case _:
                self.evaluate(test)
                self._stop_at(test)
                if_true, if_false = self.fork(), self.fork()
        return self._assuming(test, True, if_true), self._assuming(test, False, if_false)

    def _short_circuit(self, test: tree.LogicalExpr) -> tuple[S, S]:
        is_and, stops = test.operator == "and", []
        for operand in test.operands:
            if_true, if_false = self.branches(operand)
            self.state = if_true if is_and else if_false
            stops.append(if_false if is_and else if_true)
        return (self.state, self.merge(stops)) if is_and else (self.merge(stops), self.state)

    def _assuming(self, test: FlowNode, holds: bool, state: S) -> S:
        outer, self.state = self.state, state
        if state.reachable:
            self.assume(test, holds)
        assumed, self.state = self.state, outer
        return assumed

    def _evaluated(self, node: FlowNode, state: S) -> S:
        self.state = state
        self.evaluate(node)
        self._stop_at(node)
        return self.state

    def _stop_at(self, node: FlowNode) -> None:
        """A call that never returns is written for its effect, so calls inside larger expressions are not looked up."""
        if self.state.reachable and self.flow.never_returns(node):
            self.stop(node)

    def _comprehension(self, node: tree.ComprehensionExpr) -> None:
        self.evaluate(node.clauses[0].source)
        outer = self.fork()
        for clause in node.clauses:
            if clause is not node.clauses[0]:
                self.evaluate(clause.source)
            self.bind(clause.target, None)
            for condition in clause.conditions:
                self.state = self.branches(condition)[0]
        for result in node.results:
            self.evaluate(result)
        # Its variables are its own, but what `:=` binds in it is the function's.
        self.state = outer
        for part in tree.walk(node):
            if isinstance(part, tree.AssignExpr):
                self.assign(part.target, None)

    def bind(self, target: FlowNode, value: FlowNode | None) -> None:
        for part in tree.targets_in(target):
            for inner in part.children():
                self.evaluate(inner)
            self.assign(part, value if part is target else None)

    def _bind_names(self, node: FlowNode, names: Iterable[str]) -> None:
        for name in names:
            self.assign(tree.NameExpr(name, line=node.line, end_line=node.line), None)

    # States

    def note(self, node: FlowNode) -> None:
        if self.state.reachable:
            self._visits.setdefault(node, []).append(self.state.copy())

    def fork(self, possible: bool = True) -> S:
        state = self.state.copy()
        state.reachable &= possible
        return state

    def merge(self, states: Iterable[S]) -> S:
        live = [state for state in states if state.reachable]
        if len(live) > 1:
            return self.join(live)
        return live[0].copy() if live else self.fork(False)

    def stop(self, node: FlowNode) -> None:
        if self.state.reachable:
            self.leave(node)
        self.state = self.fork(False)

    # Statements

    def block(self, statements: Statements, state: S | None = None) -> S:
        if state is not None:
            self.state = state
        for statement in statements:
            if not self.state.reachable:
                return self.state
            if self._attempts:
                self._attempts[-1].append(self.fork())
            self.statement(statement)
        if statements is not self.flow.tree.body:
            for declared in statements:
                if isinstance(declared, tree.AssignExpr | tree.DeclareStmt) and declared.declares:
                    for part in tree.targets_in(declared.target):
                        self.unbind(part)
        return self.state

    def statement(self, node: FlowNode) -> None:
        self.note(node)
        match node:
            case tree.IfStmt(condition, then, otherwise):
                if_true, if_false = self.branches(condition)
                self.state = self.merge([self.block(then, if_true), self.block(otherwise, if_false)])
            case tree.ReturnStmt(value) | tree.RaiseStmt(value):
                self.evaluate(value)
                self._stop_at(value or node)
                self.stop(node)
            case tree.AssertStmt(condition, message):
                if_true, self.state = self.branches(condition)
                self.evaluate(message)
                self.stop(node)
                self.state = if_true
            case tree.JumpStmt():
                self._jump(node)
            case tree.BlockStmt(body, label):
                self._targets.append(_JumpTarget(label))
                self.state = self.merge([self.block(body), *self._targets.pop().arrivals["break"]])
            case tree.ForStmt() | tree.WhileStmt():
                self.loop(node)
            case tree.SwitchStmt():
                self._switch(node)
            case tree.TryStmt():
                self._try(node)
            case tree.WithStmt():
                self._with(node)
            case tree.NamesStmt(kind, names):
                self._bind_names(node, names if kind == "import" else ())
            case _:
                self.evaluate(node)
                self._stop_at(node)

    def _jump(self, jump: tree.JumpStmt) -> None:
        for target in reversed(self._targets):
            if target.label == jump.label if jump.label else jump.kind in target.kinds:
                target.arrivals[jump.kind].append(self.fork())
                break
        self.state = self.fork(False)

    def loop(self, node: tree.ForStmt | tree.WhileStmt) -> None:
        if isinstance(node, tree.ForStmt):
            self.evaluate(node.source)
        # An inner loop starts from where it settled last time, or each level of nesting would multiply the rounds.
        head = self.merge([self.state, self._loop_heads.get(node, self.state)])
        for _ in range(MOST_ROUNDS):
            self.state = head.copy()
            finished, broken = self._round(node)
            widened = self.merge([head, self.state])
            if widened == head:
                break
            head = widened
        self._loop_heads[node] = head
        self.state = self.merge([self.block(node.otherwise, finished), *broken])

    def _round(self, node: tree.ForStmt | tree.WhileStmt) -> tuple[S, list[S]]:
        """Gives the state in which the loop runs out, and those that break out of it."""
        if isinstance(node, tree.ForStmt):
            finished = self.fork()
            self.bind(node.target, None)
            return finished, self.loop_body(node)
        if node.tests_first:
            self.state, finished = self.branches(node.condition)
            return finished, self.loop_body(node)
        broken = self.loop_body(node)
        self.state, finished = self.branches(node.condition)
        return finished, broken

    def loop_body(self, node: tree.ForStmt | tree.WhileStmt) -> list[S]:
        """Walks it once, up to the start of the next round. Gives the states that break out of it."""
        target = _JumpTarget[S](node.label, "break", "continue")
        self._targets.append(target)
        self.state = self.merge([self.block(node.body), *target.arrivals["continue"]])
        self._targets.pop()
        if isinstance(node, tree.WhileStmt):
            self.block(node.step)
        return target.arrivals["break"]

    def _switch(self, node: tree.SwitchStmt) -> None:
        self.evaluate(node.subject)
        entries = {}
        # A default is tried last, wherever it is written.
        for case in sorted(node.cases, key=lambda case: case.is_default and not case.guard):
            entries[case], self.state = self._case(node.subject, case)
        ends, falling = [self.fork(self.may_match_no_case(node))], self.fork(False)
        self._targets.append(_JumpTarget(node.label, *["break"] * node.takes_break))
        for case in node.cases:
            end = self.block(case.body, self.merge([entries[case], falling]))
            if case.falls_through:
                falling = end
            else:
                ends.append(end)
                falling = self.fork(False)
        self.state = self.merge([*ends, falling, *self._targets.pop().arrivals["break"]])

    def _case(self, subject: FlowNode | None, case: tree.CaseClause) -> tuple[S, S]:
        """The states in which it is taken, and passed over."""
        taken = [] if case.values else [self.fork()]
        for value in case.values:
            matched, self.state = self.case_branches(subject, value)
            taken.append(matched)
        passed, self.state = self.fork(not case.is_default), self.merge(taken)
        for capture in case.captures:
            self.bind(capture, None)
        if case.guard:
            self.state, refused = self.branches(case.guard)
            passed = self.merge([passed, refused])
        return self.state, passed

    def case_branches(self, subject: FlowNode | None, value: FlowNode) -> tuple[S, S]:
        """The states in which a switch's subject equals a value, and does not."""
        if subject is None or (isinstance(subject, tree.LiteralExpr) and subject.value is True):
            return self.branches(value)
        # The subject has run already. Reading a variable again does no harm, but a call must not be repeated.
        left = subject if tree.path_of(subject) else tree.OtherExpr(f"subject {subject.start}")
        test = tree.CompareExpr(left, "==", value, line=value.line, end_line=value.end_line)
        test.start, test.end = value.start, value.end
        return self.branches(test)

    def _attempt(self, statements: Statements) -> tuple[S, S]:
        """The states at the end of a block, and where an error has cut it short."""
        self._attempts.append([self.fork()])
        end = self.block(statements)
        states = [*self._attempts.pop(), end.copy()]
        return end, self.interrupted(states)

    def _try(self, node: tree.TryStmt) -> None:
        counts = [(states, len(states)) for target in self._targets for states in target.arrivals.values()]
        end, failed = self._attempt(node.body)
        self._attempts.append([failed])
        ends = [self.block(node.otherwise, end)]
        for handler in node.handlers:
            self.state = failed.copy()
            for error in handler.errors:
                self.evaluate(error)
            if handler.target:
                self.bind(handler.target, None)
            ends.append(self.block(handler.body))
        # An error that no handler takes, or one in a handler, goes on to the `finally` and then to an outer `try`.
        abrupt = self.merge([*self._attempts.pop(), *ends])
        self.state = self.merge(ends)
        if node.final:
            abrupt = self._finally(node.final, abrupt)
            # A jump out of the `try` runs the `finally` on its way.
            for states, count in counts:
                states[count:] = [self.merge([state, abrupt]) for state in states[count:] if abrupt.reachable]
        if self._attempts:
            self._attempts[-1].append(abrupt)

    def _finally(self, statements: Statements, abrupt: S) -> S:
        """Walks it for the paths that are on their way out, and then for those that go on."""
        normal = self.state
        self._finally_depth += 1
        abrupt = self.block(statements, abrupt)
        if self._finally_depth <= DEEPEST_FINALLY:
            self.block(statements, normal)
        else:
            self.state = self.fork(normal.reachable)
        self._finally_depth -= 1
        return abrupt

    def _with(self, node: tree.WithStmt) -> None:
        self.evaluate(node.manager)
        if node.target:
            self.bind(node.target, None)
        if self.flow.swallows_errors(node.manager):
            self.state = self.merge(self._attempt(node.body))
            if self._attempts:
                self._attempts[-1].append(self.fork())
        else:
            self.block(node.body)
