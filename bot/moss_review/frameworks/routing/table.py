"""The routes of a snapshot, with the whole path and name of each.

A *router* is anything that holds routes: an application, a blueprint, a list of patterns. A *mount* puts one router
inside another, and an *endpoint* is one route. Each framework's part lists those of a file, and they are joined here.

    orders = APIRouter(prefix="/orders")            Router
    @orders.get("/{id}")                            Endpoint "/{id}", which is served at "/api/orders/{id}"
    app.include_router(orders, prefix="/api")       Mount

A router that nothing is seen to mount *floats*: its paths start with a hole.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.registry import frameworks_of, frameworks_reading
from moss_review.frameworks.routing.keys import ADDRESSES, Passes, address_key, address_of
from moss_review.frameworks.routing.paths import HOLE, REST, joined, literal_words
from moss_review.frameworks.routing.requests import Request
from moss_review.frameworks.support.files import file_at
from moss_review.frameworks.support.keys import Declaration, Space
from moss_review.model.facts import Call
from moss_review.model.links import Key, Link, Place
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

MOST_PLACEMENTS = 16


class Router(Struct, frozen=True):
    path: str
    """Its file. With `name`, that tells it from the others."""
    name: str
    prefix: str = ""
    namespace: str = ""
    """What it puts before its routes' names, with the separator."""
    is_root: bool = False
    """Whether it is served with no prefix, unless it is mounted."""

    @staticmethod
    def made_by(
        file: SourceFile, call: Call, prefix: str = "", namespace: str = "", *, is_root: bool = False
    ) -> "Router":
        name = f"{file.symbols[call.scope].qualified}.{call.alias}"
        return Router(file.path, name, prefix, namespace.replace(HOLE, "*"), is_root)


ROOT = Router("", "", is_root=True)
FLOATING = Router("", "")


class Mount(Struct, frozen=True):
    parent: Router
    child: Router
    prefix: str = ""
    """It takes the place of the child's own, as `namespace` does."""
    namespace: str = ""
    supplied: frozenset[str] = frozenset()


class Endpoint(Struct, frozen=True):
    router: Router
    path: str
    place: Place
    methods: frozenset[str] = frozenset()
    """Empty if it takes any."""
    name: str = ""
    """With `*` for what is computed."""
    view: Symbol | None = None
    supplied: frozenset[str] = frozenset()
    """What the view is given besides the path's parameters. A hole stands for names that we cannot see."""
    is_guess: bool = False
    """Whether it stands for routes that we cannot list, so that it may acquit but never accuse."""
    is_page: bool = False
    """Whether it is shown by a front end, which a browser visits but no script fetches."""
    queue: int = 0
    """Endpoints of a router with the same number are tried in their order, and the first that fits answers."""
    space: str = ""
    """That of its name. The table sets it."""

    @property
    def outline(self) -> Hashable:
        """What is left the same by an edit that only moves it."""
        return self.path, self.methods, self.name, self.supplied


def unseen(router: Router, prefix: str, place: Place, name: str = "") -> Endpoint:
    """Stands for whatever a library, a loop or a helper may serve under a prefix."""
    return Endpoint(router, f"{prefix}/{REST}", place, name=name, is_guess=True)


Item = Router | Mount | Endpoint


