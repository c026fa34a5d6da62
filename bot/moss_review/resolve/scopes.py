"""Which bindings of a name an expression can see.

A binding *reaches* a position if control can get there from it without the name being bound again for certain.

    size = 1            # A
    if wide:
        size = 2        # B
        print(size)     # B alone: up to `B.until`, the end of its branch, it hides A
    else:
        print(size)     # A alone: this branch is in `B.hidden`
    print(size)         # A or B

A binding inside a loop is also *carried* back to the positions from `since`, the start of the loop, on. The lowering
writes these positions, so no graph of control flow is needed here.
"""

from moss_review.model.facts import END, Binding, ExprId


def reaching(bindings: list[Binding], position: ExprId) -> list[Binding]:
    """The bindings that may be in force at a position of their own scope."""
    if len(bindings) == 1 and bindings[0].at <= position and not bindings[0].hidden:
        return list(bindings)
    found, sure_since = [], -1
    for binding in reversed(bindings):
        if binding.at <= position and binding.can_reach(position):
            found.append(binding)
            if position < binding.until:
                sure_since = binding.at
                break
    carried = [binding for binding in bindings if _is_carried(binding, position, sure_since)]
    return [*reversed(found), *carried]


def _is_carried(binding: Binding, position: ExprId, sure_since: ExprId) -> bool:
    """Whether a loop brings a binding round to a position. `sure_since` is where the name was last certainly bound."""
    if position < binding.since:
        return False
    # Another scope's assignment, whose `since` is 0, can happen at any time.
    if 0 < binding.since <= sure_since:
        return False
    is_in_other_branch = not binding.can_reach(position) and binding.can_reach(END - 1)
    return binding.at > position or is_in_other_branch


def visible_later(bindings: list[Binding], position: ExprId) -> list[Binding]:
    """The bindings that a function defined at a position may see, whenever it is called."""
    before = [binding for binding in reaching(bindings, position) if binding.at <= position]
    return before + [binding for binding in bindings if binding.at > position and binding.can_reach(position)]


def final(bindings: list[Binding]) -> list[Binding]:
    """The bindings that may be in force once the scope has run."""
    return reaching(bindings, END - 1)
