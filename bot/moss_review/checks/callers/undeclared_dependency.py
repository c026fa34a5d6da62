import sys
from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.callers._reshaped import expects
from moss_review.checks.rule import rule
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.support.dotted import DOTTED_PATHS, names_in
from moss_review.languages.python import distributions, manifests
from moss_review.languages.python.modules import ImportRoots
from moss_review.languages.python.requirements import Requirements, is_manifest, normalised
from moss_review.model.claims import Claim
from moss_review.model.facts import END, MODULE, ExprId, Import
from moss_review.model.links import Key, Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase

TOLERATED = frozenset({"ImportError", "ModuleNotFoundError", "Exception", "BaseException", ""})
"""A bare `except` names nothing."""
MIXED_CASE = ("OpenSSL", "MySQLdb", "PyPDF2", "PyQt5", "PyQt6", "PySide6", "IPython")
SHIPPED_WITH_PYTHON = ("setuptools", "pkg_resources", "pip")


@rule("undeclared-dependency", Severity.WARNING, on_merge=True)
def undeclared_dependency(review: Review) -> Iterator[Claim]:
    """Python code imports a package that no manifest requires, because the import is new or the requirement is gone.

    It works where the package happens to be installed, and fails on a fresh install. It is critical if the package
    was removed and we know all that the remaining ones bring. It reads requirements files, `pyproject.toml`,
    `setup.cfg`, `setup.py`, `Pipfile`, and the lock files of Poetry, uv, PDM and pipenv.

    It stays quiet about an optional import, about what a declared package brings with it, about scripts, examples
    and docs, and about a module whose package neither a lock file nor our own short list knows. All manifests
    count together, so it cannot see that the wrong group or project declares a package.
    """
    yield from _removed_requirements(review)
    yield from _new_imports(review)


def _removed_requirements(review: Review) -> Iterator[Claim]:
    if not any(file.old_path and is_manifest(file.old_path) for file in review.files):
        return
    before, after = review.base.derived(Requirements), review.head.derived(Requirements)
    for name in sorted(before.declared.keys() - after.declared.keys()):
        manifest = before.declared[name]
        lines = enumerate(review.base.lines(manifest), 1)
        line = next(
            (number for number, text in lines if name in normalised(text) and number in review.removed_lines(manifest)),
            1,
        )
        evidence = [Evidence(manifest, line, "it was required here", review.base.id)]
        cause = f"{code(name.replace('_', '-'))} was removed from {code(manifest)}"
        for module in sorted(distributions.modules_of(name)):
            for place, spelt, is_eager in _uses(review.head, module):
                if _is_missing(review.head, place.path, spelt, name) and not review.derived(_adds_an_unknown_module):
                    is_proven = is_eager and not after.strangers and not review.head.is_test(place.path)
                    message = f"{cause}, but this still imports {code(spelt)}."
                    yield Claim(place, spelt, message, evidence, cause, Severity.CRITICAL if is_proven else None)


def _new_imports(review: Review) -> Iterator[Claim]:
    head = review.head
    for _, _, file in review.sources:
        if not file or file.language != "python":
            continue
        for place, module, is_eager in _uses_in(head, file):
            if place.line not in review.added_lines(file.path) or not _is_a_library(head, module):
                continue
            project = manifests.project_of(head, file.path)
            # A library imports what only some of its users need inside the function that needs it.
            if not is_eager and project and project.published:
                continue
            if head.derived(Requirements).provides(module.lower(), in_tests=False):
                continue
            name = _distribution(review, module.lower())
            if name and _is_missing(head, file.path, module, name) and not _was_imported(review.base, module):
                cause = f"No manifest requires {code(name.replace('_', '-'))}"
                yield Claim(place, module, f"{cause}, but this imports {code(module)}.", (), cause)


def _distribution(review: Review, module: str) -> str | None:
    """The one to ask for, unless the module may come with a package that we do not know."""
    before, after = review.base.derived(Requirements), review.head.derived(Requirements)
    locked = (name for name in after.locked if module in distributions.modules_of(name))
    name = next(locked, None) or distributions.distribution_of(module)
    if not name or name in before.declared or name.startswith(distributions.TOOLS) or after.is_in_flat_lock(name):
        return None
    if review.derived(_adds_an_unknown_module) or (after.strangers and name in distributions.EVERYWHERE):
        return None
    return name


