"""Strings that name a module, class or function for a framework or a server to import.

Settings and launch commands import nothing that would give their framework away, so every Python repository counts.
"""

from moss_review.frameworks.framework import Usage

USAGE = Usage(
    "python",
    files=(
        *("*/Procfile*", "*Dockerfile*", "*/Containerfile", "*/Makefile", "*/.flaskenv", "*/zappa_settings.json"),
        *("*.yml", "*.yaml", "*.toml", "*.ini", "*.cfg", "*.conf", "*.service", "*.sh"),
    ),
)
