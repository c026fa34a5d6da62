"""Finds the imports of a file that is not there, or not under that spelling."""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname, join, relpath, splitext

from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.checks.faults._javascript.project_globals import CONFIGURATION
from moss_review.checks.faults._javascript.scripts import (
    base_version,
    changed_scripts,
    has_module_syntax,
    is_told,
    new_faults,
)
from moss_review.frameworks.support.configuration import settings_named
from moss_review.languages.javascript.manifests import split_specifier, substituted
from moss_review.languages.javascript.modules import (
    SUFFIX,
    NpmPackages,
    is_relative,
    module_words,
    spellings,
)
from moss_review.languages.registry import LANGUAGES, language_name
from moss_review.model.claims import Claim
from moss_review.model.facts import Collection, ExprId, Import, Member, Role, Text
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, folders_up_from, is_kind, within
from moss_review.model.prose import code as quoted
from moss_review.model.report import Confidence, Evidence, Fix, Severity
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase

BUILT_FOLDERS = frozenset("node_modules dist build out pkg gen generated target bower_components +types".split())
BUILT_SUFFIXES = ("", ".ts", ".js", ".d.ts", ".json", "/index.js", "/index.ts")
BUILD_TOOLS = frozenset(
    """vite vitest webpack rollup esbuild parcel browserify next nuxt astro gatsby expo react-native react-scripts tsx
    ts-node tsup jest wrangler svelte vue @babel/core @rspack/core @types/bun bun-types""".split()
)
"""With one of these, something other than Node or a browser may resolve the imports."""


def imports_of(file: SourceFile) -> Iterator[tuple[str, Import]]:
    """Each specifier that must be found for the file to run, without its query, and the first import that has it."""
    if any(parameter.name == "require" for each in file.symbols for parameter in each.definition.parameters):
        return
    seen = set()
    for index, imported in file.imports():
        specifier = _path_in(imported)
        is_optional = any("ReferenceError" in block.errors for block in file.try_blocks_around(index))
        is_optional = is_optional or _is_caught(file, index)
        # A loader, a scheme, an address on the server or a placeholder.
        is_special = not specifier or specifier.startswith("/") or any(mark in specifier for mark in "!:*<{\\")
        if specifier not in seen and not (is_optional or is_special or file.is_damaged(imported.line, imported.line)):
            seen.add(specifier)
            yield specifier, imported


def _is_caught(file: SourceFile, index: ExprId) -> bool:
    """As in `import("./local.js").catch(fallback)`."""
    promises = [file[each.owner] for _, each in file.references_to("catch") if isinstance(each, Member)]
    return any(isinstance(each, Collection) and index in each.items for each in promises)


def _path_in(imported: Import) -> str:
    """Without a query or a fragment, as in `./icons.svg#home`."""
    specifier = imported.module.partition("?")[0]
    before, mark, _ = specifier.rpartition("#")
    return before if mark and splitext(before)[1] else specifier


def _is_looked_for(file: SourceFile, specifier: str) -> bool:
    """As in `if (existsSync("./local.json")) require("./local.json")`."""
    lines = {line for _, each in file.references_to("existsSync") for line in each.lines}
    name = SUFFIX.sub("", basename(specifier))
    return any(SUFFIX.sub("", basename(text.value)) == name for _, text in file.each_on(Text, lines))


def is_mocked(file: SourceFile, specifier: str) -> bool:
    """A test runner can stand in for a module that does not exist."""
    if not any("mock" in name.lower() for name in file.facts.mentions):
        return False
    texts = (text for _, text in file.each(Text, file.module.expressions) if text.value == specifier)
    return any(text.role is Role.ARGUMENT and "mock" in file.name_of(text.context).lower() for text in texts)


def specifier_place(code: Codebase, file: SourceFile, imported: Import) -> Place:
    lines = code.lines(file.path)
    line = next((line for line in reversed(imported.lines) if imported.module in lines[line - 1]), imported.line)
    return Place(file.path, line, line)


def missing_files(review: Review) -> Iterator[Claim]:
    gone = [file.old_path for file in review.files if file.old_path and file.old_path != file.new_path]
    gone = [path for path in gone if SUFFIX.search(path) or language_name(path) not in LANGUAGES]
    words = {word for path in gone for word in (*module_words(path), basename(path).partition(".")[0]) if word}
    # `import "."` spells nothing of the file that it finds.
    folders = {dirname(path) for path in gone if basename(path).startswith("index.")}
    beside = review.head.load(path for path in review.head.source_paths if dirname(path) in folders)
    files = [*changed_scripts(review), *_importing(review.head, words), *beside, *_under_new_aliases(review)]
    for claim in new_faults(review, files, unresolved_imports):
        if not is_told(review, claim.place, quoted(claim.symbol)):
            yield _with_history(review, claim)


