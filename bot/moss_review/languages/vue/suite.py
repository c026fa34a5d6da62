"""Its tests run as JavaScript's do."""

from moss_review.languages.javascript.suite import TESTING

__all__ = ["TESTING"]
