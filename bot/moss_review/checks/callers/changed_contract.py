from collections.abc import Callable, Iterator

from msgspec import Struct

from moss_review.analysis.arguments import positional
from moss_review.analysis.codebase import Codebase
from moss_review.analysis.resolver.names import bindings_of
from moss_review.analysis.review import Review
from moss_review.analysis.uses import Use
from moss_review.checks.callers._reshaped import former_calls, signatures_of
from moss_review.checks.rule import Claim, Place, rule
from moss_review.model.facts import (
    Call,
    Collection,
    Derived,
    Either,
    ExprId,
    Literal,
    Name,
    Placed,
    Role,
    Shape,
    Step,
    Trait,
)
from moss_review.model.prose import code, counted
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NULL, Class, Instance, Outside, Value

CONSUMING = (Role.OWNER, Role.INDEXED, Role.ITERATED, Role.UNPACKED, Role.OPERAND, Role.CALLED)
"""What fails on a coroutine, or on nothing."""

Verdict = tuple[str, Severity] | None


class Shift(Struct, frozen=True):
    """One way in which a contract changed, and how to tell whether a use depends on it."""

    cause: str
    judge: Callable[[Use], Verdict]


@rule("changed-contract", Severity.WARNING, on_merge=True)
def changed_contract(review: Review) -> Iterator[Claim]:
    """A function still takes the same call, but behaves in a way that a caller does not expect.

    It is now async, a generator or a property, or no longer is; its parameters changed places; it may return
    nothing; it returns a tuple of another size; or it raises another exception than the caller catches. Each
    is reported only at a certain caller that uses the part that changed, and is critical where that must fail.

    It follows a result into one local variable and no further, and sees only exceptions that the function
    raises itself.
    """
    for change in review.changes:
        old, new = change.old, change.new
        if (
            not old
            or not new
            or not new.is_callable
            or change.kind == "cosmetic"
            or new.has(Trait.STUB) != old.has(Trait.STUB)
        ):
            continue
        if not (shifts := [shift for find in FINDERS for shift in find(review, old, new)]):
            continue
        for use in review.head.uses(new):
            for shift in shifts if use.certain else ():
                if verdict := shift.judge(use):
                    cause = f"{code(new.name)} {shift.cause}"
                    evidence = [Evidence(new.path, new.line, f"{code(new.name)} is changed here")]
                    yield Claim(
                        Place.at(use.file, use.call or use.place),
                        new.qualified,
                        f"{cause}, but {verdict[0]}.",
                        evidence,
                        cause,
                        verdict[1],
                    )


def _roles(file: SourceFile, expr: ExprId, place: Placed) -> set[Role]:
    """What is done with a value, directly or through the one local variable that holds it."""
    scope = file.symbols[place.scope]
    if not place.alias or place.alias not in scope.definition.bindings:
        return {place.role}
    roles = set()
    for index, name in file.references_to(place.alias):
        if isinstance(name, Name) and index in scope.expressions:
            values = [binding.value for binding in bindings_of(file, index, name)[1] if not binding.stores]
            if any(expr in (value, getattr(file[value], "value", None)) for value in values):
                roles.add(name.role if len(values) == 1 else Role.TESTED)
    return roles


def _result_roles(use: Use) -> set[Role]:
    return _roles(use.file, use.place.context, call) if (call := use.call) else set()


def _is_plain(review: Review, old: Symbol, new: Symbol) -> bool:
    """Whether no decorator stands between the function and its callers."""
    return all(
        (signatures_of(side, symbol) and not symbol.definition.decorators)
        or symbol.has(Trait.STATIC, Trait.CLASS_METHOD)
        for side, symbol in ((review.base, old), (review.head, new))
    )


def _asynchrony(review: Review, old: Symbol, new: Symbol) -> Iterator[Shift]:
    def unawaited(use: Use) -> Verdict:
        roles = _result_roles(use)
        if roles == {Role.DISCARDED}:
            return "this call does not await it, so it never runs", Severity.CRITICAL if review.head.language(
                use.file
            ).coroutines_are_lazy else Severity.WARNING
        if Role.AWAITED in roles or not roles:
            return None
        if roles.intersection(CONSUMING):
            return "this call uses its result without awaiting it", Severity.CRITICAL
        if roles & {Role.TESTED, Role.FORMATTED} or (roles == {Role.RETURNED} and _is_untouched(review, use)):
            return "this call does not await it", Severity.WARNING
        return None

    def awaited(use: Use) -> Verdict:
        return ("this call still awaits it", Severity.CRITICAL) if Role.AWAITED in _result_roles(use) else None

    if old.has(Trait.ASYNC) != new.has(Trait.ASYNC) and not new.has(Trait.GENERATOR) and _is_plain(review, old, new):
        results = review.head.resolver(new.file).returned(new)
        gives_plain_value = all(
            value is NULL
            or isinstance(value, Instance)
            or (isinstance(value, Outside) and review.head.language(new.file).is_sealed(value))
            for value in results
        )
        if new.has(Trait.ASYNC):
            yield Shift("is now async", unawaited)
        elif review.head.language(new.file).coroutines_are_lazy and (
            gives_plain_value
            or not any(isinstance(new.file[result], Call | Name) for result in new.definition.results)
            or _has_same_body(review, new)
        ):
            yield Shift("is no longer async", awaited)


