"""What holds in any JavaScript or TypeScript repository: the runtimes."""

from moss_review.frameworks.framework import Usage

USAGE = Usage("javascript")
