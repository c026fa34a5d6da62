"""What a team can set, in `.moss-review.toml` or under `[tool.moss-review]`."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Literal

from msgspec import Meta, Struct

Level = Literal["critical", "warning", "suggestion", "off"]


class Override(Struct, frozen=True, forbid_unknown_fields=True):
    paths: tuple[str, ...]
    levels: dict[str, Level]


class Settings(Struct, frozen=True, rename="kebab", forbid_unknown_fields=True):
    levels: dict[str, Level] = {}
    overrides: tuple[Override, ...] = ()
    ignore: tuple[str, ...] = ()
    generated: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    entry_points: tuple[str, ...] = ()
    semgrep_rules: tuple[str, ...] = ()
    embedding_model: str = ""
    test_command: str = ""
    test_variables: tuple[str, ...] = ()
    test_seconds: Annotated[int, Meta(gt=0)] = 600
    mutation_seconds: Annotated[int, Meta(gt=0)] = 120
    references: dict[str, str] = {}

    def switched_on(self) -> set[str]:
        """The names that have a level other than `off`, for any path."""
        tables = [self.levels, *(override.levels for override in self.overrides)]
        return {name for table in tables for name, level in table.items() if level != "off"}

    def level(self, names: tuple[str, ...], path: str) -> Level | None:
        """The level set for the first of `names` that has one. The last override that fits wins."""
        tables = [override.levels for override in reversed(self.overrides) if matches(override.paths, path)]
        return next((table[name] for table in [*tables, self.levels] for name in names if name in table), None)


def matches(patterns: tuple[str, ...], path: str) -> bool:
    """Patterns are written as in `.gitignore`."""
    return bool(patterns) and _matcher(patterns)(path)


@cache
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns).match_file
