"""The conditions in one function that lead to a refusal."""

from collections.abc import Hashable, Iterator, Set

from msgspec import Struct

from moss_review.flow import tree
from moss_review.flow.body import last_name, spelling
from moss_review.flow.conditions import Condition
from moss_review.flow.control import ControlFlow
from moss_review.flow.guards.refusals import STATUSES, redirects_to_login, refusal_in, refuses
from moss_review.flow.guards.spelling import is_about_caller, says_it_verifies, says_refused
from moss_review.flow.tree import FlowNode, Statements
from moss_review.frameworks.knowledge import Knowledge


class GuardCheck(Struct, frozen=True):
    node: FlowNode
    """A test that can refuse by itself or, where no one test decides, the refusal."""
    key: Hashable
    """Equal for checks that refuse the same callers."""
    protects: frozenset[str] = frozenset()
    """The calls that it stands before. Empty if that is the whole function."""
    translates: frozenset[str] = frozenset()
    """For a refusal in a handler, the calls whose error it only rewords."""
    is_refusal: bool = False


def checks_in(flow: ControlFlow, lines: Set[int] | None = None) -> list[GuardCheck]:
    """With `lines`, only those of the statements that touch one of them."""
    return list(_CheckFinder(flow, lines).block(flow.tree.body))


def stopping_keys(flow: ControlFlow) -> set[Hashable]:
    """The keys of all conditions that keep a caller from some code, whatever the answer then is."""
    keys: set[Hashable] = set()
    for node in flow.nodes:
        if isinstance(node, tree.IfStmt):
            # A branch that returns may be the refusal or, as in `if allowed: return page`, the work itself.
            signs = [True, False] if flow.leaves(node.then) or node.otherwise else [False]
            keys |= {_signed(part, sign).key for sign in signs for part in _alternatives(node.condition, sign)}
    return keys


def calls_in(statements: Statements) -> frozenset[str]:
    return frozenset(spelling(node) for node in tree.walk(*statements) if isinstance(node, tree.CallExpr))


