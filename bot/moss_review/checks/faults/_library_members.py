"""Judges the missing members that only ty can see: those of the standard library, and of types that it infers."""

import sys
from functools import cache
from importlib.resources import files as package_files

from moss_review.change.slips import did_you_mean, meant_name, renaming
from moss_review.checks.callers import _absence as absence
from moss_review.checks.faults._members import absence_claim, is_extended
from moss_review.checks.faults._site import Site
from moss_review.checks.faults._types import (
    BUILTIN_TYPES,
    FUNCTION,
    METHOD,
    OR_THE_TYPE,
    alternatives,
    class_name,
    described,
    is_evident,
    is_plain,
    is_standard,
    rests_on_a_default,
)
from moss_review.flow import tree
from moss_review.model.claims import Claim
from moss_review.model.facts import ExprId, Kind, Member, Role
from moss_review.model.prose import code
from moss_review.model.values import External, Instance, Module, Super
from moss_review.resolve.references import nominated

OPEN_MODULES = ("sys", "builtins", "__main__")
"""Packagers, debuggers and test runners add to these."""
MOST_SEARCHED = 25


def witnessed_claim(site: Site) -> Claim | None:
    said = site.diagnostic
    is_union = said.code == "missing-union-attribute"
    name, whole = (said.quoted[0], said.quoted[-1]) if is_union else (said.quoted[1], said.quoted[0])
    known = [each for each in alternatives(whole) if each not in ("None", "Unknown")]
    if len(set(map(class_name, known))) != 1 or (is_union and known[0] not in said.quoted[1:-1]):
        return None
    type = known[0]
    found, node = site.reference(name), site.node
    if not found or not isinstance(member := found[1], Member) or not isinstance(node, tree.MemberExpr):
        return None
    if member.role is Role.WRITTEN or absence.is_expected(site.head, site.file, found[0], member):
        return None
    # An unknown alternative is most often a parameter, and the known one its default.
    if is_union and tree.path_of(node.owner):
        return None
    owners = site.head.resolver(site.file).values(site.file, member.owner)
    # ty does not know what a mixin is mixed with.
    if any(absence.may_go_on_to_a_library(site.head, each) for each in owners if isinstance(each, Super)):
        return None
    if site.head.is_test(site.file.path):
        return None if site.is_edited else _inferred_claim(site, found[0], member, class_name(type))
    if said.message.startswith("Module "):
        is_ours = any(isinstance(each, Module) for each in owners)
        return None if is_ours else module_claim(site, type, name)
    if said.message.startswith("Class "):
        is_library = all(isinstance(each, External) and is_standard(each.name) for each in owners)
        return _object_claim(site, node, type, name) if is_library and is_plain(type) else None
    if is_plain(type):
        return _object_claim(site, node, type, name)
    return _inferred_claim(site, found[0], member, class_name(type))


def is_missing_from_library(site: Site, module: str, name: str) -> bool:
    """The stubs leave out private and undocumented names, and what a module imports for itself."""
    if not is_standard(module) or module in OPEN_MODULES or name.startswith("_") or name in sys.stdlib_module_names:
        return False
    if name in _unstubbed_names().get(module, ()):
        return False
    return not _is_assigned_somewhere(site, name) and not is_extended(site.head, External(module))


@cache
def _unstubbed_names() -> dict[str, list[str]]:
    text = package_files(__package__).joinpath("unstubbed_names.txt").read_text(encoding="utf-8")
    return {module: names for module, *names in map(str.split, text.splitlines()[1:])}


def _is_fallback(site: Site) -> bool:
    """Whether it runs only where something else is missing, and so may be meant for a Python older than ty knows."""
    handlers = [node for node in site.around if isinstance(node, tree.CatchClause)]
    if handlers and not site.scope.is_callable:
        return True
    caught = tree.names_in(error for handler in handlers for error in handler.errors)
    return not caught.isdisjoint(site.head.language(site.file).semantics.absence_errors)


