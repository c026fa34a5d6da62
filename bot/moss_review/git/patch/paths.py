"""Works out where in the repository the paths of a patch lead."""

import os
from collections.abc import Container
from pathlib import PurePath

from msgspec.structs import replace

from moss_review.git.patch.parts import Patch, Section, shown
from moss_review.git.process import readable
from moss_review.model.errors import ReviewError

DEEPEST_PREFIX = 30


def likely_strip(patch: Patch, files: Container[str]) -> int:
    """How many leading folders to drop. Git's headers tell; for plain diffs the repository's files do."""
    sections = patch.sections
    stated = max((section.prefix_depth for section in sections), default=1)
    if all(section.from_git for section in sections):
        return stated

    def hits(strip: int) -> int:
        return sum(readable(_stripped(section.path, strip)) in files for section in sections)

    best = max(range(DEEPEST_PREFIX), key=hits)
    only_adds = all(section.old_path is None for section in sections)
    return best if hits(best) and not (only_adds and best > stated) else stated


def placed(patch: Patch, strip: int, directory: str = "") -> Patch:
    """The patch with its paths from the repository's root."""
    folder = os.fsencode(PurePath(directory).as_posix())

    def place(path: bytes | None) -> bytes | None:
        if path is None:
            return None
        stripped = _stripped(path, strip)
        if not stripped:
            raise ReviewError(f"Nothing is left of {shown(path)} at `--strip {strip}`. Pass a lower number.")
        parts = [part for part in (folder + b"/" + stripped).split(b"/") if part not in (b"", b".")]
        if stripped.startswith(b"/") or b"\0" in path or not parts or {b"..", b".git"} & set(parts):
            raise ReviewError(
                f"The patch names {shown(path)}, which is not among the repository's own files. "
                "If its paths start elsewhere, pass `--strip N` or `--directory DIR`."
            )
        return b"/".join(parts)

    def move(section: Section) -> Section:
        return replace(section, old_path=place(section.old_path), new_path=place(section.new_path))

    return replace(
        patch,
        steps=[[move(section) for section in step] for step in patch.steps],
        last=patch.last and move(patch.last),
        unheld=[_stripped(path, strip) or path for path in patch.unheld],
    )


def folders_holding(path: bytes, files: dict[str, str]) -> list[str]:
    """The folders from which a `git diff --relative` could have named this path."""
    ending = "/" + readable(path)
    return [file.removesuffix(ending) for file in files if file.endswith(ending)]


def _stripped(path: bytes, strip: int) -> bytes:
    return b"/".join(path.replace(b"//", b"/").split(b"/")[strip:]).removeprefix(b"./")