class _CheckFinder:
    def __init__(self, flow: ControlFlow, lines: Set[int] | None) -> None:
        self._flow, self._lines = flow, lines
        self._verifies = says_it_verifies(flow.symbol.name)

    def block(self, statements: Statements, is_answered: bool = False) -> Iterator[GuardCheck]:
        """`is_answered` says that the condition around the block already stands for its refusal."""
        for position, node in enumerate(statements):
            if self._lines is not None and self._lines.isdisjoint(node.lines):
                continue
            match node:
                case tree.IfStmt():
                    is_outermost = statements is self._flow.tree.body
                    yield from self._choice(node, statements[position + 1 :], is_outermost)
                case tree.TryStmt():
                    yield from self._attempt(node)
                case tree.SwitchStmt(_, cases):
                    for case in cases:
                        yield from self.block(case.body)
                case tree.BlockStmt() | tree.ForStmt() | tree.WhileStmt() | tree.WithStmt():
                    yield from self.block(node.body)
                case _ if not is_answered:
                    yield from self._simple(statements, position)

    def _choice(self, node: tree.IfStmt, after: Statements, is_outermost: bool) -> Iterator[GuardCheck]:
        answered = []
        for sign, branch, other in ((True, node.then, node.otherwise), (False, node.otherwise, node.then)):
            leaves = bool(branch) and self._flow.leaves(branch)
            # A branch that answers and goes on stops nothing, unless the work is in the other one.
            is_final = leaves or bool(other) or not after
            parts = [part for part in _alternatives(node.condition, sign) if not _reads_status(part)]
            if not (is_final and refusal_in(self._flow, branch)):
                parts = [part for part in parts if is_final and self._decides(_signed(part, sign), branch)]
            protects = calls_in([*other, *after] if leaves else other)
            for part in parts:
                whole = is_outermost and leaves
                yield GuardCheck(part, _signed(part, sign).key, frozenset() if whole else protects)
            if parts:
                answered.append(branch)
        for branch in (node.then, node.otherwise):
            # Where the test was of another server's answer, its refusal is only passed on.
            is_answered = branch in answered or _reads_status(node.condition) or not self._flow.leaves(branch)
            yield from self.block(branch, is_answered)

    def _decides(self, condition: Condition, branch: Statements) -> bool:
        """Whether a test tells callers apart, though the branch that it leads to has no refusal."""
        if self._tests_credential(condition.test):
            is_failure = condition.holds == (last_name(condition.test) == "is_anonymous")
            return is_failure or isinstance(condition.test, tree.CompareExpr)
        if not branch or not self._flow.leaves(branch):
            return False
        if redirects_to_login(branch):
            positive = condition.positive
            is_null_test = isinstance(positive.test, tree.CompareExpr) and tree.is_null(positive.test.right)
            return positive.holds == is_null_test
        names = [last_name(part) for part in tree.walk(condition.test)]
        return self._verifies and _fails(branch[-1]) and is_about_caller(names)

    def _attempt(self, node: tree.TryStmt) -> Iterator[GuardCheck]:
        for statements in (node.body, node.otherwise, node.final):
            yield from self.block(statements)
        for handler in node.handlers:
            for check in self.block(handler.body):
                yield GuardCheck(check.node, check.key, translates=calls_in(node.body))

    def _simple(self, statements: Statements, position: int) -> Iterator[GuardCheck]:
        node, before = statements[position], statements[position - 1] if position else None
        # A refusal ends its block, but for a bare `return` after it.
        is_ending = all(isinstance(each, tree.ReturnStmt) for each in statements[position + 1 : position + 3])
        is_last_resort = isinstance(before, tree.IfStmt) and self._flow.leaves(before.then)
        match node:
            case tree.AssertStmt(condition) if self._tests_credential(condition):
                yield GuardCheck(node, _signed(condition, False).key)
            case _ if (is_ending and refuses(self._flow, node)) or (is_last_resort and redirects_to_login([node])):
                yield GuardCheck(node, Condition(node, True).key, is_refusal=True)
            case tree.ReturnStmt(value) if value:
                parts = _alternatives(value, False)
                if any(self._tests_credential(part) for part in parts):
                    yield from (GuardCheck(part, _signed(part, False).key) for part in parts)

    def _tests_credential(self, test: FlowNode) -> bool:
        flow = self._flow
        match test:
            case tree.LogicalExpr() | tree.NotExpr() | tree.CompareExpr() | tree.AwaitExpr():
                return any(self._tests_credential(part) for part in test.children())
            case tree.CallExpr() | tree.MemberExpr():
                known, name = flow.code.derived(Knowledge).guarding(flow.file), flow.qualified_name(test)
                return any(last_name(test) in each.user_tests or name in each.credential_tests for each in known)
        return False


def _alternatives(test: FlowNode, sign: bool) -> list[FlowNode]:
    """The parts of which each alone can make a test come out so."""
    if isinstance(test, tree.LogicalExpr) and test.operator == ("or" if sign else "and"):
        return [part for operand in test.operands for part in _alternatives(operand, sign)]
    return [test]


def _signed(test: FlowNode, holds: bool) -> Condition:
    return _signed(test.operand, not holds) if isinstance(test, tree.NotExpr) else Condition(test, holds)


def _reads_status(test: FlowNode) -> bool:
    """Whether it asks if something else has refused, as a client or an error handler does."""
    for comparison in tree.walk(test):
        if isinstance(comparison, tree.CompareExpr | tree.BinaryExpr):
            for part in tree.walk(comparison.right):
                is_status = isinstance(part, tree.LiteralExpr) and part.value in STATUSES
                if is_status or says_refused(part.value if isinstance(part, tree.TextExpr) else last_name(part)):
                    return True
    return False


def _fails(last: FlowNode) -> bool:
    if isinstance(last, tree.ReturnStmt):
        return last.value is None or (isinstance(last.value, tree.LiteralExpr) and not last.value.value)
    return isinstance(last, tree.RaiseStmt)
