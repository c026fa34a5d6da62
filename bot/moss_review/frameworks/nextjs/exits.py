"""The calls that end a request by throwing."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names


class NextExits(Framework):
    never_return = Names("next/navigation.(notFound|redirect|permanentRedirect|forbidden|unauthorized)")


FRAMEWORK = NextExits
