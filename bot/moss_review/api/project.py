"""A repository and its index, open for reviews and questions."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from msgspec.structs import replace

from moss_review.api.options import ReviewOptions, read_input
from moss_review.api.settings import read_settings, read_templates
from moss_review.git import compare
from moss_review.git.hunks import between
from moss_review.git.repository import Repository
from moss_review.index.index import Index
from moss_review.index.snapshot import Snapshot
from moss_review.index.store import FILE_NAME, Store
from moss_review.languages.registry import is_source
from moss_review.model.diff import Diff, Tree
from moss_review.model.errors import ReviewError
from moss_review.model.report import Report
from moss_review.model.settings import Settings, matches

if TYPE_CHECKING:
    from moss_review.change.review import Review
    from moss_review.queries.support.workspace import Workspace

MOST_PARSED_AHEAD = 16
"""Files. More than these keep the workers busy for longer than the imports take."""

StrPath = str | PathLike[str]


class Project:
    """Use it in a `with` block. `remark` is told how an input was understood, and what was bypassed."""

    def __init__(
        self,
        path: StrPath = ".",
        cache_dir: StrPath | None = None,
        remark: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._stack, self._remark, self._cache_dir = ExitStack(), remark, cache_dir
        self.repository = self._stack.enter_context(Repository(Path(path)))
        self.index = self._stack.enter_context(closing(Index(self.repository, Store(self._cache_folder()))))
        self.last_templates: dict[str, str] = {}
        """The team's templates, from where the last review took its settings."""
        self._workspace: Workspace | None = None
        self._references: dict[Path, Project] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def _cache_folder(self) -> Path | None:
        if self._cache_dir is None:
            return self.repository.common_dir / "moss-review"
        folder = Path(self._cache_dir).absolute()
        if any(self.repository.is_tracked(folder / f"{FILE_NAME}{suffix}") for suffix in ("", "-wal", "-journal")):
            self._remark(
                f"Git tracks the cache in {self._cache_dir}, so a change could have planted it. It is not used."
            )
            return None
        return folder

    def review(self, **options: Unpack[ReviewOptions]) -> Report:
        """With no options, the work tree against its merge base with the default branch."""
        return self.review_with(None, **options)

    def review_with(self, trusted: Snapshot | None, **options: Unpack[ReviewOptions]) -> Report:
        """As `review`, with the settings, notes and templates of a given snapshot."""
        self.index.pool.warm_up()
        diff = self._compare(options)
        # A program that reviews change after change would otherwise hold every version of every file.
        self.index.keep_only({*diff.base.files.values(), *diff.head.files.values()})
        trusted = trusted or Snapshot(self._trusted_tree(diff, options), self.index)
        settings = read_settings(trusted)
        self.last_templates = read_templates(trusted)
        self._parse_ahead(diff, settings)
        from moss_review.api.reviewing import run_review

        return run_review(self.repository, diff, trusted, settings, options)

    def _parse_ahead(self, diff: Diff, settings: Settings) -> None:
        """The workers parse the edited files, which most reviews need, while this process imports the rules."""
        edited = [file.path for file in diff.files if file.hunks and file.old_path == file.new_path]
        paths = [path for path in edited if is_source(path) and not matches(settings.ignore, path)]
        # Files that only follow a formatter or a move need no parsing at all.
        if len(paths) > MOST_PARSED_AHEAD or any(file.old_path not in (None, file.path) for file in diff.files):
            return
        sides = [Snapshot(tree, self.index).requests(paths) for tree in (diff.base, diff.head)]
        # The review meets a failure again, and then has a report to say it in.
        with suppress(ReviewError):
            self.index.facts({request for side in sides for request in side.values()}, meanwhile=_import_rules)

    def templates(self, revision: str) -> dict[str, str]:
        return read_templates(Snapshot(self.repository.tree(revision), self.index))

    def snapshot(self) -> Snapshot:
        """The work tree as it is now."""
        return Snapshot(self._current_tree(), self.index)

    def _current_tree(self) -> Tree:
        return self.repository.work_tree() if self.repository.root else self.repository.tree("HEAD")

    def workspace(self) -> "Workspace":
        """The work tree as it is now, for the functions in `moss_review.queries`."""
        from moss_review.api.tools import basic_tools
        from moss_review.frameworks.knowledge import Knowledge
        from moss_review.queries.support.workspace import Workspace
        from moss_review.resolve.codebase import Codebase

        tree = self._current_tree()
        if self._workspace is None or self._workspace.code.id != tree.id:
            settings = read_settings(Snapshot(tree, self.index))
            code = Codebase(tree, self.index, settings, Knowledge)
            tools = basic_tools(self.repository, self.index.store, settings)

            def change_since(base: str | None) -> "Review":
                from moss_review.api.reviewing import assemble

                return assemble(compare.work_tree(self.repository, base), code, settings, tools)

            self._workspace = Workspace(code, tools, change_since, self._reference)
        return self._workspace

    def _reference(self, folder: str) -> "Workspace":
        path = (self.repository.root or Path()) / Path(folder).expanduser()
        if path not in self._references:
            self._references[path] = self._stack.enter_context(Project(path, self._cache_dir))
        return self._references[path].workspace()

    def _compare(self, options: ReviewOptions) -> Diff:
        repository, patch = self.repository, options.get("patch")
        base, head, target = options.get("base"), options.get("head"), options.get("target")
        if options.get("staged") and (patch is not None or base or head):
            raise ReviewError(
                "`--staged` reviews what is about to be committed, so it takes no patch, `--base` or `--head`."
            )
        if patch is not None:
            from moss_review.git.patch import apply_patch

            if head:
                raise ReviewError("A patch is the head of its change. Leave out `--head`, or the patch.")
            data = patch if isinstance(patch, bytes) else read_input(patch, "patch")
            diff = apply_patch(
                repository, data, base=base, strip=options.get("strip"), directory=options.get("directory")
            )
        elif options.get("staged"):
            diff = compare.staged(repository)
        elif head is None:
            diff = compare.work_tree(repository, base)
        elif not (base := base or repository.default_branch()):
            raise ReviewError("There is no default branch to compare `--head` with. Name one with `--base`.")
        elif options.get("is_merge_base"):
            diff = between(repository, repository.tree(base), repository.tree(head))
        else:
            diff = compare.commits(repository, base, head)
        for remark in diff.remarks:
            self._remark(remark)
        return replace(diff, target=repository.commit(target)) if target else diff

    def _trusted_tree(self, diff: Diff, options: ReviewOptions) -> Tree:
        """A change that someone else wrote must not choose the settings that it is judged by."""
        if options.get("head"):
            return self.repository.tree(diff.target or diff.base.id)
        if options.get("patch") is None:
            return diff.head
        paths = {path for file in diff.files for path in (file.old_path, file.new_path) if path}
        own = self.repository.work_tree().files if self.repository.root else diff.base.files
        files = {path: blob for path, blob in own.items() if path not in paths}
        return Tree(diff.base.id, files | {path: diff.base.files[path] for path in paths if path in diff.base.files})


def _import_rules() -> None:
    import_module("moss_review.api.reviewing")
    import_module("moss_review.checks.rule").all_rules()


def review(path: StrPath = ".", cache_dir: StrPath | None = None, **options: Unpack[ReviewOptions]) -> Report:
    """Reviews one change in the repository that holds `path`."""
    with Project(path, cache_dir) as project:
        return project.review(**options)
