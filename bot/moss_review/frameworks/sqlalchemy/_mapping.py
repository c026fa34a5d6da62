"""A snapshot's mapped classes: their columns, their relationships, and the names that `backref` adds to others."""

from moss_review.frameworks.support.classes import (
    attribute,
    call_of,
    classes_named,
    declared,
    is_set_on_class,
    library_bases,
    own_ancestors,
    own_attribute,
    python_files,
    truth_of,
    value_of,
)
from moss_review.frameworks.support.fields import FieldLookup, FieldName
from moss_review.frameworks.support.names import Names, qualified_name, text_of
from moss_review.model.facts import OPAQUE, Call, Combined, ExprId, Kind, Subscript, Text
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Class
from moss_review.resolve.codebase import Codebase

CUSTOM = "<custom>"
"""Stands in the name of a base that was given a class or a metaclass, and so may have any member."""
PLAIN_BASES = Names(
    r"sqlalchemy.(orm|ext.declarative)(.\w+)?.(declarative_base()|DeclarativeBase(NoMeta)?|registry().generate_base())",
    "flask_sqlalchemy.SQLAlchemy().Model",
)
CUSTOM_BASES = Names(f"(sqlalchemy|flask_sqlalchemy).{CUSTOM}()(.Model)?")
SQL_MODEL = Names("sqlmodel(.main)?.SQLModel")
MEMBERS = Names(r"metadata|registry|query|query_class|_\w+")
HOOKS = ("__getattr__", "__declare_last__", "__declare_first__")
COLUMNS = Names(r"(sqlalchemy|sqlmodel|flask_sqlalchemy)\S*.(Column|mapped_column)", "sqlmodel.Field")
RELATIONSHIPS = Names(r"(sqlalchemy|sqlmodel|flask_sqlalchemy)\S*.([Rr]elationship|relation|dynamic_loader)")
COMPUTED = Names(r"(sqlalchemy|flask_sqlalchemy)\S*.(column_property|synonym|composite|association_proxy|deferred)")


