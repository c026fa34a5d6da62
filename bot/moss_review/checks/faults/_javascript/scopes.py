"""Which declaration a name means, by the blocks around it alone. The resolver is more lenient, and never says none."""

from collections.abc import Iterator

from moss_review.checks.faults._javascript.scripts import is_typed
from moss_review.model.facts import END, Binding, ExprId, Member, Name, Role
from moss_review.model.symbols import SourceFile, Symbol


def declarations(file: SourceFile, index: ExprId, name: Name) -> tuple[Symbol, list[Binding]]:
    """The innermost scope that binds a name at a position, and the bindings of its innermost block."""
    own = file.symbols[name.scope]
    for scope in (own, *own.enclosing()):
        if visible := [each for each in scope.definition.bindings.get(name.name, ()) if each.can_reach(index)]:
            innermost = max(map(_depth, visible))
            return scope, [each for each in visible if _depth(each) == innermost]
    return file.module, []


def _depth(binding: Binding) -> tuple[ExprId, ExprId]:
    """Of two blocks around one position, the inner starts later or ends earlier."""
    return (binding.hidden[0][1], -binding.hidden[-1][0]) if binding.hidden else (0, -END)


def uses(file: SourceFile, name: str) -> Iterator[tuple[ExprId, Name]]:
    """The places that evaluate a plain name when the code runs."""
    for index, reference in file.references_to(name):
        if isinstance(reference, Name) and not _is_in_type(file, index, reference):
            yield index, reference


def unbound_uses(file: SourceFile, name: str) -> list[Name]:
    return [use for index, use in uses(file, name) if not declarations(file, index, use)[1]]


def _is_in_type(file: SourceFile, index: ExprId, name: Name) -> bool:
    """In `NodeJS.Timeout`, only the last name is marked as a type. What a class implements is marked as a base."""
    role, last = name.role, file.module.definition.end_expr - 1
    while index < last and isinstance(member := file[index + 1], Member) and member.owner == index:
        role, index = member.role, index + 1
    return is_typed(file) and role in (Role.TYPE, Role.BASE)


def visible_names(file: SourceFile, use: Name) -> list[str]:
    own = file.symbols[use.scope]
    index = next(index for index, other in file.references_to(use.name) if other is use)
    bindings = (each for scope in (own, *own.enclosing()) for each in scope.definition.bindings.items())
    return [name for name, bound in bindings if any(each.can_reach(index) for each in bound)]
