"""What a query sees."""

from collections.abc import Callable

from msgspec import Struct

from moss_review.change.review import Review
from moss_review.languages.registry import is_source
from moss_review.model.errors import ReviewError
from moss_review.model.facts import MODULE_NAME, Trait
from moss_review.model.prose import code, nearest
from moss_review.model.symbols import Symbol
from moss_review.model.tools import Tools
from moss_review.resolve.codebase import Codebase

MOST_CANDIDATES = 20


class Workspace(Struct, frozen=True):
    code: Codebase
    """The work tree."""
    tools: Tools
    change_since: Callable[[str | None], Review]
    """The work tree against its merge base with a revision, or with the default branch."""
    other_checkout: Callable[[str], "Workspace"]

    def find(self, name: str) -> Symbol:
        """The symbol that `path::Qualified.name`, a dotted name or a bare name means."""
        candidates = self.candidates(name)
        if len(candidates) == 1:
            return candidates[0]
        if candidates:
            listing = "".join(f"\n  {symbol.address}" for symbol in candidates[:MOST_CANDIDATES])
            more = f"\n  and {len(candidates) - MOST_CANDIDATES} more" if len(candidates) > MOST_CANDIDATES else ""
            raise ReviewError(f"{code(name)} could mean several symbols. Name one of them:{listing}{more}")
        path, qualified = self._split(name)
        file = self.code.source(path)
        hint = nearest(qualified, file.named) if file else ""
        raise ReviewError(f"There is no symbol {code(name, 200)}.{hint} `moss-review search` finds code by its words.")

    def candidates(self, name: str) -> list[Symbol]:
        path, dotted = self._split(name)
        files = self.code.load([path] if path else self._may_define(dotted))
        exact = [symbol for file in files if (symbol := file.principal(dotted))]
        if path and exact:
            return exact
        found = [
            symbol
            for file in files
            for qualified in file.named
            if f".{_module_name(file.path)}.{qualified}".endswith(f".{dotted}")
            and (symbol := file.principal(qualified))
        ]
        # A suite is often titled after what it tests.
        return [symbol for symbol in found if not (symbol.is_local or symbol.has(Trait.SUITE))] or found

    def _may_define(self, dotted: str) -> list[str]:
        *owners, last = dotted.split(".")
        paths = list(filter(is_source, self.code.containing(last)))
        for owner in owners:
            holding = set(self.code.containing(owner))
            paths = [path for path in paths if path in holding or owner in path]
        return paths

    def _split(self, name: str) -> tuple[str, str]:
        """The path, if it starts with one, and the rest. Without a path, `Type::method` is a dotted name."""
        path, separator, rest = name.removeprefix("./").partition("::")
        if not separator and path in self.code.paths:
            return path, MODULE_NAME
        is_path = separator and (path in self.code.paths or "/" in path)
        return (path, rest) if is_path else ("", name.replace("::", "."))


def _module_name(path: str) -> str:
    return path.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")
