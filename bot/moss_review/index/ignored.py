"""Which paths the `.gitignore` files of a tree ignore."""

import re
from contextlib import suppress
from functools import cache
from pathlib import PurePosixPath
from posixpath import dirname, splitext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

    from moss_review.index.snapshot import Snapshot

Pattern = tuple[str, int | None]
"""A `.gitignore`, and the number of one of its patterns."""


class IgnoredPaths:
    def __init__(self, files: "Snapshot") -> None:
        self._files = files
        self._rules = cache(self._read)
        self._overruled = cache(self._matching_committed)

    def is_built(self, path: str) -> bool:
        """Whether a path is ignored as a build's output is."""
        pattern = self._ignoring(path)
        return pattern is not None and pattern not in self._overruled(dirname(path), splitext(path)[1])

    def _matching_committed(self, folder: str, suffix: str) -> set[Pattern | None]:
        """A pattern that also matches the committed files of a folder, such as a stock `lib/`, tells of no build."""
        return {self._ignoring(path) for path in self._files.paths if path.endswith(suffix) and dirname(path) == folder}

    def _ignoring(self, path: str) -> Pattern | None:
        """The nearest `.gitignore` that speaks of a path decides."""
        for folder in PurePosixPath(path).parents:
            listing = str(folder / ".gitignore")
            if listing in self._files.paths:
                verdict = self._rules(listing).check_file(PurePosixPath(path).relative_to(folder))
                if verdict.include is not None:
                    return (listing, verdict.index) if verdict.include else None
        return None

    def _read(self, listing: str) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        readable = []
        for line in self._files.text(listing).splitlines():
            # Git passes over a malformed pattern.
            with suppress(ValueError, re.error):
                GitIgnoreSpec.from_lines([line])
                readable.append(line)
        return GitIgnoreSpec.from_lines(readable)
