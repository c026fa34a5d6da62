"""The text of what we post. A team's broken template costs the team its layout, never the review."""

from collections.abc import Callable, Mapping

from moss_review.hosts.job import Job
from moss_review.model.errors import ReviewError
from moss_review.model.report import Finding, Report
from moss_review.report.comment import Progress, inline, summary


class Wording:
    def __init__(self, job: Job, templates: Mapping[str, str], remark: Callable[[str], None]) -> None:
        self._job = job
        self.templates = templates
        self._remark = remark

    def summary(self, report: Report, progress: Progress | None, limit: int) -> str:
        return self._rendered(
            lambda: summary(report, link=self._link, progress=progress, limit=limit, templates=self.templates)
        )

    def inline(self, finding: Finding, suggestion_tag: str | None) -> str:
        return self._rendered(
            lambda: inline(finding, link=self._link, suggestion_tag=suggestion_tag, templates=self.templates)
        )

    def _link(self, commit: str, path: str, line: int) -> str:
        return self._job.link(commit or self._job.head, path, line)

    def _rendered(self, render: Callable[[], str]) -> str:
        try:
            return render()
        except ReviewError as error:
            self._remark(f"The default templates were used. {error}")
            self.templates = {}
            return render()
