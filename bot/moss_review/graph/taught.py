"""The links that framework plug-ins teach, and the keys that they lead through."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.registry import frameworks_reading
from moss_review.frameworks.routing.keys import ADDRESSES, leads_to
from moss_review.frameworks.routing.table import RouteTable
from moss_review.frameworks.support.files import file_at
from moss_review.languages.registry import language_name
from moss_review.model.links import Certainty, Key, Link
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

Admits = Callable[[str], bool]
"""Whether a search may read the file at a path."""


def _identity(target: Symbol | Key) -> str | Key:
    """Equal for all the definitions of one name, such as a property and its setter."""
    return target if isinstance(target, Key) else target.address


def _by_target(links: list[Link]) -> dict[str | Key, list[Link]]:
    groups = defaultdict[str | Key, list[Link]](list)
    for link in links:
        groups[_identity(link.target)].append(link)
    return groups


class TaughtLinks:
    def __init__(self, code: Codebase) -> None:
        self._code, self._knowledge = code, code.derived(Knowledge)
        self._by_target: dict[tuple[Framework, str], dict[str | Key, list[Link]]] = {}
        self._by_address: dict[str, dict[str | Key, list[Link]]] = {}
        self._keys: dict[tuple[Framework, str], dict[str, list[Key]]] = {}
        self._declarations: dict[Key, list[Symbol]] = {}

    def links_to(self, target: Symbol | Key, admits: Admits) -> Iterator[Link]:
        paths = list(filter(admits, self.nominated(target)))
        for path in paths:
            yield from self.links_in(path, target, target)
        if isinstance(target, Key):
            return
        for key in dict.fromkeys(key for path in (target.path, *paths) for key in self.keys_in(path, target)):
            for path in filter(admits, self.nominated(key)):
                yield from self.links_in(path, key, target)

    def nominated(self, end: Symbol | Key) -> list[str]:
        """The files in which a plug-in may find a symbol or a key."""
        return list(self._knowledge.nominated(end))

    def links_in(self, path: str, end: Symbol | Key, target: Symbol | Key) -> list[Link]:
        """A file's links to `end`, which is the target or a key that is declared with it."""
        if isinstance(end, Key) and end.space == ADDRESSES.name:
            links = self._requests_in(path, end)
        else:
            links = self._found_in(path, end)
        if isinstance(end, Key) and isinstance(target, Symbol):
            return [self._led_on(link, end, target) for link in links]
        return links

    def _requests_in(self, path: str, address: Key) -> list[Link]:
        if path not in self._by_address:
            self._by_address[path] = _by_target(self._code.derived(RouteTable).links_to_addresses(path))
        groups = self._by_address[path].items()
        return [link for used, group in groups if isinstance(used, Key) and leads_to(used, address) for link in group]

    def _found_in(self, path: str, end: Symbol | Key) -> list[Link]:
        links = []
        for part in self._knowledge.nominated(end).get(path, ()):
            if (part, path) not in self._by_target:
                self._by_target[part, path] = _by_target(self._knowledge.links_by(part, path))
            links += self._by_target[part, path].get(_identity(end), [])
            if isinstance(end, Symbol):
                links += part.costly_links(file_at(self._code, path), end)
        return links + self._knowledge.field_links(path, end)

    def keys_in(self, path: str, symbol: Symbol) -> list[Key]:
        """The keys that a file declares with a symbol. In its own file it takes no word to find one."""
        is_own = path == symbol.path
        parts = frameworks_reading(self._code, path) if is_own else self._knowledge.nominated(symbol).get(path, [])
        return [key for part in parts for key in self._keys_by(part, path).get(symbol.address, ())]

    def _keys_by(self, part: Framework, path: str) -> dict[str, list[Key]]:
        if (part, path) not in self._keys:
            keys = defaultdict[str, list[Key]](list)
            for each in self._knowledge.declared_by(part, path):
                if each.symbol and not each.is_pattern:
                    keys[each.symbol.address].append(each.key)
            self._keys[part, path] = keys
        return self._keys[part, path]

    def links_from(self, source: Symbol) -> Iterator[Link]:
        knowledge, path = self._knowledge, source.path
        uses = knowledge.field_uses(source.file.module) if language_name(path) else []
        to_fields = [link for use in uses for link in use.links()]
        requests = self._code.derived(RouteTable).links_to_addresses(path)
        parts = frameworks_reading(self._code, path)
        costly = [link for part in parts for link in part.costly_links(file_at(self._code, path), None)]
        for link in (*knowledge.links_in(path), *requests, *to_fields, *costly):
            if source.holds(link.source):
                yield link
                if isinstance(key := link.target, Key):
                    yield from (self._led_on(link, key, symbol) for symbol in self.declarations(key))

    def declarations(self, key: Key) -> list[Symbol]:
        if key not in self._declarations:
            symbols = [each.symbol for each in self._knowledge.declarations(key) if each.symbol]
            self._declarations[key] = list(dict.fromkeys(symbols))
        return self._declarations[key]

    def plain_files(self) -> list[SourceFile]:
        """The files that a plug-in reads and no language does."""
        code = self._code
        return [
            code.plain_file(path) for path in code.paths if not language_name(path) and frameworks_reading(code, path)
        ]

    def _led_on(self, link: Link, key: Key, symbol: Symbol) -> Link:
        """Of several symbols with one key, any may be the one that the framework picks."""
        # Finding every route that fits an address would read them all, so a request is only ever likely.
        certainty = link.certainty
        if link.is_certain and (key.space == ADDRESSES.name or len(set(map(_identity, self.declarations(key)))) > 1):
            certainty = Certainty.LIKELY
        return replace(link, target=symbol, certainty=certainty, key=key)
