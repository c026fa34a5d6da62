"""Asks an OpenAI-compatible endpoint for one chat completion."""

import os
import time
from collections.abc import Mapping
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Annotated
from urllib.parse import urlsplit

import msgspec
import requests
from msgspec import Meta, Struct

from moss_review.model.errors import ReviewError
from moss_review.model.language_model import ModelReply, NoAnswerError
from moss_review.model.prose import code, counted

PREFIX = "MOSS_REVIEW_LLM_"
DEFAULT_TOKENS = 3000
"""With the reply this fits Ollama's default context of 4,096, past which it drops text without a word."""
FEWEST_TOKENS = 1000
DEFAULT_SECONDS = 120
FEWEST_REPLY_TOKENS = 1000
REPLY_SHARE = 4
MOST_REPLY_TOKENS = 4000
RATE_LIMIT_WAITS = (1, 4, 15)
LARGEST_REPLY = 1 << 20
OPTIONS = ("response_format", "json_schema", "max_tokens", "temperature")


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]


class _Response(Struct):
    status: int
    body: bytes
    retry_after: str


class ChatEndpoint:
    def __init__(self, url: str, name: str, key: str, tokens: int, seconds: int) -> None:
        self.name, self.tokens = name, tokens
        self._url, self._key, self._seconds = url, key, seconds

    def ask(self, instructions: str, material: str, schema: Mapping[str, object]) -> ModelReply:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
        plain = {"model": self.name, "messages": messages}
        shape = {"type": "json_schema", "json_schema": {"name": "review", "strict": True, "schema": schema}}
        most = min(max(FEWEST_REPLY_TOKENS, self.tokens // REPLY_SHARE), MOST_REPLY_TOKENS)
        status, body = self._post_patiently({**plain, "response_format": shape, "temperature": 0, "max_tokens": most})
        # Endpoints differ in which options they know, and one that refuses an option names it.
        if status in (400, 422) and any(option.encode() in body for option in OPTIONS):
            status, body = self._post_patiently(plain)
        if status != 200:
            said = self._without_key(body.decode(errors="replace")).strip()
            raise NoAnswerError(
                f"the endpoint answered with status {status}" + (f": {code(said, 200)}" if said else "")
            )
        try:
            choice = msgspec.json.decode(body, type=_Completion).choices[0]
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise NoAnswerError("the endpoint's answer is not a chat completion") from None
        return ModelReply(self._without_key(choice.message.content or ""), choice.finish_reason == "length")

    def _post_patiently(self, request: Mapping[str, object]) -> tuple[int, bytes]:
        """Waits out a rate limit, for no longer in all than one reply may take."""
        response, waited = self._post(request), 0
        for usual in RATE_LIMIT_WAITS:
            wait = int(response.retry_after) if response.retry_after.isdecimal() else usual
            waited += wait
            if response.status != 429 or waited > self._seconds:
                break
            time.sleep(wait)
            response = self._post(request)
        return response.status, response.body

    def _without_key(self, text: str) -> str:
        # Local servers take any key, and a short one such as "x" is a piece of many words.
        return text.replace(self._key, "***") if len(self._key) >= 8 else text

    def _post(self, request: Mapping[str, object]) -> _Response:
        """The library's timeout starts afresh with every byte, so a thread keeps the one for the whole exchange."""
        answers = SimpleQueue[_Response | Exception]()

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

    def _exchange(self, request: Mapping[str, object]) -> _Response:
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
            return _Response(response.status_code, body, response.headers.get("Retry-After", "")[:9])

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """Given as a plain header, the key would lose to an entry in `.netrc`."""
        request.headers["Authorization"] = f"Bearer {self._key}"
        return request


def model_from_environment() -> ChatEndpoint:
    url, name, key = (os.environ.get(PREFIX + part, "").strip() for part in ("URL", "MODEL", "KEY"))
    if missing := [f"`{PREFIX}{part}`" for part, value in (("URL", url), ("MODEL", name)) if not value]:
        raise ReviewError(
            f"`--llm` has no default endpoint or model. Set {' and '.join(missing)}; "
            "for Ollama, the URL is `http://localhost:11434/v1`."
        )
    tokens, seconds = _number("TOKENS", DEFAULT_TOKENS, FEWEST_TOKENS), _number("SECONDS", DEFAULT_SECONDS, 1)
    return ChatEndpoint(completions_url(url), name, key, tokens, seconds)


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
