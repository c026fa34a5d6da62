"""Asks an OpenAI-compatible endpoint for one chat completion."""

import os
from collections.abc import Mapping
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Annotated
from urllib.parse import urlsplit

import msgspec
import requests
from msgspec import Meta, Struct

from moss_review.model.errors import ReviewError
from moss_review.model.language_model import NoAnswerError
from moss_review.model.prose import code, counted

PREFIX = "MOSS_REVIEW_LLM_"
DEFAULT_TOKENS = 8000
FEWEST_TOKENS = 1000
DEFAULT_SECONDS = 120
REPLY_TOKENS = 2000
LARGEST_REPLY = 1 << 20
OPTIONS = ("response_format", "json_schema", "max_tokens", "temperature")


class _Message(Struct):
    content: str


class _Choice(Struct):
    message: _Message


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]


class Endpoint:
    def __init__(self, url: str, name: str, key: str, tokens: int, seconds: int) -> None:
        self.name, self.tokens = name, tokens
        self._url, self._key, self._seconds = url, key, seconds

    def ask(self, instructions: str, material: str, schema: Mapping[str, object]) -> str:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
        plain = {"model": self.name, "messages": messages}
        shape = {"type": "json_schema", "json_schema": {"name": "review", "strict": True, "schema": schema}}
        status, body = self._post({**plain, "response_format": shape, "temperature": 0, "max_tokens": REPLY_TOKENS})
        # Endpoints differ in which options they know, and one that refuses an option names it.
        if status in (400, 422) and any(option.encode() in body for option in OPTIONS):
            status, body = self._post(plain)
        if status != 200:
            said = self._without_key(body.decode(errors="replace")).strip()
            raise NoAnswerError(
                f"the endpoint answered with status {status}" + (f": {code(said, 200)}" if said else "")
            )
        try:
            return self._without_key(msgspec.json.decode(body, type=_Completion).choices[0].message.content)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise NoAnswerError("the endpoint's answer is not a chat completion") from None

    def _without_key(self, text: str) -> str:
        # Local servers take any key, and a short one such as "x" is a piece of many words.
        return text.replace(self._key, "***") if len(self._key) >= 8 else text

    def _post(self, request: Mapping[str, object]) -> tuple[int, bytes]:
        """The library's timeout starts afresh with every byte, so a thread keeps the one for the whole exchange."""
        answers = SimpleQueue[tuple[int, bytes] | Exception]()

        def exchange() -> None:
            try:
                answers.put(self._exchange(request))
            except Exception as error:
                answers.put(error)

        Thread(target=exchange, daemon=True).start()
        try:
            answer = answers.get(timeout=self._seconds)
        except Empty:
            waited = counted(self._seconds, "second")
            raise NoAnswerError(f"no answer came in {waited} (`{PREFIX}SECONDS` sets the timeout)") from None
        if isinstance(answer, Exception):
            # The error's text would hold the address, which may hold a credential.
            raise NoAnswerError(f"the request to `{PREFIX}URL` failed ({type(answer).__name__})")
        return answer

    def _exchange(self, request: Mapping[str, object]) -> tuple[int, bytes]:
        with requests.post(
            self._url,
            json=request,
            auth=self._sign if self._key else None,
            timeout=self._seconds + 1,
            allow_redirects=False,
            stream=True,
        ) as response:
            body = b""
            for chunk in response.iter_content(1 << 16):
                if len(body := body + chunk) > LARGEST_REPLY:
                    break
            return response.status_code, body

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """Given as a plain header, the key would lose to an entry in `.netrc`."""
        request.headers["Authorization"] = f"Bearer {self._key}"
        return request


def model_from_environment() -> Endpoint:
    url, name, key = (os.environ.get(PREFIX + part, "").strip() for part in ("URL", "MODEL", "KEY"))
    if missing := [f"`{PREFIX}{part}`" for part, value in (("URL", url), ("MODEL", name)) if not value]:
        raise ReviewError(
            f"`--llm` has no default endpoint or model. Set {' and '.join(missing)}; "
            "for Ollama, the URL is `http://localhost:11434/v1`."
        )
    tokens, seconds = _number("TOKENS", DEFAULT_TOKENS, FEWEST_TOKENS), _number("SECONDS", DEFAULT_SECONDS, 1)
    return Endpoint(completions_url(url), name, key, tokens, seconds)


def completions_url(given: str) -> str:
    """Takes a bare host, the base of the API, or the whole address."""
    try:
        parts = urlsplit(given)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ReviewError(f"`{PREFIX}URL` is not a web address. Write it like `http://localhost:11434/v1`.")
    base = parts.path.rstrip("/") or "/v1"
    return parts._replace(path=base.removesuffix("/chat/completions") + "/chat/completions").geturl()


def _number(part: str, default: int, least: int) -> int:
    given = os.environ.get(PREFIX + part, "").strip() or str(default)
    if not given.isdecimal() or len(given) > 8 or int(given) < least:
        raise ReviewError(f"`{PREFIX}{part}` is {code(given)}. Set it to a whole number, {least} or more.")
    return int(given)
