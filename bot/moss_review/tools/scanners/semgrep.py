"""semgrep, with only those of our rules that could match, and a team's own."""

import os
import re
from collections.abc import Mapping
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct

from moss_review.model.errors import ReviewError
from moss_review.model.prose import code
from moss_review.model.scanning import SUFFIXES, Alert, ResultCache, Scan, Source, language_of
from moss_review.system.programs import installed_program
from moss_review.tools.scanners.process import ProcessScanner, ScanJob, triggered
from moss_review.tools.scanners.semgrep_rules import SemgrepRule, our_rules, read_rules
from moss_review.tools.scanners.semgrep_triggers import TRIGGERS

OPTIONS = (
    "--json",
    "--quiet",
    "--metrics=off",
    "--disable-version-check",
    "--disable-nosem",
    "--no-git-ignore",
    "--max-target-bytes=0",
    "--no-rewrite-rule-ids",
    # Its own limit goes by the clock, and drops a rule's results when it is passed.
    "--timeout=0",
)
LONGEST_MESSAGE = 300
_PLAIN_SUFFIXES = {".pyw": ".py", ".ipynb": ".py", ".mts": ".ts", ".cts": ".ts"}


class _Position(Struct):
    line: int
    col: int


class _Extra(Struct):
    message: str


class _Result(Struct):
    check_id: str
    path: str
    start: _Position
    end: _Position
    extra: _Extra


class _Error(Struct):
    level: str
    message: str = ""
    path: str = ""
    rule_id: str = ""


class _Paths(Struct):
    scanned: list[str]


class _Output(Struct):
    results: list[_Result]
    errors: list[_Error]
    paths: _Paths


class Semgrep(ProcessScanner):
    name = "semgrep"

    def __init__(self, cache: ResultCache, team_rules: Mapping[str, bytes]) -> None:
        super().__init__(cache)
        self._team_files = team_rules
        self._planned: dict[str, SemgrepRule] = {}

    def reads(self, path: str) -> bool:
        return bool(language_of(path)) or any(rule.reads(path) for rule in self._team_rules)

    @cached_property
    def _team_rules(self) -> list[SemgrepRule]:
        return [rule for name, data in self._team_files.items() for rule in read_rules(data, name)]

    def is_available(self) -> bool:
        # Where it has no wheel, pip installs its source package, which lacks the engine.
        return find_spec(self.name) is not None and any(self._site_packages().glob("semgrep/bin/semgrep-core*"))

    def reads_alike(self, path: str, other: str) -> bool:
        language = language_of(path)
        rules = [*(our_rules(language) if language in TRIGGERS else ()), *self._team_rules]
        return super().reads_alike(path, other) and all(rule.reads(path) == rule.reads(other) for rule in rules)

    def could_flag(self, source: Source) -> bool:
        return bool(self._rules_for(source.path, source.focus))

    def _rules_for(self, path: str, text: str) -> list[SemgrepRule]:
        language = language_of(path)
        wanted = {name for name, needs in TRIGGERS.get(language, {}).items() if triggered(needs, text)}
        ours = [rule for rule in our_rules(language) if rule.id in wanted] if wanted else []
        # A team's rule replaces ours of the same name.
        by_key = {rule.key: rule for rule in [*ours, *self._team_rules]}
        return [rule for rule in by_key.values() if rule.reads(path)]

    def _plan(self, source: Source) -> ScanJob | None:
        # A team's rule may look at any part of a file.
        text = source.text if any(rule.reads(source.path) for rule in self._team_rules) else source.focus
        # The rules follow the text that is scanned, so that base is asked about every flaw that head can show.
        rules = self._rules_for(source.path, text)
        self._planned |= {rule.key: rule for rule in rules}
        return ScanJob(_neutral_name(source.path), text, tuple(rule.key for rule in rules)) if rules else None

    def _definitions(self, job: ScanJob) -> object:
        return [self._planned[key] for key in job.rules]

    def _command(self, jobs: list[ScanJob], folder: Path) -> list[str]:
        keys = dict.fromkeys(key for job in jobs for key in job.rules)
        rules = {"rules": [self._planned[key].definition for key in keys]}
        (folder / "rules.json").write_bytes(msgspec.json.encode(rules))
        targets = _targets(jobs)
        for target, job in zip(targets, jobs, strict=True):
            (folder / target).write_bytes(job.text.encode())
        # `--experimental` keeps semgrep in its native front end, which starts ten times as fast.
        return [self._executable(), "scan", "--experimental", *OPTIONS, "--config=rules.json", *targets]

    def _executable(self) -> str:
        if executable := installed_program("semgrep"):
            return executable
        raise self._failure("is not installed beside moss-review")

    def _environment(self, folder: Path) -> dict[str, str]:
        kept = {name: value for name, value in os.environ.items() if not name.startswith(("SEMGREP_", "GIT_"))}
        return kept | {
            "SEMGREP_SETTINGS_FILE": str(folder / "settings.yml"),
            "SEMGREP_LOG_FILE": str(folder / "semgrep.log"),
        }

    def _read(self, jobs: list[ScanJob], output: bytes, status: int) -> list[Scan] | None:
        report = msgspec.json.decode(output, type=_Output)
        targets = dict(zip(_targets(jobs), jobs, strict=True))
        for error in report.errors:
            if error.path not in targets and (error.rule_id or error.level == "error"):
                cause = " ".join(error.message.split())[:LONGEST_MESSAGE]
                raise ReviewError(
                    f"semgrep refused a rule ({cause}). Mend it, or take its file out of `semgrep-rules`."
                )
        if status:
            return None
        alerts: dict[str, list[Alert]] = {target: [] for target in targets}
        for result in sorted(report.results, key=lambda result: (result.start.line, result.check_id)):
            # A file's result must not depend on the rules that other files brought into the run.
            if result.check_id in targets[result.path].rules:
                alerts[result.path].append(_alert(result, self._planned[result.check_id]))
        unread = {error.path: "semgrep could not read all of it" for error in report.errors}
        for target in targets.keys() - report.paths.scanned:
            if any(self._planned[key].language in SUFFIXES for key in targets[target].rules):
                unread[target] = "semgrep left it out"
        return [Scan(alerts[target], unread.get(target, "")) for target in targets]


def _neutral_name(path: str) -> str:
    """A name that tells semgrep the language and nothing else: it passes over `*.min.js`, for one."""
    file = PurePosixPath(path)
    suffix = _PLAIN_SUFFIXES.get(file.suffix, file.suffix or f".{file.name.lower()}")
    return f"source{suffix}" if re.fullmatch(r"\.[\w+]{1,12}", suffix, re.ASCII) else "source"


def _targets(jobs: list[ScanJob]) -> list[str]:
    return [f"{number}{job.file_name}" for number, job in enumerate(jobs)]


def _alert(result: _Result, rule: SemgrepRule) -> Alert:
    message = " ".join(result.extra.message.split())
    return Alert(
        tool="semgrep",
        rule=rule.id,
        path="",
        line=result.start.line,
        end_line=max(result.start.line, result.end.line - (result.end.col == 1)),
        # A team's message can quote the source, through a metavariable.
        message=message if rule.is_ours else f"A rule of this team says {code(message, LONGEST_MESSAGE)}",
        severity=rule.severity,
        cwe=rule.cwe,
        remedy=rule.remedy,
    )
