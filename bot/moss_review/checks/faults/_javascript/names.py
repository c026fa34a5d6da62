"""Finds the names that no scope binds, and that neither the platform nor the project supplies."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from moss_review.change.review import Review
from moss_review.checks.faults._javascript import project_globals
from moss_review.checks.faults._javascript.scopes import unbound_uses, uses, visible_names
from moss_review.checks.faults._javascript.scripts import (
    base_version,
    changed_scripts,
    from_framework,
    has_module_syntax,
    is_classic,
    is_judged,
    is_told,
    scripts_holding,
    word_pattern,
)
from moss_review.languages.javascript.library import is_platform_name
from moss_review.languages.javascript.modules import SUFFIX
from moss_review.languages.javascript.platform import NODE_MODULES, RUNTIME_GLOBALS, TEST_GLOBALS
from moss_review.model.claims import Claim
from moss_review.model.facts import Import, Member, Name, Role
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code as quoted
from moss_review.model.report import Confidence, Evidence, Fix, Severity
from moss_review.model.symbols import SourceFile
from moss_review.model.values import NOT_KNOWN
from moss_review.resolve.codebase import Codebase

MOST_OTHER_USES = 3
MISREAD = frozenset("await yield any unknown never void number string boolean object symbol".split())
"""Keywords that the grammar takes for names, in `await (…)()` and in the type of a tagged template."""
TEST_HINTS = ("test", "spec", "setup", "mock", "jest", "stories", "e2e")
STRICT = re.compile(r"""(?m)(?:\A|\{|\*/|^(?:#!|[ \t]*//).*)\s*["']use strict""")
"""It counts only as the first statement of a file or a function."""


def undefined_names(review: Review) -> Iterator[Claim]:
    for file in changed_scripts(review):
        for name, found in free_names(review.head, file):
            if not _is_told(review, file, found) and (claim := _NewName(review, file, name, found).claim()):
                yield claim
    yield from _lost_globals(review)


def free_names(code: Codebase, file: SourceFile) -> Iterator[tuple[str, list[Name]]]:
    """The names that a file takes from outside, other than the platform's, each with its uses."""
    for name in file.facts.mentions:
        if found := _free_uses(code, file, name):
            yield name, found


def _free_uses(code: Codebase, file: SourceFile, name: str) -> list[Name]:
    if file.facts.damaged or name in RUNTIME_GLOBALS or name in MISREAD or not (found := unbound_uses(file, name)):
        return []
    is_for_tests = code.is_test(file.path) or any(hint in file.path.lower() for hint in TEST_HINTS)
    if is_platform_name(file, name) or (is_for_tests and name in TEST_GLOBALS):
        return []
    if any(use.role is Role.PROBED for use in found) or _is_asked_of_window(file, name):
        return []
    if not has_module_syntax(code, file):
        # Outside strict mode an assignment makes a global, and a function is seen beyond its block.
        is_assigned = any(use.role is Role.WRITTEN for use in found) and not STRICT.search(code.text(file.path))
        scopes = {outer for use in found for outer in (file.symbols[use.scope], *file.symbols[use.scope].enclosing())}
        hoisted = [each for each in file.symbols if each.name == name and each.kind == "function"]
        is_hoisted = any(each.parent in scopes and name not in (file.facts.exports or ()) for each in hoisted)
        if is_assigned or is_hoisted or "with (" in code.text(file.path):
            return []
    return found


def _is_asked_of_window(file: SourceFile, name: str) -> bool:
    members = (each for _, each in file.references_to(name) if isinstance(each, Member))
    return any(file.name_of(each.owner) in ("window", "globalThis", "global") for each in members)


def _runs_in_node(file: SourceFile) -> bool:
    return any(each.module in NODE_MODULES or each.module.startswith("node:") for _, each in file.imports())


def _is_told(review: Review, file: SourceFile, found: list[Name]) -> bool:
    return any(is_told(review, Place.at(file, use), quoted(use.name)) for use in found)


class _NewName:
    """A free name in a changed file, and the signs that it is a mistake rather than a global of some library."""

    def __init__(self, review: Review, file: SourceFile, name: str, found: list[Name]) -> None:
        self.review, self.file, self.name = review, file, name
        self.uses = sorted(found, key=lambda use: (not review.edits(file.path, use), use.line))
        self.old = base_version(review, file)

    def claim(self) -> Claim | None:
        head, file, name, old = self.review.head, self.file, self.name, self.old
        if old and (old.facts.damaged or unbound_uses(old, name)):
            return None
        former = [each for scope in old.symbols for each in scope.definition.bindings.get(name, ())] if old else []
        was_used = bool(old and former and any(uses(old, name)))
        is_bound_nearby = any(name in scope.definition.bindings for scope in file.symbols)
        twin = next((each for each in visible_names(file, self.uses[0]) if each.lower() == name.lower()), "")
        supplied = from_framework(head, file, name)
        if supplied:
            was_own = was_used and old is not None and not any(isinstance(old[each.value], Import) for each in former)
            if supplied is not NOT_KNOWN or not was_own or self._origin():
                return None
        is_suspect = was_used or is_bound_nearby or bool(twin)
        if project_globals.is_stated(head, file, name):
            return None
        may_see_page = is_classic(file) or not (is_suspect or _runs_in_node(file))
        if may_see_page and project_globals.is_on_a_page(head, name):
            return None
        origin = self._origin()
        if is_classic(file) and not is_suspect:
            return None
        if not (was_used or is_bound_nearby) and self._is_established():
            return None
        # A library's global is often a class whose instance has the same name, as in `const stripe = Stripe(key)`.
        is_slip = bool(twin) and twin[0] == name[0]
        is_sure = (was_used or is_bound_nearby or is_slip or bool(origin)) and not is_classic(file) and not supplied
        is_sure = is_sure and not self._is_in_merged_namespace()
        if not is_sure and (head.is_test(file.path) or is_kind(file.path, PathKind.DOCS | PathKind.EXAMPLE)):
            return None
        return self._worded(twin if is_slip else "", origin, is_sure)

    def _is_in_merged_namespace(self) -> bool:
        """Whether another block of a TypeScript namespace around the use has the name, and so may export it."""
        own = self.file.symbols[self.uses[0].scope]
        around = {scope.qualified for scope in (own, *own.enclosing())} - {self.file.module.qualified}
        blocks = [each for each in self.file.symbols if each.qualified in around and not each.is_callable]
        return any(self.name in block.definition.bindings for block in blocks)

    def _is_established(self) -> bool:
        """Whether base already took it from outside, so that something which we cannot see supplies it."""
        return any(unbound_uses(other, self.name) for other in scripts_holding(self.review.base, [self.name]))

    def _origin(self) -> Evidence | None:
        """Where it could be imported from."""
        others = [other for other in scripts_holding(self.review.head, [self.name]) if other is not self.file]
        for other in others:
            if self.name in (other.facts.exports or ()):
                symbol = other.principal(self.name)
                return Evidence(other.path, symbol.line if symbol else 1, "it is exported here")
        for other in others:
            for binding in other.module.definition.bindings.get(self.name, ()):
                if isinstance(source := other[binding.value], Import):
                    return Evidence(other.path, source.line, f"this imports it from {quoted(source.module)}")
        return None

    def _worded(self, twin: str, origin: Evidence | None, is_sure: bool) -> Claim:
        file, name, use = self.file, self.name, self.uses[0]
        near = twin or next(iter(get_close_matches(name, visible_names(file, use), 1, 0.85)), "")
        if file.language == "vue" and any(isinstance(each, Member) for _, each in file.references_to(name)):
            near = near or f"this.{name}"
        remedy = "Import it." if origin and not twin else f"Did you mean {quoted(near)}?" if near else ""
        mended, count = word_pattern(name).subn(lambda _: twin, self.review.head.lines(file.path)[use.line - 1])
        lines = [line for line in dict.fromkeys(each.line for each in self.uses) if line != use.line]
        others = [Evidence(file.path, line, "used here too") for line in lines[:MOST_OTHER_USES]]
        return Claim(
            Place.at(file, use),
            name,
            f"{quoted(name)} is neither defined nor imported here, so this throws a `ReferenceError`.",
            [origin, *others] if origin else others,
            severity=Severity.CRITICAL,
            remedy=remedy,
            fix=Fix(mended) if twin and count == 1 and is_sure else None,
            confidence=Confidence.CERTAIN if is_sure else Confidence.LIKELY,
            fault=f"undefined:{name}",
        )


def _lost_globals(review: Review) -> Iterator[Claim]:
    """Uses, in any file, of a name that a changed script offered with no import, and that nothing offers now."""
    head, base = review.head, review.base
    for _, old, new in review.sources:
        if not old or not SUFFIX.search(old.path) or base.is_generated(old.path) or head.may_appear(old.path):
            continue
        for name in sorted(_offered(base, old) - (_offered(head, new) if new else set())):
            users = [file for file in scripts_holding(head, [name]) if is_judged(head, file.path)]
            for file in users:
                found, former = _free_uses(head, file, name), base_version(review, file)
                if not found or not former or not unbound_uses(former, name) or _is_told(review, file, found):
                    continue
                if _is_lost(review, old, former, file, name):
                    symbol = old.principal(name)
                    evidence = [Evidence(old.path, symbol.line if symbol else 1, "it came from here", base.id)]
                    cause = f"{quoted(old.path)} no longer supplies {quoted(name)}"
                    yield Claim(
                        Place.at(file, found[0]),
                        name,
                        f"{cause}, but this still uses it.",
                        evidence,
                        cause,
                        confidence=Confidence.LIKELY,
                        fault=f"undefined:{name}",
                    )


def _offered(code: Codebase, file: SourceFile) -> set[str]:
    """What other files may use of it without an import."""
    if is_classic(file):
        names = set(file.module.definition.bindings)
    else:
        names = {name for name in file.facts.exports or () if _is_imported_by_framework(code, file, name)}
    for index, _ in (each for owner in ("window", "globalThis", "global") for each in file.references_to(owner)):
        if isinstance(member := file[index + 1], Member) and member.owner == index and member.role is Role.WRITTEN:
            names.add(member.name)
    return names


def _is_imported_by_framework(code: Codebase, file: SourceFile, name: str) -> bool:
    return from_framework(code, file, name) not in (None, NOT_KNOWN)


def _is_lost(review: Review, supplier: SourceFile, former: SourceFile, file: SourceFile, name: str) -> bool:
    head = review.head
    if from_framework(head, file, name):
        was_imported = _is_imported_by_framework(review.base, former, name)
        return was_imported and not any(name in (each.facts.exports or ()) for each in scripts_holding(head, [name]))
    # A library that leaves the repository is often loaded from elsewhere instead.
    is_library = supplier.path not in head.paths and is_kind(supplier.path, PathKind.NOT_OURS)
    return not (is_library or project_globals.is_stated(head, file, name) or project_globals.is_on_a_page(head, name))
