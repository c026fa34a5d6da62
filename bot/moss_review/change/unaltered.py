"""Finds the changed files whose code means what it meant, so that no rule has to read them.

A *reformatted* file has the syntax and the comments that it had. A *repointed* one differs only in the new name of a
package that moved. A *carried* one went along with a large top-level package, and is at most repointed:

    shop/cart.py -> src/shop/cart.py       carried: `import shop.cart` finds it as before
    shop/cart.py -> store/cart.py          carried, where `shop.prices` has become `store.prices` in it
    shop/cart.py -> shop/sales/cart.py     read in full: its relative imports may lead elsewhere now

A large package is *stranded* if it was renamed with no edit, and many files still import it by its old name. That is
one mistake, and nothing is gained by proving it in each of them.
"""

import re
from itertools import islice
from posixpath import basename, dirname

from msgspec import Struct

from moss_review.change.package_moves import PackageMove, finds_nothing, is_found_alike
from moss_review.index.layout import only_laid_out
from moss_review.languages.python.liveness import may_inner_modules_promise
from moss_review.languages.python.requirements import is_manifest
from moss_review.model.facts import MODULE
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, folders_up_from, is_kind
from moss_review.model.report import FileDiff
from moss_review.model.settings import matches
from moss_review.resolve.codebase import Codebase

MANY_FILES = 20
"""A move of fewer costs little to read in full. From this many on, a report lists files and not definitions."""
PROVING_FILES = 5
"""How many files are parsed to show that a package is stranded."""


class StrandedPackage(Struct, frozen=True):
    move: PackageMove
    proofs: list[Place]
    """Imports that are sure to fail."""
    importers: int
    """How many files spell such an import."""


class Unaltered(Struct, frozen=True):
    reformatted: set[str] = set()
    repointed: set[str] = set()
    """By their paths in head. Those that moved, and are not carried, are still to be read for what the move broke."""
    carried: dict[str, str] = {}
    """For each one's path in head, its path in base."""
    stranded: list[StrandedPackage] = []

    def others(self, files: list[FileDiff]) -> list[FileDiff]:
        """The files that are left for the rules."""
        in_place = self.reformatted | self.repointed
        edited = [file for file in files if file.old_path != file.new_path or file.path not in in_place]
        # Git does not pair empty files and may cross like ones, so each side counts alone.
        old_paths, new_paths = {None, *self.carried.values()}, {None, *self.carried}
        return [file for file in edited if file.old_path not in old_paths or file.new_path not in new_paths]


def find_unaltered(base: Codebase, head: Codebase, files: list[FileDiff], moves: list[PackageMove]) -> Unaltered:
    edited = [file.path for file in files if file.old_path == file.new_path and file.hunks]
    stranded = [package for move in moves if (package := _stranded(base, head, move))]
    whole = [move for move in moves if all(path in head.paths for path in move.modules.values())]
    whole = [move for move in whole if is_found_alike(base, head, move)]
    repointed = _repointed(base, head, whole, edited)
    carried = {new: old for package in stranded for old, new in package.move.modules.items()}
    top_level = [move for move in whole if "." not in move.old_name + move.new_name]
    if sum(len(move.modules) for move in top_level) >= MANY_FILES:
        for move in top_level:
            if _has_same_surroundings(base, head, move, files):
                carried |= _carried(base, head, move, repointed)
    reformatted = only_laid_out(base, head, [path for path in edited if path not in repointed])
    return Unaltered(reformatted, repointed, carried, stranded)


def _repointed(base: Codebase, head: Codebase, moves: list[PackageMove], edited: list[str]) -> set[str]:
    """A mention that still has an old name does not count against a file. It is found as any use of a lost name is."""
    renamed = [move for move in moves if move.old_name != move.new_name]
    if not renamed:
        return set()
    mentions = re.compile("|".join(move.mention for move in renamed).encode())
    new_names = {move.old_name.encode(): move.new_name.encode() for move in renamed}

    def with_new_names(side: Codebase, path: str) -> bytes:
        return mentions.sub(lambda found: new_names[found[0]], side.unmasked(path))

    # Git stops pairing edited files when there are very many, so the folders say which was which.
    pairs = [(old, new) for move in moves for old, new in move.modules.items() if base.blobs[old] != head.blobs[new]]
    pairs += [(path, path) for path in edited if path.endswith(".py")]
    return {new for old, new in pairs if base.unmasked(old) and with_new_names(base, old) == with_new_names(head, new)}


def _carried(base: Codebase, head: Codebase, move: PackageMove, repointed: set[str]) -> dict[str, str]:
    modules = dict(move.modules)
    if move.old_name != move.new_name:
        if _has_unseen_users(base, head, move):
            return {}
        # Rules learn from this one that the old name is lost.
        del modules[f"{move.old_folder}/__init__.py"]
    return {
        new: old
        for old, new in modules.items()
        if base.is_test(old) == head.is_test(new) and (new in repointed or base.blobs[old] == head.blobs[new])
    }


def _has_unseen_users(base: Codebase, head: Codebase, move: PackageMove) -> bool:
    """Whether more than imports may rest on the old name, so that only the package's own files can tell what is lost.

    Other projects use what is published, and frameworks name an app's tables, models and tasks after its package.
    """
    is_library = may_inner_modules_promise(base.resolver_named("python"), f"{move.old_folder}/__init__.py")
    if is_library or f"{move.old_folder}/migrations/__init__.py" in base.paths:
        return True
    holding = [path for path in head.containing(move.old_name) if path.endswith(".py")]
    return bool(head.sift(holding, re.compile(rf"""["']{re.escape(move.old_name)}\.\w""").search))


def _has_same_surroundings(base: Codebase, head: Codebase, move: PackageMove, files: list[FileDiff]) -> bool:
    """Whether it is the same kind of code to us, under the same manifests and the same fixtures of pytest."""
    if any(is_kind(f"{move.old_folder}/", kind) != is_kind(f"{move.new_folder}/", kind) for kind in PathKind):
        return False
    new_paths = {file.old_path: file.new_path for file in files}
    before = {new_paths.get(path, path) for path in _governing_files(base, move.old_folder)}
    return before == _governing_files(head, move.new_folder)


def _governing_files(side: Codebase, folder: str) -> set[str]:
    folders_above = set(folders_up_from(dirname(folder)))
    above = [path for path in side.paths if dirname(path) in folders_above]
    return {path for path in above if basename(path) == "conftest.py" or is_manifest(path)}


def _stranded(base: Codebase, head: Codebase, move: PackageMove) -> StrandedPackage | None:
    is_unedited = all(base.blobs[old] == head.blobs.get(new) for old, new in move.modules.items())
    if len(move.modules) < MANY_FILES or move.old_name == move.new_name or not is_unedited:
        return None
    holding = [path for path in head.containing(basename(move.old_folder)) if path.endswith(".py")]
    reviewed = [path for path in holding if not matches(head.settings.ignore, path)]
    importers = head.sift(reviewed, re.compile(rf"(?m)^(from|import) {re.escape(move.old_name)}\b").search)
    if len(importers) < MANY_FILES:
        return None
    proofs: list[Place] = []
    for file in head.load(sorted(importers, key=head.is_test)[:PROVING_FILES]):
        failing = (
            Place.at(file, imported)
            for index, imported in file.imports()
            if f"{imported.module}.".startswith(f"{move.old_name}.")
            and imported.scope == MODULE
            and not file.try_blocks_around(index)
            and not file.is_type_only(index)
            and finds_nothing(head, file, imported.module)
        )
        proofs += islice(failing, 1)
    return StrandedPackage(move, proofs, len(importers)) if proofs else None
