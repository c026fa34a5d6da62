"""Which language reads which file. A language is imported when its first file is met."""

from functools import cache
from importlib import import_module
from pathlib import Path

from moss_review.languages.language import Language

LANGUAGES = {
    "python": "py pyw",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "typescript.tsx": "tsx",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "csharp": "cs",
    "c": "c h",
    "sql": "sql",
    "markdown": "md markdown",
}
"""For each module of this package that has a `LANGUAGE`, the suffixes of its files."""
SUFFIXES = {
    suffix: name
    for name, suffixes in LANGUAGES.items()
    if Path(__file__).with_name(name.partition(".")[0]).is_dir()
    for suffix in suffixes.split()
}
OTHER_SOURCE_SUFFIXES = frozenset(
    """bash c cc cjs clj cpp cs cts cxx dart erl ex exs f90 fs go groovy h hh hpp hs ipynb java jl js jsx kt kts lua m
    mjs ml mm mts nim php pl ps1 pyx r rb rs scala sh sol sql svelte swift ts tsx vb vue zig""".split()
)


@cache
def language_named(name: str) -> Language:
    language: Language = import_module(f"moss_review.languages.{name}").LANGUAGE
    return language


def language_name(path: str) -> str | None:
    _, dot, suffix = path.rpartition(".")
    return SUFFIXES.get(suffix) if dot else None


def language_of(path: str) -> Language | None:
    name = language_name(path)
    return language_named(name) if name else None


def is_source(path: str) -> bool:
    """Whether a file is program code, in a language that we read or not."""
    return language_name(path) is not None or path.rpartition(".")[2] in OTHER_SOURCE_SUFFIXES
