"""Times each query on an indexed clone, through the command line, the Python API, `batch` and MCP.

python benchmarks/commands.py CLONE SYMBOL "WORDS TO SEARCH FOR" [--only QUERY...]

The API, `batch` and MCP each keep one session open. A file is edited before every question, as it is when an agent
asks, so that no answer is served from the last one. Times are CPU seconds, read from /proc.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from measuring import MOSS_REVIEW, cost_of, scratch_clone

from moss_review.api import Project
from moss_review.queries.support.declaration import Query

Arguments = dict[str, str]
Ask = Callable[[str, Arguments], float]
"""Asks a query, and says how long that took."""


def questions(symbol: str, words: str) -> dict[str, Arguments]:
    return {
        "show": {"symbol": symbol},
        "tests": {"symbol": symbol},
        "impact": {"symbol": symbol},
        "search": {"query": words},
        "task": {"description": words},
        "onboard": {"concept": words},
        "drift": {"ref": "HEAD~1"},
        "patterns": {},
        "dead": {},
        "health": {},
        "graph": {},
    }


def cpu_seconds(process: int) -> float:
    """So far, with its children, ended or not."""
    folder = Path(f"/proc/{process}")
    ticks = (folder / "stat").read_text().rpartition(")")[2].split()[11:15]
    children = " ".join(file.read_text() for file in folder.glob("task/*/children")).split()
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(cpu_seconds(int(child)) for child in children)


def timed(process: int, work: Callable[[], object]) -> float:
    before = cpu_seconds(process)
    work()
    return cpu_seconds(process) - before


@contextmanager
def command_line(clone: Path) -> Iterator[Ask]:
    yield lambda name, given: cost_of(clone, MOSS_REVIEW, name, *given.values(), "--format", "json").seconds


@contextmanager
def api(clone: Path) -> Iterator[Ask]:
    with Project(clone) as project:
        yield lambda name, given: timed(os.getpid(), lambda: Query(name).ask(project.workspace(), given))


class Server:
    """A process that answers each line with a line of JSON."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def tell(self, line: str) -> None:
        print(line, file=self.process.stdin, flush=True)

    def ask(self, line: str) -> None:
        assert self.process.stdout
        self.tell(line)
        answer = json.loads(self.process.stdout.readline())
        if "error" in answer or answer.get("result", {}).get("isError"):
            sys.exit(f"{line} failed: {answer}")

    def time(self, line: str) -> float:
        return timed(self.process.pid, partial(self.ask, line))


@contextmanager
def serving(clone: Path, command: str) -> Iterator[Server]:
    pipe = subprocess.PIPE
    with subprocess.Popen([MOSS_REVIEW, command], cwd=clone, stdin=pipe, stdout=pipe, encoding="utf-8") as process:
        yield Server(process)


@contextmanager
def batch(clone: Path) -> Iterator[Ask]:
    with serving(clone, "batch") as server:
        yield lambda name, given: server.time(shlex.join([name, *given.values()]))


@contextmanager
def mcp(clone: Path) -> Iterator[Ask]:
    def request(method: str, **parameters: object) -> str:
        return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters})

    with serving(clone, "mcp") as server:
        client = {"name": "benchmark", "version": "1"}
        server.ask(request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client))
        server.tell(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}))
        yield lambda name, given: server.time(request("tools/call", name=name, arguments=given))


WAYS = {"command line": command_line, "API": api, "batch": batch, "MCP": mcp}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("symbol")
    parser.add_argument("words")
    parser.add_argument("--only", nargs="+", metavar="QUERY", choices=questions("", ""), default=questions("", ""))
    arguments = parser.parse_args()
    asked = {
        name: given for name, given in questions(arguments.symbol, arguments.words).items() if name in arguments.only
    }
    rows: dict[str, list[float]] = {name: [] for name in asked}
    with scratch_clone(arguments.clone) as clone:
        print(f"`index` takes {cost_of(clone, MOSS_REVIEW, 'index').seconds:.1f} s,", end=" ")
        print(f"and `index --search` {cost_of(clone, MOSS_REVIEW, 'index', '--search').seconds:.1f} s more.\n")
        for way, session in WAYS.items():
            with session(clone) as ask:
                for name, given in asked.items():
                    (clone / "scratch.txt").write_text(f"{way} {name}\n")
                    rows[name].append(ask(name, given))
    print(f"| CPU seconds | {' | '.join(WAYS)} |\n{'|---' * (len(WAYS) + 1)}|")
    for name, times in rows.items():
        print(f"| `{name}` | {' | '.join(f'{each:.2f}' for each in times)} |")


if __name__ == "__main__":
    main()
