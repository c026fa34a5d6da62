"""What Python's packaging tools read from a manifest."""

from moss_review.frameworks.framework import Usage

USAGE = Usage("python", files=("*/pyproject.toml", "*/setup.cfg"))
