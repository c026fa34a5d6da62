"""What a review needs to know of the CI job that it runs in."""

import os
from abc import ABC, abstractmethod
from typing import Literal
from urllib.parse import quote

from moss_review.git.repository import OBJECT_ID
from moss_review.hosts.checkout import Checkout
from moss_review.hosts.conversation import Conversation
from moss_review.model.errors import ReviewError

Host = Literal["github", "gitlab", "gitea", "forgejo"]


class SupersededError(ReviewError):
    """The request was closed or has moved on, so there is rightly nothing to post."""


class Job(ABC):
    host: Host
    head: str
    run: int
    """Grows with each workflow run or pipeline."""
    queued: bool
    """In a merge queue or train, where a new comment would only get in the way."""
    relayed = False
    """Whether the job posts for another, which ran the change's own workflow and cannot be trusted."""
    trusted_commit = ""
    """A commit that the change cannot have touched, where one is known without a fetch."""
    blob_url: str
    source_view = "?plain=1"
    remedy_for_denial: str

    @abstractmethod
    def base_and_target(self, checkout: Checkout) -> tuple[str, str]:
        """The merge base and the tip of the target branch, fetched along with head if they were missing."""

    @abstractmethod
    def conversation(self) -> Conversation:
        """Raises `ReviewError` if the job has no token or no request."""

    def link(self, commit: str, path: str, line: int) -> str:
        # Without this, the hosts show a rendered page, which has no line numbers.
        source = self.source_view if path.lower().endswith((".md", ".markdown", ".rst", ".adoc")) else ""
        return f"{self.blob_url}/{commit}/{quote(path)}{source}#L{line}"


def variable(name: str) -> str:
    if value := os.getenv(name, "").strip():
        return value
    raise ReviewError(f"{name} is not set. In a container, pass the CI job's variables on to it.")


def take_token(name: str) -> str:
    """Removes it from the environment, which the change's own tests may inherit."""
    token = os.environ.pop(name, "").strip()
    # No header can hold anything else, and the library's complaint would quote the token.
    return token if token.isascii() and token.isprintable() else ""


def run_number(name: str) -> int:
    value = os.getenv(name, "")
    return int(value) if value.isdecimal() else 0


def commit_id(value: str) -> str:
    if not OBJECT_ID.fullmatch(value):
        raise ReviewError("The job names a commit by something other than its full id. Check its variables.")
    return value
