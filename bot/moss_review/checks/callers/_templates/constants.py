"""Constants that a template reads from a module, as from an application's own settings: `{{ conf.PAGE_SIZE }}`."""

from collections import Counter
from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.callers._templates.attributes import LostMember, claim_of_loss, is_nobodys
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.templates.reading.attributes import TemplateAttribute, attributes_in
from moss_review.frameworks.templates.reading.folders import python_files_with
from moss_review.frameworks.templates.reading.outlines import Outlines
from moss_review.frameworks.templates.reading.variables import Variables
from moss_review.model.claims import Claim
from moss_review.model.facts import MODULE, Kind
from moss_review.model.links import Key
from moss_review.model.values import External, Module, is_vague
from moss_review.resolve.codebase import Codebase


def claims(review: Review) -> Iterator[Claim]:
    head = review.head
    for lost in _lost_constants(review):
        name = lost.old.name
        for path in head.derived(Outlines).holding(name):
            reads = [each for each in attributes_in(head, path, name) if not _is_a_lost_key(review, each, lost)]
            traced = [each for each in reads if _is_from_module(head, each, lost)]
            broken = [each for each in reads if each in traced or _can_be_nothing_else(head, each)]
            uses = Counter(each.read.line for each in broken)
            for each in broken:
                yield claim_of_loss(review, each, lost, uses[each.read.line], is_sure=each in traced)


def _lost_constants(review: Review) -> Iterator[LostMember]:
    for change in review.changes:
        old, now = change.old, change.new
        if not old or change.kind not in ("removed", "moved") or old.kind is not Kind.CONSTANT:
            continue
        if old.file.language != "python" or old.definition.parent != MODULE or review.base.is_test(old.path):
            continue
        file = review.head.source(review.new_path(old.path) or "")
        if file and not file.facts.damaged and old.name not in file.module.definition.bindings:
            is_renamed = now and now.file is file and now.definition.parent == MODULE
            yield LostMember(old, file.module, now if is_renamed else None)


def _is_a_lost_key(review: Review, attribute: TemplateAttribute, lost: LostMember) -> bool:
    """A framework's own settings are judged as keys."""
    keys = {each.key for each in review.base.derived(Knowledge).declared_in(lost.old.path)}
    targets = [
        link.target
        for link in review.head.derived(Knowledge).links_in(attribute.path)
        if link.place.line == attribute.read.line
    ]
    return any(isinstance(key, Key) and key.name == attribute.name and key in keys for key in targets)


def _is_from_module(head: Codebase, attribute: TemplateAttribute, lost: LostMember) -> bool:
    values = head.derived(Variables).values(attribute.path, attribute.read.origin_at(attribute.position))
    modules = tuple(each for each in values if isinstance(each, Module) and lost.owner.path in each.paths)
    return bool(modules) and head.resolver(lost.owner.file).member(modules, attribute.name).absent


def _can_be_nothing_else(head: Codebase, attribute: TemplateAttribute) -> bool:
    """Its owner is unknown, but nothing is left that has a name like `PAGE_SIZE`."""
    name = attribute.name
    values = head.derived(Variables).values(attribute.path, attribute.read.origin_at(attribute.position))
    if not name.isupper() or any(isinstance(each, External) for each in values) or not any(map(is_vague, values)):
        return False
    is_bound = any(name in file.module.definition.bindings for file in python_files_with(head, name))
    return not is_bound and is_nobodys(head, name)
