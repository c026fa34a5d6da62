"""Variables that a view no longer passes, and that its template still reads."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.checks.callers._templates.places import place_of, renaming
from moss_review.frameworks.templates.reading.contexts import Context, ContextEntry, ContextReader
from moss_review.frameworks.templates.reading.folders import Folders, python_files_with
from moss_review.frameworks.templates.reading.outlines import Outlines
from moss_review.frameworks.templates.reading.processors import is_given_to_all
from moss_review.frameworks.templates.reading.renderings import Rendering, Renderings
from moss_review.frameworks.templates.reading.variables import Variables
from moss_review.frameworks.templates.reading.views import view_variables
from moss_review.languages.documents.template.outline import Dialect, Read
from moss_review.model.claims import Claim
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

MOST_FILES = 20


def claims(review: Review) -> Iterator[Claim]:
    for owner, name in _suspects(review):
        now = review.in_head(owner)
        before, after = _passed(review.base, owner, name), _passed(review.head, now, name) if now else None
        if now and before and after and not after.is_open:
            for variable in sorted(before.entries.keys() - after.entries.keys()):
                yield from _claims_of_loss(review, now, name, variable, before, after)


def _suspects(review: Review) -> list[tuple[Symbol, str]]:
    """The renderers in base that lost lines, or that may take their context from a function which lost a key."""
    renderings, found = review.base.derived(Renderings), list[Rendering]()
    for _, source, _ in review.sources:
        if source and source.language == "python" and not review.base.is_test(source.path):
            removed = review.removed_lines(source.path)
            found += (
                [each for each in renderings.of(source) if not removed.isdisjoint(each.owner.lines)] if removed else []
            )
    for change in review.changes:
        old, new = change.old, change.new
        if old and new and change.body_changed and old.file.language == "python" and _lost_a_key(review, old, new):
            word = old.parent.name if old.is_member and old.parent else old.name
            found += [
                each for file in python_files_with(review.base, word)[:MOST_FILES] for each in renderings.of(file)
            ]
    return list(dict.fromkeys((each.owner, each.name) for each in found))


def _lost_a_key(review: Review, old: Symbol, new: Symbol) -> bool:
    if not old.is_callable or review.removed_lines(old.path).isdisjoint(old.lines):
        return False
    before, after = ContextReader(review.base), ContextReader(review.head)
    before.add_returned(old)
    if before.context.entries:
        after.add_returned(new)
    return bool(before.context.entries.keys() - after.context.entries.keys())


def _passed(side: Codebase, owner: Symbol, name: str) -> Context | None:
    """All that a function or class gives to a template, on any of its paths."""
    renderings, whole = side.derived(Renderings), Context()
    own = [each for each in renderings.of(owner.file) if each.owner is owner and each.name == name]
    for rendering in own:
        context = renderings.context_of(rendering)
        whole.is_open |= context.is_open
        implied = view_variables(side, rendering.view) if rendering.view else {}
        whole.entries = {each: list[ContextEntry]() for each in implied} | whole.entries | context.entries
    return whole if own else None


def _reads(
    head: Codebase, path: str, name: str, replaced: frozenset[str], seen: set[str]
) -> Iterator[tuple[str, Read]]:
    """The reads of a variable in a template and in those that share its context, but not in replaced blocks."""
    outlines = head.derived(Outlines)
    outline = outlines.of(path)
    if path in seen or name in outline.assigned or name in outline.macros:
        return
    seen.add(path)
    for read in outline.reads:
        if read.is_free and read.names[0] == name and replaced.isdisjoint(read.blocks):
            yield path, read
    for inclusion in outline.inclusions:
        if inclusion.is_isolated or name in inclusion.given or not replaced.isdisjoint(inclusion.blocks):
            continue
        blocks = replaced | outline.blocks if inclusion.tag == "extends" else frozenset()
        for inner in outlines.paths_in(path, inclusion)[:1]:
            for where, read in _reads(head, inner, name, blocks, seen):
                yield where, replace(read, is_conditional=read.is_conditional or inclusion.is_conditional)


def _claims_of_loss(
    review: Review, view: Symbol, template: str, name: str, before: Context, after: Context
) -> Iterator[Claim]:
    head = review.head
    paths = head.derived(Folders).paths_of(template)[:1]
    seen: set[str] = set()
    reads = [each for path in paths for each in _reads(head, path, name, frozenset(), seen)]
    if not reads or is_given_to_all(head, name) or _is_set_by_a_parent(head, name, seen):
        return
    successor = _successor(name, before, after)
    cause = f"{code(view.name)} no longer passes {code(name)}"
    if successor:
        cause = f"{code(view.name)} now passes {code(name)} as {code(successor)}"
    uses = Counter((path, read.line) for path, read in reads)
    for path, read in reads:
        is_shared = path not in paths or _is_passed_by_others(head, path, name)
        # A template that serves several views tests for what only some of them pass.
        if read.is_conditional and is_shared and not (successor and path in paths):
            continue
        is_jinja = head.derived(Outlines).of(path).dialect is Dialect.JINJA
        raises = is_jinja and len(read.names) > 1 and not read.is_conditional
        message = (
            f"{cause}, but this template still reads {code(name)}{'' if raises else ' and silently gets nothing'}."
        )
        place, fix = place_of(review, path, read.line, name), None
        if successor and not is_shared:
            fix = renaming(review, place, name, successor, uses=uses[path, read.line], after=r"(?<![.\"'/])")
        evidence = [Evidence(view.path, view.line, "it renders the template")]
        yield Claim(place, name, message, evidence, cause, Severity.CRITICAL if raises else Severity.WARNING, fix=fix)


def _successor(name: str, before: Context, after: Context) -> str | None:
    """The one new variable, if it takes the place of the one that was lost."""
    lost, gained = before.entries.keys() - after.entries.keys(), after.entries.keys() - before.entries.keys()
    if len(lost) != 1 or len(gained) != 1:
        return None
    other = gained.pop()
    values = [
        [each.value.file.name_of(each.value.expr) for each in side]
        for side in (before.entries[name], after.entries[other])
    ]
    return other if values[0] == values[1] or values == [[name], [other]] else None


def _is_passed_by_others(head: Codebase, path: str, name: str) -> bool:
    renderings = head.derived(Variables).renderings_of(path)
    return renderings is None or any(name in context.entries or context.is_open for _, context in renderings)


def _is_set_by_a_parent(head: Codebase, name: str, paths: set[str]) -> bool:
    outlines = head.derived(Outlines)
    parents = [
        parent
        for path in paths
        for inclusion in outlines.of(path).inclusions
        if inclusion.tag == "extends"
        for parent in outlines.paths_in(path, inclusion)
    ]
    # Its blocks may stand inside a `with` or a loop there.
    reads = [read for parent in parents for read in outlines.of(parent).reads]
    is_bound = any(read.names[0] == name and not read.is_free for read in reads)
    return is_bound or any(name in outlines.of(parent).assigned for parent in parents)
