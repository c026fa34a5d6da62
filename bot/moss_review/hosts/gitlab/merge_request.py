"""The notes and discussions of one merge request."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property

from msgspec import Struct

from moss_review.hosts.conversation import BOT_NAME, Anchor, Comment, Inline, Status, Thread
from moss_review.hosts.failures import HostError
from moss_review.hosts.gitlab.client import GitLabClient

SAME_MOMENT = timedelta(seconds=5)
DEVELOPER = 30


class GitLabUser(Struct):
    id: int
    username: str = ""
    bot: bool = False


class Details(Struct):
    sha: str
    author: GitLabUser
    draft: bool = False
    source_project_id: int | None = None
    target_project_id: int | None = None


class ProjectMember(Struct):
    access_level: int


class Position(Struct):
    new_path: str | None = None


class GitLabNote(Struct):
    id: int
    body: str
    author: GitLabUser
    system: bool = False
    position: Position | None = None
    resolved: bool | None = None
    resolved_by: GitLabUser | None = None
    created_at: datetime | None = None
    resolved_at: datetime | None = None


class Discussion(Struct):
    id: str
    notes: list[GitLabNote]


class Version(Struct):
    """An old or empty version may lack its commits."""

    base_commit_sha: str | None = None
    start_commit_sha: str | None = None
    head_commit_sha: str | None = None


class MergeRequest:
    # GitLab takes a million characters, but nobody reads them.
    size_limit = 65_536

    def __init__(self, client: GitLabClient, project: str, number: str) -> None:
        self._client = client
        self._project = f"/projects/{project}"
        self._path = f"{self._project}/merge_requests/{number}"
        self._versions: dict[str | None, Version] = {}

    def status(self) -> Status:
        details = self._client.get(self._path, Details)
        return Status(details.sha, details.draft)

    def author_is_bot(self) -> bool:
        author = self._client.get(self._path, Details).author
        return (
            author.bot
            or bool(BOT_NAME.search(author.username))
            or self._client.get(f"/users/{author.id}", GitLabUser).bot
        )

    def is_maintainer(self, resolver: str) -> bool:
        # Only developers, and the author, are able to resolve a thread.
        details = self._client.get(self._path, Details)
        if details.source_project_id == details.target_project_id:
            return True
        if str(details.author.id) != resolver:
            return bool(resolver)
        return self._client.get(f"{self._project}/members/all/{resolver}", ProjectMember).access_level >= DEVELOPER

    def comments(self) -> list[Comment]:
        own = [note for note in self._client.get_all(f"{self._path}/notes", GitLabNote) if self._is_own(note)]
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
                resolved_by_push=_resolved_by_push(discussion),
            )
            for discussion in self._client.get_all(f"{self._path}/discussions", Discussion)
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
    def _user(self) -> GitLabUser:
        return self._client.get("/user", GitLabUser)

    def _is_own(self, note: GitLabNote) -> bool:
        return not note.system and note.author.id == self._user.id

    def _version(self, head: str) -> Version:
        """GitLab accepts the commits of another version, and then shows the comment in the wrong place."""
        if head not in self._versions:
            oldest_first = reversed(self._client.get_all(f"{self._path}/versions", Version))
            self._versions = {
                version.head_commit_sha: version
                for version in oldest_first
                if version.base_commit_sha and version.start_commit_sha
            }
        if head not in self._versions:
            raise HostError(f"GitLab has not yet prepared the diff of commit {head[:12]}.")
        return self._versions[head]

    def _send(self, verb: str, path: str, **content: object) -> None:
        self._client.send(verb, f"{self._path}/{path}", content)


def _resolved_by_push(discussion: Discussion) -> bool:
    """The API does not say so. But GitLab resolves in the pusher's name just as it notes that the line changed."""
    opening = discussion.notes[0]
    if not opening.resolved or opening.resolved_at is None:
        return False
    return any(
        note.system
        and note.body.startswith("changed this ")
        and note.author == opening.resolved_by
        and note.created_at is not None
        and abs(note.created_at - opening.resolved_at) <= SAME_MOMENT
        for note in discussion.notes
    )
