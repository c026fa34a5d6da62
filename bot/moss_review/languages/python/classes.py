"""Python's classes: what library bases bring, what a lookup can prove, and what a constructor takes."""

import builtins
import enum
import operator
import re
from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from moss_review.languages.language import Files, Resolving
from moss_review.languages.python.class_hooks import (
    RECORD_MAKERS,
    UNSEEN,
    hook_tools,
    is_rebuilt_later,
    makes_constructor,
    tools_of,
)
from moss_review.languages.python.decorators import is_neutral, keeps_signature, library_name
from moss_review.languages.python.modules import is_special, may_supply
from moss_review.model.facts import (
    OPAQUE,
    Call,
    ExprId,
    Kind,
    Parameter,
    Passing,
    Subscript,
    Trait,
)
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import (
    ANYTHING,
    NOT_KNOWN,
    NOT_THERE,
    Class,
    External,
    Function,
    Instance,
    Lookup,
    Signature,
)

EMPTY_BASES = ("builtins.object", "typing.Generic", "typing.Protocol", "abc.ABC")
ENUM_BASES = ("enum.Enum", "enum.IntEnum", "enum.StrEnum", "enum.Flag", "enum.IntFlag")
PLAIN_METACLASSES = (External("builtins.type"), External("abc.ABCMeta"))
LONGEST_HEADER = 2000
AFTER_NAME = re.compile(r"(?![\w(.])(\s+as\b)?")
BASES = re.compile(r"class \w+(?:\[[^\n]*\])?\s*\(([^:]*)")
ASSIGNED = re.compile(r"=\s*[\w.]*\Z")
ATTRIBUTE = re.compile(r"\n[ \t]+(\w+) ?= ?[\w.]*\Z")
DEFINITION_START = re.compile(r"(?s).*\n(?:(?:class|def|async def) (\w+)|[^\s#)])")
"""The last line that is not indented, with its name if it starts a definition."""
NAMED_TUPLE = "typing.NamedTuple"
TUPLE_MEMBERS = frozenset({"_asdict", "_replace", "_make", "_fields", "_field_defaults", *dir(tuple)})
ENUM_MEMBERS = frozenset(
    {
        "name",
        "value",
        "_name_",
        "_value_",
        "_missing_",
        "_member_map_",
        "_member_names_",
        "_value2member_map_",
        "_generate_next_value_",
    }
)
SELFLESS_BASES = (External("zope.interface.Interface"), External("zope.interface.interface.Interface"))
"""Their subclasses declare methods as callers see them, with no receiver."""
FIELD_MAKERS = ("field", "ib", "attrib")


@cache
def known_members(base: str) -> frozenset[str] | None:
    """Everything that a library class hands down, for the few whose members are fixed."""
    module, _, name = base.removesuffix("[]").rpartition(".")
    if f"{module}.{name}" in EMPTY_BASES:
        return frozenset()
    if base == NAMED_TUPLE:
        return TUPLE_MEMBERS
    if base in ENUM_BASES:
        return ENUM_MEMBERS.union(*map(vars, getattr(enum, name).__mro__))
    known = getattr(builtins, name, None) if module == "builtins" and name != "type" else None
    return frozenset(dir(known)) if isinstance(known, type) else None


def metaclass_may(resolver: Resolving, cls: Symbol, *hooks: str) -> bool:
    """Whether the metaclass that a class names may have one of these members."""
    if (metaclass := cls.definition.options.get("metaclass")) is None:
        return False
    lines = [
        resolver.ancestors(value.symbol) if isinstance(value, Class) else [value]
        for value in resolver.values(cls.file, metaclass)
    ]
    return any(
        not base.definition.bindings.keys().isdisjoint(hooks)
        if isinstance(base, Symbol)
        else base not in PLAIN_METACLASSES
        for line in lines
        for base in line
    )


def may_be_rewritten(resolver: Resolving, cls: Symbol) -> bool:
    """Whether a decorator, or syntax that we could not read, may change what the class statement says."""
    return cls.file.is_damaged(cls.line, cls.lines.stop) or any(
        not is_neutral(resolver, cls.file, library_name(resolver, cls.file, decorator))
        and not _only_returns(resolver, cls.file, decorator)
        for decorator in cls.definition.decorators
    )


