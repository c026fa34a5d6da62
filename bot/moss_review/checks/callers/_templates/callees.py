"""Libraries, tags, filters, globals and macros that a template can no longer find, or calls wrongly."""

from collections.abc import Iterator

from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.checks.callers._templates.places import changed_templates, place_of, renaming
from moss_review.checks.callers._wording import demand, offence
from moss_review.frameworks.templates.reading.callees import Callees, Found, Unfound
from moss_review.frameworks.templates.reading.folders import Folders, python_files_with
from moss_review.frameworks.templates.reading.outlines import Outlines
from moss_review.frameworks.templates.reading.registrations import Registration, Registrations, library_name
from moss_review.frameworks.templates.reading.supplied import DJANGO_TAGS
from moss_review.frameworks.templates.reading.variables import Variables
from moss_review.languages.documents.template.outline import Dialect, TemplateUse, UseKind
from moss_review.model.claims import Claim
from moss_review.model.facts import Call, Parameter, Passing, Text
from moss_review.model.prose import code, listed
from moss_review.model.report import Confidence, Evidence
from moss_review.model.values import Function, Signature
from moss_review.resolve.arguments import Misfit, misfit
from moss_review.resolve.codebase import Codebase

INNER_TAGS = ("elif", "else", "empty", "plural")
BEFORE = {UseKind.FILTER: r"\|\s*", UseKind.TAG: r"\{%\s*"}


def claims(review: Review) -> Iterator[Claim]:
    outlines, names = review.head.derived(Outlines), _names_at_risk(review)
    changed = changed_templates(review)
    for path in sorted({*changed, *(path for name in names for path in outlines.holding(name))}):
        for use in outlines.of(path).uses:
            if (path in changed or use.name in names) and (claim := _UseChange(review, path, use).claim()):
                yield claim


def _names_at_risk(review: Review) -> set[str]:
    """The names whose meaning the change may have touched, so that templates outside it need a look."""
    base, head = review.base.derived(Registrations), review.head.derived(Registrations)
    names = {change.old.name for change in review.changes if change.old and change.signature_changed}
    for diff, old, new in review.sources:
        if not old or old.language != "python":
            continue
        is_moved = diff.old_path != diff.new_path
        kept = {(each.kind, each.name) for each in head.of(new)} if new and not is_moved else set()
        for each in base.of(old):
            change = review.change_of(each.function) if each.function else None
            if (each.kind, each.name) not in kept or (change and change.signature_changed):
                names.add(each.name)
        if is_moved:
            names.add(library_name(old.path) or "")
        if "TEMPLATES" in old.module.definition.bindings:
            names |= base.libraries.keys() - head.libraries.keys()
            dropped = review.base.load(path for path in base.builtins if path and path not in head.builtins)
            names |= {each.name for file in dropped for each in base.of(file)}
    for path in changed_templates(review):
        before = review.base.derived(Outlines).of(review.old_path(path) or "").macros
        after = review.head.derived(Outlines).of(path).macros
        names |= {name for name in before if name not in after or after[name].parameters != before[name].parameters}
    return names - {""}


def _fresh_registrations(review: Review) -> list[Registration]:
    base, head = review.base.derived(Registrations), review.head.derived(Registrations)
    sides = [(old, new) for diff, old, new in review.sources if diff.path.endswith(".py")]
    before = {(each.kind, each.name) for old, _ in sides if old for each in base.of(old)}
    return [each for _, new in sides if new for each in head.of(new) if (each.kind, each.name) not in before]


def _misfit(side: Codebase, path: str, use: TemplateUse, found: Found | Unfound) -> tuple[Misfit, Signature] | None:
    if not isinstance(found, Found) or not use.is_called:
        return None
    function, filled = (found.registration.function, found.registration.filled) if found.registration else (None, None)
    if found.parameters is not None:
        # Jinja leaves a parameter undefined if the call omits it.
        parameters = tuple(Parameter(name, Passing.EITHER, optional=True) for name in found.parameters)
        signature = Signature(side.plain_file(path).module, parameters)
    elif function and function.is_callable and filled is not None and len(function.definition.decorators) <= 1:
        signature = Function(function, filled=filled).signature()
    else:
        return None
    fault = misfit(signature, len(use.arguments), use.keywords)
    return (fault, signature) if fault else None


