"""One repository on Gitea, whose API is near enough to GitHub's for the same library."""

from itertools import count
from typing import TypeVar

import msgspec

from moss_review.hosts.github.client import GitHubClient
from moss_review.hosts.github.payloads import User

T = TypeVar("T")


class GiteaClient(GitHubClient):
    host = "Gitea"

    def own_account(self) -> User:
        with self._translated():
            return msgspec.convert(self._requester.requestJsonAndCheck("GET", "/user")[1], User)

    def get_all(self, path: str, item: type[T], **parameters: object) -> list[T]:
        """Some lists come whole, whatever page is asked for, and have no links. The total says when to stop."""
        items: list[T] = []
        with self._translated():
            for number in count(1):
                query = {"page": number, "limit": 50, **parameters}
                headers, page = self._requester.requestJsonAndCheck("GET", self._url(path), query)
                items += [msgspec.convert(entry, item) for entry in page or []]
                if not page or len(items) >= int(headers.get("x-total-count", 0)):
                    break
        return items
