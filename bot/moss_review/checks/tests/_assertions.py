"""Whether a test can fail on a wrong result."""

from collections.abc import Iterator

from moss_review.frameworks.registry import runner_of
from moss_review.graph.liveness import referenced_by
from moss_review.model.facts import Member, Name
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Form, Node
from moss_review.model.values import External
from moss_review.resolve.codebase import Codebase

HELPER_DEPTH = 3


def asserts(code: Codebase, test: Symbol, depth: int = HELPER_DEPTH) -> bool:
    """By a statement, by a call that is named like an assertion, or through a helper or fixture of the tests."""
    testing = runner_of(test.file.language)
    if any(map(testing.is_assertion, _called_names(code, test))):
        return True
    if any(testing.is_assertion(test.file.name_of(decorator)) for decorator in test.definition.decorators):
        return True
    if any(testing.asserts_through(test, owner) for owner in _called_variables(test)):
        return True
    if any(_can_fail(node) for node in code.syntax(test).body.walk()):
        return True
    helpers = [*test.children, *referenced_by(code, test)] if depth else []
    return any(
        asserts(code, helper, depth - 1)
        for helper in helpers
        if helper.is_callable and (code.is_test_code(helper) or testing.serves_tests(helper.file))
    )


def lost_a_check(base: Codebase, old: Symbol, new: Symbol) -> bool:
    """Whether it asserted by itself, or through a helper that it calls no more. A mock that throws checks nothing."""
    before, after = ({test.file.name_of(call.target) for _, call in test.file.calls(test)} for test in (old, new))
    helpers = [*old.children, *(each for each in referenced_by(base, old) if each.name in before - after)]
    return asserts(base, old, 0) or any(asserts(base, each) for each in helpers if each.is_callable)


def _called_names(code: Codebase, test: Symbol) -> Iterator[str]:
    """For a function of a library, the library's name counts too, as in `assert.Equal`."""
    file = test.file
    for _, call in file.calls(test):
        yield file.name_of(call.target)
        if isinstance(target := file[call.target], Member):
            owners = code.resolver(file).values(file, target.owner)
            if any(isinstance(owner, External) and "(" not in owner.name for owner in owners):
                yield file.name_of(target.owner)


def _called_variables(test: Symbol) -> Iterator[str]:
    """The variables whose methods it calls."""
    file = test.file
    for _, call in file.calls(test):
        if isinstance(target := file[call.target], Member) and isinstance(owner := file[target.owner], Name):
            yield owner.name


def _can_fail(node: Node) -> bool:
    if node.form != Form.ASSERT:
        return node.form == Form.RAISE
    condition = next((child for child in node.children if child.form != Form.TOKEN), node)
    return condition.token.lower() not in ("true", "1")
