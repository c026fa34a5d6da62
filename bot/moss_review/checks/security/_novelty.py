"""Tells a scanner's new alerts from those that base had, wherever the code has moved."""

import re
from collections.abc import Callable, Hashable

from moss_review.change.review import Review
from moss_review.model.scanning import Alert
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

Likeness = Callable[[Alert], Hashable | None]
"""Alerts with equal answers are the same flaw. None matches nothing."""


def only_new(review: Review, old: list[Alert], new: list[Alert]) -> list[Alert]:
    """Each old alert accounts for one new one at most, so a second copy of a flaw is new."""
    base, head = review.base, review.head

    def old_place(alert: Alert) -> Hashable:
        return review.new_path(alert.path), review.line_in_head(alert.path, alert.line)

    def former_function(alert: Alert) -> Symbol | None:
        function = function_at(head, alert)
        return function and review.in_base(function)

    # From the surest to the loosest, each as the way to see an old alert and the way to see a new one.
    likenesses: list[tuple[Likeness, Likeness]] = [
        (lambda a: (old_place(a), _code(base, a)), lambda a: ((a.path, a.line), _code(head, a))),
        (lambda a: (function_at(base, a), _code(base, a)), lambda a: (former_function(a), _code(head, a))),
        (lambda a: _code(base, a), lambda a: _code(head, a)),
        (lambda a: function_at(base, a), former_function),
        (lambda a: _outline(base, a), lambda a: _outline(head, a)),
        (lambda a: None if function_at(base, a) else old_place(a), lambda a: (a.path, a.line)),
    ]
    old, new = list(old), list(new)
    for see_old, see_new in likenesses:
        alike: dict[Hashable, list[Alert]] = {}
        for alert in old:
            alike.setdefault((alert.rule, see_old(alert)), []).append(alert)
        unmatched = []
        for alert in new:
            twins = alike.get((alert.rule, key), []) if (key := see_new(alert)) is not None else []
            # A flaw that has become graver is news.
            if twin := next((twin for twin in twins if twin.severity.rank <= alert.severity.rank), None):
                twins.remove(twin)
            else:
                unmatched.append(alert)
        old, new = [alert for twins in alike.values() for alert in twins], unmatched
    return new


def function_at(code: Codebase, alert: Alert) -> Symbol | None:
    file = code.source(alert.path)
    symbol = file.symbol_at(alert.line) if file else None
    return symbol if symbol and symbol.is_callable else None


def _text(code: Codebase, alert: Alert) -> str:
    lines = code.masked_lines(alert.path)[alert.line - 1 : alert.end_line]
    return " ".join(re.sub(r"\s(?:#|//) .*", "", line) for line in lines).replace("'", '"')


def _code(code: Codebase, alert: Alert) -> str:
    """Without comments, and the marks that formatters add and take away."""
    return re.sub(r"[\s,;()]", "", _text(code, alert))


def _outline(code: Codebase, alert: Alert) -> str | None:
    """Its strings alone, which outlast a renaming of variables. Code with none is too plain to tell."""
    return "".join(re.sub(r"\{.*?\}", "", text) for text in re.findall(r'"[^"]{6,}"', _text(code, alert))) or None
