"""Judges a name for which a witness finds no definition."""

import sys
from collections import Counter

from moss_review.change.slips import did_you_mean, meant_name, renaming
from moss_review.checks.faults._site import Site
from moss_review.checks.faults._types import is_standard
from moss_review.flow import tree
from moss_review.flow.control import control_flow
from moss_review.languages.python.modules import BUILTINS, is_special
from moss_review.model.claims import Claim
from moss_review.model.facts import Kind, Member, Name, Role, Trait
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code
from moss_review.model.report import Fix
from moss_review.model.symbols import SourceFile
from moss_review.model.values import External, Instance, Module
from moss_review.resolve.references import nominated

MOST_SEARCHED = 25
OF_PYTHON_2 = frozenset("unicode basestring long xrange unichr raw_input reload execfile buffer file cmp".split())
OF_IPYTHON = frozenset({"get_ipython", "display", "In", "Out"})
OF_JUPYTER_SETTINGS = frozenset({"c", "get_config", "load_subconfig"})
OF_DATABRICKS = frozenset({"spark", "sc", "sqlContext", "dbutils", "display", "displayHTML"})
OF_SCONS = frozenset({"Import", "Export", "Return", "SConscript", "Environment", "DefaultEnvironment"})
OF_GETTEXT = frozenset({"_", "gettext", "ngettext", "pgettext", "npgettext"})


def undefined_claim(site: Site) -> Claim | None:
    name = site.diagnostic.quoted[0]
    if name in BUILTINS and name not in site.scope.definition.bindings:
        return None
    if is_special(name) or site.expects("NameError", "UnboundLocalError") or site.file.module.has(Trait.OPEN):
        return None
    found = site.reference(name)
    if site.scope.is_callable and name in site.scope.definition.bindings and _is_local(site, name):
        # An annotation is not read in the function's own scope, nor in a body at all.
        if found and found[1].role is Role.TYPE:
            return None
        message = (
            f"{code(name)} is a local variable of {code(site.scope.name)}, and is not assigned when this reads it."
        )
        return site.claim(message, f"undefined:{name}", is_certain=_runs_in_order(site, name))
    if not found or not isinstance(found[1], Name) or _may_be_supplied(site, name):
        return None
    if _is_deleted_later(site, name):
        return None
    # A list of bare names, such as vulture's list of what to keep, is read by a tool and never run.
    is_bare = site.head.lines(site.file.path)[site.place.line - 1].partition("#")[0].rstrip() == name
    if is_bare and not site.scope.is_callable and _may_be_run_by_a_host(site):
        return None
    is_type_only = site.file.is_type_only(found[0])
    if name in site.file.module.definition.bindings:
        # Annotations may name what comes later, and a notebook's cells run in any order.
        if site.scope.is_callable or found[1].role is Role.TYPE or is_kind(site.file.path, PathKind.NOTEBOOK):
            return None
        return site.claim(f"{code(name)} is read here before it is defined.", f"undefined:{name}")
    if is_type_only and site.text != name:
        return None
    # kernprof and memory_profiler put the decorator `profile` among the builtins.
    is_profiled = name == "profile" and any(found[0] in each.definition.decorators for each in site.file.symbols)
    return _with_a_remedy(site, name, is_certain=not (is_type_only or is_profiled or _may_be_run_by_a_host(site)))


def _is_local(site: Site, name: str) -> bool:
    declared = [node for node in site.flow.nodes if isinstance(node, tree.NamesStmt)] if site.flow else []
    return site.flow is not None and not any(name in each.names and each.kind != "import" for each in declared)


def _is_deleted_later(site: Site, name: str) -> bool:
    """ruff reads an inner function as if the outer one had ended, though it may well run before a `del`."""
    outers = [each for each in site.scope.enclosing() if each.is_callable and name in each.definition.bindings]
    flows = filter(None, (control_flow(site.head, outer) for outer in outers))
    deletions = [node for flow in flows for node in flow.nodes if isinstance(node, tree.DeleteStmt)]
    return any(each.line > site.place.line and name in tree.names_in([each.target]) for each in deletions)


