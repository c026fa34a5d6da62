"""Which assignments of a name an expression can see."""

from moss_review.model.facts import END, Binding, ExprId


def reaching(bindings: list[Binding], position: ExprId) -> list[Binding]:
    """The bindings that may be in force at a position of their own scope."""
    found, sure_since = [], -1
    for binding in reversed(bindings):
        if binding.at <= position and binding.can_reach(position):
            found.append(binding)
            if position < binding.until:
                sure_since = binding.at
                break
    carried = [
        binding
        for binding in bindings
        if binding.since <= position
        and (binding.since == 0 or sure_since < binding.since)
        and (binding.at > position or (not binding.can_reach(position) and binding.can_reach(END - 1)))
    ]
    return [*reversed(found), *carried]


def visible_later(bindings: list[Binding], position: ExprId) -> list[Binding]:
    """The bindings that a function defined at a position may see, whenever it is called."""
    before = [binding for binding in reaching(bindings, position) if binding.at <= position]
    return before + [binding for binding in bindings if binding.at > position and binding.can_reach(position)]


def final(bindings: list[Binding]) -> list[Binding]:
    """The bindings that may be in force once the scope has run."""
    return reaching(bindings, END - 1)
