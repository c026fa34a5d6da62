"""How a plug-in describes its slow calls."""

from typing import Literal

from msgspec import Struct

from moss_review.frameworks.support.names import NO_NAMES, Names

Slowness = Literal["blocking", "queries"]
"""A call holds up the thread, and with it an event loop, or is one round trip to a database."""

ONE_STATEMENT = "Send one statement for all the rows, with `IN`, a join or `executemany`."


class SlowCalls(Struct, frozen=True):
    slowness: Slowness
    remedy: str
    calls: Names
    lazy: Names = NO_NAMES
    """These run when their result is gone through."""
    with_sql: tuple[str, ...] = ()
    """On a receiver of unknown type, these methods are queries when their first argument is SQL."""
