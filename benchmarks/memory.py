"""Measures whether `batch` and `mcp` grow as an agent edits files and asks about them.

python benchmarks/memory.py CLONE [--edits N]

Each edit gives one of the clone's largest Python files a function with a new name, and a question about it follows.
Under `mcp` every tenth is a review. Memory is that of the server with its workers, and is read from Linux's /proc.
It exits 1 if the peak in the last quarter of the edits lies more than a tenth above that in the second.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

from measuring import MOSS_REVIEW, git, megabytes_held, scratch_clone

EDITED_FILES = 4
EDITS_PER_REVIEW = 10
MOST_GROWTH = 1.1
QUESTIONS = (("show", "symbol"), ("impact", "symbol"), ("tests", "symbol"), ("search", "query"))
"""Each query, with the name of its argument."""


class Batch:
    command = "batch"

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def exchange(self, line: str) -> Any:
        print(line, file=self._process.stdin, flush=True)
        assert self._process.stdout
        answer = json.loads(self._process.stdout.readline())
        # An error would cost next to no memory, and so look flat.
        if "error" in answer or answer.get("result", {}).get("isError"):
            sys.exit(f"`{self.command}` answered {answer}")
        return answer

    def ask(self, query: str, arguments: dict[str, str]) -> None:
        self.exchange(" ".join([query, *arguments.values()]))


class Mcp(Batch):
    command = "mcp"

    def __init__(self, process: subprocess.Popen[str]) -> None:
        super().__init__(process)
        client = {"name": "benchmark", "version": "1"}
        self._request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=process.stdin, flush=True)

    def _request(self, method: str, parameters: dict[str, object]) -> None:
        self.exchange(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}))

    def ask(self, query: str, arguments: dict[str, str]) -> None:
        self._request("tools/call", {"name": query, "arguments": arguments})


def edits(clone: Path) -> Iterator[str]:
    """Makes one edit each time, and gives the name of its function. The files do not grow."""
    paths = git(clone, "ls-files", "*.py", ":!*test*").splitlines()
    files = sorted((clone / path for path in paths), key=lambda file: file.stat().st_size)[-EDITED_FILES:]
    for number, (file, text) in enumerate(cycle([(file, file.read_bytes()) for file in files])):
        name = f"added_{number}"
        file.write_bytes(text + f"\n\ndef {name}(items):\n    return sorted(items)[:{number}]\n".encode())
        yield name


def measure(server: type[Batch], source: Path, count: int) -> list[float]:
    """The megabytes held after each edit's answer."""
    pipe, sizes = subprocess.PIPE, []
    with (
        scratch_clone(source) as clone,
        subprocess.Popen([MOSS_REVIEW, server.command], cwd=clone, stdin=pipe, stdout=pipe, text=True) as process,
    ):
        client = server(process)
        for number, name, (query, argument) in zip(range(count), edits(clone), cycle(QUESTIONS), strict=False):
            if server is Mcp and number % EDITS_PER_REVIEW == 0:
                client.ask("review", {"base": "HEAD"})
            else:
                client.ask(query, {argument: name})
            sizes.append(megabytes_held(process.pid))
        assert process.stdin
        process.stdin.close()
    return sizes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--edits", type=int, default=1000)
    arguments = parser.parse_args()
    if arguments.edits < 4:
        parser.error("give at least 4 edits")
    print("| Peak MB by quarter | First | Second | Third | Last |\n|---|---|---|---|---|")
    passed = True
    for server in (Batch, Mcp):
        sizes, quarter = measure(server, arguments.clone, arguments.edits), arguments.edits // 4
        peaks = [max(sizes[number * quarter : (number + 1) * quarter]) for number in range(4)]
        print(f"| {server.command} | {' | '.join(f'{peak:.0f}' for peak in peaks)} |", flush=True)
        passed &= peaks[-1] <= MOST_GROWTH * peaks[1]
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
