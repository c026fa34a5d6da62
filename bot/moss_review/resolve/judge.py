"""Judges whether one mention stands for one symbol. Every link between two pieces of code is decided here.

A *mention* is a name, a member or an import, or a string that spells a name. The *target* is the symbol that is asked
about, and its *owner* is its class. The *receiver* is what stands before the dot. With `Card.charge` as the target,
where `Card` inherits from `Gateway`:

    Card().charge()        certain      the lookup ends at the target, and nowhere else
    gateway.charge()       likely       declared as a `Gateway`, so the target may run as an override
    thing.charge()         likely       nothing is known of the receiver
    "charge"               possible     a string
    battery.charge()       conceivable  declared as another class, but anyone may pass a `Card`
    Battery().charge()     no link      made on the spot, so it is nothing else
"""

from functools import cached_property
from typing import TYPE_CHECKING

from moss_review.languages.testing import testing_of
from moss_review.model.facts import MODULE, ExprId, Injected, Kind, Member, Placed, Reference, Role, Trait
from moss_review.model.links import Basis, Certainty, Link, LinkKind, Place
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import (
    NOT_KNOWN,
    NULL,
    Class,
    External,
    Function,
    Instance,
    Lookup,
    Super,
    Value,
    is_vague,
)

if TYPE_CHECKING:
    from moss_review.resolve.codebase import Codebase

Judgement = tuple[Certainty, Basis]

KIND_OF_ROLE = {
    Role.CALLED: LinkKind.CALL,
    Role.DECORATOR: LinkKind.CALL,
    Role.BASE: LinkKind.INHERITS,
    Role.TYPE: LinkKind.TYPE,
    Role.IMPORTED: LinkKind.IMPORT,
    Role.EXPORTED: LinkKind.IMPORT,
}


def is_sealed_off(code: "Codebase", symbol: Symbol) -> bool:
    """Whether only a reference that the resolver follows can reach a symbol."""
    language = code.language(symbol.file)
    return language.semantics.enforces_privacy and not symbol.is_member and language.liveness.is_private(symbol)


