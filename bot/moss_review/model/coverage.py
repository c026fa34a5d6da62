"""Which lines a measured run of the tests executed."""

from collections.abc import Iterable

from msgspec import Struct


class Coverage(Struct, frozen=True):
    name: str
    """The file that it was read from."""
    lines: dict[str, dict[int, bool]]
    """For each measured path in the repository, its executable lines and whether each one ran."""

    def ran(self, path: str, lines: Iterable[int]) -> bool | None:
        """Whether any of these lines ran, or None if none of them was measured."""
        measured = self.lines.get(path, {})
        outcomes = [measured[line] for line in lines if line in measured]
        return any(outcomes) if outcomes else None

    def missed(self, path: str, lines: Iterable[int]) -> list[int]:
        measured = self.lines.get(path, {})
        return sorted(line for line in lines if measured.get(line) is False)
