"""Walks the graph of migrations outwards from those that changed.

Every head that a change can add descends from a parent of a migration that it touched. With `0007_a` new,

    0005 <- 0006 <- 0007_a
                 <- 0007_b

the search for the word `0006` finds both of its children, and nothing before it is read.
"""

from collections.abc import Iterable, Iterator
from posixpath import basename

from moss_review.change.review import Review
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.support.history import Migration, Parent
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.prose import code, listed
from moss_review.model.report import Evidence
from moss_review.resolve.codebase import Codebase


class Lineage:
    """The migrations of one snapshot, read on demand."""

    def __init__(self, side: Codebase) -> None:
        self._code, self._knowledge = side, side.derived(Knowledge)

    def at(self, paths: Iterable[str]) -> list[Migration]:
        files = self._code.load(path for path in paths if path.endswith(".py"))
        return [each for file in files if (each := self._knowledge.migration(file))]

    def naming(self, name: str, history: str = "") -> list[Migration]:
        return self.at(path for path in self._code.containing(name) if path.startswith(history))

    def named(self, history: str, name: str) -> Migration | None:
        """A squashed migration stands for those that it replaces, whether or not they are still there."""
        squashed = [each for each in self.naming(name, history) if name in each.replaces and each.history == history]
        if squashed:
            return squashed[-1]
        return next(
            (each for each in self.at(self._knowledge.migration_paths(history, name)) if each.name == name), None
        )

    def parent(self, parent: Parent) -> Migration | None:
        return next(filter(None, (self.named(history, parent.name) for history in parent.histories)), None)

    def children(self, migration: Migration) -> list[Migration]:
        names = (migration.name, *migration.replaces)
        candidates = [each for name in names for each in self.naming(name, migration.history)]
        following = [
            each
            for each in candidates
            if any(p.name in names and migration.history in p.histories for p in each.parents)
        ]
        found = [self.named(each.history, each.name) or each for each in following]
        return [each for each in dict.fromkeys(found) if each != migration]

    def heads(self, history: str, names: Iterable[str]) -> list[Migration]:
        """Those at or after these names."""
        reached = list(dict.fromkeys(filter(None, (self.named(history, name) for name in names))))
        heads = []
        for migration in reached:
            children = self.children(migration)
            reached += [each for each in children if each not in reached]
            heads += [] if children else [migration]
        return [] if any(each.may_be_a_head for each in reached) else heads


def conflicts(review: Review) -> Iterator[Claim]:
    base, head = Lineage(review.base), Lineage(review.head)
    before = base.at(file.old_path for file in review.files if file.old_path)
    after = head.at(file.new_path for file in review.files if file.new_path)
    if _edges(before) == _edges(after):
        return
    orphans = list(_orphans(review, base, head, before, after))
    yield from orphans
    if not orphans:
        for history in dict.fromkeys(each.history for each in (*after, *before)):
            yield from _heads(
                review, base, head, history, [each for each in (*after, *before) if each.history == history]
            )


def _edges(migrations: list[Migration]) -> set[tuple[object, ...]]:
    return {(each.history, each.name, each.replaces, *(parent.name for parent in each.parents)) for each in migrations}


def _orphans(
    review: Review, base: Lineage, head: Lineage, before: list[Migration], after: list[Migration]
) -> Iterator[Claim]:
    kept = {(each.history, each.name) for each in after}
    gone = {each.name: each for each in before if (each.history, each.name) not in kept}
    suspects = [*after, *(each for name in gone for each in head.naming(name))]
    for migration in dict.fromkeys(suspects):
        for parent in migration.parents:
            if not parent.histories or head.parent(parent) or _may_be_unseen(review, parent):
                continue
            former = base.parent(parent)
            if former and former.name in gone:
                cause = f"The migration {code(parent.name)} was removed or renamed"
                evidence = [Evidence(former.place.path, former.place.line, "it was here", review.base.id)]
            elif parent.line in review.added_lines(migration.place.path):
                cause, evidence = f"There is no migration {code(parent.name)}", []
            else:
                continue
            place = Place(migration.place.path, parent.line, parent.line)
            yield Claim(
                place, parent.name, f"{cause}, but this one follows it, so no migration can run.", evidence, cause
            )


def _may_be_unseen(review: Review, parent: Parent) -> bool:
    """The build may supply it, or it is there and could not be read."""
    paths = [f"{history}/{parent.name}.py" for history in parent.histories]
    return any(path in review.head.paths or review.head.may_appear(path) for path in paths)


def _heads(review: Review, base: Lineage, head: Lineage, history: str, changed: list[Migration]) -> Iterator[Claim]:
    seeds = [
        name for each in changed for name in (each.name, *(p.name for p in each.parents if history in p.histories))
    ]
    if any(not any(history in parent.histories for parent in each.parents) for each in changed):
        # A second root shares no parent with the rest. Any of the others leads to their head.
        edited = {each.place.path for each in changed}
        others = sorted(
            path for path in review.head.source_paths if path.startswith(f"{history}/") and path not in edited
        )
        seeds += [each.name for each in head.at(others[-3:])]
    heads = head.heads(history, seeds)
    if len(heads) < 2 or len(heads) <= len(base.heads(history, seeds)):
        return
    edited_heads = [each for each in heads if each in changed]
    own = (edited_heads or heads)[-1]
    rivals = [each for each in heads if each != own]
    names = listed(code(basename(each.place.path).removesuffix(".py")) for each in rivals)
    message = f"{code(own.name)} and {names} are each the last of their migrations, so none of them can run."
    evidence = [Evidence(each.place.path, each.place.line, "the other head") for each in rivals]
    yield Claim(own.place, own.name, message, evidence, remedy=own.remedy)
