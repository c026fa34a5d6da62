"""What the body of a declarative class says: its bases, its options and the literals that they hold."""

import re
from collections.abc import Iterator

from moss_review.model.facts import (
    OPAQUE,
    Call,
    Collection,
    Combined,
    Derived,
    Either,
    ExprId,
    Kind,
    Literal,
    Member,
    Name,
    Role,
    Shape,
    Subscript,
    Text,
    Trait,
    Typed,
)
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class, External, Values
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.names import bindings_of


def own_ancestors(code: Codebase, cls: Symbol) -> list[Symbol]:
    return code.inheritance.own_ancestors(cls)


def library_bases(code: Codebase, cls: Symbol) -> list[str]:
    """Those that may bring members. One that could not be resolved has an empty name."""
    resolver = code.resolver(cls.file)
    bases = [base for base in resolver.ancestors(cls) if not isinstance(base, Symbol)]
    has = resolver.language.library.external_base_has
    return [base.name.removesuffix("[]") if base else "" for base in bases if not base or has(base, "") is None]


def library_classes(code: Codebase, values: Values) -> list[str]:
    """The library classes that a callee is, or inherits from."""
    names = [value.name for value in values if isinstance(value, External)]
    return names + [name for value in values if isinstance(value, Class) for name in library_bases(code, value.symbol)]


def declared(cls: Symbol) -> list[Symbol]:
    """What a class's body defines, without what its methods assign."""
    return [child for child in cls.children if not child.has(Trait.ASSIGNED) and child.kind is not Kind.LAMBDA]


def own_attribute(cls: Symbol, name: str) -> Symbol | None:
    bindings = cls.definition.bindings.get(name, [])
    return next((cls.file.symbols[each.definition] for each in reversed(bindings) if each.definition), None)


def attribute(code: Codebase, cls: Symbol, name: str) -> Symbol | None:
    """What the body of a class, or of the nearest of its bases, defines under a name."""
    return next(filter(None, (own_attribute(base, name) for base in own_ancestors(code, cls))), None)


def value_of(field: Symbol | None) -> ExprId:
    is_assignment = field is not None and field.kind in (Kind.FIELD, Kind.CONSTANT)
    return field.definition.results[0] if field and is_assignment and field.definition.results else OPAQUE


def call_of(field: Symbol) -> Call | None:
    found = field.file[value_of(field)]
    return found if isinstance(found, Call) else None


def truth_of(file: SourceFile, expr: ExprId) -> bool | None:
    found = file[expr]
    return found.truth if isinstance(found, Literal) else None


def pieces(file: SourceFile, expr: ExprId, seen: set[ExprId] | None = None) -> Iterator[ExprId]:
    """What a value is put together from, through lists, operators, choices and the variables of its file."""
    seen = set() if seen is None else seen
    if expr in seen:
        return
    seen.add(expr)
    parts: list[ExprId] = []
    match found := file[expr]:
        case Collection() if found.shape is not Shape.MAPPING:
            parts = found.items
        case Combined() if found.operator in ("+", "+=", "|", "&", "^", "~", "-", "*", "/"):
            # Strings that are added make one string, of which each is only a part.
            parts = [part for part in found.parts if not isinstance(file[part], Text)]
        case Either():
            parts = found.options
        case Derived():
            parts = [found.source]
        case Typed():
            parts = [found.value]
        case Name():
            bindings = bindings_of(file, expr, found)[1]
            # What is stored in a mapping is a value, and only its keys name anything.
            is_mapping = any(getattr(file[each.value], "shape", None) is Shape.MAPPING for each in bindings)
            is_list = any(isinstance(file[each.value], Collection) for each in bindings) and not is_mapping
            parts = [binding.value for binding in bindings if is_list or not binding.stores]
        case _:
            yield expr
    is_sum = isinstance(found, Combined)
    for part in parts:
        for piece in pieces(file, part, seen):
            if not (is_sum and isinstance(file[piece], Text) and _is_plain_string(file, part)):
                yield piece


