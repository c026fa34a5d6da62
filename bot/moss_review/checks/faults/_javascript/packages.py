"""Finds the imports of a package that no `package.json` declares."""

import re
from collections.abc import Collection, Iterator
from posixpath import basename, dirname, join

from moss_review.change.review import Review
from moss_review.checks.faults._javascript.imports import imports_of, is_mocked, specifier_place
from moss_review.checks.faults._javascript.project_globals import CONFIGURATION
from moss_review.checks.faults._javascript.scripts import (
    changed_scripts,
    is_declaration_file,
    is_judged,
)
from moss_review.frameworks.knowledge import Knowledge
from moss_review.languages.javascript.manifests import is_manifest, split_specifier
from moss_review.languages.javascript.modules import SUFFIX, NpmPackages
from moss_review.languages.javascript.platform import NODE_MODULES
from moss_review.model.claims import Claim
from moss_review.model.facts import Import
from moss_review.model.paths import PathKind, folders_up_from, is_kind
from moss_review.model.prose import code as quoted
from moss_review.model.report import Confidence, Evidence, Severity
from moss_review.model.symbols import SourceFile
from moss_review.model.values import External
from moss_review.resolve.codebase import Codebase

PACKAGE_NAME = re.compile(r"(@[a-z0-9][\w.-]*/)?[a-z0-9][a-z0-9._-]*")
FROM_THE_HOST = ("bun", "electron", "vscode", "k6", "meteor", "atom", "pnpapi", "@jest/globals")
"""The program that runs the script supplies these."""
SEARCH_PATHS = ("modulePaths", "moduleDirectories", "NODE_PATH")
LOCK_FILES = ("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock")
TYPE_IMPORT = re.compile(r"\s*(import|export)\s+type\b")


def undeclared_packages(review: Review) -> Iterator[Claim]:
    head = review.head
    dropped = _dropped(review)
    told = set()
    for file in dict.fromkeys([*changed_scripts(review), *_scripts_importing(head, dropped)]):
        for name, imported in undeclared(head, file) if is_judged(head, file.path) else ():
            old_folder = dirname(review.old_path(file.path) or file.path)
            if name in dropped and name in review.base.derived(NpmPackages).dependencies_in(old_folder):
                yield _left(review, file, imported, name, dropped[name])
            elif name not in told and review.edits(file.path, imported) and _is_new(review, file, name):
                told.add(name)
                yield _never_declared(head, file, imported, name)


def _scripts_importing(code: Codebase, names: Collection[str]) -> list[SourceFile]:
    """A package's name is often a common word, but an import has it straight after a quote."""
    holding = sorted({path for name in names for path in code.containing(name) if SUFFIX.search(path)})
    starts = [quote + name for name in names for quote in "\"'"]
    return code.load(code.sift(holding, lambda text: any(start in text for start in starts)))


def _dropped(review: Review) -> dict[str, str]:
    """The dependencies that left a manifest, each with that manifest."""
    dropped: dict[str, str] = {}
    for path in (file.old_path for file in review.files if file.old_path and is_manifest(file.old_path)):
        before = review.base.derived(NpmPackages).by_folder[dirname(path)].dependencies
        now = review.head.derived(NpmPackages).dependencies_in(dirname(review.new_path(path) or path))
        dropped |= {name: path for name in before if name not in now}
    return dropped


def undeclared(code: Codebase, file: SourceFile) -> Iterator[tuple[str, Import]]:
    """The packages that a file imports, and that no manifest above it declares."""
    packages, folder = code.derived(NpmPackages), dirname(file.path)
    dependencies, seen = packages.dependencies_in(folder), set()
    if not packages.packages_around(folder):
        return
    for specifier, imported in imports_of(file):
        name = split_specifier(specifier)[0]
        if name in seen or name in dependencies or name in NODE_MODULES or name in FROM_THE_HOST:
            continue
        if not PACKAGE_NAME.fullmatch(name) or not isinstance(packages.find(file.path, specifier)[0], External):
            continue
        # `@types/express` can stand alone for a file that takes only types from it, and a type is gone at run time.
        if _types_of(name) in dependencies or TYPE_IMPORT.match(code.lines(file.path)[imported.line - 1]):
            continue
        if not code.derived(Knowledge).brings_package(name, dependencies) and not is_mocked(file, specifier):
            seen.add(name)
            yield name, imported


def _types_of(name: str) -> str:
    return f"@types/{name.removeprefix('@').replace('/', '__')}"


