"""Go."""

from moss_review.languages.go.hooks import Go

LANGUAGE = Go()