def _only_returns(resolver: Resolving, file: SourceFile, decorator: ExprId) -> bool:
    """A decorator of ours that gives the class back, and sets nothing on it by a computed name."""
    functions = resolver.lookup(file, getattr(file[decorator], "target", decorator)).symbols
    if makes_constructor(tools_of(resolver, functions) - {UNSEEN}):
        return False
    sources = {function.file for function in functions}
    return keeps_signature(resolver, file, decorator) and not any(
        "setattr" in source.facts.mentions or "dataclass" in source.facts.mentions for source in sources
    )


def unbound_member(resolver: Resolving, owner: Class | Instance, name: str) -> Lookup:
    if name == "__class__" and isinstance(owner, Instance):
        return Lookup((Class(owner.symbol, owner.exact),))
    is_operator = hasattr(operator, name) and not hasattr(type, name)
    if (is_special(name) and not is_operator) or (isinstance(owner, Class) and name in ("mro", "register")):
        return NOT_KNOWN
    classes = [ancestor for ancestor in resolver.ancestors(owner.symbol) if isinstance(ancestor, Symbol)]
    return NOT_KNOWN if any(may_gain(resolver, cls, name) for cls in classes) else NOT_THERE


def may_gain(resolver: Resolving, cls: Symbol, name: str) -> bool:
    return (
        cls.has(Trait.OPEN)
        or bool(cls.file.facts.damaged)
        or name.startswith(f"_{cls.name.lstrip('_')}__")
        or any(may_supply(child, name) for child in cls.children if child.name in ("__getattr__", "__getattribute__"))
        or metaclass_may(resolver, cls, name, "__getattr__", "__new__", "__init__", "__prepare__")
        or may_be_rewritten(resolver, cls)
    )


def bound_member(resolver: Resolving, cls: Symbol, lookup: Lookup) -> Lookup:
    if any(map(_names_no_receiver, lookup.symbols)) and _binds_no_receiver(resolver, cls):
        # A function that has its receiver already is not given another.
        values = (
            replace(each, receiver=Instance(cls)) if isinstance(each, Function) else each for each in lookup.values
        )
        return replace(lookup, values=tuple(values))
    if not any(symbol.kind is Kind.FIELD and not symbol.has(Trait.ASSIGNED) for symbol in lookup.symbols):
        return lookup
    if any(isinstance(base, External) and base.name in ENUM_BASES for base in resolver.ancestors(cls)):
        is_member = all(symbol.definition.results and not symbol.name.startswith("_") for symbol in lookup.symbols)
        return replace(lookup, values=(Instance(cls, exact=True),)) if is_member else lookup
    is_descriptor = any(
        isinstance(value, Instance) and resolver.member((value,), "__get__").symbols for value in lookup.values
    )
    return replace(lookup, values=ANYTHING) if is_descriptor else lookup


def _names_no_receiver(member: Symbol) -> bool:
    first = [parameter.name for parameter in member.definition.parameters[:1]]
    is_plain = member.kind is Kind.METHOD and not member.has(Trait.STATIC, Trait.CLASS_METHOD, Trait.PROPERTY)
    return is_plain and first not in (["self"], ["cls"])


def _binds_no_receiver(resolver: Resolving, cls: Symbol) -> bool:
    """Whether it is an interface of zope's kind, or a hook makes its methods static."""
    is_interface = any(base in SELFLESS_BASES for base in resolver.ancestors(cls))
    return is_interface or "builtins.staticmethod" in hook_tools(resolver, cls)


def may_inherit(files: Files, path: str, name: str) -> bool:
    return bool(files.sift([path], lambda text: _may_inherit(files, text, name)))


def _may_inherit(files: Files, text: str, name: str) -> bool:
    for found in _bare_mentions(text, name):
        start = found.start() - len(name)
        if found[1] or _is_in_header(text, start):
            return True
        nearby = max(0, start - 80), start
        if ASSIGNED.search(text, *nearby):
            inner = ATTRIBUTE.search(text, *nearby)
            around = DEFINITION_START.match(text, 0, start) if inner else None
            # Hundreds of classes say `model = Order`, and hardly any inherits from such an attribute.
            if not inner or not around or not around[1] or files.derived(_Bases).include(inner[1], around[1]):
                return True
    return False