def _runs_in_order(site: Site, name: str) -> bool:
    """Whether no earlier round of a loop, and no inner function, can have assigned it."""
    is_deferred = any(isinstance(node, tree.ForStmt | tree.WhileStmt | tree.DefinitionExpr) for node in site.around)
    inner = [node for node in site.flow.nodes if isinstance(node, tree.DefinitionExpr)] if site.flow else []
    return not is_deferred and not any(name in each.rebinds for each in inner)


def _may_be_run_by_a_host(site: Site) -> bool:
    path = site.file.path
    if is_kind(path, PathKind.NOTEBOOK | PathKind.DOCS) or site.head.is_generated(path) or _is_run_by_scons(site):
        return True
    is_in_package = f"{path.rpartition('/')[0]}/__init__.py" in site.head.paths
    if site.head.is_test(path):
        return "test" not in path.rpartition("/")[2]
    return not site.scope.is_callable and not (is_in_package and "settings" not in path) and not site.file.facts.imports


def _is_run_by_scons(site: Site) -> bool:
    """SCons, which PlatformIO builds with too, gives its scripts functions of its own and whatever they `Import`."""
    file = site.file
    if file.path.rpartition("/")[2].startswith(("SConstruct", "SConscript")):
        return True
    unbound = [name for name in OF_SCONS if name not in file.module.definition.bindings]
    is_called = any(each.role is Role.CALLED for name in unbound for _, each in file.references_to(name))
    return is_called and any(path.endswith(("SConstruct", "platformio.ini")) for path in site.head.paths)


def _may_be_supplied(site: Site, name: str) -> bool:
    file, resolver = site.file, site.head.resolver(site.file)
    for index, _ in file.wildcards():
        # ty knows what the standard library's modules offer, and we know it of the repository's.
        sources = resolver.values(file, index)
        is_known = all(isinstance(each, External) and is_standard(each.name) for each in sources)
        if not is_known and not (all(isinstance(each, Module) for each in sources) and _is_absent(site, name)):
            return True
    is_conditional = any(isinstance(each, tree.IfStmt | tree.ChoiceExpr | tree.TryStmt) for each in site.around)
    if name in OF_PYTHON_2 and is_conditional:
        return True
    if name in OF_IPYTHON and (is_conditional or is_kind(file.path, PathKind.NOTEBOOK)):
        return True
    if _is_given_by_a_known_host(site, name):
        return True
    if name in OF_GETTEXT and _installs_gettext(site):
        return True
    others = site.head.load(nominated(site.head, file, name)[:MOST_SEARCHED])
    return any(_injects(other, name) or _relied_on_injection(site, other, name) for other in others)


def _is_given_by_a_known_host(site: Site, name: str) -> bool:
    """Whether the file is one that a program runs with this name already defined."""
    head, path = site.head, site.file.path
    if name == "tags":  # Sphinx
        return path.endswith("conf.py")
    if name in OF_JUPYTER_SETTINGS:
        return path.endswith("_config.py")
    if name in OF_DATABRICKS and head.lines(path)[0].startswith("# Databricks notebook source"):
        return True
    if name == "snakemake":
        return any(each.endswith(("Snakefile", ".smk")) for each in head.paths)
    return name.isupper() and _is_a_shared_setting(site, name)


def _is_a_shared_setting(site: Site, name: str) -> bool:
    """django-split-settings runs the files that it includes in one namespace."""
    head = site.head
    includers = [path for path in head.containing("split_settings") if path.endswith(".py")]
    folders = tuple(path[: path.rfind("/") + 1] for path in includers)
    if not site.file.path.startswith(folders):
        return False
    parts = head.load([path for path in head.containing(name) if path.startswith(folders) and path != site.file.path])
    return any(name in part.module.definition.bindings for part in parts)


def _is_absent(site: Site, name: str) -> bool:
    found = site.reference(name)
    return found is not None and site.head.resolver(site.file).lookup(site.file, found[0]).absent


def _installs_gettext(site: Site) -> bool:
    paths = set(site.head.containing("gettext")) & set(site.head.containing("install"))
    files = site.head.load(sorted(path for path in paths if path.endswith(".py"))[:MOST_SEARCHED])
    return any(each.role is Role.CALLED for file in files for _, each in file.references_to("install"))