class Routing(Framework):
    """The part of a framework that knows its routes. It lists a file's `items`, and gets its keys from those."""

    names: ClassVar[Space | None] = None
    """The space of its routes' names."""
    route_words: ClassVar[Sequence[str]] = ()
    """A file with a route holds all the words of one of these, as a file with a mount does of `mount_words`."""
    mount_words: ClassVar[Sequence[str]] = ()

    def items(self, file: SourceFile) -> Iterable[Item]:
        """Routers are listed too, so that a change to one shows, wherever its routes are."""
        return ()

    def mounts(self, file: SourceFile) -> Iterable[Item]:
        """At least the mounts among its items, which are wanted of many more files than the routes are."""
        return self.code.derived(RouteTable).items(self, file.path)

    def route_paths(self) -> Iterable[str]:
        return {path for words in self.route_words for path in self.code.containing(words)}

    def mount_paths(self) -> Iterable[str]:
        return {path for words in self.mount_words for path in self.code.containing(words)}

    def is_root(self, router: Router) -> bool:
        return router.is_root

    def served_at(self, path: str) -> str | None:
        """The path of the route that a file is, by its name alone."""
        return None

    def requests(self, file: SourceFile) -> Iterable[Request]:
        return ()

    def passes(self, link: Link) -> Passes | None:
        """What a use of a route's name gives for the route's parameters, if all of that is known."""
        return None

    def view_fault(self, endpoint: Endpoint) -> tuple[Symbol, str, str] | None:
        """A function that cannot take what its route passes: it, the kind of `Misfit`, and the parameter."""
        return None

    def answers(self, endpoint: Endpoint) -> set[str] | None:
        """The fields of the JSON that a route sends, as `owner` and `owner.name`. None unless all are known."""
        return None

    def declares(self, file: SourceFile) -> Iterator[Declaration]:
        for each in self.code.derived(RouteTable).served_by(self, file.path):
            if each.name:
                is_pattern = each.is_guess or "*" in each.name
                yield Declaration(Key(each.space, each.name), each.place, None if is_pattern else each.view, is_pattern)
            if each.view and not each.is_guess:
                yield Declaration(address_key(each.methods, each.path), each.place, each.view)

    def declaring_paths(self, key: Key) -> Iterable[str]:
        if key.space == ADDRESSES.name:
            return self.code.derived(RouteTable).paths_near(self, address_of(key)[1])
        return super().declaring_paths(key)


