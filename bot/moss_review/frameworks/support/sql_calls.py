"""The methods by which Python's database drivers and ORMs take SQL.

A connection seldom has a declared type, so no qualified name picks one framework. The method, the receiver and the
text must tell together.
"""

import re

from moss_review.frameworks.support.names import Names

SQL_TEXT = (
    r"(?is)\s*\(?(select|with\s.*\sas|insert\s+(or\s+\w+\s+)?into|update\s.*\sset|delete\s+from"
    r"|(drop|create|alter)\s+table)\s"
)
QUERY_KEYWORDS = ("sql", "query", "statement", "operation", "raw_query")
"""What they call their first argument."""
CLAUSE_KEYWORDS = {"extra": ("where", "select")}
"""The methods that take parts of a statement, as Django's query sets have."""

_RUNNING = Names("execute(many|script)?|exec_driver_sql|raw")
_FETCHING = Names("fetch(row|val|_all|_one)?")
"""HTTP clients have these too, so only the text can tell."""
_DATABASE = r"(?i)sqlite|psycopg|mysql|asyncpg|django\.db|\b(cur|cursor|objects)\.\w+$"


def runs_sql(method: str, callee: str, query: str) -> bool:
    """`callee` is its qualified name, as far as that is known, and then its spelling."""
    if method in _RUNNING and re.search(_DATABASE, callee):
        return True
    return (method in _RUNNING or method in _FETCHING) and bool(re.match(SQL_TEXT, query))
