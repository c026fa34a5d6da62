"""Follows a string that names code, one name at a time.

A key of such a space has one of three forms:

    shop.mail.send                    modules and members, as an import and attribute reads would find them
    shop.mail:Outbox.flush            the same, with the end of the module marked
    shop/mail.py::Outbox().flush      a member of a module, class or instance that the plug-in has resolved already
"""

from collections.abc import Collection
from posixpath import dirname

from msgspec import Struct

from moss_review.frameworks.support.keys import Space
from moss_review.model.values import Class, Instance, Lookup, Module, Value, Values
from moss_review.resolve.resolver import Resolver

DOTTED_PATHS = Space("dotted-path", "dotted path", use="this string still names it", names_code=True)


class PathSegment(Struct, frozen=True):
    name: str
    owners: Values
    """What the name is looked up in. Empty for a top-level module."""
    lookup: Lookup


def member_path(owner: Value, name: str) -> str | None:
    """The third form, for an owner that the repository defines."""
    if isinstance(owner, Module) and owner.paths:
        return f"{owner.paths[0]}::{name}"
    if isinstance(owner, Class | Instance):
        return f"{owner.symbol.address}{'' if isinstance(owner, Class) and owner.exact else '()'}.{name}"
    return None


def names_in(dotted: str) -> list[str]:
    """One for each hop."""
    if "::" in dotted:
        return [dotted.rpartition("::")[2].rpartition(".")[2]]
    return dotted.replace(":", ".").split(".")


def follow(resolver: Resolver, importer: str, dotted: str) -> list[PathSegment]:
    """The hops up to the first name that is absent. `importer` is the file that holds the string."""
    names, hops = names_in(dotted), []
    if "::" in dotted:
        owners = _owner(resolver, dotted)
    else:
        top = names.pop(0)
        owners = resolver.language.modules.find_module(resolver.files, importer, top)
        hops.append(PathSegment(top, (), Lookup(owners)))
    in_module = dotted.partition(":")[0].count(".") if ":" in dotted and hops else 0
    for position, name in enumerate(names):
        lookup = resolver.member(owners, name)
        if position < in_module:
            # A package may bind a function to the name of the module that defines it.
            module = ".".join([*(hop.name for hop in hops), name])
            lookup = Lookup(resolver.language.modules.find_module(resolver.files, importer, module))
        hops.append(PathSegment(name, owners, lookup))
        if lookup.absent:
            break
        owners = lookup.values
    return hops


def module_name(paths: Collection[str], path: str) -> str:
    """How a file is imported: from above its outermost package or, if it is in none, from the root or `src`."""
    start, folder = "src/" if path.startswith("src/") else "", dirname(path)
    while folder:
        if f"{folder}/__init__.py" in paths:
            start = folder[: folder.rfind("/") + 1]
        folder = dirname(folder)
    return path.removeprefix(start).removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _owner(resolver: Resolver, dotted: str) -> Values:
    path, _, qualified = dotted.rpartition("::")
    owner, file = qualified.rpartition(".")[0], resolver.files.source(path)
    if file and not owner:
        return (resolver.language.modules.module_of(resolver.files, path),)
    cls = file.principal(owner.removesuffix("()")) if file else None
    if not cls:
        return ()
    return (Instance(cls) if owner.endswith("()") else Class(cls),)
