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


class IgnoredPaths:
    def __init__(self, files: "Snapshot") -> None:
        self._files = files
        self._rules = cache(self._read)
        self._is_overruled = cache(self._matches_committed)

    def is_built(self, path: str) -> bool:
        """Whether a path is ignored as a build's output is."""
        return self._is_ignored(path) and not self._is_overruled(dirname(path), splitext(path)[1])

    def _matches_committed(self, folder: str, suffix: str) -> bool:
        """A pattern that also matches the committed files of a folder, such as a stock `lib/`, tells of no build."""
        beside = [path for path in self._files.paths if path.endswith(suffix) and dirname(path) == folder]
        return any(map(self._is_ignored, beside))

    def _is_ignored(self, path: str) -> bool:
        """The nearest `.gitignore` that speaks of a path decides."""
        for folder in PurePosixPath(path).parents:
            listing = str(folder / ".gitignore")
            if listing in self._files.paths:
                verdict = self._rules(listing).check_file(PurePosixPath(path).relative_to(folder)).include
                if verdict is not None:
                    return verdict
        return False

    def _read(self, listing: str) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        readable = []
        for line in self._files.text(listing).splitlines():
            # Git passes over a malformed pattern.
            with suppress(ValueError, re.error):
                GitIgnoreSpec.from_lines([line])
                readable.append(line)
        return GitIgnoreSpec.from_lines(readable)
