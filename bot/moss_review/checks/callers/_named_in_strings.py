"""Strings that name code, such as mock targets and entry points, whose code is gone."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.checks.callers import _absence as absence
from moss_review.checks.callers._lost import Loss
from moss_review.checks.callers._miss import Miss
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.support.dotted import DOTTED_PATHS, PathSegment, follow, module_name, names_in
from moss_review.frameworks.support.keys import Space
from moss_review.languages.registry import language_name
from moss_review.model.claims import Claim
from moss_review.model.facts import MODULE, OPAQUE, Member, Role
from moss_review.model.links import Certainty, Key, Link, Place
from moss_review.model.prose import code
from moss_review.model.report import Confidence, Evidence, Fix
from moss_review.model.symbols import Symbol
from moss_review.model.values import External, Lookup, Module


def dangling_strings(review: Review, lost: dict[str, list[Loss]]) -> Iterator[Claim]:
    knowledge = review.head.derived(Knowledge)
    paths = {file.new_path for file in review.files if file.new_path}
    for name, losses in lost.items():
        paths.update(path for loss in losses for path in loss.paths)
        paths.update(path for path in review.head.containing(name) if not language_name(path))
    for path in sorted(paths):
        links = knowledge.links_in(path)
        for link in links:
            key = link.target
            if not isinstance(key, Key) or (lost.keys().isdisjoint(names_in(key.name)) and not is_new(review, link)):
                continue
            space, language = knowledge.space(key.space)
            if not space or not space.names_code or not (link.is_certain or _is_the_only_reading(link, links)):
                continue
            if claim := _judge(review, link, key, space, language, lost):
                yield claim


def _is_the_only_reading(link: Link, links: list[Link]) -> bool:
    """A string that only looks like a path is left to the plug-in that knows what it is, such as a task's name."""
    keys = [other for other in links if isinstance(other.target, Key) and other is not link]
    is_shared = bool(link.expr) and any(other.expr == link.expr for other in keys)
    return link.certainty is Certainty.LIKELY and not is_shared


def is_new(review: Review, link: Link) -> bool:
    """Whether the change wrote a link, and its file had none to the same target before."""
    place = link.place
    if review.added_lines(place.path).isdisjoint(range(place.line, place.end_line + 1)):
        return False
    old_path = review.old_path(place.path)
    return not old_path or all(old.target != link.target for old in review.base.derived(Knowledge).links_in(old_path))


def _judge(
    review: Review, link: Link, key: Key, space: Space, language: str, lost: dict[str, list[Loss]]
) -> Claim | None:
    path = link.place.path
    now = follow(review.head.resolver_named(language), path, key.name)
    if not now[-1].lookup.absent and lost.keys().isdisjoint(hop.name for hop in now):
        return None
    before = follow(review.base.resolver_named(language), review.old_path(path) or path, key.name)
    target = before[-1].lookup.symbols
    if not link.is_certain and not target:
        return None
    deleted = _deleted_module(review, language, before[0], now[0])
    miss = StringMiss(review, link, space, language, now[0] if deleted else now[-1], before[: len(now)])
    if absence.is_expected(review.head, link.file, link.expr, miss.reference):
        return None
    if deleted:
        claim: Claim | None = miss.module_claim(deleted)
    elif now[-1].lookup.absent:
        claim = miss.claim(lost.get(miss.name, []))
    else:
        return None
    if not claim:
        return None
    if not link.is_certain:
        claim = replace(claim, confidence=Confidence.LIKELY)
    if target and space is DOTTED_PATHS:
        return _about_target(review, claim, link, key, target[0])
    # An entry point is about the object at its end, wherever the way to it broke.
    return replace(claim, symbol=target[0].qualified) if target and ":" in key.name.replace("::", "") else claim


def _about_target(review: Review, claim: Claim, link: Link, key: Key, target: Symbol) -> Claim:
    """Says what became of the definition at the end of a path, and mends the path if that only moved."""
    now = review.in_head(target)
    path = _path_to(review, link, key, now) if now else None
    if now and path:
        cause = f"{code(key.name)} is now {code(path)}"
        evidence = [Evidence(now.path, now.line, "it is here now")]
    elif not now:
        cause = f"{code(target.qualified)} was removed"
        evidence = [Evidence(target.path, target.line, "removed here", review.base.id)]
    else:
        return claim
    place = link.place
    text = "\n".join(review.head.lines(place.path)[place.line - 1 : place.end_line])
    fix = Fix(text.replace(key.name, path)) if path and text.count(key.name) == 1 else None
    message = f"{cause}, but {DOTTED_PATHS.use}."
    if move := review.package_move(target.path):
        cause = move.cause
    return replace(claim, symbol=target.qualified, message=message, cause=cause, evidence=evidence, fix=fix)


def _path_to(review: Review, link: Link, key: Key, symbol: Symbol) -> str | None:
    """The old path with the new name if that leads to the symbol, as through a package, or else its own."""
    separator = ":" if ":" in key.name else "."
    modules = [key.name.rpartition(separator)[0], module_name(review.head.paths, symbol.path)]
    paths = [f"{module}{separator}{symbol.qualified}" for module in modules if module]
    resolver = review.head.resolver(symbol.file)
    return next((path for path in paths if symbol in follow(resolver, link.place.path, path)[-1].lookup.symbols), None)


def _deleted_module(review: Review, language: str, before: PathSegment, now: PathSegment) -> str | None:
    """Once a top-level module is gone, its name looks like a library's."""
    if now.owners or not all(isinstance(value, External) for value in now.lookup.values):
        return None
    paths = [path for value in before.lookup.values if isinstance(value, Module) for path in value.paths]
    if len(before.lookup.values) != 1 or not paths or paths[0] in review.head.paths:
        return None
    is_library = review.head.resolver_named(language).language.modules.is_dependency(review.head, now.name)
    return None if is_library else paths[0]


class StringMiss(Miss):
    """One name of such a string is judged as if the code had read it as an attribute."""

    def __init__(
        self, review: Review, link: Link, space: Space, language: str, hop: PathSegment, before: list[PathSegment]
    ) -> None:
        place = link.place
        reference = Member(MODULE, place.line, place.end_line, Role.READ, 0, "", hop.name, OPAQUE)
        super().__init__(review, link.file, link.expr, reference)
        self.resolver = review.head.resolver_named(language)
        self.owners = [owner for owner in hop.owners if isinstance(owner, absence.Owner)]
        self._link, self._space, self._before = link, space, before

    def _former_lookups(self) -> list[Lookup]:
        found = [hop.lookup for hop in self._before[-1:] if hop.name == self.name]
        return [] if is_new(self.review, self._link) and all(lookup.absent for lookup in found) else found

    def _spelling(self) -> str:
        # The same word may name the entry or a variable on that line.
        return rf"""(?<=[.:"']){re.escape(self.name)}\b"""

    def _use(self, *, still: bool) -> str:
        return self._space.use if still else self._space.use.replace("still ", "")

    def _place(self) -> Place:
        return self._link.place
