"""Turns a patch into two trees: `reader` parses it, `paths` and `base` place it, and git applies it."""

from moss_review.git.patch.base import apply_patch
from moss_review.git.patch.reader import LARGEST_PATCH

__all__ = ["LARGEST_PATCH", "apply_patch"]
