"""Vite, and the tools that share its configuration. Each file here is one part."""

from moss_review.frameworks.framework import Usage

USAGE = Usage("javascript", ("vite", "vitest", "unplugin-auto-import"))
