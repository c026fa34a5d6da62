"""Fixtures: Markdown files that hold a small project before and after a change, and what to expect of it.

CONTRIBUTING.md describes the format.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

FOLDER = Path(__file__).parents[2] / "fixtures"
BLOCK = re.compile(r"^(`{3,})\w* (\S+)\n(.*?)^\1$", re.MULTILINE | re.DOTALL)
MARK = re.compile(r"[ \t]*(?:#|//|--|<!--) (expect|change): (.*?)(?: -->)?$", re.MULTILINE)
EXPECTATION = re.compile(r'([\w/.-]+)(?: (critical|warning|suggestion))?(?: "((?:[^"\\]|\\.)*)")?(?:, |$)')
OPTION = re.compile(r"^(Rules|Coverage): (.+)$", re.MULTILINE)
SIDES = ("base", "head", "target")


@dataclass(frozen=True)
class Expectation:
    mark: str
    side: str
    path: str
    line: int
    name: str
    severity: str
    text: str


@dataclass
class Scenario:
    title: str
    rules: list[str]
    files: dict[str, dict[str, bytes]] = field(default_factory=lambda: {side: {} for side in SIDES})
    expectations: list[Expectation] = field(default_factory=list)


def scenarios(path):
    """Each top-level heading starts one. Only the rule that names the folder runs, unless `Rules:` says more."""
    text = path.read_text(encoding="utf-8")
    prose = BLOCK.sub(lambda block: " " * len(block[0]), text)
    starts = [heading.start() for heading in re.finditer(r"^# ", prose, re.MULTILINE)]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        options = dict(OPTION.findall(prose[start:end]))
        rules = options.get("Rules", path.parent.name).replace(",", " ").split()
        scenario = Scenario(text[start + 2 : end].partition("\n")[0], [] if rules == ["all"] else rules)
        for _, name, content in BLOCK.findall(text[start:end]):
            _add_file(scenario, name, content)
        yield scenario


def _add_file(scenario, name, content):
    side, _, rest = name.partition("/")
    side, path = (side, rest) if side in SIDES else ("", name)
    for each in [side] if side else ["base", "head"]:
        scenario.files[each][path] = MARK.sub("", content).encode()
    for mark in MARK.finditer(content):
        line = content.count("\n", 0, mark.start(1)) + 1
        found = EXPECTATION.findall(mark[2])
        assert found, f"Cannot read the expectation {mark[0]!r}"
        scenario.expectations += [
            Expectation(mark[1], side or "head", path, line, name, severity, text.replace('\\"', '"'))
            for name, severity, text in found
        ]


def commit_sides(repo, scenario):
    """The commits of the target branch and of the change. They fork from base."""
    base, head, target = (scenario.files[side] for side in SIDES)
    fork = repo.commit(base)
    tip = repo.commit(target) if target else fork
    repo.git("checkout", "--quiet", "-b", "change", fork)
    return tip, repo.commit(dict.fromkeys(base) | head)
