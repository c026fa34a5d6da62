"""What `let`, `const`, `class` and `import` forbid: reading too early, assigning, and declaring again."""

import re
from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._javascript.scopes import declarations, uses
from moss_review.checks.faults._javascript.scripts import (
    base_version,
    changed_scripts,
    is_typed,
    new_faults,
    word_pattern,
)
from moss_review.languages.documents.components import SCRIPT
from moss_review.model.claims import Claim
from moss_review.model.facts import END, Binding, Collection, Defined, Import, Literal, Name, Role, Text, Trait
from moss_review.model.links import Place
from moss_review.model.prose import code as quoted
from moss_review.model.report import Confidence, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

VUE_MACROS = ("withDefaults", "defineProps", "defineEmits", "defineOptions", "defineModel")
DECLARING = re.compile(r"\b(const|let|class|function|import)\b")


def early_reads(review: Review) -> list[Claim]:
    return new_faults(review, changed_scripts(review), _early_reads)


def assigned_constants(review: Review) -> list[Claim]:
    return new_faults(review, changed_scripts(review), _assigned_constants)


def _bindings(code: Codebase, file: SourceFile) -> Iterator[tuple[Symbol, str, list[Binding]]]:
    if file.facts.damaged:
        return
    # Two scripts of a component are two scopes, which do not run in the order in which they stand.
    is_split = sum(region.language == SCRIPT for region in code.document(file.path).regions) > 1
    for scope in file.symbols[1:] if is_split else file.symbols:
        yield from ((scope, name, bound) for name, bound in scope.definition.bindings.items())


def _certain(place: Place, name: str, message: str, remedy: str, fault: str) -> Claim:
    return Claim(
        place, name, message, severity=Severity.CRITICAL, remedy=remedy, confidence=Confidence.CERTAIN, fault=fault
    )


def _early_reads(code: Codebase, file: SourceFile) -> Iterator[Claim]:
    for name in dict.fromkeys(name for _, name, bound in _bindings(code, file) if _is_named_early(file, name, bound)):
        for index, use in uses(file, name):
            scope, bound = declarations(file, index, use)
            is_early = any(index in range(*each.dead_zone) for each in bound)
            if is_early and _is_hoisted_by_vue(file, use, bound):
                continue
            if is_early and scope.index == use.scope and use.role is not Role.EXPORTED:
                message = f"{quoted(name)} is used before its declaration has run, which throws a `ReferenceError`."
                remedy = "Move the declaration up or, if this means an outer variable, rename the inner one."
                yield _certain(Place.at(file, use), name, message, remedy, f"undefined:{name}")
                break


def _is_hoisted_by_vue(file: SourceFile, use: Name, bound: list[Binding]) -> bool:
    """Vue's compiler moves literal constants out of `<script setup>`, to above the arguments of its macros."""
    if file.language != "vue":
        return False
    macros = [call for _, call in file.calls() if file.name_of(call.target) in VUE_MACROS]
    is_literal = all(each.is_constant and isinstance(file[each.value], Literal | Text) for each in bound)
    return is_literal and any(use.line in call.lines for call in macros)


def _is_named_early(file: SourceFile, name: str, bound: list[Binding]) -> bool:
    return any(index in range(*each.dead_zone) for each in bound for index in file.facts.mentions.get(name, ()))


def _assigned_constants(code: Codebase, file: SourceFile) -> Iterator[Claim]:
    constants = (name for _, name, bound in _bindings(code, file) if any(each.is_constant for each in bound))
    for name in dict.fromkeys(constants):
        for index, use in uses(file, name):
            bound = declarations(file, index, use)[1] if use.role is Role.WRITTEN else []
            # The others are assignments, which last no time at all.
            first = [each for each in bound if each.until == END]
            if first and all(each.is_constant for each in first) and not _may_set_ref(code, file, use, first[0]):
                is_import = isinstance(source := file[first[0].value], Import) and source.role is Role.IMPORTED
                message = f"{quoted(name)} is {'an import' if is_import else 'a constant'}, so assigning to it fails."
                remedy = "Let its own module change it." if is_import else "Declare it with `let`."
                yield _certain(Place.at(file, use), name, message, remedy, "operation")


def _may_set_ref(code: Codebase, file: SourceFile, use: Name, binding: Binding) -> bool:
    """In a Vue template, `open = true` sets the value of the ref that the constant `open` holds."""
    if file.language != "vue" or isinstance(file[binding.value], Literal | Text | Collection):
        return False
    region = code.document(file.path).region_at(use.line)
    return not region or region.language != SCRIPT


def double_declarations(review: Review) -> Iterator[Claim]:
    for file in changed_scripts(review):
        found, old = list(_declared_twice(review.head, file)), base_version(review, file)
        before = {name for _, name in _declared_twice(review.base, old)} if found and old else set()
        for scope, name in found:
            lines, word = review.head.lines(file.path), word_pattern(name)
            added = [at for at in sorted(review.added_lines(file.path)) if at in scope.lines]
            naming = [at for at in added if word.search(lines[at - 1])]
            if name not in before and naming:
                line = next((at for at in reversed(naming) if DECLARING.search(lines[at - 1])), naming[0])
                message = f"{quoted(name)} is declared twice in one block, so the file cannot be loaded."
                yield _certain(Place(file.path, line, line), name, message, "Remove or rename one.", "syntax")


def _declared_twice(code: Codebase, file: SourceFile) -> Iterator[tuple[Symbol, str]]:
    for scope, name, bound in _bindings(code, file):
        firsts: dict[tuple[tuple[int, int], ...], Binding] = {}
        for binding in bound:
            if binding.until == END:
                firsts[tuple(binding.hidden)] = binding
            elif (first := firsts.get(tuple(binding.hidden))) and _clash(scope, first, binding):
                yield scope, name
                break


def _clash(scope: Symbol, first: Binding, second: Binding) -> bool:
    file = scope.file

    def is_lexical(binding: Binding) -> bool:
        return binding.is_constant or binding.dead_zone[1] > 0

    def is_function(binding: Binding) -> bool:
        symbol = None if binding.definition is None else file.symbols[binding.definition]
        return symbol is not None and symbol.is_callable and not symbol.has(Trait.OVERLOAD)

    # In TypeScript an import may bring only a type, which can share its name with a value.
    if is_typed(file) and isinstance(file[first.value], Import) != isinstance(file[second.value], Import):
        return False
    is_parameter = scope.is_callable and first.definition is None and not isinstance(file[first.value], Defined)
    if is_lexical(second):
        return is_lexical(first) or is_function(first) or is_parameter
    return is_lexical(first) and is_function(second)
