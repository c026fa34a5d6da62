"""ty, for the faults that only types show. It is given none of the project's packages, so all they offer is unknown."""

import json
import re
from pathlib import Path

import msgspec
from msgspec import Struct

from moss_review.model.checking import CheckJob, Diagnostic
from moss_review.tools.checkers.process import ProcessChecker

CODES = """import-not-found invalid-argument-type invalid-assignment invalid-await
    invalid-context-manager invalid-dataclass-field-order invalid-raise missing-argument missing-attribute
    missing-module-member missing-union-attribute no-matching-overload not-callable not-iterable not-subscriptable
    parameter-already-assigned positional-only-parameter-as-kwarg possibly-unresolved-reference redundant-condition
    too-many-positional-arguments unknown-argument unresolved-reference unsupported-operator unused-coroutine""".split()
SILENCERS = [
    (re.compile(r"ty(?=\s*:\s*ignore)"), "__"),
    (re.compile(r"/// script"), "--- script"),
    (re.compile(r"no_type_check\b"), "final        "),
]
"""What would switch ty off for a line, a script or a function, each with something harmless of the same length."""
ALIAS = re.compile(r"\n(\w+)(?:: \S+)? = (?:\(\s*)?[\w.]+\s*[\[|].*(?:\n[ \t)\]].*)*")
"""A top-level assignment that begins like a type, with its further lines."""
QUOTED_NAME = re.compile(r"""(?<=["'])\w+(?=["'])""")
STRING = re.compile(r'''"(?:\\.|[^"\\])*"''')
LITERAL = re.compile(r"Literal\[([^\[\]]*)\]")


class _Position(Struct):
    line: int
    column: int


class _Positions(Struct):
    begin: _Position
    end: _Position


class _Location(Struct):
    path: str
    positions: _Positions


class _Result(Struct):
    check_name: str
    description: str
    location: _Location


class Ty(ProcessChecker):
    name = "ty"

    def _arguments(self, job: CheckJob, folder: Path) -> list[str]:
        # Without an environment of its own, it would look for one, and find ours or the user's.
        for packages in (f"lib/python3.{job.python}/site-packages", "Lib/site-packages"):
            (folder / packages).mkdir(parents=True, exist_ok=True)
        # A root that does not exist stops it. The top comes last, or it would misname the modules of the others.
        roots = [str(folder / "tree" / root) for root in (*filter(None, job.roots), "")]
        settings = [
            f"environment.root = {json.dumps([root for root in roots if Path(root).is_dir()], ensure_ascii=False)}",
            "analysis.respect-type-ignore-comments = false",
            *(f'rules.{code} = "error"' for code in CODES),
        ]
        (folder / "settings.toml").write_text("\n".join(settings), encoding="utf-8")
        return [
            *"check --python-platform all --no-respect-ignore-files --exit-zero --output-format gitlab".split(),
            f"--config-file={folder / 'settings.toml'}",
            f"--python={folder}",
            f"--python-version=3.{job.python}",
        ]

    def _prepared(self, text: str) -> str:
        for pattern, harmless in SILENCERS:
            text = pattern.sub(harmless, text)
        return _without_recursive_aliases(text)

    def _read(self, output: bytes) -> list[Diagnostic]:
        return [
            Diagnostic(
                each.check_name,
                _without_values(each.description.removeprefix(f"{each.check_name}: ")),
                each.location.path.replace("\\", "/"),
                each.location.positions.begin.line,
                each.location.positions.begin.column - 1,
                each.location.positions.end.line,
                each.location.positions.end.column - 1,
            )
            for each in msgspec.json.decode(output or b"[]", type=list[_Result])
            if each.check_name in CODES
        ]


def _without_recursive_aliases(text: str) -> str:
    """ty may never finish on aliases that name each other, as the usual type for JSON does. A blank name is unknown."""
    text = f"\n{text}"
    aliases = set(ALIAS.findall(text))

    def blank(name: re.Match[str]) -> str:
        return " " * len(name[0]) if name[0] in aliases else name[0]

    return ALIAS.sub(lambda alias: QUOTED_NAME.sub(blank, alias[0]), text)[1:]


def _without_values(message: str) -> str:
    """A string may be a secret, and is no part of what is wrong."""
    return LITERAL.sub(_types_of, STRING.sub('""', message)).replace("LiteralString", "str")


def _types_of(literal: re.Match[str]) -> str:
    known = {'""': "str", 'b""': "bytes", "True": "bool", "False": "bool"}
    values = literal[1].split(", ")
    types = ["int" if value.lstrip("-").isdigit() else known.get(value, value.partition(".")[0]) for value in values]
    return " | ".join(dict.fromkeys(types))
