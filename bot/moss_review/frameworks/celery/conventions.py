"""What a worker finds by its name."""

from moss_review.frameworks.framework import Framework


class Conventions(Framework):
    entry_points = ("*::celery",)


FRAMEWORK = Conventions
