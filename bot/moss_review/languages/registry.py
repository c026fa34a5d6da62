"""Which language reads which file. A language is imported when its first file is met."""

from collections.abc import Collection
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from moss_review.languages.documents import FORMATS
from moss_review.languages.language import Language

LANGUAGES = {
    "python": "py pyw",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "typescript.tsx": "tsx",
    "vue": "vue",
    "svelte": "svelte",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "csharp": "cs",
    "c": "c h",
}
"""For each module of this package that has a `LANGUAGE`, the suffixes of its files."""
UNRESOLVED = {"sql": "sql", "markdown": "md markdown"}
"""These have symbols, but their names are not followed."""
OUTLINED = {
    "outline.ruby": "rb rake",
    "outline.php": "php",
    "outline.kotlin": "kt kts",
    "outline.swift": "swift",
    "outline.cpp": "cpp cc cxx hpp hh hxx",
    "outline.bash": "sh bash",
    "outline.scala": "scala",
    "outline.lua": "lua",
}
"""As those, with grammars from the `languages` extra."""
SUFFIXES = {
    suffix: name
    for name, suffixes in (
        LANGUAGES | UNRESOLVED | (OUTLINED if find_spec("tree_sitter_language_pack") else {})
    ).items()
    for suffix in suffixes.split()
} | {suffix: format.language for suffix, format in FORMATS.items() if format.language}
OUTLINED_SUFFIXES = frozenset(" ".join(OUTLINED.values()).split())
OTHER_SOURCE_SUFFIXES = OUTLINED_SUFFIXES.union(
    """R asm astro bat c cjs clj cljs cmd coffee cr cs cts cu d dart elm erl ex exs f90 fish fs go groovy h hs
    java jl js jsx m mjs ml mm mts nim pas pl pm ps1 pyx r rkt rs sol svelte tcl ts tsx vb vue zig zsh""".split()
)
FOR_EVERY_FILE = frozenset({"syntax-error", "secret", "suppression-added", "semgrep", "sarif", "notes", "llm"})
"""The checks and rules that need only a file's text."""
FOR_ONE_LANGUAGE = {"undeclared-dependency": "python"}
"""The rules that read less than the rest of their check."""
ON_STORED_TEXT = frozenset({"secret", "sarif"})
"""The rules that see a file as it is stored, and not as a document: a token in a notebook's output leaks too."""


@cache
def language_named(name: str) -> Language:
    language: Language = import_module(f"moss_review.languages.{name}").LANGUAGE
    return language


def language_name(path: str) -> str | None:
    _, dot, suffix = path.rpartition(".")
    return SUFFIXES.get(suffix) if dot else None


def language_of(path: str) -> Language | None:
    """The language in which a file's names are resolved. In any other file, a name may be a use of anything."""
    name = language_name(path)
    return language_named(name) if name in LANGUAGES else None


def supports(language: str, names: Collection[str]) -> bool:
    """Whether a language supports any of these checks and rules."""
    return not (FOR_EVERY_FILE | language_named(language).checks).isdisjoint(names)


def is_source(path: str) -> bool:
    """Whether a file is program code, in a language that we read or not."""
    return language_name(path) not in (None, "markdown") or path.rpartition(".")[2] in OTHER_SOURCE_SUFFIXES
