"""What kind of file a path names. A path can be of several kinds, as `docs/examples/setup.py` is.

These go by the name alone. `Codebase.is_test` adds each language's conventions and the team's settings, and
`Codebase.is_generated` adds the settings and the file's own header.
"""

import re
from collections.abc import Iterator
from enum import Flag, auto
from functools import cache
from posixpath import join, normpath


class PathKind(Flag):
    TEST = auto()
    """In a folder that holds tests in any language."""
    TEST_LIKE = auto()
    """In a folder whose name hints at tests. It says where a known test lies, not that a file is one."""
    GENERATED = auto()
    """Written by a program. Minified files are among them."""
    VENDORED = auto()
    UNSHIPPED = auto()
    """In a folder whose packages are not those that the project publishes."""
    DOCS = auto()
    """In a folder of documentation, whether page or code."""
    PAGE = auto()
    """A page of documentation, wherever it lies."""
    INERT = auto()
    """Text that nothing runs or loads code from, so that a name in it is no use."""
    CHANGELOG = auto()
    RECORD = auto()
    """Among pages, one that tells how things were: an upgrade guide, a proposal, an old version."""
    EXAMPLE = auto()
    BENCHMARK = auto()
    SCRIPT = auto()
    NOTEBOOK = auto()
    TOOLING = auto()
    """Configures a build, a tool or CI."""
    MIGRATION = auto()
    """In a folder that a migration tool keeps."""
    MIGRATION_LIKE = auto()
    """Named so that any SQL in it is a step in a schema's history."""

    NOT_OURS = GENERATED | VENDORED
    """Nobody edits it by hand."""
    SIDE_CODE = DOCS | EXAMPLE | BENCHMARK | SCRIPT | NOTEBOOK
    """It uses the product, and is no part of it."""
    STANDS_ALONE = DOCS | EXAMPLE | BENCHMARK | NOTEBOOK | MIGRATION
    """It repeats other code on purpose, and has habits of its own."""


FOLDERS = {
    PathKind.TEST: r"(unit)?tests?|__tests__|testdata|spec",
    PathKind.TEST_LIKE: r"(\w+_|unit)?(tests?|testing|__tests__|specs?|e2e)(_\w+)?",
    PathKind.GENERATED: r"_*generated_*",
    PathKind.VENDORED: r"_?vendor(ed)?|third[_-]?party|node_modules|site-packages|\.?venv",
    PathKind.UNSHIPPED: r"tests?|testing|examples?|docs?|_?vendor(ed)?|third_party|fixtures|build",
    PathKind.DOCS: r"docs?(_src)?",
    PathKind.EXAMPLE: r"examples?|samples?|demos?|tutorials?",
    PathKind.BENCHMARK: r"bench(marks?|es)?",
    PathKind.SCRIPT: r"scripts?|tools",
    PathKind.TOOLING: r"\.\w+",
    PathKind.MIGRATION: r"migrations|alembic",
}
"""The whole name of a folder, at any depth, that gives its kind to all that is in it."""
FILES = {
    PathKind.GENERATED: r"(_pb2(_grpc)?\.py|\.pb\.go|[._]gen(erated)?\.\w+|[.-]min\.[cm]?js)$",
    PathKind.PAGE: r"(?i)\.(md|mdx|markdown|rst|adoc)$|(^|/)docs?/.*\.txt$|(^|/)readme(\.txt)?$",
    PathKind.INERT: (
        r"(?i)\.(md|mdx|markdown|rst|txt|adoc|patch|diff|pyi|lock|log|po|svg|map)$"
        r"|(^|/)(change(log|s)|history|news|readme)[^/]*$"
    ),
    PathKind.CHANGELOG: (
        r"(?i)(^|/)(change(log|s)|history|news|release[-_ ]?notes|releases|upgrading|\.changeset|whatsnew)[^/]*(/|$)"
    ),
    PathKind.RECORD: (
        r"(?i)(^|[/_-])(migrat(ion|ing|e)s?|upgrad(e|ing)|deprecations?|announce\w*|blog|posts|adrs?|rfcs?|[a-z]eps?"
        r"|_sources|proposals?|plans?|todos?|archived?|versioned_docs|whats-new)[/._-]|(^|/)v?\d+\.\d+[^/]*(/|$)"
    ),
    PathKind.MIGRATION_LIKE: (
        r"(?i)migrat|alembic|evolutions/|changelogs?/|(^|/)(upgrades?|deploy)/.*\.sql$|(^|/)v?\d[^/]*\.sql$"
    ),
    PathKind.EXAMPLE: r"\.(stories|story)\.\w+$",
    PathKind.NOTEBOOK: r"\.ipynb$",
    PathKind.TOOLING: r"(^|/)(setup|noxfile|fabfile|manage|conf|\w+\.config)\.\w+$",
}
"""What is searched for in the whole path."""


def is_kind(path: str, kinds: PathKind) -> bool:
    """Whether a path is of any of these kinds. End a folder's path with a slash."""
    return folder_of_kind(path, kinds) is not None or any(pattern.search(path) for pattern in _file_patterns(kinds))


def folder_of_kind(path: str, kinds: PathKind) -> str | None:
    """The outermost folder above a path that is of any of these kinds, with its final slash."""
    pattern = _folder_pattern(kinds)
    found = pattern.search(path) if pattern else None
    return path[: found.end()] if found else None


@cache
def _folder_pattern(kinds: PathKind) -> re.Pattern[str] | None:
    names = "|".join(FOLDERS[kind] for kind in kinds if kind in FOLDERS)
    return re.compile(f"(^|/)({names})/") if names else None


@cache
def _file_patterns(kinds: PathKind) -> list[re.Pattern[str]]:
    return [re.compile(FILES[kind]) for kind in kinds if kind in FILES]


def within(folder: str, path: str) -> str:
    """Where a relative path leads from a folder. The root is empty."""
    place = normpath(join(folder, path))
    return "" if place == "." else place


def folders_up_from(folder: str) -> Iterator[str]:
    """The folder itself first, and the root last."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""