def _importing(code: Codebase, words: set[str]) -> list[SourceFile]:
    """The scripts in which one of these words is a whole part of a quoted path, or is imported bare."""
    holding = sorted({path for word in words for path in code.containing(word) if SUFFIX.search(path)})
    names = "|".join(map(re.escape, sorted(words)))
    specifier = rf"""(/|[@~#$]|(import|from|require|mock)\s*\(?\s*["'`])({names})[./?#"'`]|["'`]({names})[./]"""
    return code.load(code.sift(holding, re.compile(specifier).search)) if holding else []


def _under_new_aliases(review: Review) -> list[SourceFile]:
    """If a `tsconfig.json` points an alias elsewhere, every file below it may be affected."""
    head, base = review.head.derived(NpmPackages), review.base.derived(NpmPackages)
    folders = [dirname(file.path) for file in review.files if basename(file.path).startswith(("tsconfig", "jsconfig"))]
    changed = tuple(join(folder, "") for folder in folders if head.aliases_in(folder) != base.aliases_in(folder))
    return review.head.load(path for path in review.head.paths if path.startswith(changed) and SUFFIX.search(path))


def _with_history(review: Review, claim: Claim) -> Claim:
    """Says what became of the file that the same import found in base."""
    file = review.head.source(claim.place.path)
    old = base_version(review, file) if file else None
    former = review.base.derived(NpmPackages).locate(old.path, claim.symbol) if old else None
    if not former or former in review.head.paths:
        return claim
    moved = review.new_path(former)
    cause = f"{quoted(former)} was {f'moved to {quoted(moved)}' if moved else 'deleted'}"
    evidence = Evidence(moved, 1, "moved here") if moved else Evidence(former, 1, "deleted", review.base.id)
    message = f"{cause}, but this still imports it."
    return replace(claim, message=message, evidence=[evidence], cause=cause, confidence=Confidence.CERTAIN)


class _Paths:
    def __init__(self, code: Codebase) -> None:
        self._code = code

    @cached_property
    def by_lower_case(self) -> dict[str, str]:
        return {path.lower(): path for path in self._code.paths}

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self._code.paths:
            by_name.setdefault(SUFFIX.sub("", basename(path)), []).append(path)
        return by_name

    @cached_property
    def added_suffixes(self) -> set[str]:
        """What the bundlers' settings list under `resolve.extensions`."""
        files = self._code.load(path for path in self._code.containing("extensions") if CONFIGURATION.search(path))
        settings = [(file, file[expr]) for file in files for expr in settings_named(file, "extensions")]
        items = [file[item] for file, each in settings if isinstance(each, Collection) for item in each.items]
        return {item.value for item in items if isinstance(item, Text)}

    @cached_property
    def module_pages(self) -> list[str]:
        """The HTML pages that load modules."""
        pages = (path for path in self._code.containing("module") if path.endswith(".html"))
        return [path for path in pages if 'type="module"' in self._code.text(path)]


def unresolved_imports(code: Codebase, file: SourceFile) -> Iterator[Claim]:
    packages = code.derived(NpmPackages)
    for specifier, imported in imports_of(file):
        found = packages.locate(file.path, specifier)
        if found:
            claim = _without_extension(code, file, imported, found)
        elif is_mocked(file, specifier) or _is_looked_for(file, specifier):
            continue
        else:
            claim = _not_found(code, file, imported, specifier)
        if claim:
            yield claim


def _claim(code: Codebase, file: SourceFile, imported: Import, message: str, is_sure: bool, right: str = "") -> Claim:
    """`right` is the specifier as it should be."""
    place, specifier = specifier_place(code, file, imported), _path_in(imported)
    line = code.lines(file.path)[place.line - 1]
    return Claim(
        place,
        specifier,
        message,
        severity=Severity.CRITICAL,
        fix=Fix(line.replace(specifier, right)) if right and is_sure and line.count(specifier) == 1 else None,
        confidence=Confidence.CERTAIN if is_sure else Confidence.LIKELY,
        fault=f"undefined:{specifier}",
    )


def _is_a_type(file: SourceFile, imported: Import) -> bool:
    uses = [use for _, use in file.references_to(imported.name) if not isinstance(use, Import)]
    return bool(uses) and all(use.role is Role.TYPE for use in uses)


