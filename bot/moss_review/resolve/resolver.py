"""Evaluates expressions on demand, loading only the files that an answer needs.

The *resolver* answers one question: what may this expression stand for? It works backwards from the expression, and
remembers each answer. For `cart.total()` after `from shop import Cart` and `cart = Cart()`:

    cart.total()    the results of the callee         results.py
    cart.total      a member of the owner's values    members.py
    cart            the binding that reaches it       names.py, scopes.py
    Cart()          an `Instance` of the class
    Cart            the import, which reads `shop`    names.py, the language's `modules`

Whatever is not modelled is unknown, and unknown never accuses. A question that leads back to itself gets a
*provisional* answer, which is also unknown, except in a ring of wildcard imports.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

from moss_review.languages.language import Language
from moss_review.model import facts
from moss_review.model.facts import OPAQUE, Call, ExprId, Role, Shape, Trait
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import (
    ABSENT,
    ANYTHING,
    NOT_KNOWN,
    NULL,
    UNKNOWN,
    Class,
    Container,
    External,
    Function,
    Instance,
    Lookup,
    Passed,
    Signature,
    Super,
    Value,
    Values,
    is_vague,
    union,
)
from moss_review.resolve import members, names, overloads, receivers, results
from moss_review.resolve.hierarchy import by_depth, linearise

if TYPE_CHECKING:
    from moss_review.resolve.codebase import Codebase

T = TypeVar("T")

DEEPEST = 60
MOST_ITEMS = 40

Ancestor = Symbol | External | None


class Resolver:
    def __init__(self, files: "Codebase", language: Language, passed: Callable[[Passed], Values] | None = None) -> None:
        """With `passed`, a parameter also stands for what its function's callers give it."""
        self.files, self.language, self._passed = files, language, passed
        self.supplier = files.supplier
        self._has_overloads = language.semantics.has_overloads
        self._known: dict[Hashable, Any] = {}
        self._members: dict[tuple[Value, str], Lookup] = {}
        self._depth = 0
        self._asking: dict[Hashable, bool] = {}
        """The members of scopes that are being looked up, each with whether a ring has led back to it."""

    def _once(self, key: Hashable, provisional: T, compute: Callable[[], T]) -> T:
        """Remembers an answer. A question that leads back to itself, or too far, gets `provisional`."""
        if key in self._known:
            return cast(T, self._known[key])
        if self._depth > DEEPEST:
            return provisional
        self._known[key] = provisional
        self._depth += 1
        try:
            answer = self._known[key] = compute()
        finally:
            self._depth -= 1
        return answer

    def lookup(self, file: SourceFile, expr: ExprId) -> Lookup:
        # Most questions have been asked before, and nothing is called more often than this.
        known: Lookup | None = self._known.get((file, expr))
        return known or self._once((file, expr), NOT_KNOWN, partial(self._evaluate, file, expr))

    def values(self, file: SourceFile, expr: ExprId) -> Values:
        values = self.lookup(file, expr).values
        if values == (ABSENT,):
            return overloads.library_type(file[expr]) if self._has_overloads else ANYTHING
        return values or ANYTHING

    def scope_member(self, scope: Symbol, name: str) -> Lookup | None:
        """What a module or class has under a name once its body has run. None if it has no such name."""
        if name in scope.definition.bindings or name in scope.definition.fields:
            provisional: Lookup | None = NOT_KNOWN
            return self._once((scope, name), provisional, lambda: names.bound_member(self, scope, name))
        return self.wildcard_member(scope, name) if scope.is_namespace and scope.file.facts.wildcards else None

    def wildcard_member(self, scope: Symbol, name: str) -> Lookup | None:
        """What a scope's wildcards bring. They may form a ring, and going round it finds nothing new."""
        key = scope, "*", name
        if key in self._asking:
            self._asking[key] = True
            return None
        if self._depth > DEEPEST and key not in self._known:
            return NOT_KNOWN
        count, self._asking[key] = len(self._known), False
        answer = self._once(key, None, lambda: names.wildcard_lookup(self, scope, name))
        if self._asking.pop(key) and answer is not None:
            # The name is there after all, so forget what was worked out while it seemed to be missing.
            while len(self._known) > count + 1:
                self._known.popitem()
        return answer

    def unbound_name(self, file: SourceFile, name: str) -> Lookup:
        return self._once((file, name), NOT_KNOWN, lambda: self.language.modules.unbound_name(self, file, name))

    def member(self, owners: Values, name: str) -> Lookup:
        if self._passed:
            # What is passed stands beside its marker, and is unknown in its own right if need be.
            owners = tuple(owner for owner in owners if not isinstance(owner, Passed))
        return Lookup.merge([self._member_of(owner, name) for owner in owners if owner is not NULL])

    def _member_of(self, owner: Value, name: str) -> Lookup:
        found = self._members.get((owner, name))
        if found is None:
            found = members.member_of(self, owner, name)
            # Within another question, the answer may rest on a provisional one.
            if self._depth <= 1 and not self._asking:
                self._members[owner, name] = found
        return found

    def ancestors(self, cls: Symbol) -> Sequence[Ancestor]:
        def compute() -> list[Ancestor]:
            lines: list[Sequence[Ancestor]] = []
            for part in self.language.types.parts_of(self, cls):
                for base in part.definition.bases:
                    values = [value for value in self.values(part.file, base) if value != Class(cls)]
                    lines += [self._line_of(value) for value in values]
                    if len(values) != 1:
                        lines.append([None])
            merge = linearise if self.language.semantics.has_subtypes else by_depth
            return [cls, *merge(lines)]

        return self._once((cls, "ancestors", None), [cls, None], compute)

    def _line_of(self, base: Value) -> Sequence[Ancestor]:
        if isinstance(base, Class):
            return self.ancestors(base.symbol)
        return [base if isinstance(base, External) else None]

    def instances(self, file: SourceFile, annotation: ExprId) -> Values:
        return union(map(self._instances_of, self.values(file, annotation)))

    def _instances_of(self, value: Value) -> Values:
        match value:
            case Class():
                return (self._declared(value.symbol),)
            case Container(shape=Shape.TYPE):
                return value.parts[0]
            case External():
                return self.language.library.external_instances(value)
        return (NULL,) if value is NULL else ANYTHING

    def _declared(self, cls: Symbol) -> Instance:
        return Instance(cls, exact=not self.language.semantics.has_subtypes and not cls.has(Trait.INTERFACE))

    def returned(self, function: Symbol) -> Values:
        return self._once((function, "returned", None), ANYTHING, lambda: results.returned(self, function))

    def returns_receiver(self, method: Symbol) -> receivers.ReturnsReceiver:
        key = method, "returns receiver", None
        return self._once(key, receivers.ReturnsReceiver.NEVER, lambda: receivers.returns_receiver(self, method))

    def results(self, callees: Values) -> Values:
        return union(results.result_of(self, callee, lambda *_: ANYTHING) for callee in callees) or ANYTHING

    def elements(self, values: Values) -> Values:
        return union(results.elements_of(self, value) for value in values if value is not NULL) or ANYTHING

    def callees(self, file: SourceFile, call: Call) -> Values:
        values = self.values(file, call.target)
        if NULL not in values:
            return values
        return tuple(value for value in values if value is not NULL) or ANYTHING

    def signatures(self, callees: Values) -> list[Signature] | None:
        """Every signature that a call of these could meet, or None unless all of them are certain."""
        found: list[Signature] = []
        for callee in callees:
            if isinstance(callee, Function) and not callee.wrapped:
                found.append(callee.signature())
                continue
            made = None
            if isinstance(callee, Class):
                made = self.language.types.constructors(self, callee.symbol)
            elif isinstance(callee, Instance):
                made = self._call_method(callee)
            if not made:
                return None
            found += made
        # An implementation that has overloads can only be called through them.
        overloaded = {each.symbol.address for each in found if each.symbol.has(Trait.OVERLOAD)}
        found = [each for each in found if each.symbol.has(Trait.OVERLOAD) or each.symbol.address not in overloaded]
        headers = [(signature.symbol.file, signature.symbol.lines) for signature in found]
        return None if any(file.is_damaged(lines[0], lines[-1]) for file, lines in headers) else found

    def _call_method(self, instance: Instance) -> list[Signature] | None:
        for name in self.language.semantics.protocol_methods.get("call", ()):
            methods = self.member((instance,), name).values
            return self.signatures(methods) if all(isinstance(method, Function) for method in methods) else None
        return None

    def _evaluate(self, file: SourceFile, index: ExprId) -> Lookup:
        match expr := file[index]:
            case facts.Name():
                if self._has_overloads:
                    return overloads.of_arity(self, file, index, overloads.name_lookup(self, file, index, expr))
                return names.name_lookup(self, file, index, expr)
            case facts.Member():
                if self._has_overloads:
                    return overloads.of_arity(self, file, index, overloads.member_lookup(self, file, expr))
                if expr.role is Role.KEY:
                    return self._key(file, index, expr)
                return self.member(self.values(file, expr.owner), expr.name)
            case facts.Import():
                return names.import_lookup(self, file, expr)
            case facts.Injected():
                return self.supplier.injected(file, expr)
        return Lookup(self._values_of(file, expr) or ANYTHING)

    def _key(self, file: SourceFile, index: ExprId, key: facts.Member) -> Lookup:
        owners = self.values(file, key.owner)
        if all(isinstance(owner, Instance) and owner.symbol.children for owner in owners):
            return self.member(owners, key.name)
        found = names.name_lookup(self, file, index, key)
        return found if found.symbols else NOT_KNOWN

    def _values_of(self, file: SourceFile, expr: facts.AnyExpr) -> Values:
        match expr:
            case facts.Call():
                return union([self._result(file, expr, callee) for callee in self.callees(file, expr)])
            case facts.Defined():
                return self.language.types.definition_values(self, file.symbols[expr.definition])
            case facts.Receiver():
                return self._receiver(file.symbols[expr.method], expr.inherited)
            case facts.Argument():
                passed = Passed(file.symbols[expr.function], expr.position)
                return union([(passed,), self._passed(passed)]) if self._passed else (passed,)
            case facts.Typed():
                declared = self.instances(file, expr.annotation)
                if any(map(is_vague, declared)):
                    return union([results.certain_part(self, declared), self.values(file, expr.value)])
                return declared
            case facts.Shaped():
                built = Container(expr.shape, tuple(self.instances(file, part) for part in expr.parts))
                return (Container(Shape.TYPE, ((built,),)),)
            case facts.Text():
                return (External(f"{self.language.library.string_type}()"),)
            case facts.Literal():
                return (External(f"{expr.type}()") if expr.type else NULL,)
            case facts.Either():
                return union(self.values(file, option) for option in expr.options)
            # Any member may be asked of an object, which a library's container would deny.
            case facts.Collection() if expr.shape is not Shape.OBJECT:
                return (self._collection(file, expr),)
            case facts.Subscript():
                return union(
                    self._item(file, expr, owner) for owner in self.values(file, expr.owner) if owner is not NULL
                )
            case facts.Derived():
                return union(results.derived_from(self, expr, source) for source in self.values(file, expr.source))
            case facts.Combined():
                return self._combined(file, expr)
        return ANYTHING

    def _result(self, file: SourceFile, call: Call, callee: Value) -> Values:
        if isinstance(callee, External):
            supplied = self.supplier.result(callee, file, call)
            return supplied or self.language.library.external_result(self, callee, file, call)
        return results.result_of(self, callee, lambda position, name: self.values(file, call.argument(position, name)))

    def _receiver(self, method: Symbol, inherited: bool) -> Values:
        if (cls := self.language.types.owner_of(self, method)) is None:
            return ANYTHING
        if inherited:
            return (Super(cls),)
        return (Class(cls, exact=False) if method.has(Trait.CLASS_METHOD) else self._declared(cls),)

    def _collection(self, file: SourceFile, collection: facts.Collection) -> Container:
        items = tuple(self.values(file, item) for item in collection.items[:MOST_ITEMS])
        if collection.shape is Shape.TUPLE and len(items) == len(collection.items):
            return Container(Shape.TUPLE, items)
        if collection.shape is Shape.AWAITABLE:
            return Container(Shape.AWAITABLE, items)
        # Anyone may add to it later.
        held = union([*items, ANYTHING])
        if collection.shape is Shape.MAPPING:
            return Container(Shape.MAPPING, (ANYTHING, held))
        return Container(Shape.SEQUENCE, (held,))

    def _item(self, file: SourceFile, subscript: facts.Subscript, owner: Value) -> Values:
        if isinstance(owner, External) and owner.rows:
            return owner.rows.elements
        if isinstance(owner, External):
            return self.language.library.external_generic(self, owner, file, subscript.keys)
        key = file[subscript.keys[0] if subscript.keys else OPAQUE]
        return results.item_of(self, owner, key.number if isinstance(key, facts.Literal) else None)

    def _combined(self, file: SourceFile, combined: facts.Combined) -> Values:
        if not combined.operator:
            return (External(f"{self.language.library.string_type}()"),)
        if combined.operator == "|":
            types = [value for part in combined.parts for value in self.values(file, part)]
            if any(
                value is NULL
                or isinstance(value, Class)
                or (isinstance(value, Container) and value.shape is Shape.TYPE)
                for value in types
            ):
                return (Container(Shape.TYPE, (union(map(self._instances_of, types)),)),)
        return (UNKNOWN,)
