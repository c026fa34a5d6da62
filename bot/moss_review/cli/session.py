"""A project that stays open for days, as under `batch` and `mcp`."""

import gc
from pathlib import Path

from moss_review.api import Project, Report, ReviewOptions
from moss_review.cli.console import remark
from moss_review.queries.support.workspace import Workspace

TREES_BETWEEN_TIDYING = 8


class Session:
    def __init__(self, folder: Path, cache_dir: Path | None) -> None:
        self.folder, self._cache_dir = folder, cache_dir
        self._project: Project | None = None
        self._tree = ""
        self._trees_read = 0

    def project(self) -> Project:
        """Opened on first use, and again if a cleaner of temporary files has been at its scratch repository."""
        if self._project and not self._project.repository.scratch.is_intact:
            self.close()
        if not self._project:
            self._project = Project(self.folder, self._cache_dir, remark)
        return self._project

    def workspace(self) -> Workspace:
        workspace = self.project().workspace()
        if workspace.code.id != self._tree:
            self._tree = workspace.code.id
            self._tidy(set(workspace.code.blobs.values()))
        return workspace

    def review(self, options: ReviewOptions) -> Report:
        self._tidy(set())
        return self.project().review(**options)

    def _tidy(self, current_blobs: set[str]) -> None:
        """Frees what was read of earlier versions of the files. The cache still has it."""
        self._trees_read += 1
        if self._trees_read % TREES_BETWEEN_TIDYING == 0:
            self.project().index.keep_only(current_blobs)
            # An old workspace is full of cycles, and the command line all but turns the collector off.
            gc.collect()

    def close(self) -> None:
        project, self._project = self._project, None
        if project:
            project.__exit__()
