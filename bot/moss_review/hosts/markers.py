"""The hidden first line of our comments, which holds all our state. docs/hosts.md gives the format."""

import hashlib
import re
from collections.abc import Iterable
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from moss_review.model.report import Finding

VERSION = 1
MOST_IDS = 300
DEFAULT_KEY = "default"
KEY = re.compile(r"[A-Za-z0-9_./-]{1,64}")
MARKER = re.compile(rf"<!-- moss-review:(?P<kind>\w+):(?P<key>{KEY.pattern}) (?P<state>[^\n]*?) -->\s*")


class SummaryState(Struct, frozen=True):
    version: int
    head: str
    run: int
    now: list[str] | None
    """The findings at `head`, or None if they are unknown or too many."""
    before: list[str] | None
    """The same for the push before, so that a second run on one commit says what the first did."""


class ThreadState(Struct, frozen=True):
    version: int
    finding: str
    status: Literal["open", "fixed", "returned"]
    """A returned finding's thread was resolved while it was fixed, so being resolved does not dismiss it."""


State = TypeVar("State", SummaryState, ThreadState)
KINDS = {SummaryState: "summary", ThreadState: "thread"}


def finding_id(finding: Finding) -> str:
    """Short and of known characters, whatever a saved report holds as a fingerprint."""
    return hashlib.sha256(finding.fingerprint.encode()).hexdigest()[:12]


def bounded(ids: Iterable[str]) -> list[str] | None:
    distinct = sorted(set(ids))
    return distinct if len(distinct) <= MOST_IDS else None


def marked(key: str, state: State, text: str) -> str:
    marker = f"<!-- moss-review:{KINDS[type(state)]}:{key} {msgspec.json.encode(state).decode()} -->"
    return f"{marker}\n\n{text}"


def has_marker(body: str, key: str, kind: type[State]) -> bool:
    found = MARKER.match(body)
    return bool(found and (found["kind"], found["key"]) == (KINDS[kind], key))


def read_state(body: str, key: str, kind: type[State]) -> State | None:
    """None if the comment is not of this kind and key, or its state is damaged or of another version."""
    found = MARKER.match(body)
    if not found or not has_marker(body, key, kind):
        return None
    try:
        state = msgspec.json.decode(found["state"], type=kind)
    except msgspec.DecodeError:
        return None
    return state if state.version == VERSION else None


def unmarked(body: str) -> str:
    found = MARKER.match(body)
    return body[found.end() :] if found else body


def is_same_text(stored: str, body: str) -> bool:
    """Hosts drop carriage returns and trailing white space."""
    return stored.replace("\r", "").rstrip() == body.replace("\r", "").rstrip()
