"""C."""

from moss_review.languages.c.hooks import C

LANGUAGE = C()
