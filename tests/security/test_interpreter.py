"""Any Python that parses can be interpreted, and the flow at its end is still found."""

import json
import random
import textwrap

EXPRESSIONS = (
    """
{} + {}; {} % {}; f({}, *{}, **{}); ({}).get({}); ({})[{}]; ({})[{}:]; [{}, *{}]; {{{}: {}, **{}}}; not {}
{} and {}; {} or {}; {} if {} else {}; {} in {}; {} == {}; {} < {} < {}; [{} for a in {} if {}]; (a := {})
"{{}} {{0.x}} {{".format({}, k={}); ({}).join({}); ({}).replace({}, {}); dict({}, k={}); int({}); lambda: {}
Box({}).put({}); (yield {}); ({}).append({}); ({}).update({}); isinstance({}, {}); all({}); {} / {}; ({}).name
""".strip()
    .replace("\n", "; ")
    .split("; ")
)
ATOMS = ["a", "b", "None", "True", "-1", "''", "'%s %(k)d %'", "b'x'", "()", "request", "request.args", "os"]
STATEMENTS = [
    "a = {e}",
    "a, *b = {e}",
    "a.x[{e}] += {e}",
    "if {e}:\n{s}\nelse:\n{s}",
    "for b in {e}:\n{s}\n    if {e}: break\n    continue",
    "while {e}:\n{s}",
    "try:\n{s}\nexcept E as a:\n{s}\nfinally:\n{s}",
    "with {e} as (a, b):\n{s}",
    "match {e}:\n  case [a, *b] if {e}:\n{s}\n  case _:\n{s}",
]
PRELUDE = """
import os
from flask import request
def f(*a, k=None, **b): return a, b
class Box:
    def __init__(self, a): self.a = a
    def put(self, b): self.a[b] = self
"""


class Writer(random.Random):
    def expression(self, depth=2):
        if not depth or self.random() < 0.2:
            return self.choice(ATOMS)
        return self.choice(EXPRESSIONS).format(*(f"({self.expression(depth - 1)})" for _ in range(3)))

    def statement(self, depth=2):
        text = self.choice(STATEMENTS if depth else STATEMENTS[:3])
        while "{s}" in text:
            text = text.replace("{s}", textwrap.indent(self.statement(depth - 1), "    "), 1)
        while "{e}" in text:
            text = text.replace("{e}", f"({self.expression()})", 1)
        return text


def test_random_functions(repo):
    writer, count = Writer(1), 150
    sink = "os.system(request.cookies['last'])"
    bodies = (textwrap.indent(f"if b:\n  {sink}\n{writer.statement()}", "    ") for _ in range(count))
    source = PRELUDE + "".join(f"def view_{n}(a, b):\n{body}\n" for n, body in enumerate(bodies))
    base = repo.commit()
    repo.commit({"app.py": source.encode()})
    run = repo.run("--base", base, "--head", "HEAD", "--only", "tainted-flow", "--format", "json")
    report = json.loads(run.stdout)
    assert report["errors"] == []
    assert len(report["findings"]) == count
