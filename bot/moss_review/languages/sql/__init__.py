"""SQL."""

from moss_review.languages.sql.hooks import Sql

LANGUAGE = Sql()