class Mapping:
    """Get it with `code.derived(Mapping)`."""

    def __init__(self, code: Codebase) -> None:
        self.code = code
        self._named: dict[str, list[Symbol]] = {}
        self._backrefs: dict[str, list[tuple[Symbol, Symbol | None]]] = {}

    def is_model(self, cls: Symbol) -> bool:
        bases = library_bases(self.code, cls) if cls.kind is Kind.CLASS else []
        if any(base in SQL_MODEL for base in bases):
            return any(
                truth_of(base.file, base.definition.options.get("table", OPAQUE))
                for base in own_ancestors(self.code, cls)
            )
        return any(base in PLAIN_BASES or base in CUSTOM_BASES for base in bases)

    def has_declared_columns(self, cls: Symbol) -> bool:
        """Whether its columns stand in its body, and do not come from a table that is given or reflected."""
        family = own_ancestors(self.code, cls)
        is_reflected = any(base.file.spelling(word) for base in family for word in ("autoload", "autoload_with"))
        return not is_reflected and not attribute(self.code, cls, "__table__")

    def is_closed(self, cls: Symbol) -> bool:
        """Whether every attribute of the class can be seen."""
        family = own_ancestors(self.code, cls)
        is_plain = all(base in PLAIN_BASES or base in SQL_MODEL for base in library_bases(self.code, cls))
        is_hooked = any(attribute(self.code, cls, hook) for hook in HOOKS)
        is_read = not any(base.file.facts.damaged or "metaclass" in base.definition.options for base in family)
        return is_plain and is_read and not is_hooked and self.has_declared_columns(cls)

    def maker_of(self, member: Symbol) -> str:
        call = call_of(member)
        return qualified_name(self.code, member.file, call.target) if call else ""

    def is_column(self, member: Symbol) -> bool:
        """An annotation alone makes one, if it is `Mapped[...]` or stands in a SQLModel."""
        if member.kind is not Kind.FIELD or member.name.startswith("__"):
            return False
        if self.maker_of(member) in COLUMNS:
            return True
        file, annotation = member.file, member.file[member.definition.annotation]
        outer = qualified_name(self.code, file, annotation.owner) if isinstance(annotation, Subscript) else ""
        if member.parent and any(base in SQL_MODEL for base in library_bases(self.code, member.parent)):
            is_field = bool(member.definition.annotation) and not outer.endswith("ClassVar") and member.name[0] != "_"
            return is_field and not self.relationship(member)
        return outer.startswith("sqlalchemy.") and outer.endswith(".Mapped") and not member.definition.results

    def is_field(self, member: Symbol) -> bool:
        return self.is_column(member) or self.maker_of(member) in RELATIONSHIPS or self.maker_of(member) in COMPUTED

    def relationship(self, member: Symbol) -> Call | None:
        return call_of(member) if self.maker_of(member) in RELATIONSHIPS else None

    def target(self, member: Symbol) -> Symbol | None:
        """The class that a relationship names, by its argument or else by its annotation."""
        call = self.relationship(member)
        if call is None:
            return None
        file, given = member.file, call.argument(0, "argument") or member.definition.annotation
        given = _innermost_type(file, given)
        match self.code.resolver(file).values(file, given):
            case (Class(symbol=cls),):
                return cls
        name = (text_of(file, given) or file.name_of(given)).rpartition(".")[2]
        if not name.isidentifier():
            return None
        if name not in self._named:
            self._named[name] = [cls for cls in classes_named(self.code, name) if self.is_model(cls)]
        classes = [cls for cls in self._named[name] if cls.file is file] or self._named[name]
        return classes[0] if len(classes) == 1 else None

    def backref_of(self, member: Symbol) -> str | None:
        call = self.relationship(member)
        given = call.keywords.get("backref", OPAQUE) if call else OPAQUE
        inner = member.file[given]
        return text_of(member.file, inner.argument(0, "name") if isinstance(inner, Call) else given)

    def field_named(self, cls: Symbol, name: str) -> FieldName | None:
        if member := attribute(self.code, cls, name):
            return FieldName(name, member) if self.is_field(member) else None
        family = own_ancestors(self.code, cls)
        sources = [source for source, target in self._backrefs_named(name) if target in family]
        return FieldName(name, sources[0], "backref") if sources else None

    def may_gain(self, cls: Symbol, name: str) -> bool:
        is_unfollowed = any(target is None for _, target in self._backrefs_named(name))
        return name in MEMBERS or is_unfollowed or is_set_on_class(self.code, cls, name)

    def read(self, cls: Symbol, name: str) -> FieldLookup:
        """Any attribute of the class will do, as a hybrid property does."""
        field = self.field_named(cls, name)
        if member := field.symbol if field else attribute(self.code, cls, name):
            return FieldLookup((member,))
        if self.may_gain(cls, name) or not self.has_declared_columns(cls):
            return FieldLookup()
        return FieldLookup((), name, (cls,), self.is_closed(cls))

    def _backrefs_named(self, name: str) -> list[tuple[Symbol, Symbol | None]]:
        """The members that spell a name as their `backref`, each with its target if that is known."""
        if name not in self._backrefs:
            found: list[tuple[Symbol, Symbol | None]] = []
            for file in self.code.load(python_files(self.code, name, "backref")):
                texts = [text for index in file.facts.mentions.get(name, ()) if isinstance(text := file[index], Text)]
                for text in texts:
                    member, call = file.symbol_at(text.line), file[text.context]
                    if self.backref_of(member) == name:
                        found.append((member, self.target(member)))
                    elif isinstance(call, Call) and _is_backref(file, call, text):
                        found.append((member, None))
            self._backrefs[name] = found
        return self._backrefs[name]

    def columns(self, cls: Symbol) -> list[Symbol]:
        """Those of its own table: its own, its mixins', and not those of a base that has a table."""
        members: dict[str, Symbol] = {}
        for base in own_ancestors(self.code, cls):
            if base is not cls and self.has_table(base):
                inherited = {child.name for each in own_ancestors(self.code, base) for child in declared(each)}
                members = {name: each for name, each in members.items() if each.parent is cls or name not in inherited}
                break
            members = {child.name: child for child in declared(base)} | members
        return [member for member in members.values() if self.is_column(member)]

    def has_table(self, cls: Symbol) -> bool:
        """Whether a class is mapped itself, and is not just a base or a mixin."""
        if not self.is_model(cls) or truth_of(cls.file, value_of(own_attribute(cls, "__abstract__"))):
            return False
        roots = [qualified_name(self.code, cls.file, base) for base in cls.definition.bases]
        return not any(root.endswith(("DeclarativeBase", "DeclarativeBaseNoMeta")) for root in roots)


def _innermost_type(file: SourceFile, expr: ExprId) -> ExprId:
    """`Cow` in `Mapped[list[Cow]]` and in `Mapped[Cow | None]`."""
    match file[expr]:
        case Subscript(keys=[*_, inner]) | Combined(parts=[inner, *_]):
            return _innermost_type(file, inner)
    return expr


def _is_backref(file: SourceFile, call: Call, text: Text) -> bool:
    given = call.argument(0, "name") if file.name_of(call.target) == "backref" else call.keywords.get("backref", OPAQUE)
    return file[given] is text
