"""The calls that end the program, or always throw."""

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names


class JavaScriptExits(Framework):
    never_return = Names("(node:)?process.(exit|abort)", "Deno.exit", "(node:)?assert(/strict)?.fail")


FRAMEWORK = JavaScriptExits
