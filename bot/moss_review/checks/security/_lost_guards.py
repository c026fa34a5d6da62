"""Compares the guards of a definition in base and in head, and looks for where a missing one went."""

from collections.abc import Hashable, Iterator

from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.flow import tree
from moss_review.flow.control import function_never_returns
from moss_review.flow.guards.checks import calls_in, stopping_keys
from moss_review.flow.guards.finder import Guard, GuardFinder, mentions_in, unit_at
from moss_review.flow.guards.refusals import refusal_in
from moss_review.flow.guards.sites import Site, is_one_address
from moss_review.model.facts import Kind, Reference, Role, Text
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Function


def edited_units(file: SourceFile, lines: set[int]) -> list[Symbol]:
    return list(dict.fromkeys(unit_at(file, line) for line in sorted(lines)))


def lost_guards(review: Review, old: Symbol, new: Symbol) -> list[Guard]:
    """One that something may have replaced comes back as a guess."""
    base, head = review.base.derived(GuardFinder), review.head.derived(GuardFinder)
    # Most edits touch no guard, and looking at their lines alone shows that.
    if not base.guards(old, review.removed_lines(old.path)) or not _are_comparable(review, old, new):
        return []
    # A view that has been reduced to throwing a redirect or an error has nothing left to protect.
    if new.is_callable and function_never_returns(review.head, new):
        return []
    before, after = [guard for guard in base.guards(old) if not guard.is_inert], head.guards(new)
    standing = [*after, *_class_guards(review, new)]
    lost = [guard for guard in _without(before, after) if _leaves_something_open(review, guard, new, standing)]
    gained = [guard for guard in _without(after, before) if guard.site in base.sites(old)]
    kept = []
    for guard in lost:
        rivals = [other for other in gained if _overlap(guard.site, other.site)]
        if not _is_replaced(guard, [other for other in lost if other.site == guard.site], rivals):
            is_doubtful = any(other.is_guess for other in rivals) or _may_live_on(review, guard, old, new)
            is_doubtful |= _only_supplied_a_value(review, guard, old, standing) or _lost_its_subject(guard, old, new)
            kept.append(replace(guard, is_guess=True) if is_doubtful else guard)
    return [] if kept and _is_guarded_elsewhere(review, new) else kept


def disarmed_guards(review: Review, new: Symbol) -> list[Guard]:
    """The decorators that the change has put above a route."""
    header = set(range(new.lines.start, new.line))
    if len(new.definition.decorators) < 2 or header.isdisjoint(review.added_lines(new.path)):
        return []
    guards = review.head.derived(GuardFinder).guards(new, header)
    inert = [guard for guard in guards if guard.is_inert and not guard.is_guess]
    old = review.in_base(new) if inert else None
    known = [guard for guard in review.base.derived(GuardFinder).guards(old) if guard.is_inert] if old else []
    return _without(inert, known)


def _are_comparable(review: Review, old: Symbol, new: Symbol) -> bool:
    """Without a tree, the guard of a deleted route cannot be told from one that a route has lost."""
    if new.file.is_damaged(new.lines[0], new.lines[-1]):
        return False
    known = review.base.derived(GuardFinder).sites(old).is_known, review.head.derived(GuardFinder).sites(new).is_known
    return all(known) or (not any(known) and new.kind not in (Kind.MODULE, Kind.CONSTANT))


def _overlap(site: Site, other: Site) -> bool:
    return site <= other or other <= site


def _without(guards: list[Guard], others: list[Guard]) -> list[Guard]:
    """Each of the others accounts for one that is the same. Those at the very same site are paired first."""
    left, unused = list(guards), list(others)
    for is_exact in (True, False):
        for guard in list(left):
            twins = [other for other in unused if _is_same(guard, other, is_exact)]
            if twins:
                left.remove(guard)
                unused.remove(twins[0])
    return left


def _is_same(guard: Guard, other: Guard, is_exact: bool) -> bool:
    if is_exact:
        return (guard.site, guard.grounds) == (other.site, other.grounds)
    return guard.text == other.text and _overlap(guard.site, other.site)


def _class_guards(review: Review, symbol: Symbol) -> list[Guard]:
    cls = symbol.parent
    return review.head.derived(GuardFinder).guards(cls) if cls and cls.kind is Kind.CLASS else []


def _leaves_something_open(review: Review, guard: Guard, new: Symbol, standing: list[Guard]) -> bool:
    """Whether what it stood before is still there, and nothing that remains refuses the same callers."""
    sites = review.head.derived(GuardFinder).sites(new)
    if guard.site not in sites:
        return False
    flows = [flow for flow, site in sites.functions if _overlap(site, guard.site)]
    covered: set[Hashable] = {key for flow in flows for key in stopping_keys(flow)}
    covered.update(*(other.grounds for other in standing if other.site <= guard.site))
    if guard.grounds <= covered:
        return False
    if guard.check is None:
        # A name that is still there has stopped being a guard by a change to its own code, which is reported there.
        mentions = [(expr, each) for expr, each in mentions_in(new) if isinstance(each, Reference)]
        is_counted = {other.reference for other in standing}
        return not any(
            each.name == guard.text and sites.of(expr) == guard.site and expr not in is_counted
            for expr, each in mentions
        )
    statements = [statement for flow in flows for statement in flow.tree.body]
    if guard.check.is_refusal and any(refusal_in(flow, flow.tree.body) for flow in flows):
        return False
    if _is_in_the_query(guard.check.node, statements):
        return False
    calls = calls_in(statements)
    if guard.check.translates:
        handlers = [(flow, node) for flow in flows for node in flow.nodes if isinstance(node, tree.CatchClause)]
        is_swallowed = any(not flow.leaves(handler.body) for flow, handler in handlers)
        return is_swallowed or calls.isdisjoint(guard.check.translates)
    return bool(flows) and (not guard.check.protects or not calls.isdisjoint(guard.check.protects))


