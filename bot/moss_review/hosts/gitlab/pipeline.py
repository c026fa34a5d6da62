"""Reads `.gitlab-ci.yml`, so that our job joins the pipeline that the project has.

A job without `rules` runs in *branch* pipelines. Where one with a merge request rule is added to such jobs, GitLab
starts a second, *merge request* pipeline that holds it alone, and lets the request merge if that one passes.

GitLab starts no pipeline for jobs of the stage `.post` alone, and every project has that stage. So the job stays
there, unless the project is known to have only branch pipelines.
"""

import re
from pathlib import Path
from typing import Any, Literal

import yaml
from msgspec import Struct

PIPELINE = ".gitlab-ci.yml"
GITLAB_JOB = ".gitlab/moss-review.yml"
NAMES_REQUESTS = re.compile(r"""==\s*["']merge_request_event|\$CI_MERGE_REQUEST_\w+\s*($|&&|\|\||\))""")
# Neither variable is set in a merge request pipeline.
NEEDS_BRANCH_OR_TAG = re.compile(r"\$CI_COMMIT_(BRANCH|TAG)\s*($|&&|\)|=[=~](?!\s*null))")
KEYWORDS = frozenset("after_script before_script cache default image include services spec variables workflow".split())

Section = dict[Any, Any]


class JobPlacement(Struct, frozen=True):
    """The job's inputs `pipeline` and `stage`."""

    pipeline: Literal["any", "branch", "merge_request"] = "any"
    stage: str = ".post"


class UnreadableError(Exception):
    """Part of the configuration is kept elsewhere."""


def placement(root: Path) -> JobPlacement:
    if not (root / PIPELINE).exists():
        return JobPlacement("branch", "test")
    try:
        configuration = _read(root, PIPELINE, {GITLAB_JOB})
    except (UnreadableError, OSError, yaml.YAMLError):
        return JobPlacement()
    jobs = [job for name, job in configuration.items() if name not in KEYWORDS and isinstance(job, dict)]
    if workflow := _rules(configuration.get("workflow")):
        if any(map(_names_requests, workflow)) and any(map(_follows_workflow, jobs)):
            return JobPlacement("merge_request")
        deciding = workflow
    else:
        if jobs and all(any(map(_names_requests, _rules(job))) for job in jobs):
            return JobPlacement("merge_request")
        deciding = [rule for job in jobs for rule in _rules(job)]
    if not all(map(_excludes_requests, deciding)):
        return JobPlacement()
    stages = [str(stage) for stage in configuration.get("stages") or ["test"] if stage not in (".pre", ".post")]
    return JobPlacement("branch", "test" if "test" in stages else next(iter(stages), ".post"))


def _read(root: Path, name: str, seen: set[str]) -> Section:
    """A file, on top of the local files that it includes."""
    if name in seen:
        return {}
    seen.add(name)
    # This loader lets GitLab's own tags through, and builds only strings, lists and mappings.
    documents = list(yaml.load_all((root / name).read_bytes(), yaml.BaseLoader))
    own = documents[-1] if documents and isinstance(documents[-1], dict) else {}
    merged: Section = {}
    for entry in _as_list(own.get("include")):
        local = entry.get("local") if isinstance(entry, dict) else entry
        if not isinstance(local, str) or "://" in local:
            raise UnreadableError
        merged |= _read(root, local.lstrip("/"), seen)
    return merged | own


def _rules(section: object) -> list[object]:
    """The conditions under which a job or workflow runs, with `only` written as rules."""
    if not isinstance(section, dict):
        return []
    rules = [rule for rule in _as_list(section.get("rules")) if not _is_never(rule)]
    only = section.get("only")
    if "merge_requests" in _as_list(only.get("refs") if isinstance(only, dict) else only):
        rules.append({"if": "$CI_MERGE_REQUEST_IID"})
    elif isinstance(only, dict) and "refs" not in only:
        rules.append({})
    return rules + [rule for merged in _as_list(section.get("<<")) for rule in _rules(merged)]


def _follows_workflow(job: Section) -> bool:
    """Whether the job runs in the merge request pipelines that the workflow allows."""
    return any(map(_names_requests, _rules(job))) or not job.keys() & {"rules", "only", "except", "extends", "<<"}


def _is_never(rule: object) -> bool:
    return isinstance(rule, dict) and rule.get("when") == "never"


def _names_requests(rule: object) -> bool:
    return bool(NAMES_REQUESTS.search(_condition(rule)))


def _excludes_requests(rule: object) -> bool:
    return all(NEEDS_BRANCH_OR_TAG.search(choice.strip()) for choice in _condition(rule).split("||"))


def _condition(rule: object) -> str:
    return str(rule.get("if", "")) if isinstance(rule, dict) else ""


def _as_list(value: object) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value] if value else []
