"""One repository on GitHub, through PyGithub."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec
from github import Auth, Github, GithubException, RateLimitExceededException
from github.Requester import HTTPRequestsConnectionClass, HTTPSRequestsConnectionClass, Requester
from requests.utils import parse_header_links

from moss_review.hosts.failures import TIMEOUT, HostError, failure, rate_limit_wait
from moss_review.hosts.tls import SystemTrust

T = TypeVar("T")


class Connection(HTTPSRequestsConnectionClass):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.session.mount("https://", SystemTrust())


class GitHubClient:
    host = "GitHub"

    def __init__(self, repository: str, token: str) -> None:
        self.repository = repository
        self._token = token
        # PyGithub offers no other way to reach its session.
        Requester.injectConnectionClasses(HTTPRequestsConnectionClass, Connection)
        self._requester = Github(
            auth=Auth.Token(token) if token else None,
            base_url=(os.getenv("GITHUB_API_URL") or "https://api.github.com").rstrip("/"),
            timeout=TIMEOUT,
            retry=None,
            # A run makes too few writes to need pacing.
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester
        self._graphql_url = os.getenv("GITHUB_GRAPHQL_URL") or self._requester.graphql_url

    def get(self, path: str, reply: type[T], **parameters: object) -> T:
        with self._translated():
            _, data = self._requester.requestJsonAndCheck("GET", self._url(path), parameters)
            return msgspec.convert(data, reply)

    def get_all(self, path: str, item: type[T], **parameters: object) -> list[T]:
        items: list[T] = []
        url: str | None = self._url(path)
        query: dict[str, object] = {"per_page": 100, **parameters}
        with self._translated():
            while url:
                headers, page = self._requester.requestJsonAndCheck("GET", url, query)
                items += [msgspec.convert(entry, item) for entry in page]
                links = parse_header_links(headers.get("link", ""))
                url, query = next((link["url"] for link in links if link.get("rel") == "next"), None), {}
        return items

    def send(self, verb: str, path: str, content: Mapping[str, object] | None = None) -> None:
        with self._translated():
            self._requester.requestJsonAndCheck(verb, self._url(path), input=content)

    def graphql(self, query: str, reply: type[T], **variables: object) -> T:
        with self._translated():
            content = {"query": query, "variables": variables}
            headers, answer = self._requester.requestJsonAndCheck("POST", self._graphql_url, input=content)
            if errors := answer.get("errors"):
                status = {"FORBIDDEN": 403, "NOT_FOUND": 404, "RATE_LIMITED": 429}.get(errors[0].get("type"), 400)
                raise GithubException(status, errors[0], headers)
            return msgspec.convert(answer["data"], reply)

    def _url(self, path: str) -> str:
        return f"/repos/{self.repository}/{path}"

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except GithubException as error:
            raise self._refusal(error) from None
        except Exception as error:
            # Besides network errors, PyGithub meets an odd reply with assertions and plain RuntimeErrors.
            raise failure(self.host, self._token, error) from None

    def _refusal(self, error: GithubException) -> HostError:
        headers = error.headers or {}
        reason = _reason(error.data)
        limited = (
            error.status == 429
            or (error.status == 422 and "submitted too quickly" in reason)
            or isinstance(error, RateLimitExceededException)
            or (error.status == 403 and ("retry-after" in headers or headers.get("x-ratelimit-remaining") == "0"))
        )
        wait = rate_limit_wait(headers) if limited else None
        return failure(self.host, self._token, reason, error.status, wait)


def _reason(reply: object) -> str:
    """The message may say only "Validation Failed", and leave the cause to a list of errors."""
    if not isinstance(reply, dict):
        return "no reason given"
    parts = [reply.get("message")]
    if isinstance(errors := reply.get("errors"), list):
        parts += [error.get("message", error) if isinstance(error, dict) else error for error in errors]
    return ": ".join(str(part) for part in parts if part) or "no reason given"
