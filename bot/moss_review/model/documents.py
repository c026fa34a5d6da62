"""A file as we read it, which is not always as it is stored.

A *document* is the text that all rules see: facts, hunks and excerpts count its lines. Its *regions* say which
parts are in which language. Its *line map* leads back to the *stored* file, and is applied once, to the report.

    stored notebook                      document              line map
    7   "source": [
    8     "import os\\n",                 1  import os          8
    9     "!ls"                          2  pass  # !ls        9
"""

import re

from msgspec import Struct


class Region(Struct, frozen=True):
    language: str
    start: int
    end: int
    """Byte offsets in the document's text."""
    name: str = ""
    """What a reader would call it, such as "cell 3"."""


class Document(Struct, frozen=True):
    text: bytes
    regions: tuple[Region, ...] = ()
    line_map: tuple[int, ...] | None = None
    """For each line of the text, the stored line. None where the text is the stored file."""
    unread: str = ""
    """Why its code could not be found."""

    def stored_line(self, line: int) -> int:
        if self.line_map is None or line < 1:
            return line
        return self.line_map[min(line, len(self.line_map)) - 1] if self.line_map else 1

    def program(self, language: str) -> bytes:
        """What a parser gets: the text with all else blanked out, so that lines and offsets stay."""
        parts, position = [], 0
        for region in self.regions:
            if region.language == language:
                parts += [blanked(self.text[position : region.start]), self.text[region.start : region.end]]
                position = region.end
        return b"".join([*parts, blanked(self.text[position:])])

    def region_at(self, line: int) -> Region | None:
        start = sum(len(before) + 1 for before in self.text.split(b"\n", line)[: line - 1])
        return next((region for region in self.regions if region.start <= start < region.end), None)


def blanked(text: bytes) -> bytes:
    """Spaces in place of all but the line ends."""
    return re.sub(rb"[^\r\n]+", lambda run: b" " * len(run[0]), text)
