"""A temporary, bare repository that borrows the objects of the real one.

Trees are compared, patched and merged here, where no setting, attribute, hook or driver of the user or of the
change exists. New objects land here too, so the real repository stays as it was.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from moss_review.git.location import Location, user_environment
from moss_review.git.process import Git
from moss_review.model.errors import ReviewError
from moss_review.system.folders import TemporaryFolder

CONFIG = """\
[core]
    repositoryFormatVersion = 1
    bare = true
    attributesFile =
    looseCompression = 0
    fsync = none
[extensions]
    objectFormat = {object_format}
[user]
    name = moss-review
    email = moss-review@invalid
"""
# This file outranks every .gitattributes in a tree.
ATTRIBUTES = "* -text !eol !ident !filter !working-tree-encoding !diff !merge\n"
KEPT_VARIABLES = ("GIT_EXEC_PATH", "GIT_ALTERNATE_OBJECT_DIRECTORIES")


class Scratch:
    def __init__(self, location: Location) -> None:
        self._numbers = count()
        with _writing():
            self._temporary = TemporaryFolder()
            self.folder = self._temporary.path
            self.objects = self.folder / "objects"
            for name in ("objects/info", "objects/pack", "refs", "info"):
                (self.folder / name).mkdir(parents=True)
            (self.folder / ".gitignore").write_text("*")  # TMPDIR may lie in the work tree.
            (self.folder / "HEAD").write_bytes(b"ref: refs/heads/none\n")
            (self.folder / "config").write_text(CONFIG.format(object_format=location.object_format))
            (self.folder / "info/attributes").write_text(ATTRIBUTES)
            (self.objects / "info/alternates").write_bytes(b"\n".join(map(bytes, location.object_dirs)))
            self._parts = list(self.folder.rglob("*"))
        environment = {
            name: value
            for name, value in user_environment().items()
            if not name.startswith("GIT_") or name in KEPT_VARIABLES
        }
        self.git = Git(self.folder, environment).with_environment(
            GIT_DIR=str(self.folder),
            HOME=str(self.folder),
            XDG_CONFIG_HOME=str(self.folder),
            GIT_CONFIG_NOSYSTEM="1",
            GIT_ATTR_NOSYSTEM="1",
            GIT_SHALLOW_FILE=str(location.common_dir / "shallow"),
        )

    @property
    def is_intact(self) -> bool:
        """False once a cleaner of temporary files has removed it, or a part of it."""
        return all(part.exists() for part in self._parts)

    @contextmanager
    def index(self, git: Git | None = None, copy_of: Path | None = None) -> Iterator[Git]:
        """Git with an index of its own: an empty one, or a copy."""
        file = self.folder / f"index-{next(self._numbers)}"
        if copy_of and copy_of.exists():
            # Git compares times with the index's own to notice edits made in the instant it was written.
            with _writing():
                shutil.copy2(copy_of, file)
        try:
            yield (git or self.git).with_environment(GIT_INDEX_FILE=os.fspath(file))
        finally:
            file.unlink(missing_ok=True)

    def close(self) -> None:
        self._temporary.close()


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ReviewError(
            f"A temporary file could not be written: {error}. Free some space, or set TMPDIR elsewhere."
        ) from error
