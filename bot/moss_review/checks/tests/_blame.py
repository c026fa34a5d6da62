"""Names the changed symbol that most likely makes a test fail."""

import re
from functools import cache
from math import sqrt

from moss_review.change.changes import ChangedSymbol
from moss_review.change.review import Review
from moss_review.checks.tests._selection import covers
from moss_review.checks.tests._trial import Trial
from moss_review.model.facts import MODULE_NAME, Kind
from moss_review.model.links import Place
from moss_review.model.running import Outcome, Result
from moss_review.model.symbols import Symbol

NAMING_ERROR = re.compile(r"(Import|ModuleNotFound|Attribute|Name|Type)Error")


class Blame:
    def __init__(self, review: Review, trial: Trial, failures: list[Result]) -> None:
        self._review, self._failures = review, failures
        self._passes = [result for result in trial.run.results.values() if result.outcome is Outcome.PASSED]
        self._reaching = {symbol: set(tests) for symbol, tests in trial.chosen.by_symbol.items()}
        changes = [change for change in review.changes if change.kind != "cosmetic"]
        self._changes = [change for change in changes if not review.head.is_test(change.symbol.path)]
        self._suspicion = cache(self._ochiai)

    def culprit(self, failure: Result) -> tuple[Place, str]:
        """Where to look, and the name of what stands there."""
        if change := self._named(failure) or self._in_traceback(failure) or self._by_spectrum(failure):
            return self._place(change), change.symbol.qualified
        # An import is no symbol, yet it may be the changed line that raises.
        for path, line in reversed(failure.frames):
            if line in self._review.added_lines(path) and not self._review.head.is_test(path):
                return self._at(path, line)
        if change := self._by_reach(failure):
            return self._place(change), change.symbol.qualified
        return self._at(failure.path, failure.line)

    def _at(self, path: str, line: int) -> tuple[Place, str]:
        file = self._review.head.source(path)
        return Place(path, line, line), file.symbol_at(line).qualified if file else MODULE_NAME

    def _named(self, failure: Result) -> ChangedSymbol | None:
        """A function that is gone, or that no longer takes the arguments, never gets to run."""
        words = set(re.findall(r"\w+", failure.error.partition("\n")[0])) if NAMING_ERROR.match(failure.error) else ()
        reshaped = [change for change in self._changes if change.kind in ("removed", "moved", "signature")]
        named = [change for change in reshaped if change.old and change.old.name in words]
        return max(named, key=lambda change: change.symbol.qualified in failure.error, default=None)

    def _in_traceback(self, failure: Result) -> ChangedSymbol | None:
        """Only if the error passed through a changed line: elsewhere it may just have been handed a wrong value."""
        for path, line in reversed(failure.frames):
            file = self._review.head.source(path) if line in self._review.added_lines(path) else None
            change = self._review.change_of(file.symbol_at(line)) if file else None
            if change in self._changes and change.symbol.kind is not Kind.MODULE:
                return change
        return None

    def _by_spectrum(self, failure: Result) -> ChangedSymbol | None:
        ran = [change for change in self._changes if change.new and self._ran(failure, change.new)]
        return max(
            ran,
            key=lambda change: (
                round(max(self._suspicion(change.symbol.path, line) for line in self._ran(failure, change.symbol)), 2),
                any(path == change.symbol.path and line in change.symbol.lines for path, line in failure.frames),
                change.symbol.name.strip("_").lower() in failure.id.lower(),
                -len(change.symbol.lines),
            ),
            default=None,
        )

    def _by_reach(self, failure: Result) -> ChangedSymbol | None:
        """For what leaves no trace of its own in a test, such as a constant or a default."""
        reached = [change for change in self._changes if covers(self._reaching.get(change.symbol, set()), failure.id)]
        # A function that the test could reach, but did not run, is not at fault.
        inert = [change for change in reached if not change.symbol.is_callable or change.signature_changed]
        entered = [
            change
            for change in self._changes
            if change.new and failure.executed.get(change.new.path, set()).intersection(change.new.lines)
        ]
        return min(inert or entered, key=lambda change: len(self._reaching.get(change.symbol, ())), default=None)

    def _ran(self, failure: Result, symbol: Symbol) -> set[int]:
        """The lines of its own that the test ran and the change touched."""
        return failure.executed.get(symbol.path, set()) & self._touched(symbol) if symbol.is_callable else set()

    def _touched(self, symbol: Symbol) -> set[int]:
        """Where the change only deleted, the lines on both sides of the gap."""
        hunks = [hunk for file in self._review.files if file.new_path == symbol.path for hunk in file.hunks]
        lines = {line for hunk in hunks for line in hunk.added or (hunk.new_start, hunk.new_start + 1)}
        return {line for line in lines if symbol.file.symbol_at(line).qualified == symbol.qualified}

    def _ochiai(self, path: str, line: int) -> float:
        """From 0 to 1, how closely running a line goes with failing."""
        failed, passed = (
            sum(line in result.executed.get(path, ()) for result in results)
            for results in (self._failures, self._passes)
        )
        return failed / sqrt(len(self._failures) * (failed + passed))

    def _place(self, change: ChangedSymbol) -> Place:
        """One for each symbol, so that it gets one finding."""
        symbol = change.symbol
        if not change.new:
            return Place.of(symbol, in_base=True)
        lines = self._touched(symbol)
        ran = {line for failure in self._failures for line in self._ran(failure, symbol)}
        line = max(sorted(ran), key=lambda line: self._suspicion(symbol.path, line), default=None)
        line = line or min(lines, default=symbol.line)
        return Place(symbol.path, line, line)