def _has_same_body(review: Review, function: Symbol) -> bool:
    return not (change := review.change_of(function)) or not change.body_changed


def _is_untouched(review: Review, use: Use) -> bool:
    return review.change_of(use.user) is None


def _generation(review: Review, old: Symbol, new: Symbol) -> Iterator[Shift]:
    def judge(use: Use) -> Verdict:
        roles, call = _result_roles(use), use.call
        if roles == {Role.DISCARDED}:
            return "this call does not iterate over it, so it never runs", Severity.CRITICAL
        if Role.INDEXED in roles or Role.OPERAND in roles:
            return "this call uses its result as a list", Severity.CRITICAL
        if call and _is_measured(use.file, use.place.context, call):
            return "this call takes the length of its result", Severity.CRITICAL
        return (
            ("this call tests its result, which is now always true", Severity.WARNING)
            if roles == {Role.TESTED} or (Role.TESTED in roles and not old.has(Trait.ASYNC))
            else None
        )

    if new.has(Trait.GENERATOR) and not old.has(Trait.GENERATOR) and _is_plain(review, old, new):
        yield Shift("is now a generator", judge)


def _is_measured(file: SourceFile, expr: ExprId, call: Call) -> bool:
    holders = [name for index, name in file.references_to(call.alias) if index > expr and name.scope == call.scope]
    rebound = len(file.symbols[call.scope].definition.bindings.get(call.alias, ())) > 1
    return any(
        place.role is Role.ARGUMENT and file.name_of(place.context) == "len"
        for place in (call, *([] if rebound else holders))
    )


def _access(review: Review, old: Symbol, new: Symbol) -> Iterator[Shift]:
    def called(use: Use) -> Verdict:
        resolver = review.head.resolver(use.file)
        values = resolver.values(use.file, use.expr)
        if not use.call or resolver.signatures(values):
            return None
        is_sure = all(
            isinstance(value, Instance)
            or (isinstance(value, Outside) and value.name.endswith("()") and resolver.language.is_sealed(value))
            for value in values
        )
        return (
            (
                "this still calls it",
                Severity.CRITICAL if is_sure or _has_same_body(review, new) else Severity.WARNING,
            )
            if is_sure or _was_there(review, use)
            else None
        )

    def read(use: Use) -> Verdict:
        roles = _roles(use.file, use.expr, use.place)
        if Role.CALLED in roles or not roles or roles & {Role.MOCKED, Role.PROBED, Role.WRITTEN}:
            return None
        if roles.intersection(CONSUMING):
            return "this uses it without calling it", Severity.CRITICAL
        is_old = use.place.line not in review.added_lines(use.file.path)
        return ("this reads it without calling it", Severity.WARNING) if is_old else None

    if new.has(Trait.PROPERTY) and not old.has(Trait.PROPERTY):
        yield Shift("is now a property", called)
    elif old.has(Trait.PROPERTY) and not new.has(Trait.PROPERTY) and signatures_of(review.head, new):
        yield Shift("is no longer a property", read)


def _was_there(review: Review, use: Use) -> bool:
    """Whether the change left the call as it was."""
    call = use.call
    return bool(call and review.added_lines(use.file.path).isdisjoint(range(call.line, call.end_line + 1)))


def _order(review: Review, old: Symbol, new: Symbol) -> Iterator[Shift]:
    was, now = signatures_of(review.base, old), signatures_of(review.head, new)
    if not was or not now:
        return
    before, after = ([parameter.name for parameter in positional(found[0].parameters)] for found in (was, now))
    moved = [
        (place, name)
        for place, name in enumerate(before[: len(after)])
        if name != after[place] and (name in after or after[place] in before)
    ]
    if not moved:
        return
    place, name = moved[0]

    def judge(use: Use) -> Verdict:
        call = use.call
        if not call or call.spreads or not place < len(call.arguments) <= len(after):
            return None
        if len(call.arguments) + len(call.keywords) < sum(not parameter.optional for parameter in now[0].parameters):
            return None
        spelt = [use.file.name_of(argument) for argument in call.arguments]
        unchanged = _was_there(review, use) or (
            all(spelt)
            and any(
                spelt == [file.name_of(each) for each in former.arguments]
                for file, former in former_calls(review, use.file, call)
            )
        )
        is_right = spelt[place] == after[place]
        return (f"this call still passes {code(name)} there", Severity.WARNING) if unchanged and not is_right else None

    yield Shift(f"now takes {code(after[place])} where it took {code(name)}", judge)


