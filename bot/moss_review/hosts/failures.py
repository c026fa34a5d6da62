"""Failed requests, and when to try again.

The libraries' own retries are off: they resend a POST that may have succeeded, and can sleep for an hour.
"""

import time
from collections.abc import Callable, Mapping
from typing import TypeVar

from moss_review.model.errors import ReviewError

T = TypeVar("T")

TIMEOUT = 30
ATTEMPTS = 4
LONGEST_WAIT = 130
"""Seconds of waiting that one step may add up to."""
UNSTATED_WAIT = 60


class HostError(ReviewError):
    """`status` is 0 where no usable answer came. `wait` is set where a rate limit was met."""

    def __init__(self, message: str, status: int = 0, wait: float | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.wait = wait

    @property
    def is_passing(self) -> bool:
        return self.wait is not None or self.status == 0 or self.status >= 500

    @property
    def is_denial(self) -> bool:
        return self.status in (401, 403, 404) and not self.is_passing

    @property
    def is_bad_request(self) -> bool:
        return self.status in (400, 422) and not self.is_passing


def failure(host: str, token: str, detail: object, status: int = 0, wait: float | None = None) -> HostError:
    if isinstance(detail, BaseException):
        detail = _first_cause(detail)
    # Proxies echo request headers, and so do the errors of HTTP libraries.
    text = str(detail).replace(token, "***") if token else str(detail)
    what = f"{host} answered {status}" if status else f"{host} gave no usable answer"
    return HostError(f"{what} ({' '.join(text.split())[:400]}).", status, wait)


def _first_cause(error: BaseException) -> str:
    """HTTP libraries wrap the reason, such as a refused certificate, in so many layers that it would be cut off."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return str(error) or type(error).__name__


def rate_limit_wait(headers: Mapping[str, str]) -> float:
    lower = {name.lower().removeprefix("x-"): value for name, value in headers.items()}
    if (delay := lower.get("retry-after", "")).isdecimal():
        return int(delay)
    if (reset := lower.get("ratelimit-reset", "")).isdecimal() and lower.get("ratelimit-remaining") == "0":
        return max(0, int(reset) - time.time()) + 1
    return UNSTATED_WAIT


def patiently(step: Callable[[], T]) -> T:
    """Repeats a step while its failure may pass. A step that creates something must first look for it."""
    waited = 0.0
    for attempt in range(ATTEMPTS - 1):
        try:
            return step()
        except HostError as error:
            wait = 2**attempt if error.wait is None else error.wait
            waited += wait
            if not error.is_passing or waited > LONGEST_WAIT:
                raise
        time.sleep(wait)
    return step()
