"""The aliases in `resolve.alias`."""

from moss_review.frameworks.support.configuration import Configured


class ViteAliases(Configured):
    stems = ("vite.config", "vitest.config")


FRAMEWORK = ViteAliases
