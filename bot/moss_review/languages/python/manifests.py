"""What a repository's packaging files say: where projects lie, what they publish and depend on."""

import re
from posixpath import basename, dirname

from msgspec import Struct

from moss_review.languages.language import Files

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
REQUIREMENTS = re.compile(r"(^|/)(Pipfile|requirements[^/]*(/[^/]+)?\.(txt|in))$")
NAMED = re.compile(r"^\[(project|tool\.poetry|tool\.flit\.metadata|metadata)\]|\bsetup\(", re.MULTILINE)
BUILT = re.compile(r"^\[(build-system|tool\.poetry|tool\.setuptools|metadata|options)\b|\bsetup\(", re.MULTILINE)
UNPUBLISHED = re.compile(r"Private :: |^package(-mode)?\s*=\s*false", re.MULTILINE)
ENTRY_POINT = re.compile(
    r"""^\s*["']?[\w.\-]+["']?\s*=\s*["']?([A-Za-z_][\w.]*):([A-Za-z_][\w.]*)\s*(\[.*\])?["']?,?\s*(#.*)?$"""
)


class Project(Struct, frozen=True):
    folder: str
    published: bool
    built: bool
    """Whether it says how it is built. Without that, only what it explicitly exports is its interface."""


def manifest_paths(files: Files) -> list[str]:
    return [path for path in files.paths if path.endswith(MANIFESTS) and basename(path) in MANIFESTS]


def projects(files: Files) -> list[Project]:
    """The deepest folder comes first."""
    texts: dict[str, str] = {}
    for path in files.derived(manifest_paths):
        texts[dirname(path)] = f"{texts.get(dirname(path), '')}\n{files.text(path)}"
    found = []
    for folder, text in sorted(texts.items(), reverse=True):
        is_site = f"{folder}/manage.py".lstrip("/") in files.paths
        published = bool(NAMED.search(text)) and not UNPUBLISHED.search(text) and not is_site
        found.append(Project(folder, published, bool(BUILT.search(text))))
    return found


def project_of(files: Files, path: str) -> Project | None:
    return next(
        (
            project
            for project in files.derived(projects)
            if f"/{path}".startswith(f"/{project.folder}/".replace("//", "/"))
        ),
        None,
    )


def required_names(files: Files) -> set[str]:
    """Every word that starts a requirement, spelt as a module would be. It errs towards too many."""
    paths = [*files.derived(manifest_paths), *filter(REQUIREMENTS.search, files.paths)]
    starts = re.compile(r"""(?:^\s*|["'])([A-Za-z][\w-]*)(?=\s*[<>=!~;\[@"']|\s*$)""", re.MULTILINE)
    return {name.lower().replace("-", "_") for path in paths for name in starts.findall(files.text(path))}


def entry_points(files: Files) -> list[tuple[str, int, str, str]]:
    return [
        (path, number, found[1], found[2])
        for path in files.derived(manifest_paths)
        for number, line in enumerate(files.text(path).split("\n"), 1)
        if ":" in line and (found := ENTRY_POINT.match(line))
    ]
