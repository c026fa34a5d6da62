from collections.abc import Callable, Iterator

from msgspec import Struct

from moss_review.change.review import Review
from moss_review.checks.callers._reshaped import former_calls, signatures_of
from moss_review.checks.rule import rule
from moss_review.graph.graph import graph_of
from moss_review.model.claims import Claim
from moss_review.model.facts import (
    Call,
    Collection,
    ExprId,
    Kind,
    Member,
    Name,
    Placed,
    Role,
    Shape,
    Shaped,
    Subscript,
    Text,
    Trait,
)
from moss_review.model.links import Basis, Link, Place
from moss_review.model.prose import code, counted
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NULL, Class, Container, External, Function, Instance, Value, Values, is_vague
from moss_review.resolve.arguments import call_misfit, positional
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.consumption import CONSUMING, consumers, roles_of

Verdict = tuple[str, Severity] | None
CRITICAL, WARNING = Severity.CRITICAL, Severity.WARNING
PROMISE_METHODS = ("then", "catch", "finally")
PROMISE_GATHERERS = ("all", "allSettled", "any", "race")
PROMISE_MAKERS = ("Promise", "fetch")


class Shift(Struct, frozen=True):
    """One way in which a contract changed, and how to tell whether a use depends on it."""

    cause: str
    judge: Callable[[Link], Verdict]
    fault: str = ""


@rule("changed-contract", Severity.WARNING, on_merge=True)
def changed_contract(review: Review) -> Iterator[Claim]:
    """A function still takes the same call, but behaves in a way that a caller does not expect.

    It is now async, a generator or a property, or no longer is; its parameters changed places; it may return
    nothing; it returns a tuple of another size; or it raises another exception than the caller catches. Each is
    reported only at a certain caller that uses the part that changed, and is critical where that must fail.

    It follows a result into one local variable, and into a function that uses it at once. Any test that could rule out
    a missing result counts as a check. It stays quiet if nothing comes back only for a null argument. It sees only
    exceptions that the function raises itself.
    """
    for change in review.changes:
        old, new = change.old, change.new
        if not (old and new and old.is_callable and new.is_callable) or change.kind == "cosmetic":
            continue
        if old.has(Trait.STUB) != new.has(Trait.STUB):
            continue
        shifts = [shift for find in FINDERS for shift in find(review, old, new)]
        for use in graph_of(review.head).links_to(new) if shifts else ():
            for shift in shifts:
                # What a framework does with a result is not written at the mention.
                if use.is_certain and use.basis is not Basis.FRAMEWORK and (verdict := shift.judge(use)):
                    cause, place = (
                        f"{code(new.name)} {shift.cause}",
                        Place.at(use.file, use.call) if use.call else use.place,
                    )
                    evidence = [Evidence(new.path, new.line, f"{code(new.name)} is changed here")]
                    message = f"{cause}, but {verdict[0]}."
                    yield Claim(place, new.qualified, message, evidence, cause, verdict[1], fault=shift.fault)


def _result_roles(use: Link, *, awaited: bool = False) -> set[Role]:
    return roles_of(use.file, use.context, awaited=awaited) if use.call else set()


def _is_undecorated(*functions: Symbol) -> bool:
    """A decorator may turn a generator or a coroutine into anything."""
    return all(
        len(each.definition.decorators) <= each.has(Trait.STATIC, Trait.CLASS_METHOD, Trait.ABSTRACT)
        for each in functions
    )


def _has_same_body(review: Review, function: Symbol) -> bool:
    return not (change := review.change_of(function)) or not change.body_changed


def _lacks(review: Review, function: Symbol, values: Values, protocol: str) -> bool:
    """Whether the values are of known types that cannot be called, or awaited."""
    resolver = review.head.resolver(function.file)

    def lacks(value: Value) -> bool:
        if isinstance(value, Instance):
            found = [
                resolver.member((value,), name)
                for name in resolver.language.semantics.protocol_methods.get(protocol, ())
            ]
            is_known = all(isinstance(base, Symbol) for base in resolver.ancestors(value.symbol))
            return is_known and not any(lookup.symbols for lookup in found)
        is_library_data = (
            isinstance(value, External) and value.name.endswith("()") and resolver.language.library.is_sealed(value)
        )
        return value is NULL or is_library_data

    return all(map(lacks, values))


