"""Keeps the inline threads in step with the findings."""

import re
from collections.abc import Callable
from functools import cache, partial

from moss_review.hosts import markers
from moss_review.hosts.anchors import Anchors
from moss_review.hosts.conversation import Anchor, Conversation, Inline, Thread
from moss_review.hosts.failures import HostError, patiently
from moss_review.hosts.markers import VERSION, ThreadState, finding_id
from moss_review.hosts.wording import Wording
from moss_review.model.prose import counted
from moss_review.model.report import Finding, Report, Severity

# GitHub times out on reviews of about thirty comments, and both hosts limit writes by the minute.
MOST_THREADS = 15
MOST_EDITS = 20
SUGGESTION_TAG = re.compile(r"^(`{3,})suggestion\S*$", re.MULTILINE)


class Threads:
    """`require_current` raises if a newer push has made this run's writes unwelcome."""

    def __init__(
        self, conversation: Conversation, key: str, wording: Wording, require_current: Callable[[], object]
    ) -> None:
        self._conversation = conversation
        self._key = key
        self._wording = wording
        self._require_current = require_current
        self._may_resolve = True
        self._known: list[tuple[Thread, ThreadState]] = []
        patiently(self._read)

    def dismissed(self) -> set[str]:
        """The findings whose thread a maintainer resolved."""
        is_maintainer = cache(self._is_maintainer)
        return {
            state.finding
            for thread, state in self._known
            if _resolved_on_purpose(thread, state) and is_maintainer(thread.resolved_by)
        }

    def open_new(self, report: Report) -> None:
        """Raises, after trying all the others, if the host would not place some."""
        wanted = self._deserving(report)
        refused: dict[str, HostError] = {}
        tried = False

        def missing() -> dict[str, Inline]:
            nonlocal tried
            if tried:
                # A request that failed may have had its effect all the same.
                self._read()
            tried = True
            settled = {state.finding for _, state in self._known} | set(refused)
            inlines = {name: inline for name, inline in wanted.items() if name not in settled}
            if inlines:
                self._require_current()
            return inlines

        def together() -> bool:
            inlines = list(missing().values())
            try:
                return not inlines or self._conversation.open_together(report.head, inlines)
            except HostError as error:
                # One bad place fails them all, and the error does not say which.
                if error.is_bad_request:
                    return False
                raise

        def singly() -> None:
            for name, inline in missing().items():
                try:
                    self._conversation.open_thread(report.head, inline)
                except HostError as error:
                    if not error.is_bad_request:
                        raise
                    refused[name] = error

        if not patiently(together):
            patiently(singly)
        if refused:
            reason = next(iter(refused.values()))
            raise HostError(f"The summary alone shows {counted(len(refused), 'finding')}. {reason}", reason.status)

    def update_old(self, report: Report) -> None:
        """Marks the threads whose finding has gone, and reopens those whose finding is back."""
        findings = {finding_id(finding): finding for finding in report.findings}
        skipped = {item.path for item in report.skipped}
        edits: list[Callable[[], None]] = []
        for thread, state in self._known:
            finding = findings.get(state.finding)
            is_back = state.status == "fixed" or (state.status == "returned" and not thread.resolved)
            if finding and (is_back or (thread.resolved_by_push and state.status == "open")):
                edits.append(partial(self._reopen, thread, finding))
            # A finding that was not looked for has not gone.
            has_gone = not finding and report.complete and thread.path not in skipped
            if has_gone and state.status != "fixed" and not _resolved_on_purpose(thread, state):
                edits.append(partial(self._close, thread, state, report.head))
        for edit in edits[:MOST_EDITS]:
            patiently(edit)

    def _read(self) -> None:
        self._known = [
            (thread, state)
            for thread in self._conversation.threads()
            if (state := markers.read_state(thread.comment.body, self._key, ThreadState))
        ]

    def _is_maintainer(self, resolver: str) -> bool:
        try:
            return patiently(lambda: self._conversation.is_maintainer(resolver))
        except HostError as error:
            if error.is_denial:
                return False
            raise

    def _deserving(self, report: Report) -> dict[str, Inline]:
        """The same few on every run, so that repeating a run adds nothing."""
        anchors = Anchors(report.files)
        inlines: dict[str, Inline] = {}
        for finding in sorted(report.findings, key=lambda finding: finding.severity.rank):
            if finding.severity == Severity.SUGGESTION or len(inlines) == MOST_THREADS:
                break
            if placed := anchors.place(finding):
                inlines[finding_id(finding)] = self._inline(finding, *placed)
        return inlines

    def _inline(self, finding: Finding, anchor: Anchor, fixable: bool) -> Inline:
        text = self._wording.inline(finding, self._conversation.suggestion_tag(anchor) if fixable else None)
        return Inline(anchor, markers.marked(self._key, ThreadState(VERSION, finding_id(finding), "open"), text))

    def _close(self, thread: Thread, state: ThreadState, head: str) -> None:
        self._require_current()
        former = SUGGESTION_TAG.sub(r"\1", markers.unmarked(thread.comment.body))
        text = (
            f"✅ **Fixed**: no longer found in `{head[:7]}`.\n\n"
            f"<details><summary>What it said</summary>\n\n{former}\n\n</details>"
        )
        # The edit comes first: resolved and unmarked, the thread would pass for a dismissal.
        fixed = ThreadState(VERSION, state.finding, "fixed")
        self._conversation.edit_thread(thread, markers.marked(self._key, fixed, text))
        if not thread.resolved and not thread.answered:
            self._set_resolved(thread, True)

    def _reopen(self, thread: Thread, finding: Finding) -> None:
        self._require_current()
        is_open = not thread.resolved or self._set_resolved(thread, False)
        state = ThreadState(VERSION, finding_id(finding), "open" if is_open else "returned")
        # The thread's lines may have changed since, so a suggestion could replace the wrong ones.
        text = self._wording.inline(finding, None)
        self._conversation.edit_thread(thread, markers.marked(self._key, state, text))

    def _set_resolved(self, thread: Thread, resolved: bool) -> bool:
        """On GitHub this takes `contents: write`, which a team may rightly withhold."""
        if self._may_resolve:
            try:
                self._conversation.set_resolved(thread, resolved)
            except HostError as error:
                if not error.is_denial:
                    raise
                self._may_resolve = False
        return self._may_resolve


def _resolved_on_purpose(thread: Thread, state: ThreadState) -> bool:
    return thread.resolved and state.status == "open" and not thread.resolved_by_push
