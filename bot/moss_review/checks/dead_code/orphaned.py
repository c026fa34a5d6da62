import re
from collections.abc import Iterator

from moss_review.change.log_lines import is_logger
from moss_review.change.review import Review
from moss_review.checks.dead_code._abandoned import abandoned, newly_dead
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.facts import Kind
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import SourceFile, Symbol


@rule("orphaned", Severity.WARNING)
def orphaned(review: Review) -> Iterator[Claim]:
    """The change removed the last use of a function, method, class or constant, and left it behind.

    What only that symbol used is dead too, and is reported with it. An import that nothing uses does not keep
    a symbol alive. It is a suggestion in an example, where the call is only commented out, and for a module's logger,
    since many teams keep one in every file.

    It has the blind spots of `unused-new`, and stays quiet in the same cases.
    """
    dead, lost = review.derived(newly_dead), review.derived(abandoned)
    for symbol, through in dead.items():
        chain = [symbol]
        while (earlier := dead.get(chain[-1])) and earlier not in chain:
            chain.append(earlier)
        if not review.in_base(symbol) or lost.keys().isdisjoint(chain):
            continue
        if symbol in lost:
            file, line = lost[symbol]
            reason = _how_it_was_lost(review, symbol, file.symbol_at(line))
            evidence = Evidence(file.path, line, "the use that was removed", review.base.id)
        elif through:
            reason = f"only {code(through.qualified)} uses it, and that is unused too"
            evidence = Evidence(through.path, through.line, "its last user")
        message = f"{code(symbol.qualified)} is now unused: {reason}."
        origin = next(lost[each][0] for each in chain if each in lost)
        cause = f"What was removed from {code(origin.path)} leaves code that nothing uses"
        is_harmless = is_logger(review.head, symbol) or is_kind(symbol.path, PathKind.EXAMPLE)
        severity = Severity.SUGGESTION if is_harmless or _is_commented_out(review, chain[-1], origin) else None
        yield Claim(Place.of(symbol), symbol.qualified, message, [evidence], cause, severity)


def _is_commented_out(review: Review, symbol: Symbol, user: SourceFile) -> bool:
    """Whoever leaves the call in a comment means to keep the function."""
    path, call = review.new_path(user.path), re.compile(rf"\s*(#|//).*\b{re.escape(symbol.name)}[(),]")
    return any(call.match(review.head.lines(path)[line - 1]) for line in review.added_lines(path)) if path else False


def _how_it_was_lost(review: Review, symbol: Symbol, user: Symbol) -> str:
    where = code(user.path if user.kind is Kind.MODULE else user.qualified)
    now = review.in_head(user)
    if symbol.is_member and user.name == symbol.name and (not now or now.name != user.name):
        return f"it overrode {where}, which is gone"
    return f"its last use was removed from {where}" if now else f"its last user, {where}, was removed"
