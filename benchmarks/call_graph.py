"""Scores `moss-review graph` on PyCG's micro-benchmark, among calls between a snippet's own named functions.

python benchmarks/call_graph.py PYCG_CHECKOUT [--show]
"""

import argparse
import ast
import json
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from moss_review.api import Project
from moss_review.queries.graph import GraphEdge, graph
from moss_review.resolve.codebase import Codebase

Call = tuple[str, str]


def dotted(address: str) -> str:
    """A symbol as PyCG names it."""
    path, _, name = address.partition("::")
    module = path.removesuffix(".py").removesuffix("__init__").strip("/").replace("/", ".")
    return ".".join(filter(None, [module, name.removeprefix("<module>")]))


def own_names(snippet: Path) -> tuple[set[str], set[str]]:
    """Its modules and its named functions, by Python's own parser so that we do not mark our own work."""
    modules, functions = set(), set()

    def collect(node: ast.AST, prefix: str) -> None:
        for child in ast.iter_child_nodes(node):
            is_function = isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef)
            name = f"{prefix}.{child.name}".lstrip(".") if is_function or isinstance(child, ast.ClassDef) else prefix
            functions.update([name] if is_function else [])
            collect(child, name)

    for file in snippet.rglob("*.py"):
        modules.add(module := dotted(f"{file.relative_to(snippet).as_posix()}::<module>"))
        collect(ast.parse(file.read_bytes()), module)
    return modules, functions


def runner(code: Codebase, edge: GraphEdge) -> str:
    """We give a call in a constant, a class body or a decorator to that definition, and PyCG to the code around it."""
    path, _, qualified = edge.source.partition("::")
    source = code.symbol(path, qualified)
    if not source or (source.is_callable and edge.line >= source.line):
        return edge.source
    return next((outer for outer in source.enclosing() if outer.is_callable), source.file.module).address


def our_calls(snippet: Path) -> dict[Call, bool]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(snippet, folder, dirs_exist_ok=True)
        subprocess.run(["git", "init", "--quiet", folder], check=True)
        with Project(folder) as project:
            edges = graph(project.workspace()).edges
            calls = sorted((edge for edge in edges if edge.kind == "call"), key=lambda edge: edge.certain)
            code = project.workspace().code
            return {(dotted(runner(code, edge)), dotted(edge.target)): edge.certain for edge in calls}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--show", action="store_true", help="print each wrong and each missed call")
    arguments = parser.parse_args()
    count = Counter[str]()
    for answer in sorted(arguments.checkout.glob("micro-benchmark/snippets/*/*/callgraph.json")):
        modules, functions = own_names(answer.parent)
        listed = {(source, target) for source, targets in json.loads(answer.read_text()).items() for target in targets}
        truth = {call for call in listed if call[0] in modules | functions and call[1] in functions}
        found = our_calls(answer.parent)
        certain = {call for call, is_certain in found.items() if is_certain}
        count.update(snippets=1, calls=len(truth), certain=len(certain))
        count.update(right=len(certain & truth), found=len(truth & found.keys()))
        if arguments.show and (certain - truth or truth - found.keys()):
            print(*answer.parts[-3:-1], "wrong:", certain - truth, "missed:", truth - found.keys())
    print(f"{count['snippets']} snippets, {count['calls']} calls")
    right, certain_count = count["right"], count["certain"]
    print(f"certain edges that are right: {right} of {certain_count} ({right / certain_count:.1%})")
    print(f"calls found, certain or possible: {count['found']} ({count['found'] / count['calls']:.1%})")


if __name__ == "__main__":
    main()
