"""Attributes that a template reads from an object which lacks them."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from moss_review.change.review import Review
from moss_review.checks.callers._templates.places import changed_templates, place_of, renaming
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.support.classes import attribute as attribute_of
from moss_review.frameworks.support.classes import call_of, library_bases, own_ancestors
from moss_review.frameworks.support.names import Names, text_of
from moss_review.frameworks.templates.reading.attributes import TemplateAttribute, attributes_in, member_of
from moss_review.frameworks.templates.reading.folders import entries_named, python_files_with
from moss_review.frameworks.templates.reading.outlines import Outlines
from moss_review.frameworks.templates.reading.supplied import LIBRARY_ATTRIBUTES
from moss_review.frameworks.templates.reading.variables import Variables
from moss_review.languages.documents.template.outline import Dialect
from moss_review.model.claims import Claim
from moss_review.model.facts import OPAQUE, Call, Kind, Member, Name, Receiver, Role, Text
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

NAMING_KEYWORDS = ("related_name", "backref", "to_attr")
NAMING_CALLS = ("label", "backref", "add_to_class", "contribute_to_class", "setattr")
PLAIN_FORMS = Names("django.forms(.forms)?.Form", "flask_wtf(.form)?.FlaskForm", "wtforms(.form)?.Form")
KEYWORD_CALLS = ("annotate", "aggregate", "values", "dict", "SimpleNamespace")


class LostMember(Struct, frozen=True):
    old: Symbol
    owner: Symbol
    """The class or module in head that had it."""
    successor: Symbol | None


def claims(review: Review) -> Iterator[Claim]:
    lost: dict[str, list[LostMember]] = {}
    for each in _lost_members(review):
        lost.setdefault(each.old.name, []).append(each)
    for name, members in lost.items():
        for path in review.head.derived(Outlines).holding(name):
            judged = [(each, _judge(review, each, members)) for each in attributes_in(review.head, path, name)]
            broken = [(attribute, *verdict) for attribute, verdict in judged if verdict]
            uses = Counter(attribute.read.line for attribute, _, _ in broken)
            for attribute, member, is_sure in broken:
                yield claim_of_loss(review, attribute, member, uses[attribute.read.line], is_sure=is_sure)
    for name in sorted(_accessors_at_risk(review) - lost.keys()):
        for path in review.head.derived(Outlines).holding(name):
            yield from _lost_accessors(review, path, name)
    for path in changed_templates(review):
        yield from _mistakes(review, path, set(lost))


def _lost_members(review: Review) -> Iterator[LostMember]:
    for change in review.changes:
        old = change.old
        if not old or old.file.language != "python" or review.base.is_test(old.path):
            continue
        if change.kind in ("removed", "moved") and old.parent and old.parent.kind is Kind.CLASS:
            owner, members = old.parent, [old]
        elif old.kind is Kind.CLASS and change.signature_changed:
            owner = old
            members = [each for base in review.base.inheritance.own_ancestors(old)[1:] for each in base.children]
        else:
            continue
        cls = review.in_head(owner)
        for member in members:
            is_shown = cls and not member.name.startswith("_") and review.head.derived(Outlines).holding(member.name)
            if cls and is_shown and _has_lost(review, cls, member):
                now = review.in_head(member)
                is_renamed = now and now.name != member.name and now in member_of(review.head, cls, now.name).symbols
                yield LostMember(member, cls, now if is_renamed else None)


def _has_lost(review: Review, cls: Symbol, old: Symbol) -> bool:
    head, name = review.head, old.name
    if _may_have(head, cls, name):
        return False
    if not member_of(head, cls, name).absent and _may_come_from_a_base(head, cls, old):
        return False
    for _, _, new in review.sources:
        if new and _is_product(head, new) and review.added_lines(new.path) & _supplying_lines(new, name):
            return False
    return True


def _may_come_from_a_base(head: Codebase, cls: Symbol, old: Symbol) -> bool:
    """A base that we cannot read may have had it all along, or may make it from a list of names, as a form does."""
    spelt = {text.value for base in own_ancestors(head, cls) for _, text in base.file.each(Text, base.expressions)}
    meta = attribute_of(head, cls, "Meta")
    if old.name in spelt or "__all__" in spelt or (meta and "exclude" in meta.definition.bindings):
        return True
    if old.kind is Kind.FIELD and all(base in PLAIN_FORMS for base in library_bases(head, cls)):
        return False
    calls_super = any(each.inherited for _, each in old.file.each(Receiver, old.expressions))
    return calls_super or old.name in LIBRARY_ATTRIBUTES


def _may_have(head: Codebase, cls: Symbol, name: str) -> bool:
    """Both engines try an index too."""
    is_defined = any(member_of(head, cls, each).symbols for each in (name, "__getattr__", "__getitem__"))
    return is_defined or head.derived(Knowledge).field_named(cls, name) is not None


def _is_product(head: Codebase, file: SourceFile) -> bool:
    return file.language == "python" and not head.is_test(file.path) and not is_kind(file.path, PathKind.MIGRATION)


def _supplying_lines(file: SourceFile, name: str) -> set[int]:
    """The lines that give some object an attribute from outside its class, as `annotate(total=...)` does."""
    lines = set()
    for _, each in file.references_to(name):
        if isinstance(each, Member) and each.role is Role.WRITTEN and file.name_of(each.owner) != "self":
            lines.add(each.line)
    for index in file.spelling(name):
        found = file[index]
        if isinstance(found, Call) and name in found.keywords and file.name_of(found.target) in KEYWORD_CALLS:
            lines.update(found.lines)
        elif isinstance(found, Text) and found.value == name and found.role is Role.ARGUMENT:
            call = file[found.context]
            if isinstance(call, Call) and _takes_a_name(file, call, name):
                lines.add(found.line)
    return lines


def _takes_a_name(file: SourceFile, call: Call, name: str) -> bool:
    given = [call.keywords[keyword] for keyword in NAMING_KEYWORDS if keyword in call.keywords]
    return file.name_of(call.target) in NAMING_CALLS or any(text_of(file, each) == name for each in given)


def _is_supplied(head: Codebase, name: str) -> bool:
    return any(_supplying_lines(file, name) for file in python_files_with(head, name) if _is_product(head, file))


def is_nobodys(head: Codebase, name: str) -> bool:
    """Whether no class or mapping has it, and it is too particular to be a library's by chance."""
    if "_" not in name or name in LIBRARY_ATTRIBUTES or _is_supplied(head, name):
        return False
    for file in python_files_with(head, name):
        is_member = any(each.name == name and each.is_member for each in file.symbols)
        is_key = any(entries_named(file, name)) or any(
            isinstance(before := file[index - 1], Member | Name) and before.role is Role.INDEXED
            for index in file.facts.mentions.get(name, ())
        )
        if _is_product(head, file) and (is_member or is_key):
            return False
    return True


