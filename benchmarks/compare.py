"""Runs two commits of moss-review over real history, and prints the findings that appeared and vanished.

python benchmarks/compare.py OLD NEW CLONE... [--changes N] [--only RULES] [--keep FOLDER]

OLD and NEW are revisions of this repository, or `.` for the work tree. Each revision runs with the dependencies that it
locked, on the latest changes merged to each clone. A finding whose level changed counts as both.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from hashlib import sha256
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
WORK_TREE = "."

Findings = dict[tuple[str, str, str], dict[str, Any]]
"""By the reviewed commit, the fingerprint and the level."""


def git(folder: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def checkout(revision: str, folder: Path) -> Path:
    if revision == WORK_TREE:
        return ROOT
    commit = git(ROOT, "rev-parse", "--verify", f"{revision}^{{commit}}")
    if not (folder / commit).exists():
        git(folder, "clone", "--quiet", "--shared", "--no-checkout", str(ROOT), commit)
        git(folder / commit, "checkout", "--quiet", commit)
    return folder / commit


def replay(product: Path, clone: Path, options: list[str], folder: Path) -> str:
    """What `replay` prints. A commit always gives the same, so its answer is kept; the work tree's is not."""
    question = repr((product.name, git(clone, "rev-parse", "HEAD"), options))
    kept = folder / f"{sha256(question.encode()).hexdigest()}.json"
    if kept.exists():
        return kept.read_text(encoding="utf-8")
    cache = folder / "caches" / product.name / sha256(bytes(clone)).hexdigest()
    command = [product / "scripts/run", "moss-review", "replay", *options, "--format", "json", "--cache-dir", cache]
    done = subprocess.run(command, cwd=clone, capture_output=True, encoding="utf-8")
    if not done.stdout:
        sys.exit(f"{product.name} could not replay {clone}: {done.stderr[-500:]}")
    if product != ROOT:
        kept.write_text(done.stdout, encoding="utf-8")
    return done.stdout


def findings_in(replayed: str, side: str) -> Findings:
    findings = {}
    for change in json.loads(replayed)["changes"]:
        # A rule that crashed would otherwise look like one that grew quieter.
        for error in change["report"].get("errors", ()):
            print(f"! {change['commit'][:10]} is incomplete in {side}: {error}")
        for finding in change["report"]["findings"]:
            findings[change["commit"], finding["fingerprint"], finding["severity"]] = finding
    return findings


def print_difference(old: Findings, new: Findings) -> Counter[str]:
    totals = Counter[str]()
    for sign, these, those in (("-", old, new), ("+", new, old)):
        for key, finding in these.items():
            if key not in those:
                print(sign, key[0][:10], "{severity} {rule} {path}:{line}: {message}".format_map(finding))
                totals[f"{finding['severity']} {finding['rule']} {'appeared' if sign == '+' else 'vanished'}"] += 1
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old")
    parser.add_argument("new")
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--changes", type=int, default=40)
    parser.add_argument("--only", help="checks or rules that both revisions have, with commas between them")
    parser.add_argument("--keep", type=Path, help="a folder that keeps installs and answers for the next comparison")
    arguments = parser.parse_args()
    options = [str(arguments.changes)]
    if arguments.only:
        options += ["--only", arguments.only]
    totals = Counter[str]()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        before, after = checkout(arguments.old, folder), checkout(arguments.new, folder)
        for clone in arguments.clones:
            print(f"# {clone}", flush=True)
            old = findings_in(replay(before, clone.resolve(), options, folder), arguments.old)
            new = findings_in(replay(after, clone.resolve(), options, folder), arguments.new)
            totals += print_difference(old, new)
    print(f"\nFindings that differ: {totals.total()}")
    for name, count in sorted(totals.items()):
        print(f"{count:6} {name}")


if __name__ == "__main__":
    main()
