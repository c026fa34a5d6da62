"""Which language reads which file. A language is imported when its first file is met."""

from functools import cache
from importlib import import_module

from moss_review.languages.language import Language

SUFFIXES = {
    "py": "python",
    "pyw": "python",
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
