"""Finds the new files on which advice would be wasted: nobody acts on thousands of remarks about a library."""

import re
from collections import Counter
from posixpath import dirname

from moss_review.change.review import Review
from moss_review.model.paths import folders_up_from
from moss_review.model.prose import code
from moss_review.model.report import Skipped
from moss_review.model.symbols import SourceFile

MOST_ADVISED = 300
"""A new folder with more functions than this, not counting its tests, is taken for a library that was copied in."""
HEADER_LINES = 10
CREDIT = re.compile(
    r"(?i)\b(copied|vendored|taken|adapted|ported|borrowed) from\b|\bfrom\b.*https://\S+/blob/"
    r"|\b(version|copy|fork) of https://"
)
"""How a file says that it comes from another project."""


def bulk_files(review: Review) -> frozenset[str]:
    """Those that are generated or vendored, and those of a very large new folder, which the report then names."""
    added = [new for diff, _, new in review.sources if new and not diff.old_path]
    not_ours = {file.path for file in added if review.head.is_generated(file.path)}
    written = {file.path for file in added if file.path not in not_ours and not review.head.is_test(file.path)}
    functions = Counter(change.symbol.path for change in review.changes if not change.old and change.symbol.is_callable)
    if sum(functions[path] for path in written) <= MOST_ADVISED:
        return frozenset(not_ours)
    old_folders = {folder for path in set(map(dirname, review.base.paths)) for folder in folders_up_from(path)}
    by_new_folder: dict[str, list[str]] = {}
    for path in sorted(written):
        if new_folders := [folder for folder in folders_up_from(dirname(path)) if folder and folder not in old_folders]:
            by_new_folder.setdefault(new_folders[-1], []).append(path)
    copied: list[str] = []
    for folder, paths in by_new_folder.items():
        if (count := sum(functions[path] for path in paths)) > MOST_ADVISED:
            reason = f"The new folder {code(folder)} has {count} functions, so it was checked only for faults and flaws"
            review.skipped.append(Skipped("", reason, step="advice"))
            copied += paths
    return frozenset(not_ours.union(copied))


def is_copied(review: Review, file: SourceFile) -> bool:
    """Whether it is new and credits another project. A copy is kept whole, and its tests stay with its source."""
    first = min((child.lines.start for child in file.module.children), default=1)
    header = review.head.lines(file.path)[: min(HEADER_LINES, first - 1)]
    return not review.old_path(file.path) and any(map(CREDIT.search, header))
