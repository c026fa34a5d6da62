"""Each case calls `here()`, and the test says which conditions hold at that call."""

import textwrap

import pytest

from moss_review.api import Project
from moss_review.flow import tree
from moss_review.flow.body import spelling
from moss_review.flow.conditions import is_null_under
from moss_review.flow.control import control_flow

PYTHON_TOP = """
import contextlib
import sys
from sys import exit as leave
from typing import NoReturn

import flask

def refuse(why):
    print(why)
    flask.abort(403)

def declared() -> NoReturn:
    unknown()

def abort(why):
    print(why)

async def later():
    raise OSError

class Base:
    def hook(self):
        raise OSError
    def fail(self):
        raise OSError

class Child(Base):
    def hook(self):
        print()
"""
PYTHON = {
    "if a is None: return\nhere()": ["not a is None"],
    "if a is not None: here()": ["a is not None"],
    "if not a or b: raise E\nhere()": ["a", "not b"],
    "if a or b: here()": ["a or b"],
    "a and not b and here()": ["a", "not b"],
    "x = here() if a else 0": ["a"],
    "[here() for x in a if x.ok]": ["x.ok"],
    "assert a\nhere()": ["a"],
    "if a: pass\nhere()": [],
    "if a:\n  a = b\n  here()": [],
    "if a.x and a.y:\n  a.x = 1\n  here()": ["a.y"],
    "if a:\n  for x in b:\n    here()\n    a = x": [],
    "for x in a:\n  if x: continue\n  here()": ["not x"],
    "while a: a = a.next\nhere()": ["not a"],
    "while True:\n  if b: break\nhere()": ["b"],
    "while True: pass\nhere()": None,
    "try:\n  assert a\nexcept E:\n  here()": [],
    "try:\n  assert a\nfinally:\n  b()\nhere()": ["a"],
    "try:\n  assert a\nfinally:\n  here()": [],
    "try:\n  assert a\nexcept A, B:\n  return\nhere()": ["a"],
    "with contextlib.suppress(E):\n  assert a\nhere()": [],
    "with b as c:\n  assert a\nhere()": ["a"],
    "match a:\n  case None: return\n  case _: here()": ["not None"],
    "if a: leave(1)\nhere()": ["not a"],
    "if a: refuse('no')\nhere()": ["not a"],
    "if a: declared()\nhere()": ["not a"],
    "a or sys.exit()\nhere()": ["a", "a or sys.exit()"],
    "if a: abort('only a namesake')\nhere()": [],
    "if a: later()\nhere()": [],
    "if a: await later()\nhere()": ["not a"],
    "if a: base.hook()\nhere()": [],
    "if a: base.fail()\nhere()": ["not a"],
    "type T = int\nif f'{a['k']}': here()": ["f'{a['k']}'"],
}
TYPESCRIPT_TOP = """
import { notFound } from "next/navigation";
import { error } from "@sveltejs/kit";
function fail(): never { throw new Error(); }
"""
TYPESCRIPT = {
    "if (a === null || !b) return; here();": ["not a === null", "b"],
    "if (!a) process.exit(1); here();": ["a"],
    "if (!a) notFound(); if (b) error(403); here();": ["a", "not b"],
    "if (!a) fail(); here();": ["a"],
    "if (!a) await fail<T>(); here();": ["a"],
    "do { a = b(); } while (a); here();": ["not a"],
    "out: for (;;) { for (const x of b) { if (a) break out; } } here();": ["a"],
    "switch (a) { case 1: b(); case 2: here(); }": [],
    "switch (a) { case 1: b(); break; default: here(); }": ["not 1"],
    "try { if (!a) throw b; } catch { return; } here();": ["a"],
    "{ const a = b(); if (!a) return; } here();": [],
    "if (a) { b(() => { a = null; }); here(); }": [],
}
GO_TOP = 'package app\nimport ("log"; "os"; "testing")\n'
GO = {
    "if a == nil { return }\nhere()": ["not a == nil"],
    "if !a { os.Exit(1) }\nif b { log.Fatalf(a) }\nhere()": ["a", "not b"],
    "if a { panic(a) }\nif b { t.Fatal() }\nhere()": ["not a", "not b"],
    "if err := a(); err != nil { return }\nhere()": [],
    "if err := a(); err != nil { here() }": ["err != nil"],
    "switch {\ncase a: return\ncase b: here()\n}": ["not a", "b"],
    "out: for i := 0; ; i++ { for range b { if a { break out } } }\nhere()": ["a"],
    "for { select { case <-a: break } }\nhere()": None,
}


def python(index, body):
    return f"async def case{index}(a, b, base: Base):\n{textwrap.indent(body, '  ')}\n"


def typescript(index, body):
    return f"export const case{index} = async (a: any, b: any) => {{ {body} }};\n"


def go(index, body):
    return f"func case{index}(a, b any, t *testing.T) {{\n{body}\n}}\n"


@pytest.fixture
def flows(repo):
    def of(path, source, names):
        repo.commit({path: source.encode()})
        code = project.workspace().code
        return [control_flow(code, code.symbol(path, name)) for name in names]

    with Project(repo.path) as project:
        yield of


def at_here(flow):
    return flow.conditions_at(
        next(node for node in flow.nodes if isinstance(node, tree.CallExpr) and spelling(node) == "here")
    )


@pytest.mark.parametrize(
    ("path", "top", "wrap", "cases"),
    [
        ("app.py", PYTHON_TOP, python, PYTHON),
        ("app.ts", TYPESCRIPT_TOP, typescript, TYPESCRIPT),
        ("app.go", GO_TOP, go, GO),
    ],
    ids=["python", "typescript", "go"],
)
def test_conditions_hold_with_their_sign(flows, path, top, wrap, cases):
    source = top + "".join(wrap(index, body) for index, body in enumerate(cases))
    found = {}
    for body, flow in zip(cases, flows(path, source, [f"case{n}" for n in range(len(cases))]), strict=True):
        conditions = at_here(flow)
        found[body] = conditions and [("" if each.holds else "not ") + flow.text(each.test) for each in conditions]
    assert found == cases


def test_conditions_say_whether_a_variable_is_null(flows):
    cases = {
        "if a is None: here()": True,
        "if None != a: here()": False,
        "if (a := b()) is not None: here()": False,
        "if a.ready: here()": False,
        "if a == 'x': here()": False,
        "if not a: here()": None,
        "if b is None: here()": None,
    }
    source = "".join(python(index, body) for index, body in enumerate(cases))
    found = flows("app.py", source, [f"case{n}" for n in range(len(cases))])
    assert [is_null_under(at_here(flow), ("a",)) for flow in found] == list(cases.values())


def test_exits_are_listed_in_order(flows):
    body = "if a: return 1\nif b: refuse(b)\nassert base\nraise E\nreturn 2"
    [flow] = flows("app.py", PYTHON_TOP + python(0, body), ["case0"])
    assert [flow.text(node) for node in flow.exits] == ["return 1", "refuse(b)", "assert base", "raise E"]
    assert not flow.falls_off_end


def test_what_cannot_be_followed_has_no_flow(flows):
    source = GO_TOP + go(0, "again:\na()\ngoto again") + go(1, f"a({'!' * 300}b)") + go(2, "a(]")
    assert flows("app.go", source, ["case0", "case1", "case2"]) == [None] * 3


def test_deep_nesting_does_not_multiply_the_work(flows):
    body = "while (a) { if (!b) return; try { a = b(); } finally {\n  " * 25 + "here();" + "} }" * 25
    [flow] = flows("app.ts", typescript(0, body), ["case0"])
    assert at_here(flow) is not None
