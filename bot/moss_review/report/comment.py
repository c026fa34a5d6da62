"""The pull request's summary comment and its inline comments, in Markdown."""

from bisect import bisect_left
from collections.abc import Mapping

from msgspec import Struct

from moss_review.model.errors import ReviewError
from moss_review.model.prose import listed
from moss_review.model.report import Finding, Report, Severity
from moss_review.report import outline
from moss_review.report.contents import Contents
from moss_review.report.layout import ICONS, Layout, Link
from moss_review.report.markdown import suggestion
from moss_review.report.templates import Templates

SUMMARY = "summary.md.j2"
INLINE = "inline.md.j2"
LONGEST_SUGGESTION = 10_000
SHORTEST_ITEM = 20


class Progress(Struct, frozen=True):
    """What happened since the last push."""

    new: frozenset[str]
    """Fingerprints."""
    fixed: int
    dismissed: int


def summary(
    report: Report,
    *,
    link: Link | None = None,
    progress: Progress | None = None,
    limit: int = 65_000,
    templates: Mapping[str, str] | None = None,
) -> str:
    """The comment, in at most `limit` bytes of UTF-8, and so in at most as many characters."""
    engine = Templates(templates)
    contents = Contents(Layout(report, link, progress.new if progress else ()))
    verdict = " · ".join([f"moss-review: {outline.verdict(report)}", *outline.gaps(report)])
    icon, facts = _icon(report), _facts(report, progress)
    headline = " · ".join([f"{icon} **{verdict}**", *facts])
    doubtful = not report.complete or bool(outline.gaps(report))
    overview = {
        "headline": headline,
        "icon": icon,
        "verdict": verdict,
        "facts": facts,
        "complete": report.complete,
        "brief": outline.is_clean(report) and not report.ignores,
        "counts": {severity.value: report.count(severity) for severity in Severity},
    }

    def attempt(items: int) -> str:
        text = engine.render(SUMMARY, **overview, **contents.first(items))
        # No team's template may pass off a partial review as a whole one.
        return f"{headline}\n\n{text}" if doubtful and verdict not in text else text

    def overflows(text: str) -> bool:
        return len(text.encode()) > limit

    most = min(len(contents), limit // SHORTEST_ITEM)
    if not overflows(text := attempt(most)):
        return text
    if fitting := bisect_left(range(most), True, key=lambda items: overflows(attempt(items))):
        return attempt(fitting - 1)
    if templates:
        raise ReviewError(
            f"With {listed(templates)} from .moss-review/templates/, even an empty comment is over "
            f"{limit} bytes. Shorten the template."
        )
    return headline


def inline(
    finding: Finding,
    *,
    link: Link | None = None,
    suggestion_tag: str | None = None,
    templates: Mapping[str, str] | None = None,
) -> str:
    """The comment on a finding's own lines. For a line of head, `link` is given an empty commit."""
    alone = Report(base="", head="", complete=True, changes=[], findings=[finding], skipped=[])
    fix = ""
    if finding.fix and suggestion_tag and len(finding.fix.replacement) <= LONGEST_SUGGESTION:
        fix = suggestion(finding.fix.replacement, suggestion_tag)
    view = Layout(alone, link).group(outline.Group([finding]), [finding])
    return Templates(templates).render(INLINE, finding=view, suggestion=fix)


def _facts(report: Report, progress: Progress | None) -> list[str]:
    facts = [outline.extent(report), outline.tests_run(report)]
    if progress:
        new = sum(finding.fingerprint in progress.new for finding in report.findings)
        # What an unfinished review did not find again may still be there.
        fixed = progress.fixed if report.complete else 0
        if news := [f"{count} {word}" for count, word in [(new, "new"), (fixed, "fixed")] if count]:
            facts.append(f"{listed(news)} since the last push")
        if progress.dismissed:
            facts.append(f"{progress.dismissed} dismissed")
    return list(filter(None, facts))


def _icon(report: Report) -> str:
    if not report.complete:
        return "⛔"
    for severity in (Severity.CRITICAL, Severity.WARNING):
        if report.count(severity):
            return ICONS[severity]
    return "❔" if outline.gaps(report) else "✅"
