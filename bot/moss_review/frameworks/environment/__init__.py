"""The environment variables that scripts read."""

from moss_review.frameworks.framework import Usage

USAGE = Usage("javascript", files=("*/.env", "*/.env.*"))
