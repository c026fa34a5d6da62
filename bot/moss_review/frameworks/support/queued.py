"""A call that a queue or a signal makes later, with the arguments that its sender gave."""

from msgspec import Struct

from moss_review.model.facts import Call, ExprId
from moss_review.model.values import Function


class QueuedCall(Struct, frozen=True):
    expr: ExprId
    """What names the task."""
    function: Function
    call: Call
    """The sender's call, with only the arguments that reach the function. A spread stands for any that may follow."""
    signal: str = ""
    """Set where `call` stands at the function's registration, and holds what the signal of this name sends."""
