"""Python."""

from moss_review.languages.python.hooks import Python

LANGUAGE = Python()
