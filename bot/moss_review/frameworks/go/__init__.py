"""What holds in any Go repository: the standard library."""

from moss_review.frameworks.framework import Usage

USAGE = Usage("go")
