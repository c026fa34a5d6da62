"""Finds a new use of a member that its class or module never had."""

from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.change.slips import did_you_mean, meant_name, renaming
from moss_review.checks.callers import _absence as absence
from moss_review.checks.faults._javascript.scripts import changed_products, new_faults, scripts_holding
from moss_review.languages.javascript.hooks import OBJECT_MEMBERS
from moss_review.model.claims import Claim
from moss_review.model.facts import ExprId, Member, Receiver, Role, Trait
from moss_review.model.links import Place
from moss_review.model.prose import code as quoted
from moss_review.model.report import Confidence, Evidence, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NULL, Module
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.consumption import roles_of


def missing_members(review: Review) -> list[Claim]:
    told = [claim for claim in review.claims.get("callers", ()) if claim.severity is not Severity.SUGGESTION]

    def find(code: Codebase, file: SourceFile) -> Iterator[Claim]:
        lines = review.added_lines(file.path) if code is review.head else review.removed_lines(file.path)
        for expr, member in file.each_on(Member, lines):
            claim = _judge(code, file, expr, member) if code.resolver(file).lookup(file, expr).absent else None
            if claim and not any(each.place == claim.place and quoted(member.name) in each.message for each in told):
                yield claim

    return new_faults(review, changed_products(review), find)


def _judge(code: Codebase, file: SourceFile, expr: ExprId, member: Member) -> Claim | None:
    owners = absence.owners_of(code, file, member)
    values = [each for each in code.resolver(file).values(file, member.owner) if each is not NULL]
    if len(owners) != 1 or len(values) != 1 or member.role is Role.TYPE or file.is_type_only(expr):
        return None
    owner = owners[0]
    scope = _module_of(code, owner) if isinstance(owner, Module) else owner.symbol
    # A value may have more than its interface says.
    if not scope or scope.has(Trait.INTERFACE) or scope.definition.decorators or code.is_generated(scope.path):
        return None
    # A module may pass on a global, and compiled code asks any export for its `default`.
    if member.name == "default" or (scope.is_namespace and member.name in (scope.file.facts.exports or ())):
        return None
    if isinstance(this := file[member.owner], Receiver):
        method = file.symbols[this.method]
        # In a static method `this` is the class, which has all that a function has.
        if (method.has(Trait.STATIC) and member.name in OBJECT_MEMBERS) or _is_lent(code, method):
            return None
    if absence.is_expected(code, file, expr, member) or is_ever_written(code, member.name):
        return None
    if absence.suppliers(code, absence.subclasses_of(code, owner), member.name) or _is_mixed_into(code, scope):
        return None
    ancestors = [scope] if scope.is_namespace else code.inheritance.own_ancestors(scope)
    if not scope.is_namespace and any(map(_makes_proxy, ancestors)):
        return None
    names = [name for each in ancestors for name in (*each.definition.bindings, *each.definition.fields)]
    meant = meant_name(member.name, scope.file.facts.exports or () if scope.is_namespace else names)
    fails, place = fails_at_once(code, file, expr), Place.at(file, member)
    if not fails and not meant:
        return None
    name = scope.name if scope.parent else scope.path
    return Claim(
        place,
        member.name,
        f"{quoted(name)} has no {quoted(member.name)}, so this {'throws' if fails else 'gets `undefined`'}."
        + did_you_mean(meant),
        [Evidence(scope.path, scope.line, "it is defined here")],
        fix=renaming(code, place, member.name, meant, after="."),
        confidence=Confidence.CERTAIN if fails else Confidence.LIKELY,
        fault=f"undefined:{member.name}",
    )


def _module_of(code: Codebase, module: Module) -> Symbol | None:
    file = code.source(module.paths[0]) if len(module.paths) == 1 else None
    return file.module if file else None


def _is_lent(code: Codebase, method: Symbol) -> bool:
    """Whether it may run with another `this`, as after `controller.update.bind(router)`."""
    for file in scripts_holding(code, [method.name]):
        for name in ("bind", "call", "apply"):
            borrowed = [file[each.owner] for _, each in file.references_to(name) if isinstance(each, Member)]
            named = [each for each in borrowed if isinstance(each, Member) and each.name == method.name]
            if any(not isinstance(file[each.owner], Receiver) for each in named):
                return True
    return False


def _makes_proxy(cls: Symbol) -> bool:
    """A constructor may return a `Proxy` in place of the instance."""
    constructors = [each for each in cls.children if each.has(Trait.CONSTRUCTOR)]
    return any(cls.file.name_of(result) == "Proxy" for each in constructors for result in each.definition.results)


def _is_mixed_into(code: Codebase, cls: Symbol) -> bool:
    """Whether the product reaches for its prototype, or copies members onto it."""
    files = scripts_holding(code, [cls.name]) if cls.parent else []
    for file in (each for each in files if not code.is_test(each.path)):
        prototypes = (each for _, each in file.references_to("prototype") if isinstance(each, Member))
        if any(file.name_of(each.owner) == cls.name for each in prototypes):
            return True
        given = (each for _, each in file.references_to(cls.name) if each.role is Role.ARGUMENT)
        if any(file.name_of(each.context) in ("assign", "extend", "defineProperty") for each in given):
            return True
    return False


def is_ever_written(code: Codebase, name: str) -> bool:
    """Whether any script assigns a member of this name, to whatever object."""
    files = scripts_holding(code, [name])
    # After `module.exports = new Store()`, `module.exports.Store = Store` adds a member to that object.
    if any(file.module.has(Trait.ASSIGNED) and name in (file.facts.exports or ()) for file in files):
        return True
    mentions = (each for file in files for _, each in file.references_to(name))
    return any(isinstance(each, Member) and each.role is Role.WRITTEN for each in mentions)


def fails_at_once(code: Codebase, file: SourceFile, expr: ExprId) -> bool:
    """Whether a member is called or opened, and nothing in its file asks first whether it is there."""
    name, roles = file.name_of(expr), roles_of(file, expr)
    asks = (Role.TESTED, Role.PROBED)
    is_asked = not roles.isdisjoint(asks) or any(each.role in asks for _, each in file.references_to(name))
    is_optional = f"{name}?." in code.text(file.path)
    return not is_asked and not is_optional and not roles.isdisjoint((Role.CALLED, Role.OWNER))
