from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.callers._reshaped import expects
from moss_review.checks.callers.broken_call import Fault, claim_of
from moss_review.checks.rule import extends
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.support.queued import QueuedCall
from moss_review.graph.graph import graph_of
from moss_review.model.claims import Claim
from moss_review.model.links import Certainty, Place
from moss_review.model.prose import code, listed
from moss_review.model.symbols import SourceFile
from moss_review.model.values import Function
from moss_review.resolve.arguments import call_misfit, narrowing


@extends("broken-call")
def queued_call(review: Review) -> Iterator[Claim]:
    """A task counts as called where it is sent to its queue: by `delay`, `apply_async`, `enqueue`, `add_task`, a
    beat schedule and their like. Arguments that a chain may still add are not missed.

    The receiver of a Django signal counts as called with what the signal sends.
    """
    faults = []
    for file, lines in _suspects(review).items():
        for queued in review.head.derived(Knowledge).queued_calls(file, lines):
            fault = None if lines.isdisjoint(queued.call.lines) else _fault(file, queued)
            if fault and not _was_broken(review, file, queued, fault):
                faults.append((file, queued, fault))
    # Where both ends of a signal changed, the receiver stands for all its sends.
    receivers = {fault: (file, queued) for file, queued, fault in faults if queued.signal}
    for fault, (file, queued) in receivers.items():
        yield _claim_of_receiver(file, queued, fault)
    for file, queued, fault in faults:
        if fault not in receivers:
            yield claim_of(review, file, queued.call, fault, inferred=False)


def _claim_of_receiver(file: SourceFile, queued: QueuedCall, fault: Fault) -> Claim:
    receiver, signal = queued.function.symbol, code(queued.signal)
    if fault.misfit.kind == "missing":
        said = f"requires {listed(map(code, fault.misfit.names))}, which the signal {signal} does not send"
    else:
        said = f"takes no `**kwargs`, which a receiver of {signal} needs"
    return Claim(Place.at(file, queued.call), receiver.qualified, f"{code(receiver.name)} {said}.")


def _suspects(review: Review) -> dict[SourceFile, set[int]]:
    """The lines that the change wrote, and those that name a function which takes less than it did."""
    lines = {new: set(review.added_lines(new.path)) for _, _, new in review.sources if new}
    for change in review.changes:
        old, new = change.old, change.new
        if not old or not new or not new.is_callable or not change.signature_changed:
            continue
        if new.definition.decorators or narrowing(Function(old).signature(), Function(new).signature()):
            lines.setdefault(new.file, set()).add(new.line)
            for link in graph_of(review.head).links_to(new, down_to=Certainty.LIKELY):
                lines.setdefault(link.file, set()).add(link.place.line)
    return lines


def _fault(file: SourceFile, queued: QueuedCall) -> Fault | None:
    call, function = queued.call, queued.function
    if (
        function.wrapped
        or file.is_damaged(call.line, call.end_line)
        or expects(file, queued.expr, frozenset({"TypeError"}))
    ):
        return None
    misfit = call_misfit(function.signature(), call)
    return Fault(function.signature(), misfit) if misfit else None


def _was_broken(review: Review, file: SourceFile, queued: QueuedCall, fault: Fault) -> bool:
    sender = review.in_base(file.symbol_at(queued.call.line))
    task = review.in_base(queued.function.symbol)
    if not sender or not task:
        return False
    earlier = review.base.derived(Knowledge).queued_calls(sender.file, set(sender.lines))
    faults = [
        _fault(sender.file, each) for each in earlier if each.function.symbol is task and each.call.line in sender.lines
    ]
    return any(each and each.misfit == fault.misfit for each in faults)
