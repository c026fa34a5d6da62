"""Runs ty and ruff beside the review, and lets a rule cross-examine what they say.

A *witness* is a checker, and a *diagnostic* is one of its remarks. Most are complaints about typing. A rule names the
codes that can mean a failure at run time, and a *judge* that tests each against what we know and words the claim:

    ty: "Object of type `list[int]` has no attribute `values`"
    judge: not guarded, not a union, no subclass of ours     ->  "A `list` has no `values`, but this calls it."

Only then is the witness run on base, for the files with a claim, to drop what was there before.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property, partial

from msgspec.structs import replace

from moss_review.change.introduced import Occurrence, introduced
from moss_review.change.review import Review
from moss_review.checks.faults._dependents import dependents
from moss_review.checks.faults._jobs import (
    USUAL_PYTHON,
    ImportClosure,
    declared_python,
    is_misled,
    lone_job,
    read_blobs,
)
from moss_review.checks.faults._site import Site
from moss_review.languages.registry import language_name
from moss_review.model.checking import CheckJob, Diagnostic
from moss_review.model.claims import Claim
from moss_review.model.facts import Name
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase

Judge = Callable[[Site], Claim | None]
SYNTAX = "invalid-syntax"


def start_witnesses(review: Review) -> None:
    review.derived(Witnesses).start()


def testimony(review: Review, tool: str, codes: Collection[str], judge: Judge) -> list[Claim]:
    """The judge's claims about those diagnostics of head that base did not have."""
    return review.derived(Witnesses).testimony(tool, codes, judge)


def is_for_another_python(diagnostic: Diagnostic) -> bool:
    """Whether a syntax error is one only on the version that was assumed."""
    return bool(re.search(r"(on|before|in) Python 3\.\d", diagnostic.message))


