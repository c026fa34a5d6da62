"""The calls that send a query."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names
from moss_review.frameworks.support.performance import ONE_STATEMENT, SlowCalls

QUERY_SET = r"django.\S*\b(objects|_default_manager|Manager())(.\w+())*"


class DjangoPerformance(Framework):
    slow_calls = (
        SlowCalls(
            "queries",
            "Fetch the rows once before the loop, with `__in`, `in_bulk` or `prefetch_related`.",
            Names(
                f"{QUERY_SET}.a?(get|first|last|count|exists|aggregate|latest|earliest)",
                "django.shortcuts.get_(object|list)_or_404",
            ),
            lazy=Names(f"{QUERY_SET}.(filter|exclude|order_by|values|values_list|all)"),
        ),
        SlowCalls("queries", ONE_STATEMENT, Names(r"django.db.connection\b\S*.execute")),
    )


FRAMEWORK = DjangoPerformance
