"""How each library marks a task, and how it is given the task's arguments."""

from msgspec import Struct

from moss_review.frameworks.support.names import Names


class Sending(Struct, frozen=True):
    """The arguments follow one by one, as in `delay(1, b=2)`, unless they are packed: `apply_async((1,), {"b": 2})`."""

    is_packed: bool = False
    options: frozenset[str] = frozenset()
    """The keywords that the queue keeps for itself."""
    is_partial: bool = False
    """Whether more arguments may be added later, as in a chain."""


class Marker(Struct, frozen=True):
    """A decorator that makes a task of a function."""

    decorators: Names
    methods: dict[str, Sending]
    """The empty name stands for a call of the task itself."""
    binds: str = ""
    """The option under which the library passes the first argument itself."""
    unchecked: tuple[str, ...] = ()
    """The options under which we cannot tell what it passes."""


class Queue(Struct, frozen=True):
    """A function that is handed the task, or its dotted path."""

    callees: Names
    sending: Sending
    position: int = 0


INLINE, PACKED = Sending(), Sending(is_packed=True)
CELERY = Marker(
    Names("celery.(app.)?shared_task", r"celery.((app.)?Celery()|current_app).task"),
    {
        **dict.fromkeys(("", "run", "delay", "delay_on_commit"), INLINE),
        **dict.fromkeys(("apply", "apply_async", "apply_async_on_commit"), PACKED),
        "si": INLINE,
        "s": Sending(is_partial=True),
        **dict.fromkeys(("signature", "subtask"), Sending(is_packed=True, is_partial=True)),
    },
    binds="bind",
    unchecked=("typing",),
)
RQ_OPTIONS = frozenset(
    """job_timeout timeout description result_ttl ttl failure_ttl depends_on job_id at_front meta retry repeat
    on_success on_failure on_stopped pipeline unique rate_limit webhooks args kwargs""".split()
)
HUEY_OPTIONS = frozenset("eta delay retries retry_delay retry_backoff priority expires timeout id".split())
MARKERS = (
    CELERY,
    Marker(
        Names("(rq|django_rq).(decorators.)?job"),
        {"": INLINE, **dict.fromkeys(("delay", "enqueue"), Sending(options=RQ_OPTIONS - {"args", "kwargs"}))},
    ),
    Marker(
        Names(r"huey.(\w*Huey()|contrib.djhuey(.HUEY)?).(db_)?task"),
        {**dict.fromkeys(("", "s"), Sending(options=HUEY_OPTIONS)), "call_local": INLINE, "schedule": PACKED},
        unchecked=("context",),
    ),
    Marker(
        Names("dramatiq.actor"),
        {"": INLINE, "send": INLINE, "send_with_options": PACKED, "message": Sending(is_partial=True)},
        unchecked=("actor_class",),
    ),
    Marker(
        Names("(django.tasks|django_tasks).task"),
        dict.fromkeys(("enqueue", "aenqueue", "call", "acall"), INLINE),
        binds="takes_context",
    ),
)

RQ = r"(rq.(queue.)?Queue()|rq_scheduler.Scheduler()|django_rq(.queues)?(.get_(queue|scheduler)())?)"
BACKGROUND = r"(fastapi|starlette)(.background)?.BackgroundTask"
Q_OPTIONS = frozenset(
    """hook group save sync cached ack_failure iter_count iter_cached chain broker cluster timeout task_name
    q_options""".split()
)
QUEUES = {
    "enqueue": Queue(Names(f"{RQ}.enqueue"), Sending(options=RQ_OPTIONS)),
    "enqueue_at": Queue(Names(f"{RQ}.enqueue_at"), Sending(options=RQ_OPTIONS | {"queue_name"}), 1),
    "enqueue_in": Queue(Names(f"{RQ}.enqueue_in"), Sending(options=RQ_OPTIONS | {"queue_name"}), 1),
    "enqueue_call": Queue(Names(f"{RQ}.enqueue_call"), PACKED),
    "add_task": Queue(Names(f"{BACKGROUND}s().add_task"), INLINE),
    "BackgroundTask": Queue(Names(BACKGROUND), INLINE),
    "async_task": Queue(Names("django_q.tasks.async_task"), Sending(options=Q_OPTIONS)),
}
"""By the last name of the callee."""
