"""What the frameworks of a snapshot say together. The graph and the rules ask here, and name no framework."""

from collections.abc import Iterable

from moss_review.frameworks.framework import Route
from moss_review.frameworks.registry import frameworks_knowing, frameworks_of, frameworks_reading
from moss_review.frameworks.support.files import file_at
from moss_review.frameworks.support.keys import Declaration
from moss_review.frameworks.support.names import applied_name, qualified_name
from moss_review.frameworks.support.security import RequestSource, Sanitiser, Sink
from moss_review.model.facts import Call, ExprId
from moss_review.model.links import Key, Link
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase


class Knowledge:
    """Get it with `code.derived(Knowledge)`."""

    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._declared: dict[str, list[Declaration]] = {}
        self._linked: dict[str, list[Link]] = {}

    # Keys and links

    def declared_in(self, path: str) -> list[Declaration]:
        if path not in self._declared:
            parts = frameworks_reading(self._code, path)
            self._declared[path] = [each for part in parts for each in part.declares(file_at(self._code, path))]
        return self._declared[path]

    def links_in(self, path: str) -> list[Link]:
        if path not in self._linked:
            parts = frameworks_reading(self._code, path)
            self._linked[path] = [link for part in parts for link in part.links(file_at(self._code, path))]
        return self._linked[path]

    def words(self, target: Symbol | Key) -> list[str]:
        return sorted({word for part in frameworks_of(self._code) for word in part.words(target)})

    def declarations(self, key: Key) -> list[Declaration]:
        unspelt = [path for part in frameworks_of(self._code) for path in part.declaring_paths(key)]
        paths = dict.fromkeys([*unspelt, *self._holding(self.words(key))])
        return [each for path in paths for each in self.declared_in(path) if each.key == key and not each.is_pattern]

    def links_to(self, target: Symbol | Key) -> list[Link]:
        paths = self._holding(self.words(target))
        return [link for path in paths for link in self.links_in(path) if link.target == target]

    def _holding(self, words: Iterable[str]) -> list[str]:
        holding = {path for word in words for path in self._code.containing(word)}
        paths = sorted(path for path in holding if frameworks_reading(self._code, path))
        self._code.load(paths)
        return paths

    # Routes and commands

    def route(self, file: SourceFile, call: Call) -> Route | None:
        """The route that a call or a decorator declares."""
        parts = frameworks_reading(self._code, file.path)
        return next(filter(None, (part.route(file, call) for part in parts)), None)

    def routes_of(self, symbol: Symbol) -> list[Route]:
        """The routes that a function's decorators declare."""
        file = symbol.file
        calls = [call for decorator in symbol.definition.decorators if isinstance(call := file[decorator], Call)]
        return [route for call in calls if (route := self.route(file, call))]

    def command_names(self, symbol: Symbol) -> list[str]:
        return [name for part in frameworks_reading(self._code, symbol.path) for name in part.command_names(symbol)]

    def program_names(self, symbol: Symbol) -> list[str]:
        return [name for part in frameworks_reading(self._code, symbol.path) for name in part.program_names(symbol)]

    # Control and data flow

    def never_returns(self, file: SourceFile, call: Call) -> bool:
        name = qualified_name(self._code, file, call.target)
        return any(name in part.never_return for part in frameworks_knowing(self._code, file, name))

    def is_guard(self, file: SourceFile, expr: ExprId) -> bool:
        """Whether a decorator, a base or a call is a library's that decides who may go on."""
        name = applied_name(self._code, file, expr)
        return any(name in part.guards for part in frameworks_knowing(self._code, file, name))

    def request_source(self, file: SourceFile, name: str) -> RequestSource | None:
        sources = (each for part in frameworks_knowing(self._code, file, name) for each in part.request_sources)
        return next((each for each in sources if name in each.requests), None)

    def sinks(self, file: SourceFile, callee: str) -> list[Sink]:
        parts = frameworks_knowing(self._code, file, callee)
        return [each for part in parts for each in part.sinks if callee in each.callees]

    def sanitisers(self, file: SourceFile, callee: str) -> list[Sanitiser]:
        parts = frameworks_knowing(self._code, file, callee)
        return [each for part in parts for each in part.sanitisers if callee in each.callees]
