"""Finds the names that a Vue component asks of itself and does not have."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from moss_review.change.review import Review
from moss_review.checks.faults._javascript.scripts import (
    base_version,
    changed_scripts,
    from_framework,
    is_judged,
    scripts_holding,
)
from moss_review.languages.javascript.modules import module_words
from moss_review.languages.vue.interface import VueInterfaces
from moss_review.model.claims import Claim
from moss_review.model.facts import MODULE, Import, Member, Receiver, Role
from moss_review.model.links import Place
from moss_review.model.prose import code as quoted
from moss_review.model.report import Confidence, Severity
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase

OPTION = re.compile(r"\b(methods|computed|props|data)\s*[:(]")
"""A file without one is no mixin, and need not be parsed."""
FEWEST_HABITUAL_USERS = 3
"""If so many components of base use a name that none of them declares, a library's plug-in supplies it."""


def missing_members(review: Review) -> Iterator[Claim]:
    changed = changed_scripts(review)
    for file in dict.fromkeys([*changed, *_users_of_reduced_mixins(review)]):
        if file.language != "vue" or not is_judged(review.head, file.path):
            continue
        missing, old = undeclared_members(review.head, file), base_version(review, file)
        if not missing or (old and old.facts.damaged):
            continue
        before = undeclared_members(review.base, old) if old else {}
        for name, found in missing.items():
            if name in before:
                continue
            bindings = old.module.definition.bindings.get(name, []) if old else []
            was_imported = old is not None and any(isinstance(old[each.value], Import) for each in bindings)
            was_member = old is not None and name in review.base.derived(VueInterfaces).of(old).members
            was_own = was_member or (bool(bindings) and not was_imported)
            if _may_be_auto_imported(review.head, file, name, found, was_own):
                continue
            is_written = any(review.edits(file.path, use) for use in found)
            if was_member or bindings or (is_written and not _is_habitual(review.base, name)):
                yield _claim(review, file, name, found, was_member or bool(bindings))


def _may_be_auto_imported(code: Codebase, file: SourceFile, name: str, found: list[Member], was_own: bool) -> bool:
    """Nuxt and its like import what a template names. What comes from a library that way is a function."""
    if not from_framework(code, file, name):
        return False
    if any(name in (other.facts.exports or ()) for other in scripts_holding(code, [name])):
        return True
    return not was_own and (name[0].isupper() or any(use.role is Role.CALLED for use in found))


def _users_of_reduced_mixins(review: Review) -> list[SourceFile]:
    if not any(path.endswith(".vue") for path in review.head.source_paths):
        return []
    words = []
    for _, old, new in review.sources:
        if old and new and "default" in (old.facts.exports or ()) and OPTION.search(review.base.text(old.path)):
            before = review.base.derived(VueInterfaces).of(old).members
            if before and before - review.head.derived(VueInterfaces).of(new).members:
                words += module_words(new.path)
    return scripts_holding(review.head, words)


def _own_members(file: SourceFile) -> dict[str, list[Member]]:
    by_name: dict[str, list[Member]] = {}
    for _, member in file.each(Member, file.module.expressions):
        owner = file[member.owner]
        # Names like these are Vue's own, or a plug-in's.
        if isinstance(owner, Receiver) and owner.method == MODULE and not member.name.startswith(("$", "_")):
            by_name.setdefault(member.name, []).append(member)
    return by_name


def undeclared_members(code: Codebase, file: SourceFile) -> dict[str, list[Member]]:
    interfaces = code.derived(VueInterfaces)
    interface = interfaces.of(file)
    if interface.is_open:
        return {}
    return {
        name: found
        for name, found in _own_members(file).items()
        if name not in interface.members
        and not any(use.role in (Role.WRITTEN, Role.PROBED) for use in found)
        and not interfaces.may_be_global(file, name)
    }


def _is_habitual(base: Codebase, name: str) -> bool:
    users = [file for file in scripts_holding(base, [name]) if file.language == "vue" and name in _own_members(file)]
    return sum(name in undeclared_members(base, file) for file in users) >= FEWEST_HABITUAL_USERS


def _claim(review: Review, file: SourceFile, name: str, found: list[Member], was_there: bool) -> Claim:
    use = min(found, key=lambda each: (each.role is not Role.CALLED, not review.edits(file.path, each), each.line))
    throws = use.role in (Role.CALLED, Role.OWNER)
    lack = f"no longer has {quoted(name)}" if was_there else f"has no prop, data or method {quoted(name)}"
    near = get_close_matches(name, sorted(review.head.derived(VueInterfaces).of(file).members), 1, 0.7)
    return Claim(
        Place.at(file, use),
        name,
        f"This component {lack}, so {'this throws a `TypeError`' if throws else 'it is `undefined` here'}.",
        severity=Severity.CRITICAL if throws else Severity.WARNING,
        remedy=f"Did you mean {quoted(near[0])}?" if near else "",
        confidence=Confidence.CERTAIN if was_there and use.role is Role.CALLED else Confidence.LIKELY,
        fault=f"undefined:{name}",
    )
