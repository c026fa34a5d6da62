"""Judges members that the repository's own modules and classes lack. The resolver can prove that by itself."""

from collections.abc import Iterator

from moss_review.change.introduced import Occurrence, introduced
from moss_review.change.review import Review
from moss_review.change.slips import did_you_mean, meant_name, renaming
from moss_review.checks.callers import _absence as absence
from moss_review.checks.faults._site import confidence_at, is_told
from moss_review.checks.faults._types import is_standard
from moss_review.model.claims import Claim
from moss_review.model.facts import Call, ExprId, Literal, Member, Name, Receiver, Role, Text, Trait
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Confidence, Evidence
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import NULL, Class, External, Instance, Module
from moss_review.resolve.codebase import Codebase

Use = tuple[SourceFile, ExprId, Member]
MOST_SEARCHED = 25


def new_mistakes(review: Review) -> Iterator[Claim]:
    head = review.head
    files = [new for _, _, new in review.sources if new and new.language == "python"]
    written = [(file, *each) for file in files for each in file.each_on(Member, review.added_lines(file.path))]
    faulty = [use for use in written if use[2].end_line in review.added_lines(use[0].path) and _is_faulty(head, *use)]
    names = {member.name for _, _, member in faulty}

    def in_base(paths: list[str]) -> list[Use]:
        return [
            (file, index, each)
            for file in review.base.load(paths)
            for name in names
            for index, each in file.references_to(name)
            if isinstance(each, Member) and _is_faulty(review.base, file, index, each)
        ]

    for file, index, member in introduced(review, faulty, in_base, _occurrence):
        if member.role is Role.WRITTEN:
            yield from _read_only_claim(review, file, index, member)
        elif claim := absence_claim(review, file, index, member, _owners(head, file, member)):
            yield claim


def _occurrence(use: Use) -> Occurrence:
    file, _, member = use
    return Occurrence(member.name, Place(file.path, member.end_line, member.end_line))


def _is_faulty(side: Codebase, file: SourceFile, index: ExprId, member: Member) -> bool:
    if member.role is Role.WRITTEN:
        return _read_only_property(side, file, index, member) is not None
    if member.role in (Role.IMPORTED, Role.EXPORTED, Role.PROBED):
        return False
    if side.resolver(file).lookup(file, index).symbols:
        return False
    owners = _owners(side, file, member)
    return bool(owners) and all(_lacks(side, file, owner, member.name) for owner in owners)


def _lacks(side: Codebase, file: SourceFile, owner: absence.Owner, name: str) -> bool:
    return side.resolver(file).member((owner,), name).absent


def _owners(side: Codebase, file: SourceFile, member: Member) -> list[absence.Owner]:
    """Empty unless every value that it may be looked up on is ours."""
    values = [each for each in side.resolver(file).values(file, member.owner) if each is not NULL]
    owners = [each for each in values if isinstance(each, absence.Owner)]
    return owners if len(owners) == len(values) else []


def absence_claim(
    review: Review, file: SourceFile, index: ExprId, member: Member, owners: list[absence.Owner]
) -> Claim | None:
    head, name = review.head, member.name
    if not all(_lacks(head, file, owner, name) for owner in owners) or absence.is_expected(head, file, index, member):
        return None
    if any(_may_be_supplied(head, file, owner, name) for owner in owners):
        return None
    owner, place = owners[0], Place(file.path, member.end_line, member.end_line)
    meant = meant_name(name, _members_of(head, owner))
    is_certain = not file.is_type_only(index) and _is_proven(head, file, index, member, owner, bool(meant))
    confidence = confidence_at(review, place, is_certain)
    if not confidence or is_told(review, place, f"undefined:{name}", is_certain):
        return None
    # A test may stand a double in for any object.
    if head.is_test(file.path) and not is_certain and review.edits(file.path, member):
        return None
    subject = next(iter(owner.paths), owner.name) if isinstance(owner, Module) else owner.symbol.name
    cause = f"{code(subject)} has no {code(name)}"
    message = f"{cause}, but this {'calls' if member.role is Role.CALLED else 'reads'} it.{did_you_mean(meant)}"
    return Claim(
        place,
        file.symbol_at(place.line).qualified,
        message,
        cause=cause,
        fix=renaming(head, place, name, meant, after="."),
        confidence=confidence,
        fault=f"undefined:{name}",
    )