def _asynchrony(review: Review, old: Symbol, new: Symbol) -> Iterator[Shift]:
    is_lazy = review.head.language(new.file).semantics.coroutines_are_lazy

    def unawaited(use: Link) -> Verdict:
        roles = _result_roles(use)
        if Role.AWAITED in roles or (not is_lazy and (_is_chained(use) or _is_gathered(use))):
            return None
        if roles == {Role.DISCARDED} and is_lazy:
            return "this call does not await it, so it never runs", CRITICAL
        # A promise's code runs at once up to its first `await`, so with none it is done when the call returns.
        # A function that chained promises before did not finish its work in time either.
        if roles == {Role.DISCARDED} and (not _awaits(new) or _chains_promises(old)):
            return None
        if roles & CONSUMING:
            return "this call uses its result without awaiting it", CRITICAL if is_lazy else WARNING
        caller = use.file.symbols[use.call.scope] if use.call else use.source
        # Where a promise starts by itself, an async function that returns one hands on its result.
        is_handed_on = not is_lazy and Role.RETURNED in roles and caller.has(Trait.ASYNC)
        was_returned = roles <= {Role.RETURNED, Role.DISCARDED} and not (is_handed_on or review.change_of(use.source))
        return (
            ("this call does not await it", WARNING)
            if roles & {Role.TESTED, Role.FORMATTED} or (roles and was_returned)
            else None
        )

    def awaited(use: Link) -> Verdict:
        return ("this call still awaits it", CRITICAL) if Role.AWAITED in _result_roles(use) else None

    if old.has(Trait.ASYNC) == new.has(Trait.ASYNC) or new.has(Trait.GENERATOR) or not _is_undecorated(old, new):
        return
    if new.has(Trait.ASYNC):
        before = review.base.resolver(old.file).returned(old)
        was_awaitable = any(isinstance(value, Container) and value.shape is Shape.AWAITABLE for value in before)
        if not was_awaitable and (is_lazy or not _returned_a_promise(review.base, old, new)):
            yield Shift("is now async", unawaited, f"await:{new.name}")
    elif is_lazy:
        results = review.head.resolver(new.file).returned(new)
        if not new.definition.results or _has_same_body(review, new) or _lacks(review, new, results, "await"):
            yield Shift("is no longer async", awaited)


def _awaits(function: Symbol) -> bool:
    return any(each.role is Role.AWAITED for _, each in function.file.each(Placed, function.expressions))


def _chains_promises(function: Symbol) -> bool:
    return any(function.file.name_of(call.target) == "then" for _, call in function.file.calls(function))


def _is_chained(use: Link) -> bool:
    """Whether the caller treats the result as a promise."""
    places = (use.call and consumers(use.file, use.context)) or []
    members = (member for name in PROMISE_METHODS for _, member in use.file.references_to(name))
    return any(isinstance(each, Member) and any(use.file[each.owner] is place for place in places) for each in members)


def _is_gathered(use: Link) -> bool:
    """Whether a callback returns the result for a promise to wait on, as in `Promise.all(ids.map(id => load(id)))`."""
    file = use.file
    if not use.call or use.call.role is not Role.RETURNED or file.symbols[use.call.scope].kind is not Kind.LAMBDA:
        return False
    around = (call for _, call in file.calls(use.source) if use.call.line in call.lines and call.end >= use.call.end)
    return any(file.name_of(call.target) in (*PROMISE_METHODS, *PROMISE_GATHERERS) for call in around)


def _returned_a_promise(base: Codebase, old: Symbol, new: Symbol) -> bool:
    """A library's promise has no type that we can read. It shows in a `.then`, or in the `await` that it now gets."""
    awaited = {new.file.name_of(call.target) for _, call in new.file.calls(new) if call.role is Role.AWAITED}
    for result in old.definition.results:
        call = old.file[result]
        if not isinstance(call, Call):
            continue
        callees = base.resolver(old.file).callees(old.file, call)
        if any(isinstance(callee, Function) for callee in callees):
            continue
        is_made = any(isinstance(each, External) and each.name.partition(".")[0] in PROMISE_MAKERS for each in callees)
        if is_made or old.file.name_of(call.target) in (*PROMISE_METHODS, *awaited):
            return True
    return False


def _generation(review: Review, old: Symbol, new: Symbol) -> Iterator[Shift]:
    def judge(use: Link) -> Verdict:
        places = (use.call and consumers(use.file, use.context)) or []
        roles = {place.role for place in places}
        if roles == {Role.DISCARDED}:
            return "this call does not iterate over it, so it never runs", CRITICAL
        if roles & {Role.INDEXED, Role.OPERAND}:
            return "this call uses its result as a list", CRITICAL
        if any(place.role is Role.ARGUMENT and use.file.name_of(place.context) == "len" for place in places):
            return "this call takes the length of its result", CRITICAL
        return (
            ("this call tests its result, which is now never empty or equal", WARNING) if Role.TESTED in roles else None
        )

    if new.has(Trait.GENERATOR) and not old.has(Trait.GENERATOR) and _is_undecorated(old, new):
        yield Shift("is now a generator", judge)


