"""Java."""

from moss_review.languages.java.hooks import Java

LANGUAGE = Java()
