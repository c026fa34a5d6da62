"""Django and Jinja templates, whoever renders them. `links.py` is the part, and `reading/` does its work."""

from moss_review.frameworks.framework import Usage

USAGE = Usage(
    "python",
    ("django", "flask", "quart", "jinja2", "fastapi", "starlette", "aiohttp_jinja2"),
    files=("*templates/*", "*/jinja2/*", "*.html", "*.jinja", "*.jinja2", "*.j2"),
)
