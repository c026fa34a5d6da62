"""Signs that a new symbol has a user that no search of this repository can find.

Old code with no visible user is taken to have a hidden one, since it has survived. So a new symbol that is like such
code is left alone: one more line in a file of settings, or one more plug-in with the usual hook.
"""

from moss_review.change.review import Review
from moss_review.graph.graph import graph_of
from moss_review.graph.liveness import is_judged, is_used_from_outside, users
from moss_review.model.facts import Call, Kind, Member, Placed, Receiver, Role, Trait
from moss_review.model.links import Certainty
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import External
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.consumption import consumers

MOST_PEERS = 6
LEAST_UNUSED_PEERS = 2
MOST_FILES = 12


def may_have_unseen_user(review: Review, symbol: Symbol) -> bool:
    head = review.head
    # The tool that builds the docs calls their code from the pages, and writes some of it.
    if is_kind(symbol.path, PathKind.DOCS):
        return True
    # A class inside a function, or a test's double, is written to fit what some library expects.
    is_duck_typed = symbol.is_member and not head.language(symbol.file).semantics.members_are_declared
    if is_duck_typed and (symbol.is_local or head.is_test_code(symbol)):
        return True
    if symbol.is_local or head.language(symbol.file).liveness.is_private(symbol):
        return False
    cls = symbol.parent
    is_method = cls and cls.kind is Kind.CLASS and symbol.is_callable
    if is_method and _calls_what_it_extends(symbol):
        return True
    if cls and is_method and (is_mixed_into_library_class(head, cls, symbol) or _is_handed_to_library(head, cls)):
        return True
    return (
        _is_configuration(head, symbol.file)
        or _has_unused_namesake(review, symbol)
        or _has_unused_peers(review, symbol)
    )


def _calls_what_it_extends(method: Symbol) -> bool:
    """A mixin's `super().save()` shows that `save` overrides something, though its own class has no such base."""
    file = method.file
    calls = [each for index, each in file.references_to(method.name) if index in method.expressions]
    owners = [file[each.owner] for each in calls if isinstance(each, Member)]
    return any(isinstance(owner, Receiver) and owner.inherited for owner in owners)


def is_mixed_into_library_class(code: Codebase, cls: Symbol, method: Symbol) -> bool:
    has = code.language(cls.file).library.external_base_has
    return any(
        base is None or (isinstance(base, External) and has(base, method.name) is not False)
        for subclass in code.inheritance.subclasses(cls)
        for base in code.resolver(subclass.file).ancestors(subclass)
    )


def _is_handed_to_library(code: Codebase, cls: Symbol) -> bool:
    """A library may call any public method of an object that it is given."""
    for link in graph_of(code).links_to(cls, down_to=Certainty.CERTAIN):
        places = consumers(link.file, link.context) if link.call else None
        if any(_goes_to_library(code, link.file, place) for place in places or ()):
            return True
    return False


def _goes_to_library(code: Codebase, file: SourceFile, place: Placed) -> bool:
    call = file[place.context] if place.role is Role.ARGUMENT else None
    if not isinstance(call, Call):
        return False
    # The standard library's few such methods are known by name.
    is_standard = code.language(file).library.is_sealed
    return any(
        isinstance(callee, External) and not is_standard(External(callee.name.partition("(")[0]))
        for callee in code.resolver(file).callees(file, call)
    )


def _is_configuration(code: Codebase, file: SourceFile) -> bool:
    """A Python file of constants that nothing reads is there for a tool to load, as `pelicanconf.py` is."""
    constants = file.module.children
    is_data = file.language == "python" and len(constants) > 1 and all(each.kind is Kind.CONSTANT for each in constants)
    return is_data and all(user and user.file is file for each in constants[:MOST_PEERS] for user in users(code, each))


def _has_unused_namesake(review: Review, symbol: Symbol) -> bool:
    head = review.head
    files = head.load([path for path in head.containing(symbol.name) if path != symbol.path][:MOST_FILES])
    namesakes = [
        other
        for file in (symbol.file, *files)
        for other in file.symbols
        if (other.name, other.kind) == (symbol.name, symbol.kind) and other is not symbol
    ]
    return any(_was_unused(review, other) for other in namesakes[:MOST_PEERS])


def _has_unused_peers(review: Review, symbol: Symbol) -> bool:
    """Whether half of the nearest old definitions of its kind have no user either."""
    siblings = symbol.parent.children if symbol.parent else []
    is_private = review.head.language(symbol.file).liveness.is_private
    alike = [
        each
        for each in siblings
        if each.kind is symbol.kind and not (is_private(each) or each.has(Trait.CONSTRUCTOR)) and review.in_base(each)
    ]
    peers = sorted(alike, key=lambda each: abs(each.line - symbol.line))[:MOST_PEERS]
    unused = sum(_was_unused(review, peer) for peer in peers)
    return unused >= LEAST_UNUSED_PEERS and 2 * unused >= len(peers)


def _was_unused(review: Review, symbol: Symbol) -> bool:
    base, old = review.base, review.in_base(symbol)
    if not old or not is_judged(old) or is_used_from_outside(base, old):
        return False
    return not any(True for _ in users(base, old))
