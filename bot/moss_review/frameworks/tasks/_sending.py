"""Which functions are tasks, and what a sender's call passes to one."""

from msgspec.structs import replace

from moss_review.frameworks.support.literals import entries_of
from moss_review.frameworks.support.names import applied_name
from moss_review.frameworks.tasks._libraries import MARKERS, Marker, Sending
from moss_review.languages.python.decorators import is_neutral, keeps_signature
from moss_review.model.facts import OPAQUE, Call, Collection, Derived, ExprId, Literal, Shape
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, Function
from moss_review.resolve.codebase import Codebase


def marker_of(code: Codebase, symbol: Symbol) -> tuple[Marker, ExprId] | None:
    """The library that a function is a task of, with the decorator that says so."""
    for decorator in symbol.definition.decorators if symbol.is_callable else ():
        name = applied_name(code, symbol.file, decorator)
        for marker in MARKERS:
            if name in marker.decorators:
                return marker, decorator
    return None


def options_of(file: SourceFile, decorator: ExprId) -> dict[str, ExprId]:
    call = file[decorator]
    return call.keywords if isinstance(call, Call) else {}


def task_function(code: Codebase, task: Symbol) -> Function:
    """The function as its queue calls it. It is `wrapped` where we cannot tell what it takes."""
    file, found = task.file, marker_of(code, task)
    if not found or task.is_member:
        return Function(task, wrapped=True)
    marker, decorator = found
    options, call = options_of(file, decorator), file[decorator]
    binds = file[options[marker.binds]] if marker.binds in options else Literal("", truth=False)
    is_unknown = (
        not isinstance(binds, Literal)
        or (isinstance(call, Call) and bool(call.spreads))
        or any(option in options for option in marker.unchecked)
        or _has_own_sending(code, file, options.get("base", OPAQUE))
        or not all(_keeps_signature(code, file, other) for other in task.definition.decorators if other != decorator)
    )
    return Function(task, filled=int(isinstance(binds, Literal) and bool(binds.truth)), wrapped=is_unknown)


def _keeps_signature(code: Codebase, file: SourceFile, decorator: ExprId) -> bool:
    resolver, name = code.resolver(file), applied_name(code, file, decorator)
    is_known = is_neutral(resolver, file, name) or resolver.supplier.keeps_signature(file, name)
    return is_known or keeps_signature(resolver, file, decorator)


def _has_own_sending(code: Codebase, file: SourceFile, base: ExprId) -> bool:
    """A task's base class may add arguments or take some away."""
    classes = [value.symbol for value in code.resolver(file).values(file, base) if isinstance(value, Class)]
    return any(
        member.name in ("__call__", "delay", "apply_async")
        for cls in classes
        for ancestor in code.inheritance.own_ancestors(cls)
        for member in ancestor.children
    )


def as_passed(file: SourceFile, call: Call, sending: Sending, skipped: int = 0) -> Call:
    """The call with only what reaches the task. `skipped` counts the arguments up to the task itself."""
    # RQ takes either form.
    is_packed = sending.is_packed or not (sending.options & {"args", "kwargs"}).isdisjoint(call.keywords)
    if is_packed:
        passed = unpacked(file, call, call.argument(skipped, "args"), call.argument(skipped + 1, "kwargs"))
        # An argument that we do not model looks like one that was not given.
        if OPAQUE in (*call.arguments[skipped : skipped + 2], call.keywords.get("args"), call.keywords.get("kwargs")):
            passed = replace(passed, spreads=[OPAQUE])
    else:
        keywords = {name: value for name, value in call.keywords.items() if name not in sending.options}
        passed = replace(call, arguments=call.arguments[skipped:], keywords=keywords)
    return replace(passed, spreads=[OPAQUE]) if sending.is_partial else passed


def unpacked(file: SourceFile, call: Call, args: ExprId, kwargs: ExprId) -> Call:
    """The call that a list and a mapping of arguments stand for."""
    listed, keywords = file[args], entries_of(file, kwargs)
    # A comprehension and a starred item both take their items from elsewhere.
    is_spelt = isinstance(listed, Collection) and _is_written_out(file, listed, args)
    arguments = listed.items if is_spelt and isinstance(listed, Collection) else []
    is_whole = (is_spelt or _is_nothing(file, args)) and (keywords is not None or _is_nothing(file, kwargs))
    return replace(call, arguments=arguments, keywords=keywords or {}, spreads=call.spreads if is_whole else [OPAQUE])


def _is_written_out(file: SourceFile, listed: Collection, expr: ExprId) -> bool:
    if listed.shape is not Shape.SEQUENCE:
        return listed.shape is Shape.TUPLE
    if any(isinstance(file[item], Derived) for item in listed.items):
        return False
    scopes = (symbol.definition for symbol in file.symbols if expr in symbol.expressions)
    ends = {
        each.until for scope in scopes for bindings in scope.bindings.values() for each in bindings if each.is_inner
    }
    return expr + 1 not in ends


def _is_nothing(file: SourceFile, expr: ExprId) -> bool:
    found = file[expr]
    return expr == OPAQUE or (isinstance(found, Literal) and not found.type)
