"""ruff, for the faults that one file shows by itself."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct

from moss_review.model.checking import CheckJob, Diagnostic
from moss_review.tools.checkers.process import ProcessChecker

CODES = """F501 F502 F503 F505 F506 F507 F508 F509 F521 F524 F525 PLE1205 PLE1206
    F601 F631 F634 F811 F821 F823 B030 PLE0101""".split()
REFUSED = "F404 F406 F407 F622 F701 F702 F704 F706 F707 PLE0115 PLE0117 PLE0118 PLE1142 PLE1700".split()
"""ruff has these as rules, but Python's compiler refuses the whole file for them."""
STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
TRANSLATED = re.compile(rf"_\((?<![\w.]_\()(?=\s*(?:(?:{STRING})\s*)+\)\s*(?:%|\.format\b))")
"""Only a call with nothing but its text is still Python without its name."""


class _Position(Struct):
    row: int
    column: int


class _Result(Struct):
    code: str
    message: str
    filename: str
    location: _Position
    end_location: _Position


class Ruff(ProcessChecker):
    name = "ruff"

    def _arguments(self, job: CheckJob, folder: Path) -> list[str]:
        options = "check --isolated --no-cache --ignore-noqa --no-respect-gitignore --exit-zero --output-format json"
        return [*options.split(), f"--target-version=py3{job.python}", f"--select={','.join(CODES + REFUSED)}"]

    def _prepared(self, text: str) -> str:
        # A translation has the placeholders of its original, so `_("{n}").format()` is judged as `("{n}").format()`.
        return TRANSLATED.sub("( ", text)

    def _read(self, output: bytes) -> list[Diagnostic]:
        return [
            Diagnostic(
                "invalid-syntax" if each.code in REFUSED else each.code,
                # Only this one quotes a value, the repeated key.
                "" if each.code == "F601" else each.message,
                each.filename,
                each.location.row,
                each.location.column - 1,
                each.end_location.row,
                each.end_location.column - 1,
            )
            for each in msgspec.json.decode(output, type=list[_Result])
        ]