def module_claim(site: Site, module: str, name: str) -> Claim | None:
    if _is_fallback(site) or not is_missing_from_library(site, module, name) or not site.fails_on_every_python():
        return None
    return site.claim(f"The module {code(module)} has no {code(name)}.", f"undefined:{name}", is_certain=True)


def _is_assigned_somewhere(site: Site, name: str) -> bool:
    """Whether anything sets such a member on an object other than its own."""
    return any(
        isinstance(each, Member) and each.role is Role.WRITTEN and file.name_of(each.owner) not in ("self", "cls")
        for file in site.head.load(nominated(site.head, site.file, name)[:MOST_SEARCHED])
        for _, each in file.references_to(name)
    )


def _object_claim(site: Site, node: tree.MemberExpr, type: str, name: str) -> Claim | None:
    kind = class_name(type)
    if not site.flow or name.startswith("_") or kind == FUNCTION or rests_on_a_default(site, node.owner):
        return None
    is_certain = is_evident(site.flow, node.owner)
    meant = meant_name(name, dir(BUILTIN_TYPES[kind])) if kind in BUILTIN_TYPES else ""
    is_mix_up = any(hasattr(other, name) for other in BUILTIN_TYPES.values())
    # A `dict` or a `str` is often declared where a library's subclass is passed, with members of its own.
    if not is_certain and not meant and not is_mix_up and kind in BUILTIN_TYPES:
        return None
    if not is_certain and (_is_namesake_of_ours(site, kind) or _is_tested(site, node.owner)):
        return None
    if kind == METHOD and any(each.definition.decorators for each in site.flow.lookup(node.owner).symbols):
        return None
    # A method shows the attributes that were set on its function.
    if (kind == METHOD and _is_assigned_somewhere(site, name)) or not site.fails_on_every_python():
        return None
    subject = code(site.flow.text(node.owner), 40)
    if site.diagnostic.message.startswith("Class "):
        message = f"The class {code(kind)} has no {code(name)}."
    else:
        article = "" if kind == METHOD else "of type "
        message = f"{subject} is {article}{described(type)}, which has no {code(name)}."
    fix = renaming(site.head, site.place, name, meant, after=".")
    message += did_you_mean(meant) or ("" if is_certain else OR_THE_TYPE)
    return site.claim(message, f"undefined:{name}", is_certain=is_certain, fix=fix)


def _is_tested(site: Site, value: tree.FlowNode) -> bool:
    """A test of the value that ty cannot read, such as `type(x) is ...` or a helper, may have narrowed it."""
    path = tree.path_of(value)
    conditions = (site.flow.conditions_at(value) if site.flow else None) or []
    calls = [node for each in conditions for node in tree.walk(each.test) if isinstance(node, tree.CallExpr)]
    return bool(path) and any(tree.path_of(given) == path for call in calls for given in call.arguments)


def _is_namesake_of_ours(site: Site, name: str) -> bool:
    """ty gives a class's bare name, so `Path` or `Match` may be the repository's own."""
    if name in BUILTIN_TYPES or name == METHOD:
        return False
    paths = nominated(site.head, site.file, name)
    return any(f"class {name}(" in site.head.text(path) or f"class {name}:" in site.head.text(path) for path in paths)


def _inferred_claim(site: Site, index: ExprId, member: Member, name: str) -> Claim | None:
    """A class of ours, on an untouched line or where the resolver did not follow the value."""
    if not name.isidentifier() or name in ("None", "object", "type"):
        return None
    files = site.head.load(nominated(site.head, site.file, name)[:MOST_SEARCHED])
    classes = [each for file in files for each in file.symbols if each.name == name and each.kind is Kind.CLASS]
    if len(classes) != 1 or not isinstance(site.node, tree.MemberExpr):
        return None
    if rests_on_a_default(site, site.node.owner) or _is_tested(site, site.node.owner):
        return None
    claim = absence_claim(site.review, site.file, index, member, [Instance(classes[0])])
    return (
        site.claim(claim.message, claim.fault, fix=claim.fix if claim.place == site.place else None) if claim else None
    )
