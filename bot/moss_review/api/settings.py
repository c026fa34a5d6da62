"""Reads a team's settings from a snapshot."""

import re
from typing import get_args

import msgspec

from moss_review.index.snapshot import Snapshot
from moss_review.model.errors import ReviewError
from moss_review.model.prose import nearest
from moss_review.model.settings import Level, Override, Settings, matches

OWN_FILE = ".moss-review.toml"
SHARED_FILE = "pyproject.toml"
TEMPLATE_FOLDER = ".moss-review/templates/"
UNKNOWN_KEY = re.compile(r"unknown field `(.*?)`( - at)?")


def read_settings(snapshot: Snapshot) -> Settings:
    if OWN_FILE in snapshot.paths:
        name, table = OWN_FILE, snapshot.toml(OWN_FILE)
    elif b"moss-review" in snapshot.read(SHARED_FILE):
        name, table = SHARED_FILE, snapshot.toml(SHARED_FILE)
    else:
        return Settings()
    tools = table.get("tool")
    own = tools.get("moss-review", {}) if isinstance(tools, dict) else table if name == OWN_FILE else {}
    try:
        settings = msgspec.convert(own, Settings)
    except msgspec.ValidationError as error:
        raise ReviewError(f"Bad setting in `{name}`: {_explain(str(error))}") from None
    for levels in (settings.levels, *(override.levels for override in settings.overrides)):
        for rule in levels:
            from moss_review.checks.rule import rules_named

            rules_named(rule, f" in `{name}`")
    try:
        for patterns in (
            settings.ignore,
            settings.generated,
            settings.tests,
            *(each.paths for each in settings.overrides),
        ):
            matches(patterns, name)
    except (ValueError, re.error) as error:
        raise ReviewError(f"Bad path pattern in `{name}`: {error}. Write it as in `.gitignore`.") from None
    return settings


def _explain(problem: str) -> str:
    if unknown := UNKNOWN_KEY.search(problem):
        keys = (Override if unknown[2] else Settings).__struct_encode_fields__
        return f"there is no key `{unknown[1]}`.{nearest(unknown[1], keys) or ' The keys are ' + ', '.join(keys) + '.'}"
    problem = problem.replace("`$.", "`").replace("Invalid enum value", "there is no level")
    if "no level" in problem:
        return f"{problem}. Use one of {', '.join(get_args(Level))}."
    return f"{problem}. docs/settings.md gives the type of each."


def read_templates(snapshot: Snapshot) -> dict[str, str]:
    paths = [path for path in snapshot.paths if path.startswith(TEMPLATE_FOLDER)]
    return {path.removeprefix(TEMPLATE_FOLDER): snapshot.text(path) for path in paths}


def read_team_rules(snapshot: Snapshot, settings: Settings) -> dict[str, bytes]:
    rules: dict[str, bytes] = {}
    for pattern in settings.semgrep_rules:
        paths = [path for path in snapshot.paths if path.endswith((".yml", ".yaml")) and matches((pattern,), path)]
        if not paths:
            raise ReviewError(
                f"`semgrep-rules` names `{pattern}`, but no YAML file in the repository fits it. Correct the path."
            )
        rules |= {path: snapshot.unmasked(path) for path in paths}
    return rules
