"""Which lines a measured run of the tests executed."""

from collections.abc import Iterable

from msgspec import Struct


class Coverage(Struct, frozen=True):
    name: str
    """What it was read from."""
    lines: dict[str, dict[int, bool]]
    """For each measured path in the repository, its executable lines and whether each one ran."""
    doubtful: set[str] = set()
    """Paths that may have been measured too, under a name that could not be placed."""

    def add(self, path: str, lines: dict[int, bool]) -> None:
        """A line ran if it did in any run."""
        known = self.lines.setdefault(path, {})
        for line, has_run in lines.items():
            known[line] = has_run or known.get(line, False)

    def ran(self, path: str, lines: Iterable[int]) -> bool | None:
        """Whether any of these lines ran, or None if none of them was measured."""
        measured = self.lines.get(path, {})
        outcomes = [measured[line] for line in lines if line in measured]
        return any(outcomes) if outcomes else None