class RouteTable:
    """Get it with `code.derived(RouteTable)`. It reads no more files than a question needs."""

    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._items: dict[tuple[Routing, str], list[Item]] = {}
        self._served: dict[tuple[Routing, str], list[Endpoint]] = {}
        self._mounts: dict[Routing, dict[tuple[str, str], list[Mount]]] = {}
        self._own_mounts: dict[tuple[Routing, str], list[Mount]] = {}
        self._requests: dict[tuple[Routing, str], list[Request]] = {}
        self._paths: dict[Routing, list[str]] = {}

    def parts(self, path: str | None = None) -> list[Routing]:
        parts = frameworks_of(self._code) if path is None else frameworks_reading(self._code, path)
        return [part for part in parts if isinstance(part, Routing)]

    def readers(self, paths: Iterable[str]) -> list[tuple[Routing, str]]:
        return [(part, path) for path in paths for part in self.parts(path)]

    def items(self, part: Routing, path: str) -> list[Item]:
        if (part, path) not in self._items:
            self._items[part, path] = list(part.items(file_at(self._code, path)))
        return self._items[part, path]

    def requests_by(self, part: Routing, path: str) -> list[Request]:
        if (part, path) not in self._requests:
            self._requests[part, path] = list(part.requests(file_at(self._code, path)))
        return self._requests[part, path]

    def requests_in(self, path: str) -> list[Request]:
        return [each for part in self.parts(path) for each in self.requests_by(part, path)]

    def links_to_addresses(self, path: str) -> list[Link]:
        """They are kept apart from a file's other links, since finding them resolves many of its calls."""
        return [request.link_from(file_at(self._code, path)) for request in self.requests_in(path)]

    def outline(self, path: str | None) -> list[Hashable]:
        """Equal for two versions of a file that route alike. No other file's mounts are read for it."""
        items = [item for part in self.parts(path) for item in self.items(part, path)] if path else []
        return [(item.router, item.outline) if isinstance(item, Endpoint) else item for item in items]

    def served_by(self, part: Routing, path: str) -> list[Endpoint]:
        if (part, path) not in self._served:
            endpoints = [item for item in self.items(part, path) if isinstance(item, Endpoint)]
            self._served[part, path] = [whole for each in endpoints for whole in self._placed(part, each)]
        return self._served[part, path]

    def served_in(self, paths: Iterable[str]) -> list[Endpoint]:
        return [each for path in paths for part in self.parts(path) for each in self.served_by(part, path)]

    def paths_of(self, part: Routing) -> list[str]:
        if part not in self._paths:
            self._paths[part] = self._read_by(part, {*part.route_paths(), *part.mount_paths()})
        return self._paths[part]

    def paths_near(self, part: Routing, address: str) -> list[str]:
        """The files that most likely serve an address: those that spell its last words."""
        words = literal_words(address)[-2:]
        holding = {path for word in words for path in self._code.containing(word)}
        return [path for path in self.paths_of(part) if path in holding or any(word in path for word in words)]

    @cached_property
    def paths(self) -> list[str]:
        return sorted({path for part in self.parts() for path in self.paths_of(part)})

    @cached_property
    def served(self) -> list[Endpoint]:
        self._code.load(self.paths)
        return [each for part in self.parts() for path in self.paths_of(part) for each in self.served_by(part, path)]

    def may_name(self, key: Key) -> bool:
        """Whether a route that we cannot see may have a name that no route of ours has."""
        namespace, is_our_namespace = namespace_of(key), False
        files = [(part, path) for part in self.parts() if part.names for path in self.paths_of(part)]
        # One name that fits is enough, and it most likely lies in the folder that is named like the namespace.
        for part, path in sorted(files, key=lambda each: (self._code.is_test(each[1]), namespace not in each[1])):
            for each in self.served_by(part, path):
                if each.space != key.space or not each.name:
                    continue
                # A library may bring names and namespaces of its own, but adds nothing to a namespace of ours.
                if fnmatchcase(key.name, each.name) and not (namespace and each.name == "*"):
                    return True
                if not each.is_guess and not self._code.is_test(each.place.path):
                    is_our_namespace |= namespace_of(Key(key.space, each.name)) == namespace
        return not is_our_namespace

    def _read_by(self, part: Routing, paths: Iterable[str]) -> list[str]:
        code = self._code
        return sorted(path for path in paths if part in frameworks_reading(code, path))

    def _mounts_of(self, part: Routing, router: Router) -> list[Mount]:
        if part not in self._mounts:
            by_child = self._mounts[part] = {}
            paths = self._read_by(part, (path for path in part.mount_paths() if not self._code.is_test(path)))
            for file in self._code.load(paths):
                for mount in self._mounts_in(part, file.path):
                    by_child.setdefault((mount.child.path, mount.child.name), []).append(mount)
        own = self._mounts_in(part, router.path) if router.path else []
        local = [mount for mount in own if mount.child == router]
        return list(dict.fromkeys([*self._mounts[part].get((router.path, router.name), ()), *local]))

    def _mounts_in(self, part: Routing, path: str) -> list[Mount]:
        if (part, path) not in self._own_mounts:
            items = part.mounts(file_at(self._code, path))
            self._own_mounts[part, path] = [item for item in items if isinstance(item, Mount)]
        return self._own_mounts[part, path]

    def _placed(self, part: Routing, endpoint: Endpoint) -> Iterator[Endpoint]:
        space = part.names.name if part.names else ""
        pending, count = [(endpoint, endpoint.router, frozenset[Router]())], 0
        while pending and count < MOST_PLACEMENTS:
            each, router, inner = pending.pop(0)
            mounts = [mount for mount in self._mounts_of(part, router) if mount.parent not in inner | {router}]
            for mount in mounts[: MOST_PLACEMENTS - len(pending)]:
                outer = _inside(each, mount.prefix, mount.namespace)
                pending.append(
                    (replace(outer, supplied=each.supplied | mount.supplied), mount.parent, inner | {router})
                )
            if mounts:
                continue
            count += 1
            is_root = part.is_root(router)
            whole = _inside(each, router.prefix if is_root else f"{HOLE}/{router.prefix}", router.namespace)
            yield replace(whole, path=joined(whole.path), space=space)
            if not is_root and each.name and part.names:
                # Whoever mounts it may give it any namespace.
                name = f"*{SEPARATORS[space]}{each.name}"
                yield replace(whole, path=joined(whole.path), space=space, name=name, is_guess=True)


SEPARATORS = {"url-name": ":", "endpoint": "."}


def namespace_of(key: Key) -> str:
    return key.name.rpartition(SEPARATORS[key.space])[0]


def _inside(endpoint: Endpoint, prefix: str, namespace: str) -> Endpoint:
    prefix += "/" if prefix.endswith(HOLE) else ""
    return replace(endpoint, path=f"{prefix}{endpoint.path}", name=endpoint.name and namespace + endpoint.name)