class Witnesses:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._read = partial(read_blobs, review.head)
        self._causes = dependents(review)
        self._said: dict[str, list[Diagnostic]] = {}
        self._old: dict[tuple[str, ...], list[Diagnostic]] = {}
        self._misled: dict[str, bool] = {}

    @cached_property
    def _jobs(self) -> dict[str, list[CheckJob]]:
        """For each witness, one job for each version of Python that the files' projects declare."""
        review, head = self._review, self._review.head
        if not review.tools.checkers:
            return {"ruff": [], "ty": []}
        edited = [new for diff, _, new in review.sources if new and new.language == "python" and diff.hunks]
        typed = dict.fromkeys(file.path for file in [*filter(self._is_worth_typing, edited), *head.load(self._causes)])
        typed = {} if typed and _is_for_python_2(review.base) else typed
        unaltered = [file.path for file in review.edits_set_aside if language_name(file.path) == "python"]
        parsed = [file.path for file in edited] + unaltered
        return {
            "ruff": [lone_job(head, paths, python) for python, paths in self._grouped(parsed)],
            "ty": [ImportClosure(head, head.load(paths)).job(python) for python, paths in self._grouped(typed)],
        }

    def _grouped(self, paths: Iterable[str]) -> list[tuple[int, list[str]]]:
        groups: dict[int, list[str]] = {}
        for path in paths:
            groups.setdefault(declared_python(self._review.head, path) or USUAL_PYTHON, []).append(path)
        return sorted(groups.items())

    def _is_worth_typing(self, file: SourceFile) -> bool:
        """Tests break types on purpose, and a notebook's cells run in any order."""
        review, path = self._review, file.path
        if review.head.is_test(path) or is_kind(path, PathKind.NOTEBOOK) or review.head.is_generated(path):
            return False
        if path in self._altered:
            return True
        old = review.base.source(path) if review.old_path(path) == path else None
        if old and _imports(old) == _imports(file):
            return False
        return any(review.edits(path, imported) for _, imported in file.imports())

    @cached_property
    def _altered(self) -> set[str]:
        changes = self._review.changes
        return {each.symbol.path for each in changes if each.signature_changed or each.body_changed or not each.old}

    def start(self) -> None:
        for tool, jobs in self._jobs.items():
            for job in jobs:
                self._review.tools.checkers[tool].start(job, self._read)

    def said(self, tool: str) -> list[Diagnostic]:
        """All that a witness says about head."""
        if tool not in self._said:
            self._said[tool] = [each for job in self._jobs[tool] for each in self._run(tool, job)]
        return self._said[tool]

    def _run(self, tool: str, job: CheckJob) -> list[Diagnostic]:
        return self._review.tools.checkers[tool].check(job, self._read)

    def job_of(self, tool: str, path: str) -> CheckJob:
        return next(job for job in self._jobs[tool] if path in job.checked)

    def repeats(self, site: Site, python: int, blanks: Iterable[tuple[int, int]] = ()) -> bool:
        """Whether the witness says the same on another version of Python, or with some expressions made unknown."""
        said, path = site.diagnostic, site.file.path
        spans = tuple((path, start, end) for start, end in blanks)
        job = replace(self.job_of(site.tool, path), checked=(path,), python=python, blanks=spans)
        spot = said.code, said.line, said.column
        return any((each.code, each.line, each.column) == spot for each in self._run(site.tool, job))

    @cached_property
    def unparsable(self) -> dict[str, Diagnostic]:
        """The first syntax error in each file of head that no Python accepts."""
        return _first_syntax_errors(self.said("ruff"))

    def was_unparsable(self, path: str) -> bool:
        old_path = self._review.old_path(path)
        return bool(old_path and _first_syntax_errors(self._said_of_base("ruff", path, [old_path])))

    def testimony(self, tool: str, codes: Collection[str], judge: Judge) -> list[Claim]:
        review = self._review
        by_path: dict[str, list[Diagnostic]] = {}
        for diagnostic in self.said(tool):
            if diagnostic.code in codes:
                by_path.setdefault(diagnostic.path, []).append(diagnostic)
        claims = []
        for path, found in by_path.items():
            judged = {site.diagnostic: claim for site in self._sites(tool, path, found) if (claim := judge(site))}
            if judged:
                new = introduced(review, found, partial(self._said_of_base, tool, path), _occurrence)
                # What was said of a file with a syntax error is no measure of what it had.
                touched = review.added_lines(path) if self._was_damaged(path) else None
                claims += [judged[each] for each in new if each in judged and (touched is None or each.line in touched)]
        return claims

    def _was_damaged(self, path: str) -> bool:
        old_path = self._review.old_path(path)
        old = self._review.base.source(old_path) if old_path else None
        return bool(old_path) and (old is None or bool(old.facts.damaged))

    def _sites(self, tool: str, path: str, found: list[Diagnostic]) -> Iterator[Site]:
        """Those that the change can have caused."""
        review = self._review
        file = review.head.source(path)
        if not file or (path in self.unparsable and not is_kind(path, PathKind.NOTEBOOK)):
            return
        if tool == "ty" and path not in self._misled:
            self._misled[path] = is_misled(review.head, self.job_of(tool, path), file)
        if tool == "ty" and self._misled[path]:
            return
        for diagnostic in found:
            # Tests break types on purpose, so they are read only for the members that the change removed.
            if tool == "ty" and review.head.is_test(path) and diagnostic.code != "missing-attribute":
                continue
            if diagnostic.end_line <= len(review.head.lines(path)) + 1:
                site = Site(review, tool, file, diagnostic, self._causes.get(path, []), self.repeats)
                if tool == "ty" and self._rests_on_outgrown_type(site):
                    continue
                # A definition is also hidden by one that the change adds above it.
                if site.is_edited or site.cause or diagnostic.code == "F811":
                    yield site

    def _rests_on_outgrown_type(self, site: Site) -> bool:
        """After `data = data.decode()`, ty goes on taking a parameter `data: bytes` for what was declared."""
        from moss_review.flow import tree

        refused = self._refused_assignments.get(site.file.path, [])
        earlier = {line for line in refused if site.scope.lines.start <= line < site.lines[0]}
        if not earlier or "unresolved" in site.diagnostic.code or not site.flow:
            return False
        assignments = [node for node in site.flow.nodes if isinstance(node, tree.AssignExpr) and node.line in earlier]
        written = {tree.path_of(node.target) for node in assignments}
        return any((each.name,) in written for _, each in site.file.each_on(Name, set(site.lines)))

    @cached_property
    def _refused_assignments(self) -> dict[str, list[int]]:
        lines: dict[str, list[int]] = {}
        for each in self.said("ty"):
            if each.code == "invalid-assignment":
                lines.setdefault(each.path, []).append(each.line)
        return lines

    def _said_of_base(self, tool: str, path: str, old_paths: list[str]) -> list[Diagnostic]:
        base, job = self._review.base, self.job_of(tool, path)
        key = tool, str(job.python), *old_paths
        if key not in self._old:
            files = [file for file in base.load(old_paths) if file.language == "python"]
            self._old[key] = self._run(tool, self._job_in_base(base, tool, files, job))
        return self._old[key]

    def _job_in_base(self, base: Codebase, tool: str, files: list[SourceFile], like: CheckJob) -> CheckJob:
        if tool == "ruff":
            return lone_job(base, [file.path for file in files], like.python)
        # It must see all that it saw of head, or an old fault would seem new.
        also = [old for path, _ in like.files if (old := self._review.old_path(path))]
        return ImportClosure(base, files, also).job(like.python)


def _is_for_python_2(code: Codebase) -> bool:
    """ty knows only the library of Python 3, in which `str` has no `decode`."""
    classifiers = code.text("setup.py")
    return "Python :: 2" in classifiers and "Python :: 3" not in classifiers


def _imports(file: SourceFile) -> list[object]:
    """Each with what decides whether it runs first, or may fail: its scope, the code before it, and its `try`."""
    return [
        (each.module, each.name, each.alias, each.scope, index, len(file.try_blocks_around(index)))
        for index, each in file.imports()
    ]


def _first_syntax_errors(diagnostics: list[Diagnostic]) -> dict[str, Diagnostic]:
    errors = [each for each in diagnostics if each.code == SYNTAX and not is_for_another_python(each)]
    return {each.path: each for each in reversed(errors)}


def _occurrence(diagnostic: Diagnostic) -> Occurrence:
    """A message may hold a line's number, or the name of the method around it. Neither makes a fault new."""
    is_about_member = diagnostic.code in ("missing-attribute", "missing-union-attribute")
    words = diagnostic.quoted[-1 if diagnostic.code == "missing-attribute" else 0] if is_about_member else ""
    words = words or re.sub(r"@\w+|line \d+", "", diagnostic.message)
    return Occurrence((diagnostic.code, words), Place(diagnostic.path, diagnostic.line, diagnostic.end_line))
