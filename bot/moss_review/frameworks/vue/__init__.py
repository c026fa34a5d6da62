"""Vue and its router. Each file here is one part."""

from moss_review.frameworks.framework import Usage

USAGE = Usage("javascript", ("vue",))
