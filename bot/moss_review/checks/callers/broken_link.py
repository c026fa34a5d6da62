"""The one judge of keys that plug-ins declare. A plug-in describes its space, and writes no rule."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from fnmatch import fnmatchcase

from moss_review.change.review import Review
from moss_review.checks.callers._named_in_strings import is_new
from moss_review.checks.callers._reshaped import expects
from moss_review.checks.callers._routes.change import RouteChange
from moss_review.checks.callers._routes.spelt import spelt_names
from moss_review.checks.rule import rule
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.routing.keys import ADDRESSES, ENDPOINTS, NAME_SPACES
from moss_review.frameworks.routing.table import namespace_of
from moss_review.frameworks.support.keys import Declaration, Space
from moss_review.languages.registry import language_name
from moss_review.model.claims import Claim
from moss_review.model.links import Certainty, Key, Link
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Fix, Severity


@rule("broken-link", Severity.CRITICAL, on_merge=True)
def broken_link(review: Review) -> Iterator[Claim]:
    """A string asks a framework for something, such as a route or a setting, that the change removed or renamed.

    It is critical where the framework raises, and a warning where it silently gives nothing. A new use of a name that
    never existed is reported only where every declaration can be seen.

    It stays quiet if the name is declared elsewhere, if a library or a computed name may have taken its place, and
    where the code expects the error. It cannot see a name that is put together at run time.

    Routes are also checked by their paths: a request for an address that moved, arguments or a view that do not fit
    the path, a route that an earlier one shadows, and a field of a response that a script still reads.
    """
    routes = RouteChange(review)
    if any(routes.head.parts(file.path) for file in review.files) or routes.old_paths:
        from moss_review.checks.callers._routes.claims import claims_of_routes

        yield from claims_of_routes(routes)
    change = KeyChange(review, routes)
    for declaration in change.lost():
        yield from change.claims_of_loss(declaration)
    for file in review.files:
        if file.new_path:
            yield from change.claims_of_new_uses(file.new_path)


class KeyChange:
    """The declarations in the changed files, before and after."""

    def __init__(self, review: Review, routes: RouteChange) -> None:
        self._review, self._base, self._head = review, review.base.derived(Knowledge), review.head.derived(Knowledge)
        files = [file for file in review.files if self._is_readable(file.new_path)]
        self._routes = routes
        # A router that changes renames the routes of other files.
        self._before = _declared(self._base, [*(file.old_path for file in files), *routes.old_paths])
        self._after = _declared(self._head, [*(file.new_path for file in files), *routes.new_paths])
        self._after = self._mounted(self._after)
        self._gained = Counter(each.key for each in self._after) - Counter(each.key for each in self._before)

    def _is_readable(self, path: str | None) -> bool:
        """What we could not parse may still hold a declaration."""
        if not path or not self._head.reads(path):
            return True
        source = self._review.head.source(path)
        return not source.facts.damaged if source else path not in self._review.head.unread

    def _mounted(self, declarations: list[Declaration]) -> list[Declaration]:
        unmounted = self._routes.unmounted
        return [each for each in declarations if each.key.space not in NAME_SPACES or each.place.path not in unmounted]

    def lost(self) -> list[Declaration]:
        kept = {each.key for each in self._after if not each.is_pattern}
        removed = {each.key: each for each in reversed(self._before) if not each.is_pattern and each.key not in kept}
        return [each for each in reversed(removed.values()) if not self._mounted(self._head.declarations(each.key))]

    def claims_of_loss(self, lost: Declaration) -> Iterator[Claim]:
        space = self._base.space(lost.key.space)[0]
        successor = self._successor(lost)
        if space and space.holds_values:
            successor = self._renamed_setting(lost, successor)
        # Removing a setting may be meant to leave the default in force. Renaming it is not.
        counts_defaults = bool(space and space.holds_values and successor)
        uses = [link for link in self._head.links_to(lost.key) if space and (counts_defaults or _fails(space, link))]
        if lost.key.space in NAME_SPACES:
            uses += spelt_names(self._review.head, lost.key)
        if not space or not uses or self._review.head.may_appear(lost.place.path):
            return
        if self._head.may_exist(lost.key) or self._may_be_computed(lost, self._gained):
            return
        # An old pattern of the same file may have taken it over, but hardly once what it led to has gone as well.
        neighbours = {each.key for each in self._after if each.place.path == self._review.new_path(lost.place.path)}
        is_doubtful = not successor and self._may_be_computed(lost, neighbours)
        if is_doubtful and (not lost.symbol or self._review.in_head(lost.symbol)):
            return
        is_doubtful |= lost.key.space in NAME_SPACES and lost.place.path in self._routes.unmounted
        fate = f"renamed to {code(successor.key.name)}" if successor else "removed"
        cause = f"The {space.noun} {code(lost.key.name)} was {fate}"
        evidence = [Evidence(lost.place.path, lost.place.line, "it was declared here", self._review.base.id)]
        if successor:
            evidence.append(Evidence(successor.place.path, successor.place.line, "it is here now"))
        for link in uses:
            fix = self._fix(space, link, lost.key, successor.key) if successor else None
            message = f"{cause}, but {space.use}."
            raises = link.is_certain and _fails(space, link) and not is_doubtful
            severity = _severity(space) if raises else Severity.WARNING
            yield Claim(link.place, lost.key.name, message, evidence, cause, severity, fix=fix)

    def claims_of_new_uses(self, path: str) -> Iterator[Claim]:
        for link in self._head.links_in(path):
            key = link.target
            if not isinstance(key, Key) or not is_new(self._review, link) or not self._head.is_closed(key.space):
                continue
            space = self._head.space(key.space)[0]
            if not space or not _fails(space, link) or any(each.key == key for each in self._before):
                continue
            # Where a template names a route, only how it fails is in doubt.
            is_meant = link.is_certain or (key.space in NAME_SPACES and not language_name(path))
            if not is_meant or self._head.declarations(key) or self._head.may_exist(key):
                continue
            if key.space not in NAME_SPACES or not self._routes.head.may_name(key):
                cause = f"There is no {space.noun} {code(key.name)}"
                message = f"{cause}, but {space.use.replace('still ', '')}."
                # An extension of Flask may add an endpoint outside the project's blueprints, with no sign of it.
                may_be_added = key.space == ENDPOINTS.name and not namespace_of(key)
                severity = _severity(space) if link.is_certain and not may_be_added else Severity.WARNING
                yield Claim(link.place, key.name, message, (), cause, severity)

    def _may_be_computed(self, lost: Declaration, among: Container[Key]) -> bool:
        """Whether one of these keys is a pattern that fits."""
        return any(
            each.key in among and fnmatchcase(lost.key.name, each.key.name)
            for each in self._after
            if each.is_pattern and each.key.space == lost.key.space
        )

    def _successor(self, lost: Declaration) -> Declaration | None:
        """The one new key that leads to the same symbol or, where there is none, stands in the same place."""
        review = self._review
        fresh = [
            each for each in self._after if each.key in self._gained and each.key.space == lost.key.space
            if not each.is_pattern
        ]  # fmt: skip
        line = review.line_in_head(lost.place.path, lost.place.line)
        path = review.new_path(lost.place.path)
        if lost.symbol:
            # A view that is wrapped by assignment, as in `cart = login_required(cart)`, is two symbols at one address.
            now = review.in_head(lost.symbol)
            fresh = [each for each in fresh if now and each.symbol and each.symbol.address == now.address]
        if not lost.symbol or len({each.key for each in fresh}) > 1:
            fresh = [each for each in fresh if (each.place.path, each.place.line) == (path, line)]
        return fresh[0] if len({each.key for each in fresh}) == 1 else None

    def _renamed_setting(self, lost: Declaration, successor: Declaration | None) -> Declaration | None:
        """A new setting in the place of an old one is the same only if it has the same value."""
        if successor and successor.symbol:
            return successor
        review, place = self._review, lost.place
        here = review.new_path(place.path), review.line_in_head(place.path, place.line)
        old = review.base.lines(place.path)[place.line - 1]
        for each in self._after:
            if each.key in self._gained and each.key.space == lost.key.space and each.place.path == here[0]:
                new = review.head.lines(each.place.path)[each.place.line - 1]
                if each.place.line == here[1] and _is_respelt(old, new, lost.key.name, each.key.name):
                    return each
        return None

    def _fix(self, space: Space, link: Link, old: Key, new: Key) -> Fix | None:
        """Certain only where the use spells the whole name, once."""
        place = link.place
        text = "\n".join(self._review.head.lines(place.path)[place.line - 1 : place.end_line])
        if space is ENDPOINTS and old.name not in text and namespace_of(old) == namespace_of(new):
            # Within its blueprint, an endpoint may be written as `.cart`.
            old, new = (Key(key.space, f".{key.name.rpartition('.')[2]}") for key in (old, new))
        spelling = rf"""(["'`]){re.escape(old.name)}\1"""
        if space.holds_values and not re.search(spelling, text):
            # As an attribute, or else as the keyword of an override.
            before = r"(?<=\.)" if f".{old.name}" in text else r"\b"
            spelling = rf"{before}(){re.escape(old.name)}\b"
        mended, count = re.subn(spelling, lambda found: found[1] + new.name + found[1], text)
        return Fix(mended) if count == 1 and not set(new.name) & set("\"'`\\\n") else None


def _declared(knowledge: Knowledge, paths: list[str | None]) -> list[Declaration]:
    """Addresses are left out: they are matched, not compared."""
    found = [each for path in dict.fromkeys(paths) if path for each in knowledge.declared_in(path)]
    return [each for each in found if each.key.space != ADDRESSES.name]


def _is_respelt(old_line: str, new_line: str, old: str, new: str) -> bool:
    """The line of a nested key, such as `cart.pay`, spells only its last part."""
    (old_group, _, old_last), (new_group, _, new_last) = old.rpartition("."), new.rpartition(".")
    if old_line.partition("=")[2].strip() in ("true", "false") or old_line.rstrip().endswith("="):
        # Such a value, as a sample `.env` has, does not tell one name from another.
        shared = set(old.split("_")) & set(new.split("_"))
        if 2 * len(shared) < len(old.split("_")):
            return False
    return old_group == new_group and new_line in (old_line.replace(old_last, new_last, n) for n in (1, -1))


def _fails(space: Space, link: Link) -> bool:
    """A likely link is in doubt, or fails in silence as `{% url "cart" as link %}` does. It gets a warning."""
    return link.certainty <= Certainty.LIKELY and not expects(link.file, link.expr, space.errors)


def _severity(space: Space) -> Severity:
    return Severity.CRITICAL if space.raises else Severity.WARNING
