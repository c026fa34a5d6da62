"""The comments and review threads of one pull request."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from urllib.parse import quote

from moss_review.hosts.conversation import Anchor, Comment, Inline, Status, Thread
from moss_review.hosts.github.client import GitHubClient
from moss_review.hosts.github.payloads import Permission, Posted, Pull, ReviewThread, ThreadsReply, Viewer
from moss_review.model.prose import counted

VIEWER = "query { viewer { login } }"
THREADS = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved resolvedBy { login } comments(first: 1) { nodes { body viewerDidAuthor } } }
      }
    }
  }
}"""
RESOLVE = "mutation($threadId: ID!) { resolveReviewThread(input: {threadId: $threadId}) { thread { id } } }"
UNRESOLVE = RESOLVE.replace("resolveReviewThread", "unresolveReviewThread")


class PullRequest:
    size_limit = 65_536

    def __init__(self, client: GitHubClient, number: int) -> None:
        self._client = client
        self._number = number

    def status(self) -> Status:
        pull = self._read_pull()
        return Status(pull.head.sha, pull.draft)

    def author_is_bot(self) -> bool:
        author = self._read_pull().user
        return author is not None and author.type == "Bot"

    def is_maintainer(self, resolver: str) -> bool:
        # Only those who can push, and the author, are able to resolve a thread.
        pull = self._read_pull()
        if pull.head.repo == pull.base.repo:
            return True
        if not resolver or (pull.user and pull.user.login != resolver):
            return bool(resolver)
        granted = self._client.get(f"collaborators/{quote(resolver)}/permission", Permission)
        return granted.permission in ("admin", "write")

    def comments(self) -> list[Comment]:
        listed = self._client.get_all(f"issues/{self._number}/comments", Posted)
        return [Comment(posted.id, posted.body) for posted in listed if self._is_own(posted)]

    def create_comment(self, body: str) -> None:
        self._client.send("POST", f"issues/{self._number}/comments", {"body": body})

    def edit_comment(self, comment: Comment, body: str) -> None:
        self._client.send("PATCH", f"issues/comments/{comment.id}", {"body": body})

    def delete_comment(self, comment: Comment) -> None:
        self._client.send("DELETE", f"issues/comments/{comment.id}")

    def threads(self) -> list[Thread]:
        listed = self._client.get_all(f"pulls/{self._number}/comments", Posted)
        openings = [posted for posted in listed if self._is_own(posted) and not posted.in_reply_to_id]
        if not openings:
            return []
        answered = {posted.in_reply_to_id for posted in listed if not self._is_own(posted)}
        # Only GraphQL knows threads. Its id fields vary by server version, and a marked body is as unique.
        by_body = {
            opening.body: node
            for node in self._review_threads()
            for opening in node.comments.nodes[:1]
            if opening.viewer_did_author
        }
        return [_thread(posted, by_body.get(posted.body), posted.id in answered) for posted in openings]

    def suggestion_tag(self, anchor: Anchor) -> str | None:
        return "suggestion"

    def open_together(self, head: str, inlines: Sequence[Inline]) -> bool:
        comments = [{"body": inline.body, **self._position(inline.anchor)} for inline in inlines]
        body = f"moss-review: {counted(len(inlines), 'new finding')} on changed lines."
        review = {"commit_id": head, "event": "COMMENT", "body": body, "comments": comments}
        self._client.send("POST", f"pulls/{self._number}/reviews", review)
        return True

    def open_thread(self, head: str, inline: Inline) -> None:
        comment = {"commit_id": head, "body": inline.body, **self._position(inline.anchor)}
        self._client.send("POST", f"pulls/{self._number}/comments", comment)

    def edit_thread(self, thread: Thread, body: str) -> None:
        self._client.send("PATCH", f"pulls/comments/{thread.comment.id}", {"body": body})

    def set_resolved(self, thread: Thread, resolved: bool) -> None:
        self._client.graphql(RESOLVE if resolved else UNRESOLVE, object, threadId=thread.id)

    def _position(self, anchor: Anchor) -> dict[str, object]:
        start = {"start_line": anchor.first, "start_side": "RIGHT"} if anchor.first < anchor.last else {}
        return {"path": anchor.path, "line": anchor.last, "side": "RIGHT", **start}

    @cached_property
    def _login(self) -> str:
        # `GET /user` is closed to the Actions token.
        return self._client.graphql(VIEWER, Viewer).viewer.login

    def _is_own(self, posted: Posted) -> bool:
        return posted.user is not None and posted.user.login == self._login

    def _read_pull(self) -> Pull:
        return self._client.get(f"pulls/{self._number}", Pull)

    def _review_threads(self) -> Iterator[ReviewThread]:
        owner, _, name = self._client.repository.partition("/")
        after = None
        while True:
            reply = self._client.graphql(
                THREADS, ThreadsReply, owner=owner, name=name, number=self._number, after=after
            )
            page = reply.repository.pull_request.review_threads
            yield from page.nodes
            if not page.page_info.has_next_page:
                return
            after = page.page_info.end_cursor


def _thread(opening: Posted, node: ReviewThread | None, answered: bool) -> Thread:
    """A comment that was posted a moment ago may have no thread yet."""
    return Thread(
        id=node.id if node else "",
        comment=Comment(opening.id, opening.body),
        path=opening.path,
        resolved=bool(node and node.is_resolved),
        resolved_by=node.resolved_by.login if node and node.resolved_by else "",
        answered=answered,
    )
