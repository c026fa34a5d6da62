"""Reads semgrep rules: our own pack, and a team's."""

import re
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from moss_review.model.errors import ReviewError
from moss_review.model.report import Severity
from moss_review.model.scanning import SUFFIXES, language_of
from moss_review.model.settings import matches

PACK = Path(__file__).with_name("rules")

_SEVERITIES = {"CRITICAL": Severity.CRITICAL, "INFO": Severity.SUGGESTION, "LOW": Severity.SUGGESTION}
_ALIASES = {"py": "python", "python3": "python", "js": "javascript", "ts": "typescript", "golang": "go"}


class _Paths(Struct, frozen=True):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


class _Metadata(Struct, frozen=True):
    cwe: int | str | list[int | str] = 0
    confidence: str = ""
    remedy: str = ""


class _Header(Struct, frozen=True):
    id: str
    languages: list[str]
    severity: str
    paths: _Paths = _Paths()
    metadata: _Metadata = _Metadata()


class _RuleFile(Struct):
    rules: list[dict[str, object]]


class SemgrepRule(Struct, frozen=True):
    id: str
    language: str
    severity: Severity
    cwe: int
    remedy: str
    paths: _Paths
    is_ours: bool
    definition: dict[str, object]
    """What semgrep is given. It names one language, since with several semgrep misses matches."""

    @property
    def key(self) -> str:
        return f"{self.language}.{self.id}"

    def reads(self, path: str) -> bool:
        # For a language whose suffixes we do not know, semgrep decides.
        if self.language in SUFFIXES and self.language != language_of(path):
            return False
        included = not self.paths.include or matches(self.paths.include, path)
        return included and not matches(self.paths.exclude, path)


@cache
def our_rules(language: str) -> list[SemgrepRule]:
    file = PACK / f"{'javascript' if language == 'typescript' else language}.yml"
    return [rule for rule in read_rules(file.read_bytes(), file.name, is_ours=True) if rule.language == language]


def read_rules(data: bytes, name: str, *, is_ours: bool = False) -> list[SemgrepRule]:
    try:
        definitions = msgspec.yaml.decode(data, type=_RuleFile).rules
        headers = msgspec.convert(definitions, list[_Header])
    except msgspec.DecodeError as error:
        cause = " ".join(str(error).split())
        raise ReviewError(
            f"{name} is not a file of semgrep rules ({cause}). Mend it, or take it out of `semgrep-rules`."
        ) from error
    return [
        _rule(header, definition, language, is_ours)
        for header, definition in zip(headers, definitions, strict=True)
        if header.metadata.confidence.upper() != "LOW"
        for language in _languages(header)
    ]


def _languages(header: _Header) -> list[str]:
    return list(dict.fromkeys(_ALIASES.get(name.lower(), name.lower()) for name in header.languages))


def _rule(header: _Header, definition: dict[str, object], language: str, is_ours: bool) -> SemgrepRule:
    cwe = re.search(r"\d+", str(header.metadata.cwe))
    # semgrep sees neutral file names, so `paths` is applied here.
    kept = {field: value for field, value in definition.items() if field not in ("paths", "metadata")}
    return SemgrepRule(
        id=header.id,
        language=language,
        severity=_SEVERITIES.get(header.severity, Severity.WARNING),
        cwe=int(cwe[0]) if cwe else 0,
        remedy=header.metadata.remedy,
        paths=header.paths,
        is_ours=is_ours,
        definition={**kept, "id": f"{language}.{header.id}", "languages": [language]},
    )
