"""webpack, and the tools that wrap it. Each file here is one part."""

from moss_review.frameworks.framework import Usage

USAGE = Usage("javascript", ("webpack", "@vue/cli-service", "@craco/craco", "@rspack/core", "next"))
