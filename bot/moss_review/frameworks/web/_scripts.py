"""The requests that JavaScript makes, through `fetch`, axios, jQuery or the project's own wrappers of them."""

from collections.abc import Iterator

from moss_review.frameworks.routing.origins import Given, entry, keys_of, maker, origin, own_function, passing, spelt
from moss_review.frameworks.routing.paths import HOLE
from moss_review.frameworks.routing.requests import Request, RequestKind, address_in
from moss_review.frameworks.support.names import Names, qualified_name
from moss_review.model.facts import (
    OPAQUE,
    Call,
    Collection,
    Combined,
    Defined,
    ExprId,
    Member,
    Name,
    Placed,
    Role,
    Text,
)
from moss_review.model.links import Place
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase

VERBS = ("get", "post", "put", "patch", "delete")
FETCHING = ("fetch", "$fetch", "useFetch", "ofetch")
JQUERY = {"get": "GET", "getJSON": "GET", "post": "POST", "ajax": ""}
AXIOS = Names("axios(.default)?")
MAKING_AXIOS = Names("axios(.default)?.create")
VISITING = Names(
    r"next/(router|navigation)\S*.(push|replace|redirect|permanentRedirect)",
    r"react-router(-dom)?.(useNavigate()|redirect|useHistory().(push|replace))",
    r"vue-router.useRouter().(push|replace)",
    r"\$app/navigation.goto",
)
DECLARING = (
    "use",
    "route",
    "all",
    "register",
    "startsWith",
    "endsWith",
    "includes",
    "replace",
    "join",
    "resolve",
    "mock",
)
"""A string that one of these is given is a pattern or the path of a file."""
SERVERS = ("app", "router", "server", "routes", "fastify")
MOST_WRAPPERS = 2


def _sets_axios_base(code: Codebase) -> bool:
    return bool(code.sift(code.containing("defaults baseURL"), lambda text: "defaults.baseURL" in text))


class BrowserScript:
    def __init__(self, code: Codebase, file: SourceFile) -> None:
        self._code, self._file = code, file

    def requests(self) -> Iterator[Request]:
        file, spoken_for = self._file, set[ExprId]()
        strings = self._strings()
        for index, call in file.calls():
            given = call.argument(0, "")
            is_asking = file.name_of(call.target).lstrip("$") in (*VERBS, *FETCHING, *JQUERY, "axios", "request")
            if not given or not (is_asking or given in strings):
                continue
            if self._declares(call):
                spoken_for.add(given)
            elif found := _asked(self._code, file, call, {}, MOST_WRAPPERS):
                text, method, manner = found
                spoken_for |= {given, entry(file, given, "url")}
                if address := address_in(text):
                    first = strings.get(given) or strings.get(entry(file, given, "url"))
                    line = first.line if first else call.line
                    yield Request(address, method, manner, Place(file.path, line, line), index)
        patterns = {entry(file, index, key) for index in self._objects() for key in ("path", "source", "matcher")}
        for index, first in strings.items():
            is_used = index not in spoken_for and index not in patterns and first.role is not Role.TESTED
            if is_used and (address := address_in(spelt(self._code, file, index))):
                yield Request(address, "", RequestKind.MENTION, Place(file.path, first.line, first.line))

    def _objects(self) -> list[ExprId]:
        return [index for index, found in self._file.each(Collection, self._file.module.expressions) if found.keys]

    def _strings(self) -> dict[ExprId, Text]:
        """Each whole string that has a slash, with its first piece that does."""
        file, span = self._file, self._file.module.expressions
        found = {
            index: text for index, text in file.each(Text, span) if "/" in text.value and text.role is not Role.KEY
        }
        for index, combined in file.each(Combined, span) if found else ():
            pieces = [found.pop(part) for part in combined.parts if part in found]
            if pieces and combined.operator in ("", "+"):
                found[index] = pieces[0]
        return {
            index: text
            for index, text in found.items()
            if not text.value.startswith((".", "@")) and " " not in text.value
        }

    def _declares(self, call: Call) -> bool:
        file, method = self._file, self._file[call.target]
        if call.role is Role.DECORATOR:
            return True
        if not isinstance(method, Member):
            return False
        receiver = file.name_of(method.owner)
        has_handler = isinstance(file[call.arguments[-1]], Defined) and receiver not in ("$", "jQuery")
        is_server = receiver.lower().endswith(SERVERS) and len(call.arguments) > 1
        looks_so = method.name in DECLARING or (method.name in VERBS and (is_server or has_handler))
        return looks_so and qualified_name(self._code, file, call.target) not in VISITING


