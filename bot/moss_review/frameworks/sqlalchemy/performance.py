"""The calls that send a query."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names
from moss_review.frameworks.support.performance import SlowCalls

LIBRARY = "(flask_sqlalchemy|sqlalchemy|sqlmodel)"


class SqlAlchemyPerformance(Framework):
    slow_calls = (
        SlowCalls(
            "queries",
            "Fetch the rows once before the loop, with `in_` or a join.",
            Names(
                rf"{LIBRARY}.\S*.query(())?(.\w+())*.(get|get_or_404|first|one|one_or_none|all|count|scalar)",
                rf"{LIBRARY}.\S*([Ss]ession\w*|[Cc]onnect\w*|begin)(())*.(get|execute|exec|scalar|scalars)",
            ),
        ),
    )


FRAMEWORK = SqlAlchemyPerformance