def _judge(review: Review, attribute: TemplateAttribute, lost: list[LostMember]) -> tuple[LostMember, bool] | None:
    """The member that an attribute stood for, and whether it can have stood for nothing else."""
    head, name = review.head, attribute.name
    classes, is_complete = attribute.owners(head)
    if any(_may_have(head, cls, name) for cls in classes) or _is_set_by_its_view(head, attribute):
        return None
    for member in lost:
        heirs = [cls for cls in classes if member.owner in head.inheritance.own_ancestors(cls)]
        if heirs:
            return None if _is_in_a_subclass(head, heirs, name) else (member, True)
    if is_complete:
        return None
    for member in lost:
        if attribute.is_named_after(member.owner) and not _is_in_a_subclass(head, [member.owner], name):
            return member, is_nobodys(head, name)
    return (lost[0], False) if is_nobodys(head, name) else None


def _is_in_a_subclass(head: Codebase, classes: list[Symbol], name: str) -> bool:
    return any(_may_have(head, heir, name) for cls in classes for heir in head.inheritance.subclasses(cls))


def _is_set_by_its_view(head: Codebase, attribute: TemplateAttribute) -> bool:
    owners = [each.owner for each, _ in head.derived(Variables).renderings_of(attribute.path) or ()]
    return any(not _supplying_lines(owner.file, attribute.name).isdisjoint(owner.lines) for owner in owners)