def _adds_an_unknown_module(review: Review) -> bool:
    """A new requirement that nothing imports by its name may be what supplies a module."""
    added = review.head.derived(Requirements).strangers - review.base.derived(Requirements).declared.keys()
    return not all(_is_imported(review.head, name) for name in added)


def _is_missing(head: Codebase, path: str, module: str, distribution: str) -> bool:
    requirements, file = head.derived(Requirements), head.source(path)
    # A tool's plug-in runs only where the tool is installed.
    is_plug_in = file is not None and any(each.module.startswith(distributions.TOOLS) for _, each in file.imports())
    in_tests = is_plug_in or head.is_test(path)
    return (
        requirements.covers(path)
        and _is_a_library(head, module)
        and not requirements.provides(module.lower(), in_tests=in_tests)
        and not requirements.is_installed_otherwise(distribution, in_tests=in_tests)
    )


def _is_a_library(head: Codebase, module: str) -> bool:
    if module in sys.stdlib_module_names or module in SHIPPED_WITH_PYTHON:
        return False
    # `shop/celery.py` is `shop.celery`, and hides nothing.
    roots = head.derived(ImportRoots)
    return all(
        roots.is_in_package(folder) and not is_kind(f"{folder}/", PathKind.VENDORED)
        for folder in roots.holders.get(module, ())
    )


def _is_imported(side: Codebase, distribution: str) -> bool:
    return any(next(_uses(side, module), None) for module in distributions.modules_of(distribution))


def _was_imported(base: Codebase, module: str) -> bool:
    """Then the project gets it from somewhere."""
    paths = [path for path in base.containing(module) if path.endswith(".py") and _is_product(base, path)]
    files = filter(None, map(base.source, paths))
    return any(imported.module.partition(".")[0] == module for file in files for _, imported in file.imports())


def _uses(side: Codebase, module: str) -> Iterator[tuple[Place, str, bool]]:
    """The tables hold modules in lower case, and the word table tells cases apart."""
    spellings = {module, module.upper(), module.title(), *(each for each in MIXED_CASE if each.lower() == module)}
    paths = sorted({path for word in spellings for path in side.containing(word) if path.endswith(".py")})
    for file in side.load(paths):
        yield from (use for use in _uses_in(side, file) if use[1].lower() == module)


def _is_product(side: Codebase, path: str) -> bool:
    return not is_kind(path, PathKind.SIDE_CODE | PathKind.TOOLING | PathKind.NOT_OURS)


def _uses_in(side: Codebase, file: SourceFile) -> list[tuple[Place, str, bool]]:
    """Where a file first needs each top-level module, and whether it does so as soon as it is loaded."""
    if not _is_product(side, file.path):
        return []
    optional, uses = set(), dict[str, tuple[Place, str, bool]]()
    for index, imported in sorted(file.imports(), key=lambda each: each[1].scope != MODULE):
        module = imported.module.partition(".")[0]
        if _is_optional(file, index, imported):
            optional.add(module)
        elif module and not file.is_type_only(index):
            uses.setdefault(module, (Place.at(file, imported), module, imported.scope == MODULE))
    for link in side.derived(Knowledge).links_in(file.path):
        key = link.target
        if not isinstance(key, Key) or key.space != DOTTED_PATHS.name or not link.is_certain:
            continue
        module = names_in(key.name)[0]
        if not expects(file, link.expr, TOLERATED):
            uses.setdefault(module, (link.place, module, False))
    if (
        "importorskip" in file.facts.mentions
        or "find_spec" in file.facts.mentions
        or "# /// script" in side.text(file.path)
    ):
        return []
    return [use for module, use in uses.items() if module not in optional]


def _is_optional(file: SourceFile, index: ExprId, imported: Import) -> bool:
    """Whether it stands under `try`, or under a condition at the top of its module."""
    if expects(file, index, TOLERATED):
        return True
    bindings = (each for found in file.module.definition.bindings.values() for each in found)
    # `import a.b` binds `a`, through a second expression.
    bound = (index, index + 1) if "." in imported.module and not imported.name else (index,)
    is_conditional = any(each.value in bound and each.until != END for each in bindings)
    return imported.scope == MODULE and is_conditional and not file.is_type_only(index)
