"""Scores the security check beside bandit alone, on flaws that each have a safe twin.

scripts/run python benchmarks/security.py
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

CASES = Path(__file__).with_name("security_cases")
PROGRAMS = Path(sys.executable).parent


def read_cases() -> dict[str, dict[str, str]]:
    """For each case's folder, its files with the lines of both versions."""
    cases = {}
    for page in sorted(CASES.glob("*.md")):
        for section in page.read_text().split("\n## ")[1:]:
            title = re.sub(r"\W+", "_", section.partition("\n")[0].lower())
            files = re.findall(r"^```python (\S+)\n(.*?)^```", section, re.MULTILINE | re.DOTALL)
            cases[f"{page.stem}/{title}"] = {"__init__.py": "", **dict(files)}
    return cases


def commit(folder: Path, version: str | None) -> str:
    for case, files in read_cases().items() if version else ():
        (folder / case).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            kept = re.sub(rf"(?m)^.*  # (?!{version})(flaw|safe)\n", "", text)
            (folder / case / name).write_text(kept.replace(f"  # {version}", ""))
    git = ["git", "-C", folder, "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    for arguments in (["init", "-q"], ["add", "--all"], ["commit", "-q", "--allow-empty", "--no-gpg-sign", "-m", "."]):
        subprocess.run([*git, *arguments], check=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


def case_of(path: str) -> str:
    return Path(path).parent.as_posix()


def ours(folder: Path, base: str, head: str) -> dict[str, set[str]]:
    """The severities that each case drew."""
    command = [PROGRAMS / "moss-review", "--base", base, "--head", head, "--only", "security"]
    output = subprocess.check_output([*command, "--format", "json", "--fail-on", "never"], cwd=folder)
    drawn: dict[str, set[str]] = {}
    for finding in json.loads(output)["findings"]:
        drawn.setdefault(case_of(finding["path"]), set()).add(finding["severity"])
    return drawn


def bandit_alone(folder: Path) -> dict[str, set[str]]:
    """The same of the work tree. A result of medium severity or more counts as a warning."""
    command = [PROGRAMS / "bandit", "--quiet", "--exit-zero", "--format", "json", "--recursive", "."]
    drawn: dict[str, set[str]] = {}
    for result in json.loads(subprocess.check_output(command, cwd=folder))["results"]:
        severity = "suggestion" if result["issue_severity"] == "LOW" else "warning"
        drawn.setdefault(case_of(result["filename"]), set()).add(severity)
    return drawn


def measure() -> dict[str, dict[str, set[str]]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        empty, safe = commit(folder, None), commit(folder, "safe")
        twins_by_bandit = bandit_alone(folder)
        flawed = commit(folder, "flaw")
        return {
            "moss-review, flaws added whole": ours(folder, empty, flawed),
            "moss-review, twins edited into flaws": ours(folder, safe, flawed),
            "moss-review, safe twins": ours(folder, empty, safe),
            "bandit, flaws": bandit_alone(folder),
            "bandit, safe twins": twins_by_bandit,
        }


def warned(drawn: dict[str, set[str]]) -> set[str]:
    return {case for case, severities in drawn.items() if severities != {"suggestion"}}


if __name__ == "__main__":
    cases, results = read_cases(), measure()
    print(f"{len(cases)} cases, {sum(case.startswith('across') for case in cases)} of them across functions\n")
    print(f"{'':40}{'critical':>10}{'warning or worse':>18}{'any level':>11}")
    for name, drawn in results.items():
        critical = sum("critical" in severities for severities in drawn.values())
        print(f"{name:40}{critical:>10}{len(warned(drawn)):>18}{len(drawn):>11}")
    for name, drawn in results.items():
        wrong = warned(drawn) if "safe" in name else cases.keys() - warned(drawn)
        for case in sorted(wrong) if name.startswith("moss-review") else ():
            print(f"wrong: {name}: {case}")