def _access(review: Review, old: Symbol, new: Symbol) -> Iterator[Shift]:
    def called(use: Link) -> Verdict:
        if not (call := use.call):
            return None
        is_untouched = not review.edits(use.file.path, call)
        values = review.head.resolver(use.file).values(use.file, use.expr)
        if _lacks(review, new, values, "call") or (is_untouched and _has_same_body(review, new)):
            return "this still calls it", CRITICAL
        is_unknown = all(map(is_vague, values))
        return ("this still calls it", WARNING) if is_untouched and is_unknown else None

    def read(use: Link) -> Verdict:
        roles = roles_of(use.file, use.expr)
        if not roles or roles & {Role.CALLED, Role.PROBED, Role.WRITTEN}:
            return None
        if roles & CONSUMING:
            return "this uses it without calling it", CRITICAL
        return (
            None
            if use.mention and review.edits(use.file.path, use.mention)
            else ("this reads it without calling it", WARNING)
        )

    if new.has(Trait.PROPERTY) and not old.has(Trait.PROPERTY):
        yield Shift("is now a property", called)
    elif old.has(Trait.PROPERTY) and not new.has(Trait.PROPERTY) and signatures_of(review.head, new):
        yield Shift("is no longer a property", read)


def _order(review: Review, old: Symbol, new: Symbol) -> Iterator[Shift]:
    if [each.name for each in old.definition.parameters] == [each.name for each in new.definition.parameters]:
        return
    was, now = signatures_of(review.base, old), signatures_of(review.head, new)
    if not was or not now:
        return
    before, after = ([parameter.name for parameter in positional(found[0].parameters)] for found in (was, now))
    pairs = list(zip(before, after, strict=False))
    place = next(
        (place for place, (left, come) in enumerate(pairs) if left != come and (left in after or come in before)), None
    )
    if place is None or _shifts_its_arguments(new, before[place], after[place]):
        return

    def judge(use: Link) -> Verdict:
        call = use.call
        if not call or call.spreads or place >= len(call.arguments):
            return None
        # A call that no longer fits is `broken-call`'s, unless the language lets it run.
        misfit = call_misfit(now[0], call)
        if misfit and misfit.kind not in review.head.language(new.file).semantics.tolerated_misfits:
            return None
        # A call that did not fit before has been put right.
        if not misfit and call_misfit(was[0], call):
            return None
        if use.file.name_of(call.arguments[place]) == after[place] or not _passes_the_same(review, old, use.file, call):
            return None
        return f"this call still passes {code(before[place])} there", WARNING

    yield Shift(f"now takes {code(after[place])} where it took {code(before[place])}", judge)


def _shifts_its_arguments(function: Symbol, moved: str, inserted: str) -> bool:
    """As in `if (!done) done = options`, by which a parameter in the middle is made optional."""
    return any(function.file.name_of(each.value) == inserted for each in function.definition.bindings.get(moved, ()))


def _passes_the_same(review: Review, old: Symbol, file: SourceFile, call: Call) -> bool:
    """Whether base made this call of this function with these arguments. Deleting one adds no line to the diff."""
    is_edited = review.edits(file.path, call)
    formers = former_calls(review, file, call)
    for former_file, former in formers:
        callees = review.base.resolver(former_file).callees(former_file, former)
        called = [each.symbol for each in callees if isinstance(each, Function)]
        if len(former.arguments) != len(call.arguments) or (called and old not in called):
            continue
        written = [_written(file, argument) for argument in call.arguments]
        if not is_edited or (all(written) and written == [_written(former_file, each) for each in former.arguments]):
            return True
    return not formers and not is_edited


def _written(file: SourceFile, expr: ExprId) -> str:
    """Equal for expressions that are written alike. Empty where the facts do not keep enough to tell."""
    match found := file[expr]:
        case Text():
            return repr(found.value)
        case Name():
            return found.name
        case Member():
            parts = [_written(file, found.owner), found.name]
        case Call():
            parts = [_written(file, part) for part in (found.target, *found.arguments, *found.keywords.values())]
        case _:
            return ""
    return f"({' '.join(parts)})" if all(parts) else ""


