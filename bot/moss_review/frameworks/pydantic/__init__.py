"""pydantic, its settings and SQLModel. Each file here is one part."""

from moss_review.frameworks.framework import Usage

USAGE = Usage("python", ("pydantic", "pydantic_settings", "sqlmodel"))
