"""The packages that Next.js resolves by itself."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names


class NextModules(Framework):
    brings_packages = Names("server-only|client-only|styled-jsx")


FRAMEWORK = NextModules
