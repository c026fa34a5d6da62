"""Makes a scratch copy of a tree that Python can import."""

import shutil
import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from posixpath import basename, dirname, join

from moss_review.git.repository import Repository
from moss_review.languages.python.manifests import MANIFESTS
from moss_review.languages.python.modules import SOURCE_FOLDERS
from moss_review.languages.python.testing import is_test_file
from moss_review.model.diff import Tree

BUILT_SUFFIXES = (".py", ".so", ".dylib", ".mo")


def make_copy(repository: Repository, tree: Tree, folder: Path) -> None:
    repository.export(tree.id, folder)
    if not (root := repository.root):
        return
    # Git writes a submodule as an empty folder.
    for path in _submodules(repository, tree):
        if (root / path).is_dir():
            ignore = shutil.ignore_patterns(".git")
            shutil.copytree(root / path, folder / path, symlinks=True, ignore=ignore, dirs_exist_ok=True)
    packages = {dirname(path) for path in tree.files if path.endswith("/__init__.py")}
    ignored = repository.git.text("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    for path in ignored.split("\0"):
        source, target = root / path, folder / path
        # What a build leaves inside a package, such as `_version.py` or an extension, is needed to import it.
        is_built = path.endswith(BUILT_SUFFIXES) or (source / "__init__.py").is_file()
        is_free = target.parent.is_dir() and not target.exists() and not target.is_symlink()
        if is_built and is_free and _package_above(path.rstrip("/"), packages) and source.exists():
            (shutil.copytree if source.is_dir() else shutil.copy)(source, target)


def _submodules(repository: Repository, tree: Tree) -> list[str]:
    listing = repository.git.text("ls-tree", "-r", "-z", tree.id) if ".gitmodules" in tree.files else ""
    return [entry.partition("\t")[2] for entry in listing.split("\0") if entry.startswith("160000")]


def _package_above(path: str, packages: Collection[str]) -> str:
    """The outermost package that holds a path."""
    outermost = ""
    while path := dirname(path):
        outermost = path if path in packages else outermost
    return outermost


def import_roots(tree: Tree, changed: Iterable[str]) -> list[str]:
    """The folders from which the changed modules are imported, so that they win over an installed copy."""
    packages = {dirname(path) for path in tree.files if path.endswith("/__init__.py")}
    projects = {"", *(dirname(path) for path in tree.files if basename(path) in MANIFESTS)}
    known = {f"{project}/{name}".strip("/") for project in projects for name in SOURCE_FOLDERS}
    roots = []
    for path in changed:
        if path.endswith(".py") and not is_test_file(path):
            package = _package_above(path, packages)
            folder = dirname(package or path)
            nearest = max((root for root in known if f"/{folder}/".startswith(f"/{root}/".replace("//", "/"))), key=len)
            # Below a source folder, a folder without `__init__.py` is a namespace and not a root of its own.
            roots += [nearest, folder] if package and nearest in projects else [nearest]
    roots += [root for root in ("src", "") if root not in packages]
    return [root for root in dict.fromkeys(roots) if not _shadows_the_library(tree, root)]


def _shadows_the_library(tree: Tree, root: str) -> bool:
    """`PYTHONPATH` comes before the standard library, so a `types.py` there would break the interpreter."""
    names = (f"{name}{ending}" for name in sys.stdlib_module_names for ending in (".py", "/__init__.py"))
    return any(join(root, name) in tree.files for name in names)
