"""Posts a report: one summary, edited in place, and then the inline threads."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import msgspec

from moss_review.hosts import markers
from moss_review.hosts.conversation import Comment, Conversation, Status
from moss_review.hosts.failures import HostError, patiently
from moss_review.hosts.job import Job, SupersededError
from moss_review.hosts.markers import VERSION, SummaryState, finding_id
from moss_review.hosts.threads import Threads
from moss_review.hosts.wording import Wording
from moss_review.model.errors import ReviewError
from moss_review.model.report import Report
from moss_review.report.comment import Progress
from moss_review.report.outline import is_clean


class Publisher:
    """Raises nothing that a host can cause. Afterwards its attributes say how it went."""

    def __init__(self, job: Job, report: Report, key: str, templates: Mapping[str, str]) -> None:
        self._job = job
        self._report = report
        self._key = key
        self.standing = report
        """The report without the findings that maintainers dismissed."""
        self.remarks: list[str] = []
        self.problems: list[str] = []
        self.posted = False
        self.failed = False
        """Whether a summary was due and could not be posted."""
        self._wording = Wording(job, templates, self.problems.append)

    @property
    def templates(self) -> Mapping[str, str]:
        """The team's, unless they turned out to be broken."""
        return self._wording.templates

    def publish(self, *, read_only: bool = False) -> None:
        """Where it posts nothing it still reads the dismissals, so that every job gives one verdict."""
        read_only = read_only or self._job.queued
        try:
            conversation = self._job.conversation()
            threads = self._read_threads(conversation)
            if not read_only:
                self._post(conversation, threads)
        except SupersededError as reason:
            self.remarks.append(f"Nothing {'more ' * self.posted}was posted. {reason}")
        except ReviewError as error:
            if read_only:
                return
            self.failed = True
            is_denial = isinstance(error, HostError) and error.is_denial
            remedy = f" {self._job.remedy_for_denial}" if is_denial else ""
            self.problems[:] = [f"The comment was not posted. {error}{remedy}"]

    def summary(self, limit: int, earlier: list[str] | None = None) -> str:
        """`earlier` holds the findings of the push before, if they are known."""
        now = {finding_id(finding): finding.fingerprint for finding in self._report.findings}
        known = set(now if earlier is None else earlier)
        # What is no longer found may be in a file that was not read.
        has_gaps = any(item.changed_source for item in self._report.skipped)
        progress = Progress(
            new=frozenset(now[name] for name in now.keys() - known),
            fixed=0 if has_gaps else len(known - now.keys()),
            dismissed=len(self._report.findings) - len(self.standing.findings),
        )
        return self._wording.summary(self.standing, progress, limit)

    def _read_threads(self, conversation: Conversation) -> Threads | None:
        threads = None
        with self._tolerating("The threads could not be read, so no finding counts as dismissed."):
            threads = Threads(conversation, self._key, self._wording, lambda: self._current(conversation))
            dismissed = threads.dismissed()
            findings = [finding for finding in self._report.findings if finding_id(finding) not in dismissed]
            self.standing = msgspec.structs.replace(self._report, findings=findings)
        return threads

    def _post(self, conversation: Conversation, threads: Threads | None) -> None:
        status = patiently(lambda: self._post_summary(conversation))
        if threads and not status.draft:
            with self._tolerating("Not every inline comment was posted."):
                threads.open_new(self.standing)
        if threads:
            with self._tolerating("Not every thread was brought up to date."):
                threads.update_old(self._report)

    def _post_summary(self, conversation: Conversation) -> Status:
        own = [one for one in conversation.comments() if markers.has_marker(one.body, self._key, SummaryState)]
        if not own and is_clean(self._report) and not self._report.ignores and conversation.author_is_bot():
            self.remarks.append("A bot's clean change gets no comment.")
            return self._current(conversation)
        state = self._next_state(own[0] if own else None)
        room = conversation.size_limit - len(markers.marked(self._key, state, ""))
        body = markers.marked(self._key, state, self.summary(room, state.before))
        status = self._current(conversation)
        if not own:
            conversation.create_comment(body)
        elif not markers.is_same_text(own[0].body, body):
            conversation.edit_comment(own[0], body)
        self.posted = True
        # Two runs that start together can each find no summary.
        for twin in own[1:]:
            with self._tolerating("A second summary could not be removed."):
                conversation.delete_comment(twin)
        return status

    def _next_state(self, summary: Comment | None) -> SummaryState:
        job, report = self._job, self._report
        last = markers.read_state(summary.body, self._key, SummaryState) if summary else None
        if last and last.head == job.head and last.run > job.run:
            raise SupersededError("A later run has reviewed this commit.")
        earlier = None if last is None else last.before if last.head == job.head else last.now
        before = None if earlier is None else markers.bounded(earlier)
        now = markers.bounded(map(finding_id, report.findings)) if report.complete else before
        return SummaryState(VERSION, job.head, job.run, now, before)

    def _current(self, conversation: Conversation) -> Status:
        status = conversation.status()
        if status.head != self._job.head:
            raise SupersededError(f"The branch has moved on from commit {self._job.head[:12]}.")
        return status

    @contextmanager
    def _tolerating(self, consequence: str) -> Iterator[None]:
        try:
            yield
        except HostError as error:
            self.problems.append(f"{consequence} {error}")