def _asked(
    code: Codebase, file: SourceFile, call: Call, given: Given, depth: int
) -> tuple[str, str, RequestKind] | None:
    """The address, method and manner of the request that a call makes."""
    name, target, first = file.name_of(call.target), file[call.target], call.argument(0, "")
    if function := own_function(code, file, call):
        inner_calls = list(function.symbol.file.calls(function.symbol)) if depth else []
        home, passed, own = function.symbol.file, passing(function, file, call, given), spelt(code, file, first, given)
        for _, inner in inner_calls[:20] if own.strip(HOLE) else ():
            found = _asked(code, home, inner, passed, depth - 1) if inner.arguments else None
            if found and own.strip(HOLE) in found[0]:
                return found
    owner = target.owner if isinstance(target, Member) else OPAQUE
    receiver = file.name_of(owner)
    if (
        name in FETCHING
        and not function
        and (isinstance(target, Name) or receiver in ("window", "globalThis", "event"))
    ):
        options = origin(code, file, call.argument(1, ""), given)
        hidden = HOLE if entry(*options, "baseURL") else ""
        return (
            _on(hidden, spelt(code, file, first, given)),
            _method(code, *options, given, len(call.arguments) > 1),
            RequestKind.FETCH,
        )
    if receiver in ("$", "jQuery") and name in JQUERY:
        return _configured(code, file, call, given, "", JQUERY[name])
    base = _axios_base(code, file, owner or call.target)
    if name.lstrip("$") in VERBS and owner:
        address = _on(HOLE if base is None else base, spelt(code, file, first, given))
        return address, name.lstrip("$").upper(), RequestKind.FETCH
    if base is not None and (not owner or name == "request"):
        return _configured(code, file, call, given, base, "")
    is_opened = (receiver, name) in (("window", "open"), ("location", "assign"), ("$router", "push"))
    if is_opened or qualified_name(code, file, call.target) in VISITING:
        return spelt(code, file, first, given), "GET", RequestKind.VISIT
    return None


def _configured(
    code: Codebase, file: SourceFile, call: Call, given: Given, base: str, method: str
) -> tuple[str, str, RequestKind]:
    """For a call that takes an address and options, or only options."""
    home, options = origin(code, file, call.argument(0, ""), given)
    url = entry(home, options, "url")
    text = spelt(code, home, url, given) if url else spelt(code, file, call.argument(0, ""), given)
    if not url:
        home, options = origin(code, file, call.argument(1, ""), given)
    has_options = bool(url) or len(call.arguments) > 1
    base = HOLE if entry(home, options, "baseURL") else base
    return _on(base, text), method or _method(code, home, options, given, has_options), RequestKind.FETCH


def _method(code: Codebase, file: SourceFile, options: ExprId, given: Given, has_options: bool) -> str:
    if has_options and keys_of(file, options) is None:
        return ""
    named = entry(file, options, "method") or entry(file, options, "type")
    method = spelt(code, file, named, given).upper() if named else "GET"
    return method if method.isascii() and method.isalpha() else ""


def _axios_base(code: Codebase, file: SourceFile, expr: ExprId) -> str | None:
    """What axios or an instance of it puts before an address. None if it is something else."""
    found = file[expr]
    if qualified_name(code, file, expr) in AXIOS or (
        isinstance(found, Placed) and file.name_of(expr) == "axios" and not maker(code, file, expr)
    ):
        return HOLE if code.derived(_sets_axios_base) else ""
    made = maker(code, file, expr)
    if not made or made[2] not in MAKING_AXIOS:
        return None
    home, options = origin(code, made[0], made[1].argument(0, ""))
    if base := entry(home, options, "baseURL"):
        return spelt(code, home, base)
    is_plain = keys_of(home, options) is not None or not made[1].arguments
    return "" if is_plain and not code.derived(_sets_axios_base) else HOLE


def _on(base: str, text: str) -> str:
    if not base or text.startswith((HOLE, "http:", "https:", "//")):
        return text
    # With a base that we cannot see, only a slash shows that this is an address at all, and no key of a map.
    return f"{base.rstrip('/')}/{text.lstrip('/')}" if base != HOLE or "/" in text else text
