"""Times moss-review beside two rivals and ty on real commits, in one run, and prints the ratios.

python benchmarks/speed.py CLONE... --code-review-graph PROGRAM --skylos PROGRAM [--changes N]

Each change is one of the latest on the clone's first-parent history that edits Python source outside the tests.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

from measuring import MOSS_REVIEW, git, megabytes_held

TY = (str(Path(sys.executable).with_name("ty")), "check", "--exit-zero", "--output-format", "concise")
"""The other way to find what a change breaks: check the whole project before and after, and compare."""
COLUMNS = ("ours, warm", "ours, cold", "skylos", "update + detect", "ty, base + head", "our index", "build")


def seconds(clone: Path, *command: str | Path) -> float:
    """A review may exit 1 for its findings. Anything worse would make the time meaningless."""
    start = time.perf_counter()
    done = subprocess.run(command, cwd=clone, capture_output=True, text=True)
    if done.returncode not in (0, 1) or not (done.stdout or done.stderr):
        sys.exit(f"{command} exited {done.returncode}: {done.stderr[-500:]}")
    return time.perf_counter() - start


def peak_megabytes(clone: Path, *command: str | Path) -> float:
    """The most memory that a command and its children hold at once, sampled from /proc."""
    peak = 0.0
    with subprocess.Popen(command, cwd=clone, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, megabytes_held(process.pid))
            time.sleep(0.01)
    return peak


def measure(source: Path, scratch: Path, arguments: argparse.Namespace) -> dict[str, list[float]]:
    clone, graph = scratch / "clone", arguments.code_review_graph
    git(scratch, "clone", "--quiet", "--shared", str(source.resolve()), "clone")
    paths = ("*.py", ":!test*", ":!doc*", ":!example*")
    heads = git(
        clone, "rev-list", "--first-parent", "--min-parents=1", f"-{arguments.changes}", "HEAD", "--", *paths
    ).split()
    times = defaultdict[str, list[float]](list)
    for number, head in enumerate(reversed(heads)):
        base = git(clone, "rev-parse", f"{head}^")
        git(clone, "checkout", "--quiet", base)
        indexed = seconds(clone, MOSS_REVIEW, "index"), seconds(clone, graph, "update" if number else "build")
        if not number:
            times["our index"], times["build"] = [indexed[0]], [indexed[1]]
        typed_base = seconds(clone, *TY)
        git(clone, "checkout", "--quiet", head)
        times["ty, base + head"].append(typed_base + seconds(clone, *TY))
        review = (MOSS_REVIEW, "--base", base)
        times["ours, warm"].append(seconds(clone, *review))
        times["ours, cold"].append(seconds(clone, *review, "--cache-dir", scratch / f"cold-{number}"))
        times["skylos"].append(seconds(clone, arguments.skylos, "done", "map", "--base", base))
        updated = seconds(clone, graph, "update") + seconds(clone, graph, "detect-changes", "--base", base)
        times["update + detect"].append(updated)
        times["memory"].append(peak_megabytes(clone, *review, "--cache-dir", scratch / f"memory-{number}"))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--code-review-graph", required=True)
    parser.add_argument("--skylos", required=True)
    parser.add_argument("--changes", type=int, default=5)
    arguments = parser.parse_args()
    ratios, against_ty = defaultdict[str, list[float]](list), list[float]()
    print(f"| Seconds | {' | '.join(COLUMNS)} | peak MB, cold |\n{'|---' * (len(COLUMNS) + 2)}|")
    for source in arguments.clones:
        with tempfile.TemporaryDirectory() as scratch:
            times = measure(source, Path(scratch), arguments)
        mean = {column: geometric_mean(times[column]) for column in COLUMNS}
        cells = " | ".join(f"{mean[column]:.2f}" for column in COLUMNS)
        print(f"| {source.name} | {cells} | {max(times['memory']):.0f} |", flush=True)
        ratios["warm"].append(min(mean["skylos"], mean["update + detect"]) / mean["ours, warm"])
        ratios["cold"].append(min(mean["skylos"], mean["build"]) / mean["ours, cold"])
        ratios["index"].append(mean["build"] / mean["our index"])
        against_ty.append(mean["ty, base + head"] / mean["ours, cold"])
    for name, found in ratios.items():
        print(f"{name}: {geometric_mean(found):.2f} times as fast as the faster rival")
    print(f"cold: {geometric_mean(against_ty):.2f} times as fast as ty on base and head")


if __name__ == "__main__":
    main()