def _is_new(review: Review, file: SourceFile, name: str) -> bool:
    """Whether it is a package at all, and one that the project did not already live with."""
    head, base = review.head, review.base
    packages = head.derived(NpmPackages)
    if is_kind(file.path, PathKind.SIDE_CODE | PathKind.TOOLING) or _may_be_own(head, name):
        return False
    # The workspaces of one repository share what they install.
    if any(name in each.dependencies for each in packages.by_folder.values()):
        return False
    return not any(name == each for other in _scripts_importing(base, [name]) for each, _ in undeclared(base, other))


def _may_be_own(code: Codebase, name: str) -> bool:
    """Whether an alias that we cannot read, an import map or a plug-in may supply it."""
    first = name.partition("/")[0]
    if any(basename(folder) == first.removeprefix("@") for folder in code.derived(NpmPackages).folders):
        return True
    if _is_on_a_search_path(code, name):
        return True
    declaration = re.compile(rf"""declare module ["']{re.escape(first)}""")
    key = re.compile(rf"""[\s{{,("'^]({re.escape(first)}|{re.escape(name)})[/*$]*["']?\s*[:,]""")
    for path in code.containing(first):
        is_setting = CONFIGURATION.search(path) or path.endswith((".html", "importmap.json", "importmap.rb"))
        if is_setting and not is_manifest(path) and key.search(code.text(path)):
            return True
        if is_declaration_file(path) and declaration.search(code.text(path)):
            return True
    return False


def _is_on_a_search_path(code: Codebase, name: str) -> bool:
    """Whether a script has this name, in a project that has Node or Jest look for bare names among its own folders."""
    settings = (path for word in SEARCH_PATHS for path in code.containing(word))
    if not any(is_manifest(path) or CONFIGURATION.search(path) for path in settings):
        return False
    return any(SUFFIX.sub("", basename(path)) == SUFFIX.sub("", name) for path in code.source_paths)


def _is_locked(code: Codebase, file: SourceFile, name: str) -> bool | None:
    """Whether another package brings it along. None if there is no lock file to tell."""
    paths = [join(folder, lock) for folder in folders_up_from(dirname(file.path)) for lock in LOCK_FILES]
    texts = [text for path in paths if (text := code.text(path))]
    entry = re.compile(rf"""(?m)(node_modules/|^\s*["'/]?){re.escape(name)}("|@|/\d)""")
    return any(entry.search(text) for text in texts) if texts else None


def _is_for_developers(code: Codebase, file: SourceFile) -> bool:
    """Tests and tools only ever run with what the lock file installs."""
    return code.is_test(file.path) or is_kind(file.path, PathKind.TOOLING)


def _consequence(is_locked: bool | None) -> str:
    if is_locked:
        return "It is found only for as long as another package happens to install it."
    return "It will not be found after a clean install."


def _left(review: Review, file: SourceFile, imported: Import, name: str, manifest: str) -> Claim:
    head = review.head
    is_locked = _is_locked(head, file, name)
    line = next((at for at, text in enumerate(review.base.lines(manifest), 1) if f'"{name}"' in text), 1)
    cause = f"{quoted(name)} was taken out of {quoted(manifest)}"
    is_elsewhere = any(name in each.dependencies for each in head.derived(NpmPackages).by_folder.values())
    is_harmless = is_kind(file.path, PathKind.EXAMPLE) or (is_locked and _is_for_developers(head, file))
    if is_elsewhere or is_harmless or _may_be_own(head, name):
        confidence = Confidence.POSSIBLE
    else:
        confidence = Confidence.CERTAIN if is_locked is False else Confidence.LIKELY
    return Claim(
        specifier_place(head, file, imported),
        name,
        f"{cause}, but this still imports it. {_consequence(is_locked or is_elsewhere)}",
        [Evidence(manifest, line, "removed here", review.base.id)],
        cause if confidence is Confidence.CERTAIN else f"Packages that left {quoted(manifest)} are still imported",
        Severity.CRITICAL,
        confidence=confidence,
        fault=f"undefined:{name}",
    )


def _never_declared(head: Codebase, file: SourceFile, imported: Import, name: str) -> Claim:
    manifest = join(head.derived(NpmPackages).packages_around(dirname(file.path))[0].folder, "package.json")
    is_locked = _is_locked(head, file, name)
    return Claim(
        specifier_place(head, file, imported),
        name,
        f"No `package.json` declares {quoted(name)}. {_consequence(is_locked)}",
        remedy=f"Add it to {quoted(manifest)}.",
        confidence=Confidence.POSSIBLE if is_locked and _is_for_developers(head, file) else Confidence.LIKELY,
        fault=f"undefined:{name}",
    )
