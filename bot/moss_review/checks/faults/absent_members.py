"""Members that a type checker cannot call missing, since that takes all the repository's classes to see."""

from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.callers._absence import is_assigned_from_outside, is_expected
from moss_review.checks.faults._edited import flow_around, is_caught, written
from moss_review.checks.rule import extends
from moss_review.model.claims import Claim
from moss_review.model.facts import Call, ExprId, Kind, Member, Name, Receiver, Role
from moss_review.model.links import Place
from moss_review.model.prose import code, listed, nearest
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NULL, Instance, Values
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.names import bindings_of
from moss_review.resolve.references import nominated


@extends("missing-attribute")
def absent_methods(review: Review) -> Iterator[Claim]:
    """It warns of a new call of a method that only some of the subclasses which run that code have.

    If only subclasses set an attribute, it also warns of a method that none of the classes which they put there has.
    """
    head = review.head
    for file, index, member in written(review, Member):
        if member.role is not Role.CALLED or member.name.startswith("__") or _was_called(review, file, member):
            continue
        if head.resolver(file).lookup(file, index).symbols or is_expected(head, file, index, member):
            continue
        found = _in_some_subclasses(review, file, member) if _is_on_self(file, member) else None
        if found := found or _in_no_class(head, file, member):
            user, fault = file.symbol_at(member.line).qualified, f"undefined:{member.name}"
            yield Claim(Place.at(file, member), user, *found, severity=Severity.WARNING, fault=fault)


def _was_called(review: Review, file: SourceFile, member: Member) -> bool:
    old = review.in_base(file.symbol_at(member.line))
    if not old:
        return False
    formers = [each for index, each in old.file.references_to(member.name) if index in old.expressions]
    owners = [old.file.name_of(each.owner) for each in formers if isinstance(each, Member)]
    return file.name_of(member.owner) in owners


def _is_on_self(file: SourceFile, member: Member) -> bool:
    owner = file[member.owner]
    bindings = bindings_of(file, member.owner, owner)[1] if isinstance(owner, Name) else []
    return len(bindings) == 1 and isinstance(file[bindings[0].value], Receiver)


def _in_some_subclasses(review: Review, file: SourceFile, member: Member) -> tuple[str, list[Evidence]] | None:
    """A new method may be meant for some subclasses alone. One that base had is run by them all."""
    head, method = review.head, file.symbols[member.scope]
    resolver, cls = head.resolver(file), method.parent
    if method.kind is not Kind.METHOD or not cls or not review.in_base(method):
        return None
    if not resolver.member((Instance(cls),), member.name).absent:
        return None
    subclasses = [each for each in head.inheritance.subclasses(cls) if not head.is_test(each.path)]
    having = [each for each in subclasses if resolver.member((Instance(each),), member.name).symbols]
    lacking = [
        each
        for each in subclasses
        if resolver.member((Instance(each),), member.name).absent and not head.inheritance.subclasses(each)
        if method in resolver.member((Instance(each),), method.name).symbols
        if not any(child.is_unimplemented for child in each.children) and not _is_named_as_base(head, each)
    ]
    if not having or not lacking or _is_for_some_only(head, file, member, having):
        return None
    if is_assigned_from_outside(head, file, Instance(cls), member.name):
        return None
    names, verb = listed(code(each.name) for each in lacking), "has" if len(lacking) == 1 else "have"
    message = f"{code(having[0].name)} has {code(member.name)}, but {names} {verb} not, and can run this too."
    return message, [
        Evidence(lacking[0].path, lacking[0].line, f"{code(lacking[0].name)} inherits {code(method.name)}")
    ]


def _is_named_as_base(head: Codebase, cls: Symbol) -> bool:
    """A class that is loaded by its name, and then inherited from, has subclasses that we cannot trace."""
    files = head.load(nominated(head, cls.file, cls.name))
    return any(each.role is Role.BASE for file in files for _, each in file.references_to(cls.name))