def _bare_mentions(text: str, name: str) -> Iterator[re.Match[str]]:
    """What follows each mention that is neither called nor read from. One pattern serves all names."""
    position = text.find(name)
    while position >= 0:
        if found := AFTER_NAME.match(text, position + len(name)):
            yield found
        position = text.find(name, position + len(name))


def _is_in_header(text: str, position: int) -> bool:
    start = text.rfind("class ", max(0, position - LONGEST_HEADER), position)
    return start >= 0 and text.count("(", start, position) > text.count(")", start, position)


class _Bases:
    """What stands between the parentheses of class statements."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._answers: dict[tuple[str, str], bool] = {}

    def include(self, name: str, holder: str) -> bool:
        """Whether a class lists an attribute or a variable of `holder` among its bases."""

        def lists_it(text: str) -> bool:
            return any(name in bases and name in re.findall(r"\w+", bases) for bases in BASES.findall(text))

        if (name, holder) not in self._answers:
            paths = [path for path in self._files.containing(f"{holder} {name}") if path.endswith(".py")]
            self._answers[name, holder] = bool(self._files.sift(paths, lists_it))
        return self._answers[name, holder]


def may_have_namesake(files: Files, method: Symbol) -> bool:
    name = re.escape(method.name)
    definition = re.compile(rf"def {name}\b|{name}(?<!\w{name}) = ")
    if len(definition.findall(files.text(method.path))) > len(method.file.named[method.qualified]):
        return True
    others = (path for path in files.containing(method.name) if path.endswith(".py") and path != method.path)
    openings = (f"def {method.name}", f"{method.name} = ")

    def defines_it(text: str) -> bool:
        return any(opening in text for opening in openings) and bool(definition.search(text))

    return any(files.sift([path], defines_it) for path in others)


def enforces_abstract(resolver: Resolving, cls: Symbol) -> bool:
    return any(
        library_name(resolver, base.file, base.definition.options.get("metaclass", OPAQUE)) == "abc.ABCMeta"
        if isinstance(base, Symbol)
        else base is not None and base.name.removesuffix("[]") in ("abc.ABC", "typing.Protocol")
        for base in resolver.ancestors(cls)
    )


def error_ancestry(resolver: Resolving, error: Class | External) -> set[str] | None:
    names = set()
    for base in resolver.ancestors(error.symbol) if isinstance(error, Class) else [error]:
        if isinstance(base, Symbol):
            names.add(base.name)
        elif base and isinstance(known := getattr(builtins, base.name.removeprefix("builtins."), None), type):
            # `IOError` and `EnvironmentError` are other names of `OSError`.
            names |= {name for name, other in vars(builtins).items() if other in known.__mro__}
        else:
            return None
    return names


def constructors(resolver: Resolving, cls: Symbol) -> list[Signature] | None:
    ancestors = resolver.ancestors(cls)
    own = [ancestor for ancestor in ancestors if isinstance(ancestor, Symbol)]
    if any(may_be_rewritten(resolver, base) or metaclass_may(resolver, base, "__call__") for base in own):
        return None
    if any(is_rebuilt_later(resolver, base) for base in own):
        return None
    allocator = next((base for base in own if "__new__" in base.definition.bindings), None)
    for base in ancestors:
        if isinstance(base, Symbol):
            if "__init__" in base.definition.bindings:
                return _declared(resolver, base, "__init__")
            if _record_maker(resolver, base):
                return _generated(resolver, base)
            if metaclass_may(resolver, base, "__new__", "__init__") or makes_constructor(hook_tools(resolver, base)):
                return None
        elif base is None or base.name.removesuffix("[]") not in EMPTY_BASES:
            if base and not allocator and (supplied := resolver.supplier.constructors(cls, base)):
                return supplied
            is_builtin = base is not None and base.name.startswith("builtins.")
            return _declared(resolver, allocator, "__new__") if allocator and is_builtin else None
    return _declared(resolver, allocator, "__new__") if allocator else [Signature(cls, ())]


def _declared(resolver: Resolving, cls: Symbol, name: str) -> list[Signature] | None:
    values = (resolver.scope_member(cls, name) or NOT_KNOWN).values
    functions = [value for value in values if isinstance(value, Function) and not value.wrapped]
    if len(functions) < len(values):
        return None
    return [function.signature(filled=1) for function in functions]


def _record_maker(resolver: Resolving, cls: Symbol) -> tuple[str, Call | None] | None:
    """What generates the class's constructor from its fields, with the call that gives it options."""
    if any(library_name(resolver, cls.file, base) == NAMED_TUPLE for base in cls.definition.bases):
        return NAMED_TUPLE, None
    for decorator in cls.definition.decorators:
        if (name := library_name(resolver, cls.file, decorator)).startswith(RECORD_MAKERS):
            options = found if isinstance(found := cls.file[decorator], Call) else None
            return None if _flag(cls.file, options, "init") is False else (name, options)
    return None


