"""File names as the headers of a patch spell them."""

import codecs
import re
from itertools import takewhile

QUOTED = rb'"(?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*"'
EPOCH = re.compile(rb"\s(?:1970-01-01 \d\d:\d\d:00|1969-12-31 \d\d:\d\d:00|Thu Jan  1 00:00:00 1970)")
SPACED_DATE = re.compile(rb" \d{4}-\d\d-\d\d \d\d:\d\d:\d\d.*")


def quote(path: bytes) -> bytes:
    return b'"%s"' % re.sub(rb'[^ -~]|["\\]', lambda found: b"\\%03o" % found[0][0], path)


def unquote(name: bytes) -> bytes:
    if re.fullmatch(QUOTED, name):
        return codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return name


def file_line(line: bytes) -> bytes | None:
    """The path on a `---` or `+++` line, or None for a file that is absent on that side."""
    name = line[4:].split(b"\t")[0] if b"\t" in line else SPACED_DATE.sub(b"", line[4:]).rstrip()
    return None if name == b"/dev/null" else unquote(name)


def dated_at_epoch(line: bytes) -> bool:
    """`diff -N` dates an absent file to the start of 1970, in local time."""
    return EPOCH.search(line) is not None


def git_line(names: bytes) -> tuple[bytes, bytes]:
    """The two paths after `diff --git`, for a file that is not renamed. Either may hold spaces."""
    if quoted := re.fullmatch(rb"(%s) (%s)" % (QUOTED, QUOTED), names):
        return unquote(quoted[1]), unquote(quoted[2])
    words = names.split(b" ")
    middle = len(words) // 2
    return b" ".join(words[:middle]), b" ".join(words[middle:])


def prefix_depth(old: bytes, new: bytes) -> int:
    """How many leading folders of the new path the old one does not share."""
    old_parts, new_parts = old.split(b"/"), new.split(b"/")
    pairs = zip(reversed(old_parts[:-1]), reversed(new_parts[:-1]), strict=False)
    return len(new_parts) - 1 - len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
