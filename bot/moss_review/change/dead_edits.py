"""The functions that a change edits, though nothing used them before and nothing does now."""

from moss_review.change.logic import changed_logic
from moss_review.change.reach import ChangeReach
from moss_review.change.review import Review
from moss_review.graph.liveness import dead_closure, is_judged, may_override_library, users
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

MOST_PEERS = 6


def dead_edits(review: Review) -> list[Symbol]:
    head = review.head
    edited = [logic.symbol for logic in review.derived(changed_logic) if logic.change.old]
    # The report lists each one's callers anyway, which spares most of them a search.
    edited = [each for each in edited if not review.derived(ChangeReach).dependants(each)]
    # Each is judged alone, so that a helper of a function whose user we cannot see is left in peace.
    dead = [each for each in edited if not may_override_library(head, each) and _is_dead(head, each)]
    return [each for each in dead if _is_dead(review.base, review.in_base(each)) and _file_is_in_use(head, each)]


def _is_dead(code: Codebase, function: Symbol | None) -> bool:
    return function is not None and function in dead_closure(code, [function])


def _file_is_in_use(code: Codebase, function: Symbol) -> bool:
    """Where the product imports nothing from a file, its functions are called in some way that we cannot see."""
    peers = [each for each in function.file.module.children if each is not function and is_judged(each)]
    peers.sort(key=lambda each: abs(each.line - function.line))
    return any(
        user and user.file is not function.file and not code.is_test_code(user)
        for peer in peers[:MOST_PEERS]
        for user in users(code, peer)
    )
