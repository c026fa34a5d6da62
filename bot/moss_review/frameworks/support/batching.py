"""How libraries deal with many rows at once. A query's receiver is seldom typed, so most go by their last names."""

from moss_review.frameworks.support.names import Names

BATCHERS = Names(
    "itertools.batched",
    "more_itertools.(i?chunked(_even)?|batched|sliced|grouper|divide|distribute)",
    "(toolz|cytoolz)(.itertoolz)?.partition(_all)?",
    "boltons.iterutils.chunked(_iter)?",
    r"django.core.paginator.Paginator()(.page_range)?",
    r"boto3\S*.paginate",
)
"""Their items are batches."""
PAGING = ("offset", "skip", "paginate")
MANY_ROWS = ("in_", "in_bulk", "ain_bulk")
"""The methods that take many keys, in SQLAlchemy and Django."""
MANY_ROWS_SUFFIX = "__in"
"""Ends such a keyword in Django."""
MANY_ROWS_KEYS = ("$in",)
"""The same in a MongoDB filter."""
MANAGERS = ("objects", "query")
"""The members of a model class that stand for its rows."""
