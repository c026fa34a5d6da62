"""Finds the tree that a patch was made against, whether or not it has been applied or committed since."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from moss_review.git.compare import merge_base
from moss_review.git.hunks import between
from moss_review.git.patch import ids, paths
from moss_review.git.patch.apply import MisfitError, applied
from moss_review.git.patch.parts import REMAKE, Patch
from moss_review.git.patch.reader import read_patch
from moss_review.git.process import printable, readable, records
from moss_review.git.repository import UNSHALLOW, Repository
from moss_review.model.diff import Diff, Tree
from moss_review.model.errors import ReviewError
from moss_review.model.prose import code, listed
from moss_review.model.report import Skipped

COMMITS_SEARCHED = 2000
COMMITS_TRIED_BY_CONTEXT = 20
FOLDERS_TRIED = 10


def apply_patch(
    repo: Repository,
    data: bytes,
    *,
    base: str | None = None,
    strip: int | None = None,
    directory: str | None = None,
) -> Diff:
    """The change that a patch makes. `strip` and `directory` are as in `git apply -pN --directory=DIR`."""
    if strip is not None and strip < 0:
        raise ReviewError("`--strip` cannot be negative. Give the number of leading folders to drop.")
    patch = read_patch(data)
    if patch.is_log and ids.chain_breaks(patch.steps[::-1]) <= ids.chain_breaks(patch.steps):
        patch = replace(patch, steps=patch.steps[::-1])
    search = BaseSearch(repo, base)
    if not patch.steps and not patch.unheld:
        return Diff(search.start, search.start, [], remarks=["The patch is empty."])
    if strip is None:
        strip = paths.likely_strip(patch, search.start.files)
    from_root = paths.placed(patch, strip, directory or "")
    if diff := search.by_ids(from_root):
        return diff

    # `git diff --relative` leaves out the folder in which it ran.
    needed = [section.old_path for step in from_root.steps[:1] for section in step if section.old_path]
    folders = paths.folders_holding(needed[0], search.start.files) if needed and directory is None else []
    found = {folder: search.by_ids(paths.placed(patch, strip, folder)) for folder in folders[:FOLDERS_TRIED]}
    fitting = {folder: diff for folder, diff in found.items() if diff}
    if len(fitting) == 1 and len(folders) <= FOLDERS_TRIED:
        [(folder, diff)] = fitting.items()
        return replace(diff, remarks=[f"The patch's paths start in {code(printable(folder))}.", *diff.remarks])
    try:
        return search.by_context(from_root)
    except MisfitError as misfit:
        raise search.failure(misfit, list(fitting) or folders) from None


class BaseSearch:
    """Looks for a patch's base, starting from the commit that the user named or else from HEAD."""

    def __init__(self, repo: Repository, base: str | None) -> None:
        self._repo = repo
        self._name = code(printable(base or "HEAD"))
        self._target = None if base is None else repo.commit(base)
        self._commit = self._target or repo.find_commit("HEAD")
        self.start = repo.tree(self._commit) if self._commit else repo.empty_tree()

    def by_ids(self, patch: Patch) -> Diff | None:
        """Ids settle what context cannot: a patch that has been applied may well apply again."""
        if not ids.has_ids(patch):
            return None
        expected = ids.expected_before(patch)
        fitting = (ids.first_fit(self._repo, group, expected) for group in self._candidates(patch))
        base = next(filter(None, fitting), None)
        if base is None:
            return None
        if base.id != self.start.id and not self._target and not patch.commits:
            base = ids.first_fit(self._repo, self._parents_of_likely_sources(patch, base), expected) or base
        is_proven = any(expected.values())
        mended = ids.with_true_context(self._repo, patch, base) if is_proven else patch
        try:
            head, unheld = applied(self._repo, mended, base)
        except MisfitError as misfit:
            if not is_proven:
                return None
            raise ReviewError(
                f"The patch was made against {base.id[:12]} but does not apply to it ({misfit}), "
                f"so it was truncated, edited or re-encoded on its way. {REMAKE}"
            ) from None
        head, remarks = ids.verified(self._repo, patch, head)
        if base.id != self.start.id:
            remarks.insert(0, f"The patch is reviewed against {base.id[:12]}, which it was made from.")
        return self._diff(patch, base, head, unheld, remarks)

    def _candidates(self, patch: Patch) -> Iterator[list[str]]:
        """Possible bases, likeliest first, in groups so that the costly ones are seldom listed."""
        repo = self._repo
        if self._target:
            yield [self._target]
            yield list(filter(None, [merge_base(repo, self._target, "HEAD")]))
            return
        ends = dict.fromkeys(patch.commits[-1:] + patch.commits[:1] if patch.is_log else patch.commits[:1])
        yield list(filter(None, (repo.find_commit(f"{commit}^") for commit in ends)))
        # A bare `git diff` compares the work tree with the index, whose new files the change may need.
        if self._staged and self._work_tree and ids.fits(self._work_tree, ids.expected_after(patch)):
            yield [self._staged.id]
        yield [self.start.id]
        yield self._history
        yield [tree.id for tree in (self._staged, self._work_tree) if tree]

    @cached_property
    def _history(self) -> list[str]:
        """This branch's own commits, its fork, the default branch's tip, and then the recent rest."""
        if self._commit is None:
            return []
        default = self._repo.default_branch() or self._commit
        own = self._list_commits(self._commit, f"^{default}")
        fork = merge_base(self._repo, default, self._commit) or default
        mainline = self._list_commits("--first-parent", default)
        rest = self._list_commits(self._commit, "--branches", "--remotes")
        return list(dict.fromkeys([*own, fork, default, *mainline, *rest]))

    def _parents_of_likely_sources(self, patch: Patch, base: Tree) -> list[str]:
        """Many commits can hold the old files. The best precedes one that changed the same files."""
        changed = {path for section in patch.sections for path in (section.old_path, section.new_path) if path}
        if not changed:
            return []
        options = (
            "--no-renames",
            "--full-diff",
            "--full-history",
            "--diff-merges=first-parent",
            "--name-only",
        )
        since = (f"{base.id}..{self.start.id}", "--", f":(literal){os.fsdecode(min(changed))}")
        log = self._repo.scratch.git.attempt("log", "-z", "--format=%x01%P", "-n200", *options, *since).output
        entries = [entry.partition(b"\0\n") for entry in log.split(b"\x01")]
        return [
            parents.split()[0].decode() for parents, _, names in entries if parents and set(records(names)) == changed
        ]

    def _list_commits(self, *arguments: str) -> list[str]:
        return self._repo.git.attempt("rev-list", f"--max-count={COMMITS_SEARCHED}", *arguments).text.split()

    @cached_property
    def _staged(self) -> Tree | None:
        """The index, if it differs from HEAD."""
        repo = self._repo
        if repo.root is None or not repo.git.attempt("diff-index", "--cached", "--quiet", self.start.id).status:
            return None
        return repo.uncommitted(staged=True)[0]

    @cached_property
    def _work_tree(self) -> Tree | None:
        return self._repo.work_tree() if self._repo.root else None

    def by_context(self, patch: Patch) -> Diff:
        """For a patch without ids, or made from a version that this repository lacks."""
        if self._target:
            if ids.has_ids(patch) and (after := ids.expected_after(patch)) and ids.fits(self.start, after):
                raise MisfitError("it already holds the change")
            return self._forward(patch, self.start)
        undone = self._backward(patch, self.start)
        if undone and ids.has_ids(patch) and ids.fits(undone.base, ids.expected_before(patch)):
            return undone
        try:
            fresh = self._forward(patch, self.start)
        except MisfitError:
            if diff := undone or self._elsewhere(patch):
                return diff
            raise
        if undone and undone.base.files != self.start.files:
            raise ReviewError(
                "The patch fits HEAD both as applied and as not yet applied. "
                "Name the commit that it was made against with `--base`."
            )
        return fresh

    def _elsewhere(self, patch: Patch) -> Diff | None:
        if self._work_tree and (undone := self._backward(patch, self._work_tree)):
            return undone
        uncommitted = [self._work_tree.id] if self._work_tree else []
        for candidate in uncommitted + self._history[:COMMITS_TRIED_BY_CONTEXT]:
            with suppress(MisfitError):
                return self._forward(patch, self._repo.tree(candidate))
        return None

    def _forward(self, patch: Patch, base: Tree) -> Diff:
        fragments = [fragment for section in patch.sections if section.old_path for fragment in section.fragments]
        if ids.has_ids(patch) and not self._target and any(not part.old_count for part in fragments):
            raise MisfitError("it has no context, and was made from another version")
        head, unheld = applied(self._repo, patch, base)
        remark = f"The patch is reviewed against {base.id[:12]}, where its context fits."
        return self._diff(patch, base, head, unheld, [remark] if ids.has_ids(patch) or base != self.start else [])

    def _backward(self, patch: Patch, head: Tree) -> Diff | None:
        try:
            base, unheld = applied(self._repo, patch, head, reverse=True)
        except MisfitError:
            return None
        return self._diff(
            patch, base, head, unheld, ["The patch is already applied, so its base is found by undoing it."]
        )

    def _diff(self, patch: Patch, base: Tree, head: Tree, unheld: set[bytes], remarks: list[str]) -> Diff:
        diff = between(self._repo, base, head, self._target)
        missing = sorted(unheld.union(patch.unheld))
        skipped = [Skipped(readable(path), "the patch does not hold its content") for path in missing]
        return replace(diff, skipped=diff.skipped + skipped, remarks=remarks)

    def failure(self, misfit: MisfitError, folders: list[str]) -> ReviewError:
        where = self._name if self._target else "HEAD or any recent commit"
        if folders:
            choices = listed(code(printable(folder)) for folder in folders)
            remedy = f"If its paths start in a subfolder (see {choices}), name that with `--directory`."
        elif self._repo.is_shallow:
            remedy = f"This clone is shallow, so its base may be missing. {UNSHALLOW}"
        else:
            remedy = (
                "Name the commit that it was made against with `--base`, "
                "or adjust its paths with `--strip` and `--directory`."
            )
        return ReviewError(f"The patch does not apply to {where} ({misfit}). {remedy}")
