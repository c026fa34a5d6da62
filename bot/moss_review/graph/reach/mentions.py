"""Judges whether a mention of a name may stand for a symbol, and how likely it is to run it."""

from collections.abc import Iterator
from functools import cached_property
from math import log

from moss_review.graph.reach import steps
from moss_review.graph.reach.steps import Proof, Step
from moss_review.languages.testing import testing_of
from moss_review.model.facts import MODULE, ExprId, Injected, Kind, Member, Placed, Reference, Role, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NOT_KNOWN, NULL, Class, External, Function, Instance, Super, Value, is_vague
from moss_review.resolve.codebase import Codebase

SILENT_ROLES = (Role.IMPORTED, Role.EXPORTED, Role.MOCKED)


class Judge:
    def __init__(self, code: Codebase, symbol: Symbol) -> None:
        self._code, self._symbol, self._resolver = code, symbol, code.resolver(symbol.file)
        self._twins = set(symbol.file.named.get(symbol.qualified, [symbol]))
        self.owner = self._resolver.language.types.owner_of(self._resolver, symbol)

    def places(self, file: SourceFile, name: str, inspected: set[ExprId]) -> Iterator[tuple[Placed, float, Proof]]:
        """The mentions of a name that may stand for the symbol."""
        found = [
            (index, place) for index in file.facts.mentions.get(name, ()) if isinstance(place := file[index], Placed)
        ]
        replaced = {
            line for _, place in found if place.role is Role.MOCKED for line in range(place.line, place.end_line + 1)
        }
        for index, place in found:
            if isinstance(place, Reference):
                if index not in inspected and (judged := self._judge(file, index, place)):
                    yield place, *judged
            elif place.line not in replaced and place.role is not Role.EXPORTED:
                yield place, steps.STRING + self._commonness, Proof.GUESSED

    @cached_property
    def _commonness(self) -> float:
        return 0.5 * log(len(self._code.containing(self._symbol.name)) or 1)

    def _judge(self, file: SourceFile, index: ExprId, place: Reference) -> tuple[float, Proof] | None:
        lookup = self._resolver.lookup(file, index)
        if not self._twins.isdisjoint(lookup.symbols) or any(
            isinstance(value, Function | Class) and value.symbol in self._twins for value in lookup.values
        ):
            runs = place.role in (Role.CALLED, Role.DECORATOR) or isinstance(place, Injected)
            if runs or self._symbol.has(Trait.PROPERTY):
                return steps.CALL, Proof.CERTAIN if self._twins.issuperset(lookup.symbols) else Proof.SHOWN
            is_inspected = self._symbol.kind is Kind.CLASS and place.role in (Role.TESTED, Role.TYPE)
            return (steps.REMOTE, Proof.GUESSED) if is_inspected else (steps.REFERENCE, Proof.SHOWN)
        if isinstance(place, Member):
            options = [self._through(owner, bool(lookup.symbols)) for owner in self._resolver.values(file, place.owner)]
            best = min(filter(None, options), default=None)
            if best and self._symbol.is_callable and (place.role is Role.CALLED) == self._symbol.has(Trait.PROPERTY):
                return best[0] + steps.NAMESAKE, best[1]
            return best
        if isinstance(place, Injected):
            # A fixture that is nearer to the test overrides the one that another fixture asks for.
            return (steps.STRING, Proof.GUESSED) if self._symbol.definition.decorators else None
        is_visible = (
            self._symbol.definition.parent == MODULE or self._resolver.language.semantics.class_scope_is_visible
        )
        return (steps.STRING, Proof.GUESSED) if lookup is NOT_KNOWN and is_visible else None

    def _through(self, receiver: Value, has_own: bool) -> tuple[float, Proof] | None:
        """How a receiver whose lookup did not end at the symbol could still end there when the code runs."""
        is_unknown = (
            is_vague(receiver)
            or receiver is NULL
            or (isinstance(receiver, Function) and bool(receiver.symbol.definition.decorators))
        )
        if self.owner is None:
            return (steps.REMOTE, Proof.GUESSED) if is_unknown and self._symbol.definition.parent == MODULE else None
        if isinstance(receiver, External):
            if self._code.inheritance.extends_external(self.owner, receiver):
                return steps.OVERRIDE + self._commonness, Proof.SHOWN
            is_unknown = not self._resolver.language.library.is_sealed(receiver)
        if is_unknown:
            is_common = self._symbol.name in testing_of(self._symbol.file.language).common_members
            if is_common:
                return steps.STRING + self._commonness, Proof.GUESSED
            return steps.NAMESAKE + self._commonness, Proof.SHOWN
        if isinstance(receiver, Instance | Class) and not receiver.exact:
            ancestors = self._code.inheritance.own_ancestors(self.owner)
            if receiver.symbol in ancestors or receiver.symbol.has(Trait.INTERFACE):
                return steps.OVERRIDE + self._commonness, Proof.SHOWN
            if self.owner not in self._code.inheritance.own_ancestors(receiver.symbol):
                # A mixin, or another class that is passed where this one is declared.
                return (steps.REMOTE if has_own else steps.NAMESAKE) + self._commonness, Proof.GUESSED
        return (
            (steps.REMOTE, Proof.GUESSED) if isinstance(receiver, Super) and receiver.symbol is not self.owner else None
        )

    def steps_from(self, file: SourceFile, place: Placed, cost: float, proof: Proof) -> Iterator[Step]:
        symbol, user = self._symbol, file.symbol_at(place.line)
        is_overwritten = place.role is Role.WRITTEN and not symbol.has(Trait.PROPERTY)
        if place.role in SILENT_ROLES or is_overwritten:
            return
        if user not in self._twins:
            yield Step(user, cost, proof, place.line if place.role is Role.CALLED else 0)
        # Decorators, defaults and initial values run where they are defined, whether or not that is ever used.
        scope = file.symbols[place.scope]
        if scope is not user and scope.holds(user) and place.role in (Role.CALLED, Role.DECORATOR, Role.ARGUMENT):
            runner = next(outer for outer in (scope, *scope.enclosing()) if outer.kind is not Kind.CLASS)
            yield Step(runner, cost + 1, proof)
