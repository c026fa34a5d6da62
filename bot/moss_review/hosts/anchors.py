"""Places findings in the diff, since the hosts refuse a comment anywhere else."""

from bisect import bisect_right

from moss_review.hosts.conversation import Anchor
from moss_review.model.report import FileDiff, Finding

CONTEXT_LINES = 3
# GitLab silently replaces fewer lines than a longer suggestion names.
LONGEST_SUGGESTION = 100


class Anchors:
    def __init__(self, files: list[FileDiff]) -> None:
        self._old_paths = {file.path: file.old_path or file.path for file in files}
        self._added = {file.path: [hunk.added for hunk in file.hunks if hunk.new_count] for file in files}

    def place(self, finding: Finding) -> tuple[Anchor, bool] | None:
        """The finding's first added line, if it has one, and whether its fix can be applied from there."""
        first, last = finding.line, max(finding.line, finding.end_line)
        runs = self._added.get(finding.path, [])
        index = bisect_right(runs, first, key=lambda run: run.stop)
        if finding.commit or index == len(runs) or runs[index].start > last:
            return None
        line = max(first, runs[index].start)
        shown = range(runs[index].start - CONTEXT_LINES, runs[index].stop + CONTEXT_LINES)
        fixable = bool(finding.fix) and first in shown and last in shown and last - first < LONGEST_SUGGESTION
        span = (first, last) if fixable else (line, line)
        return Anchor(finding.path, self._old_paths[finding.path], line, *span), fixable
