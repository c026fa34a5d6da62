"""The global names that a project supplies to its own scripts.

A name is *stated* if the project says outright that it is global, as `window.api = …` and `declare const api` do. It is
*on a page* if a classic script or an HTML page has something of that name, which only some scripts can see.
"""

import re
from posixpath import basename

from moss_review.checks.faults._javascript.scopes import unbound_uses
from moss_review.checks.faults._javascript.scripts import (
    has_module_syntax,
    is_classic,
    is_declaration_file,
    scripts_holding,
    word_pattern,
)
from moss_review.languages.javascript.modules import SUFFIX
from moss_review.languages.registry import language_name
from moss_review.model.facts import Call, Collection, Member, Name, Role, Text
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase

GLOBAL_OBJECT = re.compile(r"\b(window|globalThis|global|self|unsafeWindow)\b")
DEFINING_CALLS = ("stubGlobal", "exposeInMainWorld", "exposeFunction", "exposeBinding")
CONFIGURATION = re.compile(
    r"(^|[./])(config|conf)\.[^/]+$|(^|/)(\.\w+rc[^/]*|(package|biome|deno)\.jsonc?)$|webpack|rollup|esbuild|gulpfile"
)
"""Of linters, which list globals, and of bundlers, which define them."""
GLOBALS_SETTING = re.compile(r"\b(globals?|predef|define|inject|DefinePlugin|ProvidePlugin)\b")
LONGEST_SETTING = 3000


def is_stated(code: Codebase, file: SourceFile, name: str) -> bool:
    comment = rf"/[*/]\s*globals?\b[^*]{{0,2000}}?{word_pattern(name).pattern}"
    if re.search(comment, code.text(file.path)):
        return True
    if any(_configures(code.text(path), name) for path in code.containing(name) if CONFIGURATION.search(path)):
        return True
    return any(_states(code, other, name) for other in scripts_holding(code, [name]))


def _configures(text: str, name: str) -> bool:
    """Whether the name is a key or an item soon after a setting that makes globals."""
    entry = re.compile(rf"""[\s{{,.]{re.escape(name)}["']?\s*:|["']{re.escape(name)}["']""")
    if name.isupper() or name.startswith("__"):
        return bool(entry.search(text))
    return any(entry.search(text, each.end(), each.end() + LONGEST_SETTING) for each in GLOBALS_SETTING.finditer(text))


def _states(code: Codebase, file: SourceFile, name: str) -> bool:
    is_ambient = is_declaration_file(file.path)
    for symbol in file.symbols:
        if symbol.name == name and symbol.parent:
            outermost = [symbol, *symbol.enclosing()][-2]
            is_on_window = symbol.parent.name in ("Window", "global")
            if (outermost.name == "global" and is_on_window) or (
                is_ambient and is_classic(file) and (is_on_window or outermost is symbol)
            ):
                return True
    if is_ambient and f"as namespace {name}" in code.text(file.path):
        return True
    lines = code.lines(file.path)
    for index in file.facts.mentions.get(name, ()):
        match file[index]:
            case Member(role=Role.WRITTEN) as member if GLOBAL_OBJECT.search(lines[member.line - 1].partition("=")[0]):
                owner = file[member.owner]
                if not isinstance(owner, Member) and (not isinstance(owner, Name) or GLOBAL_OBJECT.match(owner.name)):
                    return True
            case Text() as text if text.value == name:
                is_defined = text.role is Role.ARGUMENT and file.name_of(text.context) in DEFINING_CALLS
                before = lines[text.line - 1].partition(name)[0]
                if is_defined or re.search(rf"""{GLOBAL_OBJECT.pattern}[\w )]*[\[,]\s*["']$""", before):
                    return True
    return name in _assigned_together(file)


def _assigned_together(file: SourceFile) -> list[str]:
    """The keys in `Object.assign(window, {…})`."""
    names = []
    for _, reference in (each for method in ("assign", "defineProperties") for each in file.references_to(method)):
        call = file[reference.context]
        if isinstance(call, Call) and GLOBAL_OBJECT.fullmatch(file.name_of(call.argument(0, ""))):
            objects = [given for each in call.arguments if isinstance(given := file[each], Collection)]
            names += [key.value for given in objects for at in given.keys if isinstance(key := file[at], Text)]
    return names


def is_on_a_page(code: Codebase, name: str) -> bool:
    word = re.escape(name)
    declaration = re.compile(
        rf"""\b(var|let|const|function|class)\s+{word}\b|[\s.;,({{]{word}\s*=(?![=>])|\bid=["']{word}["']"""
    )
    for path in code.containing(name):
        file = code.source(path) if SUFFIX.search(path) else None
        if file:
            if shares_with_its_page(code, file, name):
                return True
        elif SUFFIX.search(path):
            # A bundle, whose own variables have names of a letter or two.
            if len(name) > 2 and re.search(rf"""[\s.;,]{word}\s*=(?![=>])|["']{word}["']\]\s*=""", code.text(path)):
                return True
        elif _is_page(code, path) and declaration.search(code.text(path)):
            return True
    return False


def shares_with_its_page(code: Codebase, file: SourceFile, name: str) -> bool:
    if is_classic(file) and name in file.module.definition.bindings:
        return True
    if has_module_syntax(code, file):
        return False
    # A library's wrapper gets the global object as a parameter, under any name.
    written = [each for _, each in file.references_to(name) if isinstance(each, Member) and each.role is Role.WRITTEN]
    is_wrapped = file.facts.exports is None and bool(written)
    return is_wrapped or any(use.role is Role.WRITTEN for use in unbound_uses(file, name))


def _is_page(code: Codebase, path: str) -> bool:
    is_template = language_name(path) in (None, "outline.php") and not is_kind(path, PathKind.INERT)
    return is_template and not basename(path).endswith((".json", ".css")) and "<" in code.text(path)
