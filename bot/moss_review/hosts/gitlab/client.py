"""One GitLab server, through python-gitlab."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import msgspec
import requests
from gitlab import Gitlab, GitlabError

from moss_review.hosts.failures import TIMEOUT, HostError, failure, rate_limit_wait
from moss_review.hosts.tls import SystemTrust

T = TypeVar("T")


class GitLabClient:
    def __init__(self, server: str, token: str) -> None:
        self._token = token
        self._api = Gitlab(
            server,
            private_token=token,
            timeout=TIMEOUT,
            keep_base_url=True,
            ssl_verify=os.getenv("CI_SERVER_TLS_CA_FILE") or True,
        )
        if server.startswith("https://"):
            self._api.session.mount("https://", SystemTrust())
        self._api.session.hooks["response"].append(self._screen)

    def get(self, path: str, reply: type[T]) -> T:
        with self._translated():
            return msgspec.convert(self._api.http_get(path), reply)

    def get_all(self, path: str, item: type[T], **query: object) -> list[T]:
        with self._translated():
            entries = self._api.http_list(path, query_data={"per_page": 100, **query}, iterator=True)
            return [msgspec.convert(entry, item) for entry in entries]

    def send(self, verb: str, path: str, content: dict[str, object]) -> None:
        with self._translated():
            self._api.http_request(verb, path, post_data=content or None)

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