def _flag(file: SourceFile, call: Call | None, keyword: str) -> bool | None:
    return getattr(file[call.keywords.get(keyword, OPAQUE)], "truth", None) if call else None


def _generated(resolver: Resolving, cls: Symbol) -> list[Signature] | None:
    """The constructor that a dataclass or the like makes of its own fields and those of its bases."""
    fields: dict[str, Parameter | None] = {}
    possible: dict[str, Parameter] = {}
    for ancestor in reversed(resolver.ancestors(cls)):
        if not isinstance(ancestor, Symbol):
            if ancestor is None or known_members(ancestor.name) is None:
                return None
            continue
        tools = hook_tools(resolver, ancestor)
        if "__annotations__" in tools:
            possible["**"] = Parameter("**", Passing.KEYWORD_REST, optional=True)
        if maker := _record_maker(resolver, ancestor):
            fields |= _record_fields(ancestor, *maker)
        elif makes_constructor(tools):
            for name in _record_fields(ancestor, "", None):
                fields.pop(name, None)
                possible[name] = Parameter(name, Passing.KEYWORD, optional=True)
    certain = sorted(filter(None, fields.values()), key=lambda parameter: parameter.passing)
    if not possible:
        return [Signature(cls, tuple(certain))]
    # The order of the fields that a hook adds is unknown, so a call by position is judged by its keywords alone.
    by_name = [replace(parameter, passing=Passing.KEYWORD) for parameter in certain]
    by_name += [parameter for name, parameter in possible.items() if name not in fields]
    by_position = [Parameter("field"), Parameter("*", Passing.REST, optional=True)]
    by_position += [replace(parameter, optional=True) for parameter in by_name]
    return [Signature(cls, tuple(by_name)), Signature(cls, tuple(by_position))]


def _record_fields(cls: Symbol, maker: str, options: Call | None) -> dict[str, Parameter | None]:
    file, fields = cls.file, dict[str, Parameter | None]()
    by_annotation = maker not in ("attr.s", "attr.attrs") or _flag(file, options, "auto_attribs")
    keyword_only = _flag(file, options, "kw_only")
    computed = {
        file.name_of(getattr(file[decorator], "owner", OPAQUE))
        for child in cls.children
        for decorator in child.definition.decorators
        if file.name_of(decorator) == "default"
    }
    for field in (child for child in cls.children if child.kind is Kind.FIELD and not child.has(Trait.ASSIGNED)):
        annotation, initial = field.definition.annotation, next(iter(field.definition.results), None)
        type_name = file.name_of(generic.owner if isinstance(generic := file[annotation], Subscript) else annotation)
        made = file[initial or OPAQUE]
        spec = made if isinstance(made, Call) and file.name_of(made.target) in FIELD_MAKERS else None
        if type_name == "KW_ONLY":
            keyword_only = True
        elif type_name != "ClassVar" and (spec or (annotation and by_annotation)):
            name = field.name.lstrip("_") if maker.startswith("attr") else field.name
            name = getattr(file[spec.keywords.get("alias", OPAQUE)], "value", name) if spec else name
            has_default = initial is not None and (
                not spec
                or bool(
                    spec.arguments or spec.spreads or spec.keywords.keys() & {"default", "default_factory", "factory"}
                )
            )
            own_choice = _flag(file, spec, "kw_only")
            passing = Passing.KEYWORD if (keyword_only if own_choice is None else own_choice) else Passing.EITHER
            parameter = Parameter(name, passing, has_default or field.name in computed)
            fields[field.name] = None if _flag(file, spec, "init") is False else parameter
    return fields