def _is_plain_string(file: SourceFile, expr: ExprId) -> bool:
    """Whether an operand that leads to strings is one itself, and not a list of them."""
    found = file[expr]
    if isinstance(found, Name):
        return any(
            not isinstance(file[each.value], Collection | Combined) for each in bindings_of(file, expr, found)[1]
        )
    return not isinstance(found, Collection | Combined)


def strings(file: SourceFile, expr: ExprId, *, only_keys: bool = False) -> list[tuple[ExprId, str]]:
    """The strings in a value, and the keys of its mappings."""
    found = [key for piece in pieces(file, expr) for key in entries(file, piece)]
    if not only_keys:
        found += pieces(file, expr)
    return [(index, text.value) for index in found if isinstance(text := file[index], Text)]


def entries(file: SourceFile, expr: ExprId) -> dict[ExprId, ExprId]:
    """The values of a literal mapping, by their keys. Facts list only the values, but each key comes just before."""
    found = file[expr]
    if not isinstance(found, Collection) or found.shape is not Shape.MAPPING:
        return {}
    keys = {_start_of(file, item) - 1: item for item in found.items if item}
    return {key: item for key, item in keys.items() if isinstance(text := file[key], Text) and text.role is Role.READ}


def _start_of(file: SourceFile, expr: ExprId) -> ExprId:
    match found := file[expr]:
        case Collection(items=[first, *_]) if first:
            return _start_of(file, first) - (found.shape is Shape.MAPPING)
        case (
            Call(target=first)
            | Member(owner=first)
            | Subscript(owner=first)
            | Combined(parts=[first, *_])
            | Either(options=[first, *_])
        ) if first:
            return _start_of(file, first)
    return expr


def classes_named(code: Codebase, name: str) -> list[Symbol]:
    """The top-level classes of this name, outside migrations."""
    paths = code.sift(python_files(code, name), lambda text: f"class {name}" in text)
    found = [file.principal(name) for file in code.load(paths)]
    return [cls for cls in found if cls and cls.kind is Kind.CLASS]


def python_files(code: Codebase, word: str, *with_any: str) -> list[str]:
    """The files of today's code that hold a word, and also one of the others if any is given."""
    paths = [path for path in code.containing(word) if path.endswith(".py") and not is_historical(path)]
    if not with_any or not paths:
        return paths
    wanted = {path for other in with_any for path in code.containing(other)}
    return [path for path in paths if path in wanted]


def is_historical(path: str) -> bool:
    """A migration speaks of the models as they were."""
    return "migrations/" in path or "/versions/" in f"/{path}"


def is_set_by_constructor(code: Codebase, cls: Symbol, name: str) -> bool:
    """An assignment in any other method does not give the attribute to every instance."""
    makers = [maker for base in own_ancestors(code, cls) if (maker := own_attribute(base, "__init__"))]
    return any(
        reference.role is Role.WRITTEN and index in maker.expressions
        for maker in makers
        for index, reference in maker.file.references_to(name)
    )


def is_set_on_class(code: Codebase, cls: Symbol, name: str) -> bool:
    """Whether code outside the class's body adds a member to it, as `Order.total = column_property(...)` does."""
    family = own_ancestors(code, cls)
    # Many files name both, and a glance at their text saves parsing them.
    assigned = re.compile(rf"\.{re.escape(name)}\b(?<!self\.{re.escape(name)})[\w., ]*(?::[^\n=]*)?=(?!=)")
    paths = python_files(code, name, *(base.name for base in family))
    for file in code.load(code.sift(paths, assigned.search)):
        for _, reference in file.references_to(name):
            if reference.role is Role.WRITTEN and isinstance(reference, Member):
                owners = code.resolver(file).values(file, reference.owner)
                if any(isinstance(owner, Class) and owner.symbol in family for owner in owners):
                    return True
    return False