def _nothingness(review: Review, old: Symbol, new: Symbol) -> Iterator[Shift]:
    gives_a_result = (
        bool(old.definition.results) and not new.has(Trait.GENERATOR, Trait.STUB) and _is_undecorated(old, new)
    )
    if not gives_a_result or _has_same_body(review, new) or len(new.file.named[new.qualified]) > 1:
        return
    from moss_review.flow.nullness import Nullness, is_used_unchecked, nullness_of, only_hands_null_back

    now = nullness_of(review.head, new)
    if now < Nullness.SOMETIMES or nullness_of(review.base, old) > Nullness.NEVER or _hands_on_null(review.base, old):
        return
    if only_hands_null_back(review.head, new) or _null_is_empty(review.head, new):
        return

    def judge(use: Link) -> Verdict:
        # A test knows what it passes, and is meant to fail if nothing comes back.
        if now is not Nullness.ALWAYS and review.head.is_test_code(use.source):
            return None
        if use.call and is_used_unchecked(review.head, use.file, use.context, awaited=new.has(Trait.ASYNC)):
            return "this call uses its result without a check", CRITICAL if now is Nullness.ALWAYS else WARNING
        return None

    yield Shift("no longer returns a value" if now is Nullness.ALWAYS else "may now return nothing", judge)


def _null_is_empty(side: Codebase, function: Symbol) -> bool:
    """In Go, a nil slice or map reads as an empty one."""
    declared = function.file[function.definition.annotation]
    is_collection = isinstance(declared, Shaped) and declared.shape in (Shape.SEQUENCE, Shape.MAPPING)
    return is_collection and side.language(function.file).semantics.counts_results


def _hands_on_null(side: Codebase, function: Symbol) -> bool:
    file = function.file
    calls = [result for result in function.definition.results if isinstance(file[result], Call)]
    return any(NULL in side.resolver(file).values(file, call) for call in calls)


def _tuple_size(side: Codebase, function: Symbol) -> int | None:
    if side.language(function.file).semantics.counts_results:
        annotation = function.definition.annotation
        declared = function.file[annotation]
        is_tuple = isinstance(declared, Shaped) and declared.shape is Shape.TUPLE
        return len(declared.parts) if isinstance(declared, Shaped) and is_tuple else int(bool(annotation))
    results = [function.file[result] for result in function.definition.results]
    sizes = {
        len(each.items) if isinstance(each, Collection) and each.shape is Shape.TUPLE else None for each in results
    }
    return sizes.pop() if len(sizes) == 1 and not function.has(Trait.GENERATOR) else None


def _arity(review: Review, old: Symbol, new: Symbol) -> Iterator[Shift]:
    size = _tuple_size(review.head, new)

    def judge(use: Link) -> Verdict:
        places = [use.call, *(consumers(use.file, use.context) or ())] if use.call else []
        counts = [
            place.context
            for place in places
            if place.role in (Role.UNPACKED, Role.AWAITED) and place.context not in (0, size)
        ]
        return (f"this unpacks {counts[0]}", CRITICAL) if counts else None

    if size is not None and size != _tuple_size(review.base, old) and _is_undecorated(old, new):
        yield Shift(f"now returns {counted(size, 'value')}", judge)


def _raised(side: Codebase, function: Symbol) -> dict[str, set[str] | None]:
    """For each error that it raises, the names under which it can be caught, or None if they are not known."""
    file, resolver = function.file, side.resolver(function.file)
    raised: dict[str, set[str] | None] = {}
    for expr in function.definition.raises:
        error, *others = resolver.values(file, made.target if isinstance(made := file[expr], Call) else expr)
        raised[file.name_of(expr)] = None
        if not others and isinstance(error, Class | External):
            raised[file.name_of(expr)] = resolver.language.types.error_ancestry(resolver, error)
    return raised


def _exceptions(review: Review, old: Symbol, new: Symbol) -> Iterator[Shift]:
    if set(map(old.file.name_of, old.definition.raises)) <= set(map(new.file.name_of, new.definition.raises)):
        return
    before, after = _raised(review.base, old), _raised(review.head, new)
    dropped = {name: ancestry for name, ancestry in before.items() if name not in after and ancestry}
    if len(new.file.each(Subscript, new.expressions)) > len(old.file.each(Subscript, old.expressions)):
        # A new lookup raises these by itself.
        dropped = {name: ancestry for name, ancestry in dropped.items() if "LookupError" not in ancestry}
    fresh = {name: ancestry for name, ancestry in after.items() if name not in before and ancestry}

    def judge(use: Link) -> Verdict:
        caught = (
            {name for block in use.file.try_blocks_around(use.expr) for name in block.errors} if use.call else set()
        )
        for_old = sorted(name for name in caught if any(name in ancestry for ancestry in dropped.values()))
        escapes = "" not in caught and any(caught.isdisjoint(ancestry) for ancestry in fresh.values())
        return (f"this caller catches only {code(for_old[0])}", WARNING) if for_old and escapes else None

    if dropped and fresh:
        yield Shift(f"now raises {code(next(iter(fresh)))} in place of {code(next(iter(dropped)))}", judge)


FINDERS = (_asynchrony, _generation, _access, _order, _nothingness, _arity, _exceptions)
