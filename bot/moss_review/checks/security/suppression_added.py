import re
from collections import Counter
from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.ignores import added_ignores, is_ignored
from moss_review.checks.rule import rule
from moss_review.checks.security._alerts import symbol_at
from moss_review.languages.registry import is_source
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Severity
from moss_review.resolve.codebase import Codebase

MARK = re.compile(
    r"(?:#|//|/\*|--|<!--)\s*(#?nosec\b|nosem(?:grep)?\b|noqa:[\w\s,]{0,80}?\bS\d{3}\b|NOSONAR\b|(?:lgtm|codeql) ?\["
    r"|nolint:[\w,]{0,80}gosec|gitleaks:allow|pragma: allowlist secret|zizmor: ignore"
    r"|eslint-disable\S* .{0,80}?security/)"
)
HINTS = (b"nosec", b"nosem", b"noqa:", b"NOSONAR", b"lgtm", b"codeql", b"gosec", b"allow", b"zizmor", b"security/")
IGNORE_FILES = (".semgrepignore", ".bandit", ".gitleaksignore")
CONFIGURATION = (".yml", ".yaml", ".toml", ".env", ".ini", ".cfg", ".tf", ".sh", "Dockerfile")
REMEDY = "Mend what the tool objects to, or say beside the comment why it is safe."


@rule("suppression-added", Severity.SUGGESTION)
def suppression_added(review: Review) -> Iterator[Claim]:
    """The change tells a security tool to look away: `nosec`, `nosemgrep`, `noqa: S602`, `.semgrepignore`.

    Such marks have no effect on this review, but they silence the team's other tools for good. It is a
    warning where the line has a critical flaw. That holds for a new `moss-review: ignore` comment too.

    It stays quiet for a mark that only moved, and for one in a string or in prose.
    """
    removed = Counter(
        mark
        for diff in review.files
        if diff.old_path and diff.hunks and _may_hold_marks(review.base, diff.old_path)
        for line in diff.removed_lines()
        if (mark := _mark(review.base.lines(diff.old_path), line))
    )
    for path in (diff.new_path for diff in review.files if diff.new_path and diff.hunks):
        is_ignore_file = path.rpartition("/")[2] in IGNORE_FILES
        if not is_ignore_file and not _may_hold_marks(review.head, path):
            continue
        lines, added = review.head.lines(path), sorted(review.added_lines(path))
        if is_ignore_file:
            entries = [line for line in added if lines[line - 1].strip()[:1] not in ("", "#", "!")]
            for line in entries[:1]:
                yield Claim(Place(path, line, line), "", f"{code(path)} now hides more from a security tool.")
        else:
            for line in added:
                if mark := _mark(lines, line):
                    removed[mark] -= 1
                    if removed[mark] < 0:
                        yield _claim(review, Place(path, line, line), mark)
    for ignore in added_ignores(review):
        place = Place(ignore.path, ignore.line, ignore.line)
        if ignore.rule in ("security", "secret", "tainted-flow") or ignore.rule.startswith("semgrep"):
            flaws = _critical_near(review, place)
            if any(
                is_ignored(review, flaw, [ignore.rule])
                and ignore.line - flaw.line > -4
                and ignore.line <= flaw.end_line
                for flaw in flaws
            ):
                yield _claim(review, place, f"ignore[{ignore.rule}]", is_grave=True)


def _may_hold_marks(side: Codebase, path: str) -> bool:
    return (is_source(path) or path.endswith(CONFIGURATION)) and any(hint in side.unmasked(path) for hint in HINTS)


def _mark(lines: list[str], line: int) -> str:
    text = lines[line - 1] if line <= len(lines) else ""
    found = MARK.search(text)
    if not found:
        return ""
    before = re.sub(r"""("[^"]*"|'[^']*'|`[^`]*`)""", "", text[: found.start()])
    is_quoted = re.search(r"""["'`]""", re.split("#|//", before)[0]) or before.endswith("`")
    return "" if is_quoted else re.sub(r"noqa:.*(S\d+)", r"noqa: \1", found[1]).strip("#[ ")


def _claim(review: Review, place: Place, mark: str, *, is_grave: bool = False) -> Claim:
    stands_alone = review.head.lines(place.path)[place.line - 1].lstrip().startswith(("#", "//"))
    subject = place.line + stands_alone
    is_grave = is_grave or any(flaw.line <= subject <= flaw.end_line for flaw in _critical_near(review, place))
    return Claim(
        place,
        symbol_at(review, place),
        f"A new {code(mark)} comment silences {'a critical flaw' if is_grave else 'a security tool'} here.",
        severity=Severity.WARNING if is_grave else None,
        remedy=REMEDY,
        ignorable=False,
    )


def _critical_near(review: Review, place: Place) -> list[Place]:
    """The new critical flaws of its file, and the old flows of its function."""
    critical = [claim.place for claim in review.claims.get("security", ()) if claim.severity is Severity.CRITICAL]
    flaws = [flaw for flaw in critical if flaw.path == place.path]
    file = review.head.source(place.path)
    if file and file.language == "python" and not review.head.is_test(place.path):
        from moss_review.checks.security._flows import flows_in, tracers

        function = file.symbol_at(place.line)
        flows = flows_in(review.derived(tracers)[1].study(function)) if function.is_callable else []
        flaws += [
            Place(place.path, flow.use.lines[0], flow.use.lines[-1]) for flow in flows if flow.use.function is function
        ]
    return flaws
