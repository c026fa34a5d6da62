"""Where a pull request on Gitea differs from one on GitHub.

There are no threads. A review holds comments, and the page groups those on one line into a conversation.
Resolving a conversation marks its first comment.
"""

from msgspec import Struct

from moss_review.hosts.conversation import BOT_NAME, Anchor, Comment, Inline, Thread
from moss_review.hosts.failures import HostError, patiently
from moss_review.hosts.gitea.client import GiteaClient
from moss_review.hosts.github.payloads import Posted, User
from moss_review.hosts.github.pull_request import PullRequest


class GiteaReview(Struct):
    id: int
    user: User | None = None


class ReviewComment(Posted):
    position: int = 0
    resolver: User | None = None


class GiteaPullRequest(PullRequest):
    def __init__(self, client: GiteaClient, number: int) -> None:
        super().__init__(client, number)
        # Asked at once: a token that cannot tell who it is would post a summary that it never finds again.
        self._login = patiently(client.own_account).login

    def author_is_bot(self) -> bool:
        author = self._read_pull().user
        return author is not None and bool(BOT_NAME.search(author.login))

    def is_maintainer(self, resolver: str) -> bool:
        # A job may not ask for anyone's permissions, but those who can be assigned are those who can write.
        return any(user.login == resolver for user in self._client.get("assignees", list[User]))

    def threads(self) -> list[Thread]:
        threads = []
        reviews = f"pulls/{self._number}/reviews"
        for review in self._client.get_all(reviews, GiteaReview):
            if review.user and review.user.login == self._login:
                comments = self._client.get_all(f"{reviews}/{review.id}/comments", ReviewComment)
                threads += [self._thread(comment, comments) for comment in comments if self._is_own(comment)]
        return threads

    def suggestion_tag(self, anchor: Anchor) -> None:
        return None

    def open_thread(self, head: str, inline: Inline) -> None:
        self.open_together(head, [inline])

    def edit_thread(self, thread: Thread, body: str) -> None:
        self.edit_comment(thread.comment, body)

    def set_resolved(self, thread: Thread, resolved: bool) -> None:
        raise HostError("Only a person can resolve a conversation on Gitea.", 403)

    def _position(self, anchor: Anchor) -> dict[str, object]:
        return {"path": anchor.path, "new_position": anchor.line}

    def _thread(self, own: ReviewComment, review: list[ReviewComment]) -> Thread:
        conversation = [one for one in review if (one.path, one.position) == (own.path, own.position)]
        resolver = next((one.resolver.login for one in conversation if one.resolver), "")
        return Thread(
            id=str(own.id),
            comment=Comment(own.id, own.body),
            path=own.path,
            resolved=bool(resolver),
            resolved_by=resolver,
            answered=not all(map(self._is_own, conversation)),
        )
