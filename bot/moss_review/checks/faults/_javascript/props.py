"""Compares the tags of Vue and Svelte components with the props that those declare."""

from collections.abc import Iterator
from difflib import get_close_matches
from posixpath import basename

from moss_review.change.review import Review
from moss_review.checks.faults._javascript.scripts import changed_scripts, new_faults
from moss_review.checks.faults._javascript.tags import COMPONENTS, possible_users, tags_in
from moss_review.languages.svelte.interface import svelte_interface
from moss_review.languages.typescript.interface import Interface
from moss_review.languages.vue.interface import VueInterfaces
from moss_review.model.claims import Claim
from moss_review.model.facts import Call
from moss_review.model.links import Place
from moss_review.model.prose import code as quoted
from moss_review.model.report import Confidence, Evidence, Severity
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase

FOR_ANY_TAG = frozenset("class style key ref id slot is".split())


def wrong_props(review: Review) -> Iterator[Claim]:
    head = review.head
    reshaped = [
        new
        for _, old, new in review.sources
        if old and new and new.path.endswith(COMPONENTS) and old.language == new.language
        if _shape(interface_of(review.base, old)) != _shape(interface_of(head, new))
    ]
    users = possible_users(head, [file.path for file in reshaped])
    files = [file for file in (*changed_scripts(review), *users) if file.path.endswith(COMPONENTS)]

    def find(code: Codebase, file: SourceFile) -> Iterator[Claim]:
        for tag, component in tags_in(code, file):
            old = review.base.source(review.old_path(component.path) or "") if component in reshaped else None
            if code is not head or old or review.edits(file.path, tag) or review.removed_lines(file.path):
                yield from _misfits(code, file, tag, component, interface_of(review.base, old) if old else None)

    yield from new_faults(review, files, find)


def interface_of(code: Codebase, file: SourceFile) -> Interface:
    if file.language == "vue":
        return code.derived(VueInterfaces).of(file)
    return svelte_interface(file, code.syntax_reader(file).root)


def _shape(interface: Interface) -> dict[str, bool]:
    return {name: prop.is_required for name, prop in interface.props.items()}


def _misfits(
    code: Codebase, file: SourceFile, tag: Call, component: SourceFile, before: Interface | None
) -> Iterator[Claim]:
    interface, name = interface_of(code, component), basename(component.path)
    passed = set(tag.keywords)
    if "modelValue" in passed:
        # What `v-model` sets in Vue 2.
        passed.add("value")
    left_out = [prop for prop in interface.props if prop not in passed]

    def claim(prop: str, message: str, about: str, remedy: str = "", is_likely: bool = True) -> Claim:
        line = interface.props[about].line if about in interface.props else 1
        return Claim(
            Place.at(file, tag),
            name,
            message,
            [Evidence(component.path, line, "its props are declared here")],
            severity=Severity.WARNING,
            remedy=remedy,
            confidence=Confidence.LIKELY if is_likely else Confidence.POSSIBLE,
            fault=f"prop:{prop}",
        )

    surplus = [] if interface.takes_any_prop else [each for each in tag.keywords if each not in interface.props]
    for prop in (each for each in surplus if each not in FOR_ANY_TAG):
        if before and prop in before.props:
            heirs = get_close_matches(prop, [each for each in left_out if each not in before.props], 1, 0)
            message = f"{quoted(name)} no longer has the prop {quoted(prop)}, but this still passes it."
        else:
            heirs = get_close_matches(prop, left_out, 1, 0.85) if not prop.startswith("on") else []
            message = f"{quoted(name)} has no prop {quoted(prop)}, so it ignores this one."
            if not heirs:
                continue
        left_out = [each for each in left_out if each not in heirs]
        remedy = f"Did you mean {quoted(heirs[0])}?" if heirs else "Remove it."
        yield claim(prop, message, heirs[0] if heirs else "", remedy, is_likely=bool(heirs))
    for prop in left_out:
        if interface.props[prop].is_required and not tag.spreads:
            yield claim(prop, f"{quoted(name)} requires the prop {quoted(prop)}, which this leaves out.", prop)