def _may_be_supplied(head: Codebase, file: SourceFile, owner: absence.Owner, name: str) -> bool:
    if isinstance(owner, Module):
        modules = head.language(file).modules
        if any(modules.may_gain_names(head.resolver(each), each) for each in head.load(owner.paths)):
            return True
        if is_extended(head, owner):
            return True
        return (bool(owner.folders) and is_built(head, name)) or absence.is_assigned_from_outside(
            head, file, owner, name
        )
    if absence.may_go_on_to_a_library(head, owner):
        return True
    heirs = absence.subclasses_of(head, owner)
    if absence.suppliers(head, heirs, name) or absence.is_assigned_from_outside(head, file, owner, name):
        return True
    ancestors = head.inheritance.own_ancestors(owner.symbol)
    if any(_has_itself_filled(head, cls) or _is_set_when_made(cls, name) for cls in ancestors):
        return True
    # A mixin that nothing here uses counts on what its users bring.
    is_exact = isinstance(owner, Class | Instance) and owner.exact
    return not is_exact and not heirs and absence.is_incomplete(head, owner.symbol)


def is_extended(head: Codebase, module: Module | External) -> bool:
    """Whether the repository sets a module's members by computed names, as it does to add a level to `logging`."""
    paths = set(head.containing("setattr")) & set(head.containing(module.name.rpartition(".")[2]))
    searched = sorted(path for path in paths if path.endswith(".py") and not head.is_test(path))
    return any(
        module in head.resolver(file).values(file, call.arguments[0])
        for file in head.load(searched[:MOST_SEARCHED])
        for call in _computed_assignments(file.module)
    )


def _computed_assignments(scope: Symbol) -> Iterator[Call]:
    return (call for _, call in scope.file.calls(scope) if _is_computed_assignment(scope.file, call))


def _is_computed_assignment(file: SourceFile, call: Call) -> bool:
    """Whether it calls `setattr` with a name that is not written out."""
    is_setattr = file.name_of(call.target) == "setattr" and len(call.arguments) == 3
    return is_setattr and not isinstance(file[call.arguments[1]], Text)


def _is_set_when_made(cls: Symbol, name: str) -> bool:
    """`__new__` has no `self`, and sets members on the object that it returns."""
    makers = [child for child in cls.children if child.name == "__new__"]
    references = [each for maker in makers for _, each in cls.file.references(maker)]
    return any(isinstance(each, Member) and each.role is Role.WRITTEN and each.name == name for each in references)


def _has_itself_filled(head: Codebase, cls: Symbol) -> bool:
    """Whether a method hands `self` to a function that sets members on it by computed names: `load(self, options)`."""
    file, resolver = cls.file, head.resolver(cls.file)
    for _, call in file.calls(cls):
        positions = [position for position, each in enumerate(call.arguments) if _is_receiver(file, each)]
        if not positions:
            continue
        for signature in resolver.signatures(resolver.callees(file, call)) or []:
            function = signature.symbol
            given = {each.name for position, each in enumerate(signature.parameters) if position in positions}
            if any(function.file.name_of(each.arguments[0]) in given for each in _computed_assignments(function)):
                return True
    return False


def is_built(head: Codebase, module: str) -> bool:
    """Whether a build step or a checkout may add a module of this name, such as the one that holds the version."""
    if module.startswith("_") or "version" in module or "_pb2" in module:
        return True
    makers = (".gitignore", ".gitmodules", "Makefile", "setup.py", "pyproject.toml", ".proto", ".sh")
    return any(path.endswith(makers) and module in head.text(path) for path in head.containing(module))


def _is_proven(
    head: Codebase, file: SourceFile, index: ExprId, member: Member, owner: absence.Owner, is_slip: bool
) -> bool:
    if not head.resolver(file).lookup(file, index).absent:
        return False
    if isinstance(owner, Module):
        return True
    # Code that we cannot follow may set a field by a computed name. It seldom sets a method, or a near twin.
    if member.role is not Role.CALLED and not is_slip:
        return False
    if _is_open_to_a_library(head, owner.symbol) or _is_filled_from_outside(head, file, owner.symbol):
        return False
    if not is_slip and _follows_a_switch(file, member, owner.symbol):
        return False
    if isinstance(owner, Class | Instance) and owner.exact:
        return isinstance(file[member.owner], Name) or isinstance(owner, Class)
    return _is_receiver(file, member.owner) and not absence.is_incomplete(head, owner.symbol)


