"""Undoes what shells and editors do to a patch, and splits a series into its commits."""

import codecs
import re
from collections.abc import Iterator
from itertools import pairwise

from moss_review.git.patch.parts import REMAKE, Patch, Section
from moss_review.git.patch.sections import SectionParser
from moss_review.model.errors import ReviewError

LARGEST_PATCH = 50 * 2**20
MOST_COMMITS = 1000
TOO_LARGE = "Review the commits themselves, with `--base` and `--head`."

COLOUR = re.compile(rb"\x1b\[[0-9;]*m")
COLOURED_HEADER = re.compile(rb"^\x1b\[[0-9;]*m(?:diff |--- |@@ )", re.MULTILINE)
MAIL = re.compile(rb"^From ([0-9a-f]{40,64}) Mon Sep 17 ", re.MULTILINE)
LOG_ENTRY = re.compile(rb"^(?:commit )?([0-9a-f]{7,64})(?: |$)", re.MULTILINE)
COVER_LETTER = re.compile(rb"^Subject: \[[^\]\n]* 0+/\d+\]", re.MULTILINE)
DIFFSTAT = re.compile(rb"^ (\d{1,9}) files? changed.*\n(?: [a-z].*\n)*\n(?=diff --git )", re.MULTILINE)


def read_patch(data: bytes) -> Patch:
    if len(data) > LARGEST_PATCH:
        raise ReviewError(f"The patch is larger than {LARGEST_PATCH // 2**20} MB. {TOO_LARGE}")
    text = _as_git_wrote_it(data)
    is_mail = MAIL.search(text) is not None
    starts = list((MAIL if is_mail else LOG_ENTRY).finditer(text))
    _check_length(len(starts))

    steps: list[list[Section]] = []
    unheld: list[bytes] = []
    last = None
    for start, end in pairwise([0, *(found.start() for found in starts), len(text)]):
        body, promised = _without_message(text[start:end]) if is_mail else (text[start:end], 0)
        parser = SectionParser(body)
        sections = parser.parse()
        last = parser.last
        if last and len(sections) < promised:
            raise ReviewError(f"The patch is truncated: it holds {len(sections)} of {promised} files. {REMAKE}")
        steps += _split_where_files_repeat(sections)
        unheld += parser.unheld
    _check_length(len(steps))
    if text.strip() and not steps and not unheld:
        raise ReviewError(
            "The input is not a patch: it holds no unified diff. "
            "Make one with `git diff --output=FILE` (without `--stat` or `--name-only`) or `diff -u`."
        )
    is_log = not is_mail and len(starts) > 1
    return Patch(steps, [found[1].decode() for found in starts], is_log, last, unheld)


def _as_git_wrote_it(data: bytes) -> bytes:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", errors="replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    if b"\x1b" in data and COLOURED_HEADER.search(data):
        data = COLOUR.sub(b"", data)
    first_header = re.search(rb"^(?:diff --git |\+\+\+ ).*", data, re.MULTILINE)
    if first_header and first_header[0].endswith(b"\r"):
        data = data.replace(b"\r\n", b"\n")
    return data


def _without_message(mail: bytes) -> tuple[bytes, int]:
    """A mail's diff, and how many files its summary counts. The message above it may quote another diff."""
    if COVER_LETTER.search(mail.partition(b"\n\n")[0]):
        return b"", 0
    if summaries := list(DIFFSTAT.finditer(mail)):
        return mail[summaries[-1].end() :], int(summaries[-1][1])
    return mail, 0


def _split_where_files_repeat(sections: list[Section]) -> Iterator[list[Section]]:
    """Diffs that were joined end to end apply one after another."""
    step: list[Section] = []
    written: set[bytes] = set()
    for section in sections:
        if section.old_path in written and not section.move:
            yield step
            step, written = [], set()
        step.append(section)
        if section.new_path:
            written.add(section.new_path)
    if step:
        yield step


def _check_length(commits: int) -> None:
    if commits > MOST_COMMITS:
        raise ReviewError(f"The patch holds more than {MOST_COMMITS:,} commits. {TOO_LARGE}")
