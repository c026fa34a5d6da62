"""Reads a report that somebody else's job wrote. Rendering escapes its text and checks its links."""

import json
from pathlib import Path

import msgspec

from moss_review.git.process import printable
from moss_review.model.errors import ReviewError
from moss_review.model.report import SCHEMA, Report

LARGEST_REPORT = 10_000_000


def read_report(path: Path) -> Report:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_REPORT + 1)
    except OSError as error:
        raise ReviewError(f"{path} cannot be read: {error.strerror}. Name the report of a review.") from error
    if len(content) > LARGEST_REPORT:
        raise ReviewError(f"{path} is over the limit of 10 MB. Read the review in its job's summary.")
    try:
        # `json` takes UTF-16 and byte order marks. Encoding again refuses half of a surrogate pair.
        report = msgspec.json.decode(msgspec.json.encode(json.loads(content)), type=Report)
        if report.schema != SCHEMA:
            raise ValueError(f"its schema is not {SCHEMA}")
    except (ValueError, RecursionError) as error:
        raise ReviewError(
            f"{path} is not a report that can be posted: {printable(str(error))}. "
            "Save one with `--format json`, using this version of moss-review."
        ) from error
    return report


def without_fixes(report: Report) -> Report:
    """A stranger's code must not become a one-click suggestion under the bot's name."""
    findings = [msgspec.structs.replace(finding, fix=None) for finding in report.findings]
    return msgspec.structs.replace(report, findings=findings)
