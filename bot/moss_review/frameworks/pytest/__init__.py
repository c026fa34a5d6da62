"""pytest and unittest. They run tests that import neither, so every Python repository counts as using them."""

from moss_review.frameworks.framework import Usage

USAGE = Usage("python")
