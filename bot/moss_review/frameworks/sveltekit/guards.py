"""Where SvelteKit runs code before many requests."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.guards import Guarding


class SvelteKitGuards(Framework):
    guarding = Guarding(
        hook_files=("*/hooks.server.[jt]s", "*/+layout.server.[jt]s"),
    )


FRAMEWORK = SvelteKitGuards