def _is_filled_from_outside(head: Codebase, user: SourceFile, cls: Symbol) -> bool:
    """Whether the class's file, or the one that uses it, gives an instance members whose names are not written out."""
    for file in {user, cls.file}:
        resolver = head.resolver(file)
        filled = [expr for _, call in file.calls() for expr in _filled_by(file, call)]
        values = [value for expr in filled for value in resolver.values(file, expr)]
        if any(isinstance(each, Instance) and each.symbol == cls for each in values):
            return True
    return False


def _filled_by(file: SourceFile, call: Call) -> Iterator[ExprId]:
    """The `x` of `setattr(x, key, value)`, `x.__dict__.update()`, `vars(x).update()` and `parse_args(namespace=x)`."""
    name, target = file.name_of(call.target), file[call.target]
    if name in ("parse_args", "parse_known_args"):
        yield call.argument(1, "namespace")
    elif _is_computed_assignment(file, call):
        yield call.arguments[0]
    elif name == "update" and isinstance(target, Member):
        members = file[target.owner]
        if isinstance(members, Member) and members.name == "__dict__":
            yield members.owner
        elif isinstance(members, Call) and file.name_of(members.target) == "vars":
            yield from members.arguments


def _follows_a_switch(file: SourceFile, member: Member, cls: Symbol) -> bool:
    """Whether the method first tests a constant of its class. A subclass that sets it may bring the member too."""
    for _, tested in file.references(file.symbols[member.scope]):
        if not isinstance(tested, Member) or tested.role is not Role.TESTED or tested.line > member.line:
            continue
        bindings = cls.definition.bindings.get(tested.name, ())
        is_constant = any(isinstance(cls.file[each.value], Literal) for each in bindings)
        if is_constant and tested.name not in cls.definition.fields and _is_receiver(file, tested.owner):
            return True
    return False


def _is_open_to_a_library(head: Codebase, cls: Symbol) -> bool:
    """Whether its methods hand `self` to a library, which may add members, as a loader of forms does."""
    file, resolver = cls.file, head.resolver(cls.file)
    calls = [
        call
        for _, call in file.calls(cls)
        if any(_is_receiver(file, each) for each in (*call.arguments, *call.keywords.values()))
    ]
    callees = [callee for call in calls for callee in resolver.callees(file, call)]
    return any(isinstance(callee, External) and not is_standard(callee.name) for callee in callees)


def _is_receiver(file: SourceFile, expr: ExprId) -> bool:
    found = file[expr]
    if isinstance(found, Name):
        bindings = file.symbols[found.scope].definition.bindings.get(found.name, [])
        return len(bindings) == 1 and isinstance(file[bindings[0].value], Receiver)
    return isinstance(found, Receiver)


def _members_of(head: Codebase, owner: absence.Owner) -> list[str]:
    if isinstance(owner, Module):
        scopes = [file.module for file in head.load(owner.paths)]
    else:
        scopes = head.inheritance.own_ancestors(owner.symbol)
    return [name for scope in scopes for name in (*scope.definition.bindings, *scope.definition.fields)]


def _read_only_property(side: Codebase, file: SourceFile, index: ExprId, member: Member) -> Symbol | None:
    if not _is_receiver(file, member.owner):
        return None
    owners = [each for each in side.resolver(file).values(file, member.owner) if isinstance(each, Instance)]
    classes = [cls for owner in owners for cls in side.inheritance.own_ancestors(owner.symbol)]
    holder = next((cls for cls in classes if member.name in cls.definition.bindings), None)
    if not holder or any("__setattr__" in cls.definition.bindings for cls in classes):
        return None
    defined = [each for each in holder.children if each.name == member.name and not each.has(Trait.ASSIGNED)]
    if len(defined) != 1 or len(holder.definition.bindings[member.name]) != 1:
        return None
    resolver = side.resolver(holder.file)
    decorators = [resolver.values(holder.file, each) for each in defined[0].definition.decorators]
    return defined[0] if decorators == [(External("builtins.property"),)] else None


def _read_only_claim(review: Review, file: SourceFile, index: ExprId, member: Member) -> Iterator[Claim]:
    head, place = review.head, Place(file.path, member.end_line, member.end_line)
    getter = _read_only_property(head, file, index, member)
    if not getter or head.inheritance.overrides(getter) or file.try_blocks_around(index):
        return
    # A library's base class may intercept assignments.
    is_plain = getter.parent and not head.inheritance.library_may_have(getter)
    yield Claim(
        place,
        file.symbol_at(place.line).qualified,
        f"{code(member.name)} is a property with no setter, but this assigns it.",
        [Evidence(getter.path, getter.line, "the property")],
        confidence=Confidence.CERTAIN if is_plain else Confidence.LIKELY,
    )
