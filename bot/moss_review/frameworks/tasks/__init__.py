"""Task queues: Celery, RQ, huey, dramatiq, Django's tasks, Django Q, and Starlette's background tasks.

They differ only in data, which is in `_libraries.py`.
"""

from moss_review.frameworks.framework import Usage

USAGE = Usage(
    "python",
    (
        "celery",
        "rq",
        "django_rq",
        "huey",
        "dramatiq",
        "django_q",
        "django_tasks",
        "django.tasks",
        "fastapi",
        "starlette",
    ),
)
