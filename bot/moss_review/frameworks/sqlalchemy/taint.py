"""Where SQLAlchemy takes text as SQL."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names
from moss_review.frameworks.support.security import Hazard, Sink


class SqlAlchemyDataFlow(Framework):
    sinks = (Sink(Hazard.SQL, Names(r"(sqlalchemy|sqlmodel)(.\w+)*.text"), 0, ("text",)),)


FRAMEWORK = SqlAlchemyDataFlow