def _returns_nothing(function: Symbol) -> bool:
    def is_null(expr: ExprId) -> bool:
        found = function.file[expr]
        return (
            any(map(is_null, found.options[-1:]))
            if isinstance(found, Either)
            else isinstance(found, Literal) and not found.type
        )

    return function.has(Trait.FALLS_THROUGH) or any(map(is_null, function.definition.results))


def _nothingness(review: Review, old: Symbol, new: Symbol) -> Iterator[Shift]:
    always = all(isinstance(found := new.file[result], Literal) and not found.type for result in new.definition.results)

    def judge(use: Use) -> Verdict:
        roles = _awaited_roles(use) if new.has(Trait.ASYNC) else _result_roles(use)
        if Role.TESTED in roles or not roles.intersection(CONSUMING):
            return None
        return "this call uses its result without a check", Severity.CRITICAL if always else Severity.WARNING

    if (
        new.has(Trait.GENERATOR, Trait.STUB)
        or not _returns_nothing(new)
        or _returns_nothing(old)
        or not old.definition.results
    ):
        return
    declared = review.head.resolver(new.file).instances(new.file, new.definition.annotation)
    was_declared = NULL in review.base.resolver(old.file).returned(old)
    if (
        _is_plain(review, old, new)
        and not was_declared
        and (always or not new.definition.annotation or NULL in declared or not new.has(Trait.FALLS_THROUGH))
    ):
        yield Shift("no longer returns a value" if always else "may now return nothing", judge)


def _awaited_roles(use: Use) -> set[Role]:
    """What is done with the variables that hold an awaited result."""
    file, call = use.file, use.call
    scope = file.symbols[use.place.scope]
    names = [
        name
        for name, bindings in scope.definition.bindings.items()
        if call and len(bindings) == 1 and file[bindings[0].value] == Derived(Step.AWAITED, use.place.context)
    ]
    return {
        reference.role for name in names for index, reference in file.references_to(name) if index in scope.expressions
    }


def _tuple_size(function: Symbol) -> int | None:
    results = [function.file[result] for result in function.definition.results]
    sizes = {
        len(result.items) if isinstance(result, Collection) and result.shape is Shape.TUPLE else None
        for result in results
    }
    return sizes.pop() if len(sizes) == 1 and not function.has(Trait.GENERATOR) else None


def _arity(review: Review, old: Symbol, new: Symbol) -> Iterator[Shift]:
    size = _tuple_size(new)

    def judge(use: Use) -> Verdict:
        call = use.call
        if call and call.role in (Role.UNPACKED, Role.AWAITED) and call.context not in (0, size):
            return f"this unpacks {call.context}", Severity.CRITICAL
        return None

    if size is not None and size != _tuple_size(old) and _is_plain(review, old, new):
        yield Shift(f"now returns {counted(size, 'value')}", judge)


def _error_lines(side: Codebase, file: SourceFile, exprs: list[ExprId]) -> dict[str, set[str] | None]:
    """For each error class, its own name and its ancestors', or None if not all of them are known."""
    resolver = side.resolver(file)
    lines: dict[str, set[str] | None] = {}
    for expr in exprs:
        made = file[expr]
        values: tuple[Value, ...] = resolver.values(file, made.target if isinstance(made, Call) else expr)
        lines[file.name_of(expr)] = (
            resolver.language.error_ancestry(resolver, values[0])
            if len(values) == 1 and isinstance(values[0], Class | Outside)
            else None
        )
    return lines


def _exceptions(review: Review, old: Symbol, new: Symbol) -> Iterator[Shift]:
    if set(map(old.file.name_of, old.definition.raises)) <= set(map(new.file.name_of, new.definition.raises)):
        return
    before, after = (
        _error_lines(review.base, old.file, old.definition.raises),
        _error_lines(review.head, new.file, new.definition.raises),
    )
    dropped = {name: line for name, line in before.items() if name not in after and line}
    for raised, ancestry in after.items():

        def judge(use: Use, ancestry: set[str] | None = ancestry) -> Verdict:
            guards = use.file.guards_around(use.expr) if use.call else []
            caught = {name for guard in guards for name in guard.errors}
            missed = [name for name in sorted(caught) if any(name in line for line in dropped.values())]
            still_raised = any(line is None or name in line for line in after.values() for name in missed)
            if not missed or still_raised or "" in caught or caught & (ancestry or set()):
                return None
            return f"this caller catches only {code(missed[0])}", Severity.WARNING

        if raised not in before and ancestry and dropped:
            yield Shift(f"now raises {code(raised)} in place of {code(next(iter(dropped)))}", judge)


FINDERS = (_asynchrony, _generation, _access, _order, _nothingness, _arity, _exceptions)
