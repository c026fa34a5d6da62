"""Which routes a change added and removed. Only a changed router or mount makes it read the others."""

from collections import Counter
from collections.abc import Hashable
from functools import cached_property
from posixpath import splitext

from moss_review.change.review import Review
from moss_review.frameworks.routing.paths import HOLE, segments
from moss_review.frameworks.routing.table import Endpoint, Mount, Router, RouteTable
from moss_review.model.paths import PathKind, is_kind
from moss_review.resolve.codebase import Codebase


class RouteChange:
    def __init__(self, review: Review) -> None:
        self.review, self.base, self.head = review, review.base.derived(RouteTable), review.head.derived(RouteTable)
        self.old_paths: list[str] = []
        """The files of base whose routes may differ, and with `new_paths` those of head."""
        self.new_paths: list[str] = []
        moves_others = self._adds_mounts = False
        for file in review.files:
            if not self._is_whole(file.new_path):
                continue
            before, after = self.base.outline(file.old_path), self.head.outline(file.new_path)
            if before != after:
                self.old_paths += filter(None, [file.old_path])
                self.new_paths += filter(None, [file.new_path])
                moves_others |= any(isinstance(each, Router | Mount) for each in set(before) - set(after))
                self._adds_mounts |= any(isinstance(each, Mount) for each in set(after) - set(before))
        if moves_others:
            self.old_paths = [
                path for path in {*self.old_paths, *self.base.paths} if self._is_whole(review.new_path(path))
            ]
            self.old_paths.sort()
            self.new_paths = sorted({*self.new_paths, *self.head.paths})

    def _is_whole(self, path: str | None) -> bool:
        """What we could not parse may still hold a route."""
        head = self.review.head
        if not path or not self.head.parts(path):
            return True
        source = head.source(path)
        return not source.facts.damaged if source else path not in head.unread

    @cached_property
    def before(self) -> list[Endpoint]:
        return self.base.served_in(self.old_paths)

    @cached_property
    def after(self) -> list[Endpoint]:
        return self.head.served_in(path for path in self.new_paths if path not in self.unmounted)

    @cached_property
    def unmounted(self) -> set[str]:
        """The files whose routes are left as they were, while the change removed all that mounted them."""
        review, after = self.review, self.head.served_in(self.new_paths)
        changed = [file.new_path for file in review.files if file.new_path]
        anchored = {each.place.path for each in after if not each.path.startswith(HOLE)}
        loose = {each.place.path for each in self.before if not each.path.startswith(HOLE)} - anchored - set(changed)
        if not loose or self._adds_mounts:
            return set()
        # A new mount that we cannot follow, or new code that names the file, may be how it is mounted now.
        before = Counter(each.path for each in self.before if each.is_guess)
        if Counter(each.path for each in after if each.is_guess and each.place.path not in loose) - before:
            return set()
        written = " ".join(review.head.lines(path)[line - 1] for path in changed for line in review.added_lines(path))
        return {path for path in loose if not any(name in written for name in splitext(path)[0].split("/")[-2:])}

    @cached_property
    def lost(self) -> list[Endpoint]:
        kept = set(map(_identity, self.after))
        ours = [each for each in self.before if not each.is_guess and is_product(self.review.base, each.place.path)]
        return [each for each in ours if _identity(each) not in kept]

    @cached_property
    def gained(self) -> list[Endpoint]:
        surplus = Counter(map(_identity, self.after)) - Counter(map(_identity, self.before))
        return [each for each in self.after if _identity(each) in surplus]

    def successor(self, lost: Endpoint) -> Endpoint | None:
        """The one new route that has the same view or stands in the same place."""
        review = self.review
        fresh = [each for each in self.gained if not each.is_guess and each.is_page == lost.is_page]
        view = review.in_head(lost.view) if lost.view else None
        same = [each for each in fresh if view and each.view is view]
        if len({each.path for each in same}) != 1:
            place = review.new_path(lost.place.path), review.line_in_head(lost.place.path, lost.place.line)
            same = [each for each in same or fresh if (each.place.path, each.place.line) == place]
            same = [each for each in same if each.methods == lost.methods]
        if len({each.path for each in same}) > 1:
            # A path with optional parts is several.
            same = [each for each in same if len(segments(each.path)) == len(segments(lost.path))]
        return same[0] if len({each.path for each in same}) == 1 else None


def is_product(code: Codebase, path: str) -> bool:
    is_aside = is_kind(path, PathKind.EXAMPLE | PathKind.DOCS | PathKind.BENCHMARK | PathKind.NOT_OURS)
    return not is_aside and not code.is_test(path)


def _identity(endpoint: Endpoint) -> Hashable:
    return segments(endpoint.path), endpoint.methods, endpoint.is_guess
