"""What any web front end does: it requests addresses, and has pages of its own. Each file here is one part."""

from moss_review.frameworks.framework import Usage

USAGE = Usage(
    "javascript", files=("*.html", "*.jinja", "*.jinja2", "*.j2", "*.ejs", "*.hbs", "*.njk", "*.vue", "*.svelte")
)