class _UseChange:
    """One use in head, beside what the same template had in base."""

    def __init__(self, review: Review, path: str, use: TemplateUse) -> None:
        self._review, self._path, self._use = review, path, use
        self._callees, self._outline = review.head.derived(Callees), review.head.derived(Outlines).of(path)
        self._old_path = review.old_path(path) or ""
        self._old_uses = review.base.derived(Outlines).of(self._old_path).uses
        self._subject = f"The {use.kind} {code(use.name)}"

    def claim(self) -> Claim | None:
        use = self._use
        now = self._callees.find(self._path, use)
        if now is Unfound.SUPPLIED or (isinstance(now, Found) and not _misfit(self._review.head, self._path, use, now)):
            return None
        formers = [each for each in self._old_uses if (each.kind, each.name) == (use.kind, use.name)]
        before = [(each, self._review.base.derived(Callees).find(self._old_path, each)) for each in formers]
        if isinstance(now, Found):
            return self._wrong_arguments(now, before)
        was = before[0][1] if before else None
        if was in (Unfound.ABSENT, Unfound.UNKNOWN) or (now is Unfound.UNKNOWN and self._may_be_replaced()):
            return None
        if not before and self._may_be_for_another_engine():
            return None
        is_django = self._outline.dialect is Dialect.DJANGO and use.kind is not UseKind.LIBRARY
        if is_django and (libraries := self._callees.libraries_with(use)):
            return self._not_loaded(libraries, is_sure=now is Unfound.ABSENT or isinstance(was, Found))
        if isinstance(was, Found):
            return self._loss(was)
        return self._mistake() if now is Unfound.ABSENT and not before else None

    def _may_be_for_another_engine(self) -> bool:
        is_used = self._review.head.derived(Variables).is_used(self._path)
        return self._review.head.derived(Outlines).may_be_for_another_engine(self._path, is_used=is_used)

    def _claim(self, cause: str, rest: str, evidence: list[Evidence], confidence: Confidence | None = None) -> Claim:
        place = place_of(self._review, self._path, self._use.line, self._use.name)
        return Claim(place, self._use.name, f"{cause}{rest}.", evidence, cause, confidence=confidence)

    def _wrong_arguments(self, now: Found, before: list[tuple[TemplateUse, Found | Unfound]]) -> Claim | None:
        use = self._use
        shape = len(use.arguments), use.keywords.keys()
        alike = [(each, was) for each, was in before if (len(each.arguments), each.keywords.keys()) == shape]
        found = _misfit(self._review.head, self._path, use, now)
        if not found or any(_misfit(self._review.base, self._old_path, each, was) for each, was in alike):
            return None
        cause = f"{self._subject} {demand(*found, changed=bool(alike))}"
        evidence = [Evidence(now.place.path, now.place.line, "defined here")]
        return self._claim(cause, offence(found[0], len(use.arguments)), evidence)

    def _not_loaded(self, libraries: list[str], *, is_sure: bool) -> Claim | None:
        if not is_sure and None in self._review.head.derived(Registrations).builtins:
            return None
        cause = f"{self._subject} is in {listed(map(code, libraries))}"
        return self._claim(cause, ", which this template does not load", [], None if is_sure else Confidence.LIKELY)

    def _mistake(self) -> Claim | None:
        use = self._use
        if use.kind is UseKind.MACRO:
            return self._claim(f"{code(use.source)} has no macro {code(use.name)}", ", but this calls it", [])
        # A library's block may have inner tags of any name.
        ends = {each.name[3:] for each in self._outline.uses if each.kind is UseKind.TAG and each.name[:3] == "end"}
        if use.kind is UseKind.TAG and (use.name.startswith("end") or use.name in INNER_TAGS or ends - DJANGO_TAGS):
            return None
        return self._claim(f"There is no {use.kind} {code(use.name)}", ", but this uses it", [], Confidence.LIKELY)

    def _loss(self, was: Found) -> Claim:
        review, use = self._review, self._use
        new_name = self._successor(was)
        renamed = replace(use, name=new_name or use.name)
        now = self._callees.find(self._path, renamed)
        evidence = [Evidence(was.place.path, was.place.line, "it was defined here", review.base.id)]
        if isinstance(now, Found):
            evidence.append(Evidence(now.place.path, now.place.line, "it is here now"))
        cause = f"{self._subject} was {f'renamed to {code(new_name)}' if new_name else 'removed'}"
        claim = self._claim(
            cause, f", but this still {'loads' if use.kind is UseKind.LIBRARY else 'uses'} it", evidence
        )
        # An imported macro has its name in two places.
        is_mendable = use.kind is not UseKind.MACRO and isinstance(now, Found)
        if not new_name or not is_mendable or _misfit(review.head, self._path, renamed, now):
            return claim
        uses = sum((each.kind, each.name, each.line) == (use.kind, use.name, use.line) for each in self._outline.uses)
        fix = renaming(review, claim.place, use.name, new_name, uses=uses, after=BEFORE.get(use.kind, ""))
        return replace(claim, fix=fix)

    def _successor(self, was: Found) -> str | None:
        review = self._review
        path, line = review.new_path(was.place.path) or "", review.line_in_head(was.place.path, was.place.line)
        if self._use.kind is UseKind.LIBRARY:
            return library_name(path) if path != was.place.path else None
        if not was.registration:
            old, new = review.base.derived(Outlines).of(was.place.path), review.head.derived(Outlines).of(path)
            return next((name for name, at in new.macros.items() if at.line == line and name not in old.macros), None)
        function = review.in_head(was.registration.function) if was.registration.function else None
        fresh = [each for each in review.derived(_fresh_registrations) if each.kind is self._use.kind and each.name]
        names = {each.name for each in fresh if function and each.function is function}
        return names.pop() if len(names) == 1 else None

    def _may_be_replaced(self) -> bool:
        """Whether the change brought something that we cannot read, and that may have taken the name over."""
        review, use = self._review, self._use
        if self._outline.dialect is Dialect.JINJA:
            is_computed = any(not each.name and each.kind is use.kind for each in review.derived(_fresh_registrations))
            return is_computed or self._is_still_given()
        if use.kind is UseKind.LIBRARY:
            return bool(review.head.derived(Folders).library_apps - review.base.derived(Folders).library_apps)
        loaded = {each.name for each in self._old_uses if each.kind is UseKind.LIBRARY}
        is_old = any((each.kind, each.name) == (use.kind, use.name) for each in self._old_uses)
        fresh = [each for each in self._outline.uses if each.kind is UseKind.LIBRARY and each.name not in loaded]
        return is_old and any(self._callees.find(self._path, each) is Unfound.UNKNOWN for each in fresh)

    def _is_still_given(self) -> bool:
        """A view may pass a function in the context, and a parent may define a macro."""
        head, name = self._review.head, self._use.name
        if self._use.kind is not UseKind.GLOBAL:
            return False
        outlines = head.derived(Outlines)
        if any(name in outlines.of(path).macros for path in outlines.holding(name)):
            return True
        spelt = [file[index] for file in python_files_with(head, name) for index in file.spelling(name)]
        return any(each.value == name if isinstance(each, Text) else isinstance(each, Call) for each in spelt)