def _injects(file: SourceFile, name: str) -> bool:
    """Whether a file puts the name among the builtins."""
    if not {"builtins", "__builtins__"} & file.facts.mentions.keys():
        return False
    mentions = [file[index] for index in file.facts.mentions.get(name, ())]
    return any(
        file.name_of(each.owner).strip("_") == "builtins" if isinstance(each, Member) else not isinstance(each, Name)
        for each in mentions
    )


def _relied_on_injection(site: Site, file: SourceFile, name: str) -> bool:
    """Code that was merged with the same name undefined shows that something supplies it, such as a plug-in loader."""
    review = site.review
    old = review.base.source(review.old_path(file.path) or "")
    if not old or name in old.module.definition.bindings:
        return False
    resolver = review.base.resolver(old)
    return any(
        isinstance(each, Name) and each.role is not Role.WRITTEN and resolver.lookup(old, index).absent
        for index, each in old.references_to(name)
    )


def _with_a_remedy(site: Site, name: str, is_certain: bool) -> Claim | None:
    message, fault = f"{code(name)} is neither defined nor imported here.", f"undefined:{name}"
    meant = _own_member(site, name)
    if not meant and (statement := _usual_import(site, name)):
        remedy = f"Add {code(statement)} to this file's imports."
        return site.claim(message, fault, is_certain=is_certain, remedy=remedy, fix=_importing(site, name, statement))
    scopes = [site.scope, *(outer for outer in site.scope.enclosing() if outer.kind is not Kind.CLASS)]
    meant = meant or meant_name(name, [*BUILTINS, *(each for scope in scopes for each in scope.definition.bindings)])
    fix = renaming(site.head, site.place, name, meant)
    return site.claim(message + did_you_mean(meant), fault, is_certain=is_certain, fix=fix)


def _own_member(site: Site, name: str) -> str:
    """`self.name`, where a method forgot its receiver."""
    method = site.scope
    if method.kind is not Kind.METHOD or method.has(Trait.STATIC) or not method.parent:
        return ""
    found = site.head.resolver(site.file).member((Instance(method.parent),), name)
    parameters = method.definition.parameters
    return f"{parameters[0].name}.{name}" if found.symbols and parameters else ""


def _usual_import(site: Site, name: str) -> str:
    """How the nearest files come by the name."""
    folder = site.file.path.rpartition("/")[0]
    statements = Counter[str]()
    for file in site.head.load(nominated(site.head, site.file, name)[:MOST_SEARCHED]):
        for _, each in file.imports():
            if each.alias != name or (each.module.startswith(".") and file.path.rpartition("/")[0] != folder):
                continue
            statement = f"from {each.module} import {each.name}" if each.name else f"import {each.module}"
            is_renamed = (each.name or each.module.partition(".")[0]) != name
            statements[f"{statement} as {name}" if is_renamed else statement] += 1
    found = site.reference(name)
    if not statements and name in sys.stdlib_module_names and found and found[1].role is Role.OWNER:
        return f"import {name}"
    return next((statement for statement, _ in statements.most_common(1)), "")


def _importing(site: Site, name: str, statement: str) -> Fix | None:
    """A fix replaces the finding's own lines, so it imports just above them. That serves only a name used once."""
    line = site.head.lines(site.file.path)[site.place.line - 1]
    if len(list(site.file.references_to(name))) > 1 or not site.flow or site.scope.kind is Kind.CLASS:
        return None
    starts = [node for node in site.around if node.line == site.place.line and _is_statement(site, node)]
    if not starts or not line.lstrip().startswith(site.flow.text(starts[-1]).split("\n")[0].rstrip()):
        return None
    if line.lstrip().startswith(("elif", "@")):
        return None
    own = site.head.lines(site.file.path)[site.place.line - 1 : site.place.end_line]
    return Fix("\n".join([line[: len(line) - len(line.lstrip())] + statement, *own]))


def _is_statement(site: Site, node: tree.FlowNode) -> bool:
    blocks = [getattr(outer, field, []) for outer in site.around for field in ("body", "then", "otherwise", "final")]
    top = site.flow.tree.body if site.flow else []
    return any(isinstance(block, list) and node in block for block in (top, *blocks))
