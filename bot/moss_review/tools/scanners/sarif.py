"""Reads the results of any other tool from a SARIF 2.1 file."""

import json
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import msgspec
from msgspec import Struct

from moss_review.model.errors import ReviewError
from moss_review.model.prose import code
from moss_review.model.report import Severity
from moss_review.model.scanning import Alert

LONGEST_MESSAGE = 300
CRITICAL_SCORE = 9.0


class _Node(Struct, frozen=True, rename="camel"):
    pass


class _Message(_Node, frozen=True):
    text: str = ""
    id: str = ""
    arguments: tuple[str, ...] = ()


class _ArtifactLocation(_Node, frozen=True):
    uri: str = ""
    uri_base_id: str = ""
    index: int = -1


class _Artifact(_Node, frozen=True):
    location: _ArtifactLocation = _ArtifactLocation()


class _Region(_Node, frozen=True):
    start_line: int | None = None
    end_line: int | None = None


class _PhysicalLocation(_Node, frozen=True):
    artifact_location: _ArtifactLocation = _ArtifactLocation()
    region: _Region = _Region()


class _Location(_Node, frozen=True):
    physical_location: _PhysicalLocation = _PhysicalLocation()


class _Configuration(_Node, frozen=True):
    level: str = "warning"


class _Properties(_Node, frozen=True):
    tags: tuple[str, ...] = ()
    score: str | float = msgspec.field(default=0.0, name="security-severity")


class _Rule(_Node, frozen=True):
    id: str = ""
    default_configuration: _Configuration = _Configuration()
    properties: _Properties = _Properties()
    message_strings: dict[str, _Message] = {}


class _Component(_Node, frozen=True):
    name: str
    rules: tuple[_Rule, ...] = ()


class _Tool(_Node, frozen=True):
    driver: _Component
    extensions: tuple[_Component, ...] = ()


class _Suppression(_Node, frozen=True):
    status: str = "accepted"


class _Result(_Node, frozen=True):
    message: _Message
    rule_id: str | None = None
    rule_index: int = -1
    rule: _Rule = _Rule()
    level: str = ""
    kind: str = "fail"
    baseline_state: str = "new"
    locations: tuple[_Location, ...] = ()
    suppressions: tuple[_Suppression, ...] | None = None
    code_flows: tuple[object, ...] = ()


class _Invocation(_Node, frozen=True):
    execution_successful: bool = True


class _Run(_Node, frozen=True):
    tool: _Tool
    results: tuple[_Result, ...] | None = None
    artifacts: tuple[_Artifact, ...] = ()
    invocations: tuple[_Invocation, ...] = ()
    original_uri_base_ids: dict[str, _ArtifactLocation] = {}


class _Log(_Node, frozen=True):
    runs: tuple[_Run, ...]


def read_sarif(data: bytes, name: str, root: Path | None) -> list[Alert]:
    """Paths under `root` become relative to it. Others stay absolute: the tool may have run elsewhere."""
    return [alert for alerts in read_by_tool(data, name, root).values() for alert in alerts]


def read_by_tool(data: bytes, name: str, root: Path | None) -> dict[str, list[Alert]]:
    """A tool that ran and found nothing has an empty list."""
    try:
        # `json` knows the byte order marks that shells on Windows write.
        log = msgspec.convert(json.loads(data), _Log)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise ReviewError(
            f"{name} is not a SARIF 2.1 file ({error}). Ask the tool that wrote it for SARIF output."
        ) from error
    for run in log.runs:
        if not run.results and not all(call.execution_successful for call in run.invocations):
            raise ReviewError(f"{name} says that {_slug(run.tool.driver.name)} failed. Run that tool again.")
    found: dict[str, list[Alert]] = {}
    for run in log.runs:
        found.setdefault(_slug(run.tool.driver.name).lower(), []).extend(_alerts(run, root))
    return found


def _alerts(run: _Run, root: Path | None) -> Iterator[Alert]:
    tool = _slug(run.tool.driver.name).lower()
    rules = {rule.id: rule for part in (*run.tool.extensions, run.tool.driver) for rule in part.rules}
    by_index = dict(enumerate(run.tool.driver.rules))
    for result in filter(_stands, run.results or ()):
        place = result.locations[0].physical_location
        rule_id = result.rule_id or result.rule.id or by_index.get(result.rule_index, _Rule()).id
        rule = rules.get(rule_id, _Rule())
        cwe = re.search(r"(?i)\bcwe-(\d{1,5})", " ".join(rule.properties.tags))
        line = max(1, place.region.start_line or 1)
        yield Alert(
            tool=tool,
            rule=_slug(rule_id) or "result",
            path=_path(place.artifact_location, run, root),
            line=line,
            end_line=max(line, place.region.end_line or line),
            message=f"{code(tool)} reports {code(_text(result.message, rule), LONGEST_MESSAGE)}",
            severity=_severity(result, rule),
            cwe=int(cwe[1]) if cwe else 0,
        )


def _stands(result: _Result) -> bool:
    return (
        bool(result.locations)
        and result.kind in ("fail", "review", "open")
        and result.baseline_state not in ("absent", "unchanged")
        and not any(suppression.status == "accepted" for suppression in result.suppressions or ())
    )


def _severity(result: _Result, rule: _Rule) -> Severity:
    level = result.level or rule.default_configuration.level
    if level not in ("error", "warning") or result.kind != "fail":
        return Severity.SUGGESTION
    score = re.match(r"\d+(\.\d+)?", str(rule.properties.score))
    is_proven = result.code_flows and score and float(score[0]) >= CRITICAL_SCORE
    return Severity.CRITICAL if is_proven else Severity.WARNING


def _text(message: _Message, rule: _Rule) -> str:
    text = message.text or rule.message_strings.get(message.id, message).text
    arguments = {f"{{{number}}}": argument for number, argument in enumerate(message.arguments)}
    return re.sub(r"\{\d+\}", lambda field: arguments.get(field[0], field[0]), text)


def _path(location: _ArtifactLocation, run: _Run, root: Path | None) -> str:
    if not location.uri and 0 <= location.index < len(run.artifacts):
        location = run.artifacts[location.index].location
    base = run.original_uri_base_ids.get(location.uri_base_id, _ArtifactLocation()).uri
    try:
        uri = urljoin(base, location.uri.replace("\\", "/"))
        path = posixpath.normpath(unquote(urlsplit(uri).path))
    except ValueError:
        return ""
    return path.removeprefix(f"{root.as_posix()}/") if root else path


def _slug(name: str) -> str:
    """A name that is safe in a rule's name."""
    return re.sub(r"[^A-Za-z0-9_./-]+", "-", name).strip("-")[:100]
