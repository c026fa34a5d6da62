"""Whether a name that a lookup does not find will really be missed when the code runs."""

import re

from moss_review.checks.callers._reshaped import expects, lookup
from moss_review.graph.graph import graph_of
from moss_review.model.facts import END, MODULE, Call, ExprId, Import, Member, Receiver, Reference, Role, Trait
from moss_review.model.links import Certainty
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, External, Instance, Module, Super, is_vague
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.references import nominated

Owner = Module | Instance | Class | Super
MOST_SEARCHED = 20


def owners_of(head: Codebase, file: SourceFile, reference: Reference) -> list[Owner]:
    """The modules or classes of this repository in which a name was looked up."""
    resolver = head.resolver(file)
    if isinstance(reference, Member):
        values = resolver.values(file, reference.owner)
        queries = [value.rows for value in values if isinstance(value, External) and value.rows]
        helpers = [Instance(helper, exact=True) for rows in queries for helper in rows.helpers]
        return [*(value for value in values if isinstance(value, Owner)), *helpers]
    if isinstance(reference, Import):
        modules = resolver.language.modules.find_module(head, file.path, reference.module)
        return [module for module in modules if isinstance(module, Module)]
    return []


def is_expected(head: Codebase, file: SourceFile, index: ExprId, reference: Reference) -> bool:
    """Whether the code does not need the name to be there."""
    makes_it = reference.role is Role.WRITTEN and not head.language(file).semantics.members_are_declared
    if makes_it or reference.role is Role.PROBED or file.is_damaged(reference.line, reference.end_line):
        return True
    user = file.symbol_at(reference.line)
    probes = [other for _, other in file.references_to(reference.name) if other.role is Role.PROBED]
    is_probed = any(file.symbol_at(probe.line).holds(user) for probe in probes)
    return is_probed or expects(file, index, head.language(file).semantics.absence_errors)


def subclasses_of(head: Codebase, owner: Owner) -> list[Symbol]:
    """The other classes whose members a receiver may turn out to have."""
    if isinstance(owner, Module) or (not isinstance(owner, Super) and owner.exact):
        return []
    inheritance = head.inheritance
    subclasses = inheritance.subclasses(owner.symbol)
    if not isinstance(owner, Super):
        return subclasses
    known = {*subclasses, *inheritance.own_ancestors(owner.symbol)}
    return [base for subclass in subclasses for base in inheritance.own_ancestors(subclass) if base not in known]


def may_go_on_to_a_library(head: Codebase, owner: Owner) -> bool:
    """Whether a mixin's `super()` can lead to a library's class, which one of its subclasses names beside it."""
    if not isinstance(owner, Super):
        return False
    own = head.resolver(owner.symbol.file).ancestors(owner.symbol)
    bases = (
        base for cls in head.inheritance.subclasses(owner.symbol) for base in head.resolver(cls.file).ancestors(cls)
    )
    return any(not isinstance(base, Symbol) and base not in own for base in bases)


def suppliers(head: Codebase, heirs: list[Symbol], name: str) -> list[Symbol]:
    return [heir for heir in heirs if not lookup(head, heir, name).absent]


def is_incomplete(head: Codebase, cls: Symbol) -> bool:
    """Whether a class may rely on members that only its subclasses bring: it is abstract, or has no life of its own."""
    if any(child.is_unimplemented for child in cls.children):
        return True
    has_constructor = any(
        child.has(Trait.CONSTRUCTOR) for base in head.inheritance.own_ancestors(cls) for child in base.children
    )
    if has_constructor and not _is_made_for_inheriting(head, cls):
        return False
    return not any(link.call for link in graph_of(head).links_to(cls, down_to=Certainty.CERTAIN))


def _is_made_for_inheriting(head: Codebase, cls: Symbol) -> bool:
    """Whether it names `ABC` as its base, or has no base and yet hands arguments on to `super()`, as a mixin does."""
    file = cls.file
    if cls.definition.bases:
        return any(External("abc.ABC") in head.resolver(file).values(file, base) for base in cls.definition.bases)
    targets = [file[call.target] for _, call in file.calls(cls) if call.arguments or call.keywords or call.spreads]
    owners = [file[target.owner] for target in targets if isinstance(target, Member)]
    return any(isinstance(owner, Receiver) and owner.inherited for owner in owners)


def is_fallback(symbol: Symbol) -> bool:
    """Whether it is defined only under a condition, as a stand-in for what a plug-in supplies."""
    bindings = (symbol.parent or symbol).definition.bindings.get(symbol.name, [])
    return any(binding.definition == symbol.index and binding.until != END for binding in bindings)


def _is_mapped(head: Codebase, cls: Symbol) -> bool:
    """Whether its module hands the class to a library, which may then add members, as an ORM's mapper does."""
    file, resolver = cls.file, head.resolver(cls.file)
    given = [each for _, each in file.references_to(cls.name) if each.role is Role.ARGUMENT and each.scope == MODULE]
    calls = [call for each in given if isinstance(call := file[each.context], Call) and call.role is Role.DISCARDED]
    callees = [callee for call in calls for callee in resolver.callees(file, call)]
    return any(isinstance(callee, External) and not resolver.language.library.is_sealed(callee) for callee in callees)


def is_assigned_from_outside(head: Codebase, file: SourceFile, owner: Owner, name: str) -> bool:
    if not isinstance(owner, Module) and _is_mapped(head, owner.symbol):
        return True
    if head.language(file).semantics.members_are_declared:
        return False
    family = (
        []
        if isinstance(owner, Module)
        else [*head.inheritance.own_ancestors(owner.symbol), *subclasses_of(head, owner)]
    )
    paths = nominated(head, file, name)
    if file.language == "python":
        paths = head.sift(paths, re.compile(rf"""[."']\s*{re.escape(name)}\b""").search)
    targets = [
        target
        for other in head.load(paths)
        for _, write in other.references_to(name)
        if write.role is Role.WRITTEN and isinstance(write, Member)
        for target in head.resolver(other).values(other, write.owner)
    ]
    return any(
        is_vague(target) or target == owner or (isinstance(target, Instance | Class) and target.symbol in family)
        for target in targets
    )


def is_spelt_somewhere(head: Codebase, file: SourceFile, name: str) -> bool:
    """Whether a string or an assignment anywhere holds the name, as the code that supplies it would."""
    # One file at a time, since the nearest mostly settles it.
    return any(
        not isinstance(mention := other[index], Reference) or mention.role is Role.WRITTEN
        for other in filter(None, map(head.source, nominated(head, file, name)[:MOST_SEARCHED]))
        for index in other.facts.mentions.get(name, ())
    )
