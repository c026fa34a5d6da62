"""Finds the files of the repository that another tool's report names.

The tool ran in a subfolder, on another machine or on an installed copy, so only the ends of the paths agree. What
is left of the two is the *shift*: `/ci/src/cart.js` is `web/src/cart.js` by the shift from `/ci` to `web`.

The files that share the longest end with a name are its candidates. Of several, the one wins whose shift explains
the whole report, then the one whose folder holds the report. If that leaves a tie, the name is not placed.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from posixpath import basename, normpath

from msgspec import Struct

Parts = tuple[str, ...]
Name = tuple[str, ...]
"""The spellings that one file may have had where the tool ran."""


class Placement(Struct, frozen=True):
    paths: dict[Name, str]
    doubtful: set[str]
    """Files that the report may well speak of, under a name that could not be placed."""


class _Candidate(Struct, frozen=True):
    path: str
    shared: int
    theirs: Parts
    ours: Parts

    @property
    def shift(self) -> tuple[Parts, Parts]:
        return self.theirs, self.ours

    @property
    def is_weak(self) -> bool:
        """Only the file's own name agrees, and its folders do not."""
        return self.shared == 1 and bool(self.theirs and self.ours)


def folder_of(report: Path, root: Path | None) -> Parts:
    """Where in the repository a report lies. One from outside counts as lying at the top."""
    folder = report.absolute().parent.resolve()
    return folder.relative_to(root.resolve()).parts if root and folder.is_relative_to(root.resolve()) else ()


def place(names: Iterable[Name], paths: Collection[str], folder: Parts = ()) -> Placement:
    spelled = {name: [_parts(spelling) for spelling in name] for name in names}
    endings = _by_ending(paths, {parts[-1] for spellings in spelled.values() for parts in spellings})
    candidates = {name: _candidates(spellings, endings) for name, spellings in spelled.items()}
    firm = [{each.shift for each in found if not each.is_weak} for found in candidates.values()]
    votes, voters = Counter(shift for shifts in firm for shift in shifts), sum(map(bool, firm))

    def rank(candidate: _Candidate) -> tuple[bool, int]:
        holds_report = folder[: len(candidate.ours)] == candidate.ours
        return votes[candidate.shift] == voters, len(candidate.ours) if holds_report else -1

    chosen: dict[Name, _Candidate] = {}
    doubtful: set[str] = set()
    for name, found in candidates.items():
        likely = [each for each in found if not each.is_weak or votes[each.shift] or (not voters and rank(each)[1] > 0)]
        best = max(map(rank, likely), default=None)
        winners = {each.path: each for each in likely if rank(each) == best}
        if len(winners) == 1:
            [chosen[name]] = winners.values()
        else:
            doubtful.update(winners or (each.path for each in found))
    placed = _without_strangers(chosen)
    return Placement(placed, doubtful - set(placed.values()))


def _parts(spelling: str) -> Parts:
    parts = normpath(spelling.replace("\\", "/")).split("/")
    return tuple(part for part in parts if part != "..") or ("",)


def _by_ending(paths: Collection[str], file_names: set[str]) -> dict[Parts, list[Parts]]:
    endings: dict[Parts, list[Parts]] = {}
    for path in paths:
        if basename(path) in file_names:
            parts = tuple(path.split("/"))
            for start in range(len(parts)):
                endings.setdefault(parts[start:], []).append(parts)
    return endings


def _candidates(spellings: list[Parts], endings: dict[Parts, list[Parts]]) -> list[_Candidate]:
    for shared in range(max(map(len, spellings)), 0, -1):
        found = [
            _Candidate("/".join(ours), shared, theirs[:-shared], ours[:-shared])
            for theirs in spellings
            if len(theirs) >= shared and not _is_foreign(theirs[:-shared])
            for ours in endings.get(theirs[-shared:], ())
        ]
        if found:
            return found
    return []


def _is_foreign(folders: Parts) -> bool:
    """Whether they hold a library or a build, whose lines are not those of our file of that name."""
    return "node_modules" in folders or folders in (("dist",), ("vendor",))


def _without_strangers(chosen: dict[Name, _Candidate]) -> dict[Name, str]:
    """Leaves out files that are only called like one of ours, as `out/index.js` is beside `index.js`."""
    tops = {candidate.theirs for candidate in chosen.values()}
    longest: dict[str, int] = {}
    for candidate in chosen.values():
        longest[candidate.path] = max(candidate.shared, longest.get(candidate.path, 0))
    placed = {}
    for name, candidate in chosen.items():
        lies_deeper = any(candidate.theirs[:depth] in tops for depth in range(len(candidate.theirs)))
        if candidate.shared == longest[candidate.path] and not (lies_deeper and candidate.shared == 1):
            placed[name] = candidate.path
    return placed
