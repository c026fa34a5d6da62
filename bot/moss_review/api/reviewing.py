"""Puts a review together from two trees and the settings.

Importing this takes longer than many reviews do, so `Project` leaves it until the workers have files to parse.
"""

from contextlib import ExitStack

from moss_review.api.options import ReviewOptions
from moss_review.api.tools import review_tools
from moss_review.change.review import Review
from moss_review.checks.rule import Selection
from moss_review.driver.run import run_rules
from moss_review.frameworks.knowledge import Knowledge
from moss_review.git.merge import MergeError, merged
from moss_review.git.repository import Repository
from moss_review.index.snapshot import Snapshot
from moss_review.model.diff import Diff
from moss_review.model.report import Report
from moss_review.model.settings import Settings
from moss_review.model.tools import Tools
from moss_review.resolve.codebase import Codebase


def run_review(
    repository: Repository, diff: Diff, trusted: Snapshot, settings: Settings, options: ReviewOptions
) -> Report:
    selection = Selection(options.get("only", ()), options.get("skip", ()))

    def merge() -> Review | None:
        try:
            merged_diff = merged(repository, diff)
        except MergeError as error:
            review.skip("", f"The merge with the target branch was not checked: {error}")
            return None
        return assemble(merged_diff, trusted, settings, tools) if merged_diff else None

    with ExitStack() as stack:
        tools = review_tools(stack, repository, diff, trusted, settings, options)
        review = assemble(diff, trusted, settings, tools)
        return run_rules(review, selection, merge)


def assemble(diff: Diff, trusted: Snapshot, settings: Settings, tools: Tools) -> Review:
    base, head = (Codebase(tree, trusted.index, settings, Knowledge) for tree in (diff.base, diff.head))
    return Review(diff, base, head, trusted, tools)
