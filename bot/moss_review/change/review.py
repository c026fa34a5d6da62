"""All that a rule sees: base, head, what changed between them, and the tools that it may ask."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar, cast

from moss_review.change.changes import ChangedSymbol, changed_symbols
from moss_review.change.files import files_as_read, is_reviewed, is_worth_any_size
from moss_review.change.package_moves import PackageMove, package_moves
from moss_review.change.unaltered import Unaltered, find_unaltered
from moss_review.frameworks.knowledge import Knowledge
from moss_review.index.documents import PARSED_SUFFIXES
from moss_review.index.machine_made import mentions_generation
from moss_review.index.snapshot import Snapshot
from moss_review.languages.registry import is_source
from moss_review.model.claims import Claim
from moss_review.model.diff import Diff
from moss_review.model.facts import Placed
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code
from moss_review.model.report import FileDiff, Finding, RunSummary, Skipped
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.tools import Tools
from moss_review.resolve.codebase import Codebase

T = TypeVar("T")


class Review:
    def __init__(
        self,
        diff: Diff,
        base: Codebase,
        head: Codebase,
        trusted: Snapshot,
        tools: Tools,
        files: list[FileDiff] | None = None,
    ) -> None:
        self.diff, self.base, self.head, self.tools = diff, base, head, tools
        self.trusted = trusted
        """Where the team's own files, such as its notes, come from. The change cannot edit them there."""
        self.settings = head.settings
        self.all_files = list(files_as_read(diff, base, head)) if files is None else files
        """Unlike those of `diff`, their hunks count the lines of documents. Ignored files are among them."""
        self.touched_files = [file for file in self.all_files if is_reviewed(self.settings, file)]
        self.files = self.touched_files
        """The touched files that the rules are to read. See `set_aside_unaltered`."""
        self.unaltered = Unaltered()
        self.skipped: list[Skipped] = list(diff.skipped)
        self.claims: dict[str, list[Claim]] = {}
        """For each check, what its rules have said so far. They run from the gravest down."""
        self.findings: list[Finding] = []
        """What the other rules found, once the language model has its turn."""
        self.test_run: RunSummary | None = None
        self._by_old_path = {file.old_path: file for file in self.all_files if file.old_path}
        self._by_new_path = {file.new_path: file for file in self.all_files if file.new_path}
        self._added_lines: dict[str, set[int]] = {}
        self._removed_lines: dict[str, set[int]] = {}
        self._derived: dict[object, object] = {}
        # What the change does to a file's size, layout or header must not decide how that file is reviewed.
        base.insists_on = lambda path: self._insists_on(self._by_old_path.get(path))
        head.insists_on = lambda path: self._insists_on(self._by_new_path.get(path))
        head.was_hand_written = self._was_hand_written

    def _insists_on(self, file: FileDiff | None) -> bool:
        return file is not None and is_reviewed(self.settings, file) and is_worth_any_size(self.base, self.head, file)

    def _was_hand_written(self, path: str) -> bool:
        file = self._by_new_path.get(path)
        if file and file.old_path:
            return not self.base.is_generated(file.old_path)
        # A new file can only be taken at its word, and "do not edit" alone does not say that a program wrote it.
        return bool(file) and not is_kind(path, PathKind.NOT_OURS) and not mentions_generation(self.head.read(path))

    @property
    def edits_set_aside(self) -> list[FileDiff]:
        """The edited files that are not among `files`. A formatter or a search-and-replace can still break syntax."""
        left = {file.path for file in self.files}
        return [file for file in self.touched_files if file.new_path and file.hunks and file.path not in left]

    def set_aside_unaltered(self) -> None:
        """Takes the files that mean what they meant out of `files`, and so out of `sources` and `changes`."""
        self.unaltered = find_unaltered(self.base, self.head, self.touched_files, self.package_moves)
        self.files = self.unaltered.others(self.touched_files)
        for package in self.unaltered.stranded:
            reason = f"The files of {code(package.move.new_folder)} are checked once its imports are mended"
            self.skipped.append(Skipped("", reason, step="callers"))

    @cached_property
    def package_moves(self) -> list[PackageMove]:
        return package_moves(self.base, self.head, self.touched_files)

    @cached_property
    def stored(self) -> "Review":
        """The same change, with its documents as the plain text that they are stored as."""
        paths = (path for file in self.diff.files for path in (file.old_path, file.new_path) if path)
        if not any(path.endswith(PARSED_SUFFIXES) for path in paths):
            return self
        trees = self.diff.base, self.diff.head
        base, head = (Codebase(tree, self.head.index, self.settings, Knowledge).as_stored() for tree in trees)
        stored = Review(self.diff, base, head, self.trusted, self.tools)
        stored.skipped, stored.claims = self.skipped, self.claims
        stored.files = self.unaltered.others(stored.files)
        return stored

    @cached_property
    def sources(self) -> list[tuple[FileDiff, SourceFile | None, SourceFile | None]]:
        """Each changed source file, with its old and new facts where it has them."""
        files = [file for file in self.files if is_source(file.path) or is_source(file.old_path or "")]
        requests = [
            *self.base.requests(file.old_path for file in files if file.old_path).values(),
            *self.head.requests(file.new_path for file in files if file.new_path).values(),
        ]
        if requests:
            # Changed source nearly always leads to a search, and the words can be read while the workers parse.
            self.head.expect_search()
        self.head.index.facts(set(requests))
        sides = [(file, self.base.source(file.old_path or ""), self.head.source(file.new_path or "")) for file in files]
        return [(file, old, new) for file, old, new in sides if old or new]

    @cached_property
    def changes(self) -> list[ChangedSymbol]:
        return changed_symbols(self.base, self.head, [file for file, _, _ in self.sources], self.unaltered.repointed)

    @cached_property
    def _change_by_symbol(self) -> dict[Symbol, ChangedSymbol]:
        return {symbol: change for change in self.changes for symbol in (change.old, change.new) if symbol}

    def change_of(self, symbol: Symbol) -> ChangedSymbol | None:
        """How a symbol of either side changed, if it did."""
        return self._change_by_symbol.get(symbol.file.principal(symbol.qualified) or symbol)

    def old_path(self, path: str) -> str | None:
        return self._by_new_path[path].old_path if path in self._by_new_path else path

    def new_path(self, old_path: str) -> str | None:
        return self._by_old_path[old_path].new_path if old_path in self._by_old_path else old_path

    def package_move(self, old_path: str) -> PackageMove | None:
        """That of the package with which a module of base moved."""
        return self._move_by_module.get(old_path)

    @cached_property
    def _move_by_module(self) -> dict[str, PackageMove]:
        return {old: move for move in self.package_moves for old, new in move.modules.items() if new in self.head.paths}

    def moved_module(self, old_path: str) -> str | None:
        """As `new_path`, but it also follows the empty `__init__.py` of a package, which git takes to be deleted."""
        move = self.package_move(old_path)
        return move.modules[old_path] if move else self.new_path(old_path)

    def in_base(self, symbol: Symbol) -> Symbol | None:
        """What a symbol of head was, following moves and renames."""
        change = self.change_of(symbol)
        return change.old if change else self.base.symbol(self.old_path(symbol.path) or "", symbol.qualified)

    def in_head(self, symbol: Symbol) -> Symbol | None:
        """What became of a symbol of base."""
        change = self.change_of(symbol)
        return change.new if change else self.head.symbol(self.new_path(symbol.path) or "", symbol.qualified)

    def added_lines(self, path: str) -> set[int]:
        if path not in self._added_lines:
            self._added_lines[path] = self._by_new_path[path].added_lines() if path in self._by_new_path else set()
        return self._added_lines[path]

    def rewritten_lines(self, file: SourceFile) -> set[int]:
        """The added lines, without those of functions that were only laid out anew."""
        return {line for line in self.added_lines(file.path) if file.symbol_at(line) not in self._laid_out}

    @cached_property
    def _laid_out(self) -> set[Symbol]:
        return {change.symbol for change in self.changes if change.is_only_laid_out and change.symbol.is_callable}

    def removed_lines(self, old_path: str) -> set[int]:
        if old_path not in self._removed_lines:
            file = self._by_old_path.get(old_path)
            self._removed_lines[old_path] = file.removed_lines() if file else set()
        return self._removed_lines[old_path]

    def edits(self, path: str, expr: Placed) -> bool:
        """Whether the change wrote any line of an expression in head."""
        return not self.added_lines(path).isdisjoint(expr.lines)

    def line_in_head(self, old_path: str, line: int) -> int:
        """Where a line of base stands in head or, if it is gone, where it was."""
        file = self._by_old_path.get(old_path)
        return min(file.line_in_head(line), len(self.head.lines(file.new_path))) if file and file.new_path else line

    def skip(self, path: str, reason: str, *, changed_source: bool = False) -> None:
        """Lists a file, or with an empty path a step, as left out."""
        if not any((each.path, each.reason) == (path, reason) for each in self.skipped):
            self.skipped.append(Skipped(path, reason, changed_source))

    def derived(self, compute: Callable[["Review"], T]) -> T:
        """Computes something that several rules need once."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return cast(T, self._derived[compute])
