"""What posting needs of a pull or merge request, whichever host keeps it."""

import re
from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

# Renovate and its like often run under an ordinary account.
BOT_NAME = re.compile(r"[-_]bot(_\w+|\d*)$|^(renovate|dependabot)$", re.IGNORECASE)


class Status(Struct, frozen=True):
    """The request as it is now, which may be later than the job's event."""

    head: str
    draft: bool


class Comment(Struct, frozen=True):
    id: int
    body: str


class Thread(Struct, frozen=True):
    """An inline discussion, with the comment that opened it."""

    id: str
    comment: Comment
    path: str
    resolved: bool
    resolved_by: str
    answered: bool
    """Whether somebody else has replied."""
    resolved_by_push: bool = False
    """Whether the host resolved it because its line changed, which is nobody's decision."""


class Anchor(Struct, frozen=True):
    """Where an inline comment goes: on an added line, about the lines from `first` to `last`."""

    path: str
    old_path: str
    line: int
    first: int
    last: int


class Inline(Struct, frozen=True):
    anchor: Anchor
    body: str


class Conversation(Protocol):
    """Each method tries once and raises `HostError`. Listings hold only what this token wrote."""

    size_limit: int

    def status(self) -> Status: ...

    def author_is_bot(self) -> bool: ...

    def is_maintainer(self, resolver: str) -> bool:
        """Whether this user, who resolved a thread, may push to the repository. Empty if unknown."""

    def comments(self) -> list[Comment]:
        """Oldest first."""

    def create_comment(self, body: str) -> None: ...

    def edit_comment(self, comment: Comment, body: str) -> None: ...

    def delete_comment(self, comment: Comment) -> None: ...

    def threads(self) -> list[Thread]: ...

    def suggestion_tag(self, anchor: Anchor) -> str | None:
        """The tag of a fence whose content replaces the anchor's lines, if the host has one."""

    def open_together(self, head: str, inlines: Sequence[Inline]) -> bool:
        """Opens all the threads or none. False if the host has no such request."""

    def open_thread(self, head: str, inline: Inline) -> None: ...

    def edit_thread(self, thread: Thread, body: str) -> None: ...

    def set_resolved(self, thread: Thread, resolved: bool) -> None: ...
