"""What a step can show with no token: the job summary, annotations and outputs."""

import os
from collections.abc import Mapping
from pathlib import Path

from moss_review.report.annotations import MESSAGE_ESCAPES
from moss_review.report.escape import one_line

# The runner drops a longer summary whole.
SUMMARY_LIMIT = 1024 * 1024 - 1024


def write_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", f"{markdown}\n")


def write_outputs(outputs: Mapping[str, object]) -> None:
    _append("GITHUB_OUTPUT", "".join(f"{name}={one_line(str(value))}\n" for name, value in outputs.items()))


def warning(text: str) -> str:
    return f"::warning title=moss-review::{one_line(text).translate(MESSAGE_ESCAPES)}"


def _append(variable: str, text: str) -> None:
    if path := os.getenv(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(text)