def _is_in_the_query(test: tree.FlowNode, statements: tree.Statements) -> bool:
    """Whether `post.owner != user` has become `post = find(id, owner=user)`."""
    if not isinstance(test, tree.CompareExpr):
        return False
    sides = tree.path_of(test.left), tree.path_of(test.right)
    for node in tree.walk(*statements):
        if isinstance(node, tree.AssignExpr):
            given = {tree.path_of(part) for part in tree.walk(node.value)} - {()}
            found = tree.path_of(node.target)
            if any(
                len(record) > 1 and record[:1] == found and caller in given for record, caller in (sides, sides[::-1])
            ):
                return True
    return False


def _is_replaced(guard: Guard, lost: list[Guard], rivals: list[Guard]) -> bool:
    """A new name may stand for any number of checks, but a new plain condition only for one."""
    real = [other for other in rivals if guard.is_guess or not other.is_guess]
    return len(real) >= len(lost) or any(other.check is None or calls_in([other.check.node]) for other in real)


def _may_live_on(review: Review, guard: Guard, old: Symbol, new: Symbol) -> bool:
    """Whether other code stands in its place. Far more guards are rewritten than dropped, and in endless ways."""
    if not new.is_callable or guard.line < old.line:
        return False
    hunks = [hunk for diff in review.files if diff.old_path == old.path for hunk in diff.hunks]
    in_its_place = {line for hunk in hunks if guard.line in hunk.removed for line in hunk.added}
    added, resolver = review.added_lines(new.path), review.head.resolver(new.file)
    called_before = {old.file.name_of(call.target) for _, call in old.file.calls(old)}
    for _, call in new.file.calls(new):
        if call.line not in added or new.file.name_of(call.target) in called_before:
            continue
        helpers = [each.symbol for each in resolver.callees(new.file, call) if isinstance(each, Function)]
        if any(not review.in_base(helper) for helper in helpers):
            return True
        if call.line in in_its_place and (helpers or call.role in (Role.TESTED, Role.AWAITED)):
            return True
    # A last `return allowed` that has become `return user.is_staff`.
    return guard.check is not None and guard.check.is_refusal and bool(in_its_place)


def _lost_its_subject(guard: Guard, old: Symbol, new: Symbol) -> bool:
    """Whether a variable that it tested is gone, as when a view no longer lets its caller name a user."""
    tested = tree.names_in([guard.check.node]) if guard.check else set()
    parameters = {each.name for each in old.definition.parameters} - {each.name for each in new.definition.parameters}
    return bool(parameters) and bool(tested & (old.definition.bindings.keys() - new.definition.bindings.keys()))


def _only_supplied_a_value(review: Review, guard: Guard, old: Symbol, standing: list[Guard]) -> bool:
    """Whether it decorated a parameter, in a handler that other guards still stand before."""
    is_marked = f"@{guard.text}" in review.base.lines(old.path)[guard.line - 1]
    return is_marked and old.is_callable and guard.line >= old.line and bool(standing)


def _is_guarded_elsewhere(review: Review, symbol: Symbol) -> bool:
    """Whether its class, a caller, a callee or something that sees many requests gained a guard."""
    used = _names_in(symbol)
    own_names = {each.name for each in (symbol, *symbol.enclosing())}
    for other, gained in review.derived(_gains):
        if other is symbol:
            continue
        is_called = other.name in used or (other.is_member and other.parent is not None and other.parent.name in used)
        if is_called or (other is symbol.parent and other.kind is Kind.CLASS):
            return True
        if not own_names.isdisjoint(_names_in(other, review.added_lines(other.path) if _registers(other) else None)):
            return True
        if any(_is_blanket(review, other, guard) for guard in gained) or review.head.derived(GuardFinder).is_hook(
            other
        ):
            return True
    return False


def _registers(symbol: Symbol) -> bool:
    """A list of routes names every view, so only its new lines say which one gained a guard."""
    return symbol.kind in (Kind.MODULE, Kind.CONSTANT)


def _names_in(symbol: Symbol, lines: set[int] | None = None) -> set[str]:
    return {each.name for _, each in mentions_in(symbol, lines) if isinstance(each, Reference)}


def _is_blanket(review: Review, symbol: Symbol, guard: Guard) -> bool:
    """Whether a guard is named in the settings, or handed to an application or router that was there before."""
    if guard.check or is_one_address(guard.site):
        return False
    mention = symbol.file[guard.reference]
    if isinstance(mention, Text):
        return True
    old = review.in_base(symbol)
    if old is None or not isinstance(mention, Reference) or mention.role is Role.OWNER:
        return False
    is_handed_over = bool(guard.site) or _registers(symbol)
    return is_handed_over and guard.site in review.base.derived(GuardFinder).sites(old)


def _gains(review: Review) -> list[tuple[Symbol, list[Guard]]]:
    return list(_each_gain(review))


def _each_gain(review: Review) -> Iterator[tuple[Symbol, list[Guard]]]:
    base, head = review.base.derived(GuardFinder), review.head.derived(GuardFinder)
    for _, _, file in review.sources:
        if file is None or review.head.is_test(file.path):
            continue
        added = review.added_lines(file.path)
        for unit in edited_units(file, added):
            if not head.guards(unit, added):
                continue
            old = review.in_base(unit)
            before, after = base.guards(old) if old else [], head.guards(unit)
            gained = [guard for guard in _without(after, before) if not guard.is_guess and not guard.is_inert]
            # A guard that was only reworded is no gain.
            if len(gained) > len(_without(before, after)) or any(guard.check is None for guard in gained):
                yield unit, gained