class Judge:
    def __init__(self, code: "Codebase", target: Symbol, *, finds_mixins: bool = True) -> None:
        """Only a search for subclasses shows whether two classes are mixed. Without `finds_mixins`, any two may be."""
        self.code, self.target, self._finds_mixins = code, target, finds_mixins
        self.resolver = code.resolver(target.file)
        self.definitions = set(target.file.named.get(target.qualified, [target]))
        """Overloads, a property's setter and conditional definitions all count as the target."""

    @cached_property
    def owner(self) -> Symbol | None:
        return self.resolver.language.types.owner_of(self.resolver, self.target)

    def is_target(self, value: Value) -> bool:
        return isinstance(value, Function | Class) and value.symbol in self.definitions

    def link(self, file: SourceFile, expr: ExprId, *, by_own_name: bool = True) -> Link | None:
        """The link that a mention makes to the target. Under an alias, only a lookup that ends there counts."""
        mention = file[expr]
        if not isinstance(mention, Placed):
            return None
        judgement = None
        if isinstance(mention, Reference):
            lookup = self.resolver.lookup(file, expr)
            judgement = self._resolved(lookup)
            if not judgement and by_own_name:
                judgement = self._unresolved(file, mention, lookup)
        elif by_own_name and not is_sealed_off(self.code, self.target):
            judgement = Certainty.POSSIBLE, Basis.STRING
        if not judgement:
            return None
        certainty, basis = judgement
        source, kind = file.symbol_at(mention.line), self._kind(file, expr, mention)
        return Link(source, self.target, kind, certainty, Place.at(file, mention), expr, basis)

    def _kind(self, file: SourceFile, expr: ExprId, mention: Placed) -> LinkKind:
        if kind := KIND_OF_ROLE.get(mention.role):
            return kind
        if not isinstance(mention, Reference):
            return LinkKind.REFERENCE
        if isinstance(mention, Injected) or self.target.has(Trait.PROPERTY):
            return LinkKind.CALL
        # `raise Full` makes an instance, just as `raise Full()` does.
        if self.target.kind is Kind.CLASS and expr in file.symbols[mention.scope].definition.raises:
            return LinkKind.CALL
        return LinkKind.REFERENCE

    def _resolved(self, lookup: Lookup) -> Judgement | None:
        hits = [self.is_target(value) for value in lookup.values if value is not NULL]
        if not any(hits) and self.definitions.isdisjoint(lookup.symbols):
            return None
        holds_only_target = bool(hits) and all(hits)
        # A constant, a property or a decorated function has some other value, and is known by its name alone.
        names_only_target = bool(lookup.symbols) and self.definitions.issuperset(lookup.symbols) and not lookup.partial
        may_be_replaced = any(hits) and self.target.is_callable
        is_certain = holds_only_target or (names_only_target and not may_be_replaced)
        return Certainty.CERTAIN if is_certain else Certainty.LIKELY, Basis.RESOLVED

    def _unresolved(self, file: SourceFile, mention: Reference, lookup: Lookup) -> Judgement | None:
        """How a mention whose lookup did not end at the target could still end there when the code runs."""
        if isinstance(mention, Injected):
            # A provider that is nearer to the test overrides the one that another provider asks for.
            return (Certainty.POSSIBLE, Basis.UNKNOWN_NAME) if self.target.definition.decorators else None
        sees_members = self.resolver.language.semantics.class_scope_is_visible
        receivers: list[Value] = []
        if isinstance(mention, Member):
            receivers += self.resolver.values(file, mention.owner)
        elif lookup is NOT_KNOWN and (sees_members or self.target.definition.parent == MODULE):
            return Certainty.POSSIBLE, Basis.UNKNOWN_NAME
        elif sees_members:
            receivers += [each.receiver for each in lookup.values if isinstance(each, Function) and each.receiver]
        source = file.symbol_at(mention.line)
        return min(filter(None, (self._through(each, lookup, source) for each in receivers)), default=None)

    def _through(self, receiver: Value, lookup: Lookup, source: Symbol) -> Judgement | None:
        is_decorated = isinstance(receiver, Function) and bool(receiver.symbol.definition.decorators)
        if is_vague(receiver) or receiver is NULL or is_decorated:
            return self._on_unknown_receiver(source)
        if self.owner is None:
            return None
        inheritance = self.code.inheritance
        if isinstance(receiver, External):
            if inheritance.extends_external(self.owner, receiver):
                return Certainty.LIKELY, Basis.OVERRIDE
            return None if self.resolver.language.library.is_sealed(receiver) else self._on_unknown_receiver(source)
        if isinstance(receiver, Super):
            is_mixed = self._may_be_mixed(self.owner, receiver.symbol)
            return (Certainty.POSSIBLE, Basis.MIXIN_OVERRIDE) if is_mixed else None
        if not isinstance(receiver, Instance | Class) or receiver.exact:
            return None
        declared = receiver.symbol
        if declared.has(Trait.INTERFACE) or declared in inheritance.own_ancestors(self.owner):
            return Certainty.LIKELY, Basis.OVERRIDE
        if self._may_be_mixed(self.owner, declared):
            return Certainty.POSSIBLE, Basis.MIXIN_OVERRIDE if lookup.symbols else Basis.MIXIN
        # Inside its own class a receiver is `self`, for which nobody passes a stranger.
        is_passed = isinstance(receiver, Instance) and not declared.holds(source)
        if is_passed and not self.code.language(self.target.file).liveness.is_private(self.target):
            return Certainty.CONCEIVABLE, Basis.DUCK_TYPING
        return None

    def _on_unknown_receiver(self, source: Symbol) -> Judgement | None:
        if self.owner:
            # `items` or `get` most often belongs to a library's type.
            is_common = self.target.name in testing_of(self.target.file.language).common_members
            # Only a test goes out of its way to get at another file's private member.
            is_out_of_reach = (
                self.target.has(Trait.PRIVATE)
                and source.file is not self.target.file
                and not self.code.is_test_code(source)
            )
            return Certainty.POSSIBLE if is_common or is_out_of_reach else Certainty.LIKELY, Basis.UNKNOWN_RECEIVER
        # The receiver may be the target's module.
        if self.target.definition.parent == MODULE and not is_sealed_off(self.code, self.target):
            return Certainty.POSSIBLE, Basis.UNKNOWN_RECEIVER
        return None

    def _may_be_mixed(self, owner: Symbol, other: Symbol) -> bool:
        if self._finds_mixins:
            return self.code.inheritance.are_mixed(owner, other)
        return owner not in self.code.inheritance.own_ancestors(other)