def _not_found(code: Codebase, file: SourceFile, imported: Import, specifier: str) -> Claim | None:
    packages = code.derived(NpmPackages)
    places = packages.places(file.path, specifier)
    name, subpath = split_specifier(specifier)
    package = None if places or subpath == "." else packages.workspace_package(name)
    if package:
        places = substituted(package.entries, subpath)
        if package.is_sealed and not places:
            # Types are erased before it runs, and the compiler heeds `exports` only under some settings.
            if all(_is_a_type(file, each) for _, each in file.imports() if each.module == imported.module):
                return None
            message = f"The `exports` of {quoted(name)} have no entry for {quoted(subpath)}, so this import fails."
            return _claim(code, file, imported, message, is_sure=False)
        places = places or [within(package.folder, subpath)]
    if not places or any(_may_be_built(code, place) for place in places):
        return None
    if any(_is_found_by_bundler(code, place) for place in places):
        return None
    by_lower_case = code.derived(_Paths).by_lower_case
    for option in (option for place in places for option in spellings(place)):
        if real := by_lower_case.get(option.lower()):
            message = (
                f"{quoted(specifier)} differs in letter case from {quoted(real, 120)}, so this import fails on Linux."
            )
            return _claim(code, file, imported, message, True, _in_case_of(specifier, real))
    if is_kind(file.path, PathKind.DOCS | PathKind.EXAMPLE):
        return None
    # A server or a build may lay several folders over each other, so a place far from all files proves less.
    is_near = any(dirname(place) in packages.folders for place in places)
    namesakes = code.derived(_Paths).by_name.get(SUFFIX.sub("", basename(specifier)), [])
    is_sure = (is_near or bool(namesakes)) and not package
    claim = _claim(code, file, imported, f"There is no file for {quoted(specifier)}, so this import fails.", is_sure)
    if len(namesakes) != 1:
        return claim
    near = relpath(namesakes[0], dirname(file.path) or ".")
    return replace(claim, remedy=f"Did you mean {quoted(near if near.startswith('..') else f'./{near}', 120)}?")


def _may_be_built(code: Codebase, place: str) -> bool:
    folders = code.derived(NpmPackages).folders
    missing = [basename(each) for each in folders_up_from(place) if each not in folders]
    if any(name in BUILT_FOLDERS or name.startswith((".", "$")) or "generated" in name.lower() for name in missing):
        return True
    return is_kind(f"{place}.ts", PathKind.GENERATED) or any(code.may_appear(place + end) for end in BUILT_SUFFIXES)


def _is_found_by_bundler(code: Codebase, place: str) -> bool:
    """With an ending from its settings or, in React Native, as an image for one density of screen."""
    stem, suffix = splitext(place)
    options = [start + added for added in code.derived(_Paths).added_suffixes for start in (place, f"{place}/index")]
    if not code.derived(NpmPackages).dependencies_in(dirname(place)).isdisjoint(("react-native", "expo")):
        options += [f"{stem}@{density}x{suffix}" for density in (1, 2, 3)]
    return any(option in code.paths for option in options)


def _in_case_of(specifier: str, real: str) -> str:
    spelt = {part.lower(): part for each in real.split("/") for part in (each.rpartition(".")[0], each)}
    return "/".join(spelt.get(part.lower(), part) for part in specifier.split("/"))


def _without_extension(code: Codebase, file: SourceFile, imported: Import, found: str) -> Claim | None:
    """Node's own loader of modules, and a browser's, take a path just as it is written."""
    folder, specifier = dirname(file.path), imported.module
    if not is_relative(specifier) or within(folder, specifier) == found or imported.role is Role.READ:
        return None
    if not file.path.endswith((".js", ".mjs")) or not found.endswith((".js", ".mjs")):
        return None
    packages = code.derived(NpmPackages)
    if not BUILD_TOOLS.isdisjoint(packages.dependencies_in(folder)) or not has_module_syntax(code, file):
        return None
    is_for_node = file.path.endswith(".mjs") or any(each.is_module for each in packages.packages_around(folder)[:1])
    is_for_browser = any(file.path.startswith(dirname(page)) for page in code.derived(_Paths).module_pages)
    if not (is_for_node or is_for_browser) or not _neighbours_spell_extensions(code, file):
        return None
    near = relpath(found, folder or ".")
    right = near if near.startswith("..") else f"./{near}"
    message = f"No bundler resolves this import, so {quoted(specifier)} must be written out as {quoted(right)}."
    return _claim(code, file, imported, message, is_sure=False, right=right)


def _neighbours_spell_extensions(code: Codebase, file: SourceFile) -> bool:
    """If any other file of the folder leaves them out, something adds them."""
    folder = dirname(file.path)
    others = code.load(path for path in code.source_paths if dirname(path) == folder and path != file.path)
    relative = [each.module for other in others for _, each in other.imports() if is_relative(each.module)]
    return bool(relative) and all("." in basename(specifier) for specifier in relative)
