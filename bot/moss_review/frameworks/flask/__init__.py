"""Flask, Quart and the libraries that they are built on. Each file here is one part."""

from moss_review.frameworks.framework import Usage

USAGE = Usage("python", ("flask", "quart", "werkzeug", "markupsafe"))