def _is_for_some_only(head: Codebase, file: SourceFile, member: Member, having: list[Symbol]) -> bool:
    """Whether a condition on the way reads something by which those subclasses differ from their base."""
    from moss_review.flow import tree

    flow, call = flow_around(head, file, member), file[member.context]
    node = flow.node_of(call) if flow and isinstance(call, Call) else None
    if not flow or not node:
        return True
    own = {
        "isinstance",
        "type",
        *(name for cls in having for name in (*cls.definition.bindings, *cls.definition.fields)),
    }
    tests = tree.walk(*(condition.test for condition in flow.conditions_at(node) or ()))
    return any(isinstance(each, tree.NameExpr | tree.MemberExpr) and each.name in own for each in tests)


def _in_no_class(head: Codebase, file: SourceFile, member: Member) -> tuple[str, list[Evidence]] | None:
    owners = _as_subclasses_have_it(head, file, member.owner)
    classes = [each.symbol for each in owners if isinstance(each, Instance)]
    family = [*classes, *(each for cls in classes for each in head.inheritance.subclasses(cls))]
    if len(classes) < len(owners) or not all(_lacks(head, cls, member.name) for cls in family):
        return None
    if not classes or is_assigned_from_outside(head, file, Instance(classes[0]), member.name):
        return None
    offered = [each.name for base in head.inheritance.own_ancestors(classes[0]) for each in base.children]
    message = f"{code(classes[0].name)} has no {code(member.name)}, but this calls it.{nearest(member.name, offered)}"
    return message, [Evidence(classes[0].path, classes[0].line, f"{code(classes[0].name)} is defined here")]


def _lacks(head: Codebase, cls: Symbol, name: str) -> bool:
    return head.resolver(cls.file).member((Instance(cls),), name).absent


def _as_subclasses_have_it(head: Codebase, file: SourceFile, expr: ExprId) -> Values:
    """The values of an attribute that the declared class leaves to its subclasses."""
    attribute, resolver = file[expr], head.resolver(file)
    if not isinstance(attribute, Member) or resolver.lookup(file, expr).symbols:
        return ()
    holder, *others = resolver.values(file, attribute.owner)
    if others or not isinstance(holder, Instance):
        return ()
    lookups = [
        resolver.member((Instance(each),), attribute.name) for each in head.inheritance.subclasses(holder.symbol)
    ]
    values = [value for each in lookups for symbol in each.symbols for value in _own_values(head, symbol)]
    return tuple(dict.fromkeys(value for value in values if value is not NULL))


def _own_values(head: Codebase, field: Symbol) -> Values:
    found = head.resolver(field.file).scope_member(field.parent or field, field.name)
    return found.values if found else ()


@extends("missing-attribute")
def attributes_of_closures(review: Review) -> Iterator[Claim]:
    """It warns if a callable class gave way to a function that returns a closure, and its attributes are still read."""
    removed = [change.old for change in review.changes if change.old and change.old.kind is Kind.CLASS]
    for cls in removed:
        now = review.in_head(cls)
        if "__call__" not in cls.definition.bindings or (now and now.kind is Kind.CLASS):
            continue
        from moss_review.checks.faults._handed_on import holders_of_closures

        lost = {*cls.definition.fields, *cls.definition.bindings}
        for maker, file, holder in holders_of_closures(review, cls):
            for name in sorted(name for name in lost if not name.startswith("__")):
                for index, read in file.references_to(name):
                    if not isinstance(read, Member) or read.role in (Role.WRITTEN, Role.PROBED):
                        continue
                    if file.name_of(read.owner) == holder and not is_caught(file, index, "AttributeError"):
                        if review.head.resolver(file).lookup(file, index).symbols:
                            continue
                        cause = f"{code(cls.name)} gave way to a plain function, which has no {code(name)}"
                        evidence = [Evidence(maker.path, maker.line, f"{code(maker.name)} returns that function")]
                        message, place = f"{cause}, but this still reads it.", Place.at(file, read)
                        yield Claim(
                            place, cls.qualified, message, evidence, cause, Severity.WARNING, fault=f"undefined:{name}"
                        )
