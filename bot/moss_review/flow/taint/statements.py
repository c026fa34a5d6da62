"""Interprets statements, branch by branch."""

import ast
from collections.abc import Iterable

from moss_review.flow.taint.conditions import branches
from moss_review.flow.taint.expressions import operation
from moss_review.flow.taint.frame import Frame, State, merged
from moss_review.flow.taint.sources import returns_html
from moss_review.flow.taint.values import NO_CHECKS, UNKNOWN, Hazard, Shape

DEEPEST_REPEATED_LOOP = 2


def run(frame: Frame, statements: Iterable[ast.stmt], state: State | None = None) -> State:
    frame.state = state or frame.state
    for statement in statements:
        if frame.state.reachable:
            _statement(frame, statement)
    return frame.state


def _statement(frame: Frame, node: ast.stmt) -> None:
    match node:
        case ast.Expr(inner):
            frame.evaluate(inner)
        case ast.Assign(targets, inner):
            value = frame.evaluate(inner)
            for target in targets:
                frame.assign(target, value)
        case ast.AnnAssign(target, _, inner) if inner:
            frame.assign(target, frame.evaluate(inner))
        case ast.AugAssign(target, operator, inner):
            frame.assign(target, operation(frame.evaluate(target), operator, frame.evaluate(inner)))
        case ast.Return():
            _return(frame, node)
        case ast.Raise():
            frame.state.reachable = False
        case ast.Assert(condition):
            frame.state = branches(frame, condition)[0]
        case ast.If(condition, body, otherwise):
            if_true, if_false = branches(frame, condition)
            frame.state = merged([run(frame, body, if_true), run(frame, otherwise, if_false)])
        case ast.For() | ast.AsyncFor() | ast.While():
            _loop(frame, node)
        case ast.Break() | ast.Continue() if frame.jumps:
            frame.jumps[-1].append(frame.state.branch())
            frame.state.reachable = False
        case ast.With(items, body) | ast.AsyncWith(items, body):
            for item in items:
                frame.evaluate(item.context_expr)
                if item.optional_vars:
                    frame.assign(item.optional_vars, frame.unknown(item.context_expr))
            run(frame, body)
        case ast.Try() | ast.TryStar():
            _try(frame, node)
        case ast.Match():
            _match(frame, node)
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            # It may rebind or fill the variables that it names, at a time that we cannot see.
            for name in (name for inner in ast.walk(node) if isinstance(inner, ast.Nonlocal) for name in inner.names):
                frame.state.variables[name] = UNKNOWN


def _return(frame: Frame, node: ast.Return) -> None:
    value = frame.evaluate(node.value)
    if node.value and frame.depth == 0 and frame.state.reachable:
        # A third part of Flask's tuple, or a second that is no status, sets headers.
        has_status = len(value.fields) == 2 and value.item("1").shape is Shape.LITERAL
        page = value.item("0") if has_status and isinstance(node.value, ast.Tuple) else value
        if page.shape is Shape.TEXT and returns_html(frame.body):
            frame.use(Hazard.HTML, page, node.value, "return")
    frame.exits.append((value, frame.state.branch()))
    frame.state.reachable = False


def _loop(frame: Frame, node: ast.For | ast.AsyncFor | ast.While) -> None:
    elements = None if isinstance(node, ast.While) else frame.evaluate(node.iter).item()
    ends: list[State] = []
    # The second round shows what one round hands to the next.
    for _ in range(2 if len(frame.jumps) < DEEPEST_REPEATED_LOOP else 1):
        if isinstance(node, ast.While):
            frame.state, skipped = branches(frame, node.test)
        else:
            skipped = frame.state.branch()
            frame.assign(node.target, elements or UNKNOWN)
        frame.jumps.append([])
        after = merged([run(frame, node.body), *frame.jumps.pop()])
        # A check that every round passes holds of all the elements, even if there are none.
        ends += [skipped.branch(after.checks if elements else NO_CHECKS), after]
        frame.state = after.branch()
    run(frame, node.orelse, merged(ends))


def _try(frame: Frame, node: ast.Try | ast.TryStar) -> None:
    before = frame.state.branch()
    after = run(frame, node.body)
    interrupted = merged([before, State(after.variables, before.checks)])
    ends = [run(frame, node.orelse, after)]
    for handler in node.handlers:
        state = interrupted.branch()
        state.variables[handler.name or ""] = UNKNOWN
        ends.append(run(frame, handler.body, state))
    state = merged(ends)
    run(frame, node.finalbody, state if state.reachable else interrupted).reachable &= any(e.reachable for e in ends)


def _match(frame: Frame, node: ast.Match) -> None:
    subject, before, ends = frame.evaluate(node.subject), frame.state, []
    for case in node.cases:
        parts = list(ast.walk(case.pattern))
        is_literal = isinstance(case.pattern, ast.MatchValue | ast.MatchOr | ast.MatchSingleton)
        frame.state = before.branch(subject.checked() if is_literal else NO_CHECKS)
        for name in filter(None, (getattr(part, "name", None) for part in parts)):
            frame.state.variables[name] = UNKNOWN
        ends.append(run(frame, case.body, branches(frame, case.guard)[0] if case.guard else None))
    last = node.cases[-1]
    is_exhaustive = isinstance(last.pattern, ast.MatchAs) and not last.pattern.pattern and not last.guard
    frame.state = merged([*ends, before.branch(possible=not is_exhaustive)])
