"""What a worker finds by its name."""

from moss_review.frameworks.framework import Framework


class CeleryConventions(Framework):
    entry_points = ("*::celery",)


FRAMEWORK = CeleryConventions
