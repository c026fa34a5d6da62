"""JavaScript, and all that TypeScript shares with it."""

from moss_review.languages.javascript.hooks import JavaScript

LANGUAGE = JavaScript()
