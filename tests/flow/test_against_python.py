"""Runs random functions, and holds the model to what really happened in them."""

import contextlib
import itertools
import random

from moss_review.api import Project
from moss_review.flow import tree
from moss_review.flow.body import spelling
from moss_review.flow.control import control_flow

VALUES = (None, 0, 1)


def condition(rng, depth=2):
    if depth == 0 or rng.random() < 0.5:
        return rng.choice("ab") + rng.choice(["", " is None", " is not None", " == 1", " != 1"])
    return rng.choice(["not ({})", "({} and {})", "({} or {})"]).format(*(condition(rng, depth - 1) for _ in "12"))


def block(rng, depth, in_loop=False):
    lines = []
    for _ in range(rng.randint(1, 3)):
        lines += ["here(a, b)", *statement(rng, depth, in_loop)]
    return [f"  {line}" for line in lines]


def statement(rng, depth, in_loop):
    test = condition(rng)
    if depth == 0 or rng.random() < 0.3:
        ends = ["return", "raise KeyError", *["break", "continue"] * in_loop]
        assignment = f"{rng.choice('ab')} = {rng.choice(VALUES)}"
        return [
            rng.choice([assignment, assignment, f"assert {test}", f"if {test}: {rng.choice(ends)}", rng.choice(ends)])
        ]
    headers = rng.choice(
        [
            [f"if {test}:"],
            [f"if {test}:", f"elif {condition(rng)}:", "else:"],
            [f"while again() and {test}:", "else:"],
            ["for b in (0, 1):", "else:"],
            ["try:", "except KeyError:", "else:"],
            ["try:", "except KeyError:", "finally:"],
            ["try:", "finally:"],
            ["with contextlib.suppress(KeyError):"],
        ]
    )
    lines = []
    for header in headers:
        lines += [header, *block(rng, depth - 1, in_loop or header.startswith(("for", "while")))]
    return lines


def visits(source, names):
    """The line and the variables at each call of `here`, which now and then raises."""
    rng, seen = random.Random(1), set()

    def here(line, a, b):
        seen.add((line, a, b))
        if rng.random() < 0.1:
            raise rng.choice([KeyError, OSError])

    numbered = [line.replace("here(", f"here({number}, ") for number, line in enumerate(source.split("\n"), 1)]
    scope = {"here": here, "again": lambda: rng.random() < 0.6}
    exec("\n".join(numbered), scope)
    for name, a, b, _ in itertools.product(names, VALUES, VALUES, range(20)):
        with contextlib.suppress(KeyError, OSError, AssertionError):
            scope[name](a, b)
    return seen


def test_what_is_said_to_hold_does_hold_when_the_code_runs(repo):
    rng, names = random.Random(0), [f"case{number}" for number in range(100)]
    source = "import contextlib\n" + "".join("\n".join([f"def {name}(a, b):", *block(rng, 3), ""]) for name in names)
    repo.commit({"app.py": source})
    claimed = {}
    with Project(repo.path) as project:
        code = project.workspace().code
        for flow in (control_flow(code, code.symbol("app.py", name)) for name in names):
            for node in flow.nodes:
                if isinstance(node, tree.CallExpr) and spelling(node) == "here":
                    conditions = flow.conditions_at(node)
                    claimed[node.line] = conditions and [(flow.text(each.test), each.holds) for each in conditions]

    checked = 0
    for line, a, b in visits(source, names):
        assert claimed[line] is not None, f"line {line} ran, but is said to be unreachable"
        for test, holds in claimed[line]:
            if "again" not in test:
                assert bool(eval(test, {"a": a, "b": b})) == holds, f"line {line}: {test} with a={a}, b={b}"
                checked += 1
    assert checked > 500
