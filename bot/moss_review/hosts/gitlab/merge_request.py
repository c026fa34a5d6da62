"""The notes and discussions of one merge request, through python-gitlab."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TypeVar

import msgspec
import requests
from gitlab import Gitlab, GitlabError
from msgspec import Struct

from moss_review.hosts.conversation import Anchor, Comment, Inline, Status, Thread
from moss_review.hosts.failures import TIMEOUT, HostError, failure, rate_limit_wait

T = TypeVar("T")

DEVELOPER = 30
# Renovate and its like often run under an ordinary account.
BOT_NAME = re.compile(r"[-_]bot(_\w+|\d*)$|^(renovate|dependabot)$", re.IGNORECASE)


class User(Struct):
    id: int
    username: str = ""
    bot: bool = False


class Details(Struct):
    sha: str
    author: User
    draft: bool = False
    source_project_id: int | None = None
    target_project_id: int | None = None


class Member(Struct):
    access_level: int


class Position(Struct):
    new_path: str | None = None


class Note(Struct):
    id: int
    body: str
    author: User
    system: bool = False
    position: Position | None = None
    resolved: bool | None = None
    resolved_by: User | None = None


class Discussion(Struct):
    id: str
    notes: list[Note]


class Version(Struct):
    base_commit_sha: str
    start_commit_sha: str
    head_commit_sha: str


class MergeRequest:
    # GitLab takes a million characters, but nobody reads them.
    size_limit = 65_536

    def __init__(self, server: str, token: str, project: str, number: str) -> None:
        self._token = token
        self._project = f"/projects/{project}"
        self._path = f"{self._project}/merge_requests/{number}"
        self._versions: dict[str, Version] = {}
        self._api = Gitlab(
            server,
            private_token=token,
            timeout=TIMEOUT,
            keep_base_url=True,
            ssl_verify=os.getenv("CI_SERVER_TLS_CA_FILE") or True,
        )
        self._api.session.hooks["response"].append(self._screen)

    def status(self) -> Status:
        details = self._get(self._path, Details)
        return Status(details.sha, details.draft)

    def author_is_bot(self) -> bool:
        author = self._get(self._path, Details).author
        return author.bot or bool(BOT_NAME.search(author.username)) or self._get(f"/users/{author.id}", User).bot

    def is_maintainer(self, resolver: str) -> bool:
        # Only developers, and the author, are able to resolve a thread.
        details = self._get(self._path, Details)
        if details.source_project_id == details.target_project_id:
            return True
        if str(details.author.id) != resolver:
            return bool(resolver)
        return self._get(f"{self._project}/members/all/{resolver}", Member).access_level >= DEVELOPER

    def comments(self) -> list[Comment]:
        own = [note for note in self._get_all("notes", Note) if self._is_own(note)]
        return [Comment(note.id, note.body) for note in sorted(own, key=lambda note: note.id)]

    def create_comment(self, body: str) -> None:
        self._send("post", "notes", body=body)

    def edit_comment(self, comment: Comment, body: str) -> None:
        self._send("put", f"notes/{comment.id}", body=body)

    def delete_comment(self, comment: Comment) -> None:
        self._send("delete", f"notes/{comment.id}")

    def threads(self) -> list[Thread]:
        return [
            Thread(
                id=discussion.id,
                comment=Comment(opening.id, opening.body),
                path=(opening.position and opening.position.new_path) or "",
                resolved=bool(opening.resolved),
                resolved_by=str(opening.resolved_by.id) if opening.resolved_by else "",
                # The note that marks a thread as outdated bears the name of whoever pushed.
                answered=any(not note.system and not self._is_own(note) for note in discussion.notes),
            )
            for discussion in self._get_all("discussions", Discussion)
            for opening in discussion.notes[:1]
            if self._is_own(opening)
        ]

    def suggestion_tag(self, anchor: Anchor) -> str:
        return f"suggestion:-{anchor.line - anchor.first}+{anchor.last - anchor.line}"

    def open_together(self, head: str, inlines: Sequence[Inline]) -> bool:
        # Publishing drafts in bulk would publish the account's other drafts too, and hide failures.
        return False

    def open_thread(self, head: str, inline: Inline) -> None:
        version = self._version(head)
        position = {
            "position_type": "text",
            "base_sha": version.base_commit_sha,
            "start_sha": version.start_commit_sha,
            "head_sha": head,
            "old_path": inline.anchor.old_path,
            "new_path": inline.anchor.path,
            "new_line": inline.anchor.line,
        }
        self._send("post", "discussions", body=inline.body, position=position)

    def edit_thread(self, thread: Thread, body: str) -> None:
        self._send("put", f"discussions/{thread.id}/notes/{thread.comment.id}", body=body)

    def set_resolved(self, thread: Thread, resolved: bool) -> None:
        self._send("put", f"discussions/{thread.id}", resolved=resolved)

    @cached_property
    def _user(self) -> User:
        return self._get("/user", User)

    def _is_own(self, note: Note) -> bool:
        return not note.system and note.author.id == self._user.id

    def _version(self, head: str) -> Version:
        """GitLab accepts the commits of another version, and then shows the comment in the wrong place."""
        if head not in self._versions:
            oldest_first = reversed(self._get_all("versions", Version))
            self._versions = {version.head_commit_sha: version for version in oldest_first}
        if head not in self._versions:
            raise HostError(f"GitLab has not yet prepared the diff of commit {head[:12]}.")
        return self._versions[head]

    def _get(self, path: str, reply: type[T]) -> T:
        with self._translated():
            return msgspec.convert(self._api.http_get(path), reply)

    def _get_all(self, path: str, item: type[T]) -> list[T]:
        with self._translated():
            entries = self._api.http_list(f"{self._path}/{path}", iterator=True, per_page=100)
            return [msgspec.convert(entry, item) for entry in entries]

    def _send(self, verb: str, path: str, **content: object) -> None:
        with self._translated():
            self._api.http_request(verb, f"{self._path}/{path}", post_data=content or None)

    def _screen(self, response: requests.Response, **_: object) -> None:
        """Stops python-gitlab from sleeping without limit, and requests from taking the token elsewhere."""
        if response.status_code == 429:
            raise failure("GitLab", self._token, "too many requests", 429, rate_limit_wait(response.headers))
        if response.is_redirect:
            raise failure("GitLab", self._token, "a redirect; check CI_API_V4_URL", response.status_code)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except GitlabError as error:
            raise failure("GitLab", self._token, error.error_message, error.response_code or 0) from None
        except HostError:
            raise
        except Exception as error:
            # Besides network errors, a reply of the wrong shape can make python-gitlab raise anything.
            raise failure("GitLab", self._token, error) from None