def _raises(review: Review, attribute: TemplateAttribute) -> bool:
    """Jinja prints an undefined value as nothing, and fails if more is asked of it."""
    outline, read = review.head.derived(Outlines).of(attribute.path), attribute.read
    names = read.names[: attribute.position + 1]
    if outline.dialect is not Dialect.JINJA or names == read.names:
        return False
    is_tested = any(each.names == names and each.is_conditional for each in outline.reads)
    return not (read.is_conditional and is_tested)


def claim_of_loss(review: Review, attribute: TemplateAttribute, lost: LostMember, uses: int, *, is_sure: bool) -> Claim:
    old, now = lost.old, lost.successor
    place = place_of(review, attribute.path, attribute.read.line, old.name)
    subject = f"{lost.owner.name}.{old.name}" if lost.owner.kind is Kind.CLASS else old.name
    cause = f"{code(subject)} was {f'renamed to {code(now.name)}' if now else 'removed'}"
    evidence = [Evidence(old.path, old.line, "it was defined here", review.base.id)]
    if now:
        evidence.append(Evidence(now.path, now.line, "it is here now"))
    raises = _raises(review, attribute)
    message = f"{cause}, but this template still reads it{'' if raises else ' and silently gets nothing'}."
    severity = Severity.CRITICAL if raises and is_sure else Severity.WARNING
    fix = renaming(review, place, old.name, now.name, uses=uses, after=r"\.") if now else None
    return Claim(place, old.qualified, message, evidence, cause, severity, fix=fix)


def _accessors_at_risk(review: Review) -> set[str]:
    """The names that a changed field of a model may have brought besides its own, on either side of a relation."""
    names: set[str] = set()
    for change in review.changes:
        old = change.old
        call = call_of(old) if old and old.kind is Kind.FIELD and change.kind != "cosmetic" else None
        if old and old.parent and call and old.file.language == "python":
            given = [text_of(old.file, call.keywords.get(keyword, OPAQUE)) for keyword in NAMING_KEYWORDS]
            names.update(filter(None, given))
            names.update((f"{old.name}_id", f"get_{old.name}_display", f"{old.parent.name.lower()}_set"))
    return names


def _lost_accessors(review: Review, path: str, name: str) -> Iterator[Claim]:
    for attribute in attributes_in(review.head, path, name):
        classes, _ = attribute.owners(review.head)
        if not classes or not _all_lack(review.head, classes, name):
            continue
        before = review.in_base(classes[0])
        if before and not member_of(review.base, before, name).absent:
            yield _lack(review, attribute, classes[0], "no longer has", "still reads")


def _all_lack(head: Codebase, classes: list[Symbol], name: str) -> bool:
    if any(_may_have(head, cls, name) or not member_of(head, cls, name).absent for cls in classes):
        return False
    if any(_has_keys(head, cls) for cls in classes):
        return False
    return not _is_in_a_subclass(head, classes, name) and not _is_supplied(head, name)


def _has_keys(head: Codebase, cls: Symbol) -> bool:
    """Whether it inherits indexing from a library's class, such as `dict`, so that any name may be a key."""
    resolver = head.resolver(cls.file)
    bases = [base for base in resolver.ancestors(cls) if base and not isinstance(base, Symbol)]
    return any(resolver.language.library.external_base_has(base, "__getitem__") for base in bases)


def _lack(review: Review, attribute: TemplateAttribute, cls: Symbol, lacks: str, reads: str) -> Claim:
    cause = f"{code(cls.name)} {lacks} {code(attribute.name)}"
    place = place_of(review, attribute.path, attribute.read.line, attribute.name)
    evidence = [Evidence(cls.path, cls.line, "the class")]
    return Claim(place, attribute.name, f"{cause}, but this template {reads} it.", evidence, cause, Severity.WARNING)


def _mistakes(review: Review, path: str, lost: set[str]) -> Iterator[Claim]:
    head = review.head
    known = lost | {each.name for each in attributes_in(review.base, review.old_path(path) or "")}
    for attribute in attributes_in(head, path):
        name = attribute.name
        if name in known or not name.isidentifier():
            continue
        classes, is_complete = attribute.owners(head)
        if is_complete and _all_lack(head, classes, name):
            yield _lack(review, attribute, classes[0], "has no", "reads")
