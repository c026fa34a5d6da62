"""What holds in any Python repository: the standard library, small libraries and shared conventions."""

from moss_review.frameworks.framework import Usage

USAGE = Usage("python")
