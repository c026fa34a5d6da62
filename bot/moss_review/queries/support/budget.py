"""Keeps an answer within a number of tokens, whichever format it is printed in."""

import json
from bisect import bisect_right
from collections.abc import Callable
from typing import Annotated, TypeVar

from msgspec import Meta, to_builtins

from moss_review.model.errors import ReviewError
from moss_review.queries.support.declaration import Answer

A = TypeVar("A", bound=Answer)

BYTES_PER_TOKEN = 3
"""Tokenizers differ, and give source code nearer four. Counting three keeps on the safe side."""

Positive = Annotated[int, Meta(gt=0)]
Tokens = Annotated[Positive | None, Meta(description="print no more than this many tokens")]


def printed_tokens(value: object) -> int:
    """At least as many as it takes in print, where control characters and job log commands are spelt out."""
    escaped = json.dumps(to_builtins(value), separators=(",", ":"))
    return (len(escaped) + 5 * escaped.count("##")) // BYTES_PER_TOKEN + 1


def tokens_in(answer: Answer) -> int:
    return max(printed_tokens(answer), printed_tokens(answer.text()))


def most_that_fit(build: Callable[[int], Answer], count: int, tokens: int) -> int:
    """The largest number up to `count` whose answer fits, or -1. The answer may shrink again only at `count`."""
    if tokens_in(build(count)) <= tokens:
        return count
    return bisect_right(range(count), tokens, key=lambda number: tokens_in(build(number))) - 1


def fitted(build: Callable[[int], A], count: int, tokens: int | None) -> A:
    """The answer with as many of its `count` items as fit."""
    most = count if tokens is None else most_that_fit(build, count, tokens)
    if most < 0:
        raise too_few(build(0))
    return build(most)


def too_few(smallest: Answer) -> ReviewError:
    return ReviewError(f"Even the shortest answer takes {tokens_in(smallest)} tokens. Raise `--tokens`.")
