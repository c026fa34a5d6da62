"""The calls that end a request by throwing, as they do since version 2."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names


class SvelteKitExits(Framework):
    never_return = Names("@sveltejs/kit.(error|redirect)")


FRAMEWORK = SvelteKitExits
