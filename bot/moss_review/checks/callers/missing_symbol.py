import re
from collections.abc import Iterator

from moss_review.analysis.codebase import Codebase
from moss_review.analysis.review import Review
from moss_review.analysis.uses import nominated
from moss_review.checks.callers._lost import Loss, losses, suspects
from moss_review.checks.callers._reshaped import expects, former_references, lookup
from moss_review.checks.rule import Claim, Place, rule
from moss_review.model.facts import Call, ExprId, Import, Injected, Kind, Member, Reference, Role
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Fix, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import ABSENT, Class, Instance, Meaning, Module, Super, Value, is_vague

LONGEST_SPAN = 30


@rule("missing-symbol", Severity.CRITICAL, on_merge=True)
def missing_symbol(review: Review) -> Iterator[Claim]:
    """An import, name, attribute, fixture, mock target or entry point asks for something that is gone.

    It fails as soon as it runs. A name that only a type checker reads is a warning, and so is new code that
    asks for a name which never existed, since it may be supplied in a way that we cannot see.

    It stays quiet if the name is inherited, re-exported, defined by a subclass, assigned from outside, or may
    come from `__getattr__`, a metaclass or a library base class, and where the code expects `ImportError` or
    checks with `hasattr`. It cannot see attributes of a receiver whose class is unknown.
    """
    lost = losses(review)
    by_name: dict[str, list[Loss]] = {}
    for loss in lost:
        by_name.setdefault(loss.name, []).append(loss)
    for file, index, reference in {
        (file, index): (file, index, found) for file, index, found in suspects(review, lost)
    }.values():
        if _is_missing(review, file, index, reference) and not _is_tolerated(review.head, file, index, reference):
            yield from _judge(review, file, index, reference, by_name)
    if lost:
        yield from _entry_points(review)


def _is_missing(review: Review, file: SourceFile, index: ExprId, reference: Reference) -> bool:
    if review.head.resolver(file).meaning(file, index).absent:
        return True
    # A top-level module that is gone looks like a library, unless base shows that it was ours.
    return isinstance(reference, Import) and bool(_deleted_module(review, file, reference))


def _deleted_module(review: Review, file: SourceFile, imported: Import) -> str:
    if all(diff.old_path in (None, diff.new_path) for diff, _, _ in review.sources):
        return ""
    language = review.head.language(file)
    now = language.find_module(review.head, file.path, imported.module)
    if any(isinstance(module, Module) or is_vague(module) for module in now) or (
        now != (ABSENT,) and language.is_dependency(review.head, imported.module)
    ):
        return ""
    before = language.find_module(review.base, review.old_path(file.path) or file.path, imported.module)
    paths = [path for module in before if isinstance(module, Module) for path in module.paths]
    return paths[0] if len(before) == 1 and paths and paths[0] not in review.head.paths else ""


def _is_tolerated(head: Codebase, file: SourceFile, index: ExprId, reference: Reference) -> bool:
    if reference.role in (Role.WRITTEN, Role.PROBED) or file.is_damaged(reference.line, reference.end_line):
        return True
    if expects(file, index, head.language(file).absence_errors):
        return True
    user = file.symbol_at(reference.line)
    probes = [other for _, other in file.references_to(reference.name) if other.role is Role.PROBED]
    if any(file.symbol_at(probe.line).holds(user) for probe in probes):
        return True
    return isinstance(reference, Member) and any(
        _may_gain(head, file, owner, reference.name) for owner in head.resolver(file).values(file, reference.owner)
    )


def _may_gain(head: Codebase, file: SourceFile, owner: Value, name: str) -> bool:
    """Whether a subclass, or an assignment from outside, may supply the member."""
    if not isinstance(owner, Instance | Class | Super | Module):
        return False
    family: list[Symbol] = []
    if not isinstance(owner, Module):
        subclasses = [] if getattr(owner, "exact", False) else head.inheritance.subclasses(owner.symbol)
        family = [*head.inheritance.own_ancestors(owner.symbol), *subclasses]
        if isinstance(owner, Super):
            mixed = {base for subclass in subclasses for base in head.inheritance.own_ancestors(subclass)} - set(family)
            return any(not lookup(head, base, name).absent for base in mixed)
        if any(not lookup(head, subclass, name).absent for subclass in subclasses):
            return True
    for other in head.load(nominated(head, file, name)):
        for _, write in other.references_to(name):
            if write.role is Role.WRITTEN and isinstance(write, Member):
                targets = head.resolver(other).values(other, write.owner)
                if any(
                    is_vague(target) or target == owner or getattr(target, "symbol", None) in family
                    for target in targets
                ):
                    return True
    return False


def _judge(
    review: Review, file: SourceFile, index: ExprId, reference: Reference, lost: dict[str, list[Loss]]
) -> Iterator[Claim]:
    if isinstance(reference, Import) and (path := _deleted_module(review, file, reference)):
        moved = review.new_path(path)
        cause = f"The module {code(reference.module)} was {f'moved to {code(moved)}' if moved else 'deleted'}"
        evidence = Evidence(moved, 1, "moved here") if moved else Evidence(path, 1, "deleted", review.base.id)
        yield Claim(
            _place(review, file, reference),
            reference.module,
            f"{cause}, but this still imports it.",
            [evidence],
            cause,
        )
        return
    before = [
        review.base.resolver(old).meaning(old, former)
        for old, former, _ in former_references(review, file, reference.line, reference.name)
    ]
    if before and all(meaning.absent for meaning in before):
        return
    owners = _owners(review.head, file, reference)
    former = next((symbol for meaning in before for symbol in meaning.symbols), None)
    loss = next(
        (loss for loss in lost.get(reference.name, ()) if _is_about(review, loss, file, reference, owners)),
        None,
    )
    severity = Severity.WARNING if file.is_type_only(index) else None
    if isinstance(reference, Member | Import) and not owners and not _moved_file(review, file, reference):
        return
    if former or loss:
        yield _lost_claim(review, file, reference, owners, former, loss, severity)
    elif _moved_file(review, file, reference) or _is_mistake(review, file, reference, owners):
        name = reference.name if owners or not isinstance(reference, Import) else reference.module
        where = f"{code(_owner_name(owners[0]))} has no {code(name)}" if owners else f"{code(name)} is not defined"
        is_sure = isinstance(reference, Import)
        yield Claim(
            _place(review, file, reference),
            name,
            f"{where}, but this {_verb(reference)} it.",
            cause=where,
            severity=severity if is_sure else Severity.WARNING,
        )


def _owners(head: Codebase, file: SourceFile, reference: Reference) -> list[Module | Symbol]:
    """The modules or classes of this repository in which the name was looked up."""
    resolver = head.resolver(file)
    values = (
        resolver.values(file, reference.owner)
        if isinstance(reference, Member)
        else resolver.language.find_module(head, file.path, reference.module)
        if isinstance(reference, Import)
        else ()
    )
    return [
        value if isinstance(value, Module) else value.symbol
        for value in values
        if isinstance(value, Module | Instance | Class | Super)
    ]


def _owner_name(owner: Module | Symbol) -> str:
    return owner.name if isinstance(owner, Symbol) else next(iter(owner.paths), owner.name)


def _moved_file(review: Review, file: SourceFile, reference: Reference) -> bool:
    """Whether an import worked from where its file used to lie."""
    old = review.old_path(file.path)
    if not isinstance(reference, Import) or not old or old == file.path:
        return False
    return any(
        isinstance(module, Module)
        for module in review.base.language(file).find_module(review.base, old, reference.module)
    )


def _is_about(
    review: Review, loss: Loss, file: SourceFile, reference: Reference, owners: list[Module | Symbol]
) -> bool:
    if isinstance(reference, Injected):
        return any(loss.name in review.base.language(file).other_names(symbol) for symbol in loss.scope.file.symbols)
    if loss.scope.kind is Kind.CLASS:
        return any(
            isinstance(owner, Symbol) and review.in_head(loss.scope) in review.head.inheritance.own_ancestors(owner)
            for owner in owners
        )
    if not isinstance(reference, Member | Import):
        return review.new_path(loss.scope.path) == file.path or bool(file.facts.wildcards)
    return any(
        isinstance(owner, Module)
        and (
            loss.scope.path in owner.paths or any(loss.scope.path.startswith(f"{folder}/") for folder in owner.folders)
        )
        for owner in owners
    )


def _is_mistake(review: Review, file: SourceFile, reference: Reference, owners: list[Module | Symbol]) -> bool:
    """Whether new code asks for a name that never was there, and that nothing could supply."""
    if isinstance(reference, Injected) or review.added_lines(file.path).isdisjoint(
        range(reference.line, reference.end_line + 1)
    ):
        return False
    if isinstance(reference, Member | Import) and all(isinstance(owner, Module) for owner in owners):
        # A build step may add a submodule to a package, such as the one that holds its version.
        return (
            not (reference.name.startswith("_") and any(getattr(owner, "folders", ()) for owner in owners))
            and reference.name != "version"
        )
    spelt = any(
        not isinstance(other[mention], Reference) or other[mention].role is Role.WRITTEN  # type: ignore[union-attr]
        for other in review.head.load(nominated(review.head, file, reference.name)[:20])
        for mention in other.facts.mentions.get(reference.name, ())
    )
    if spelt or len(reference.name) < 2:
        return False
    if isinstance(reference, Member):
        # A mixin relies on members that only its users bring.
        return not any(
            isinstance(owner, Symbol)
            and owner.holds(file.symbol_at(reference.line))
            and re.search("Mixin|Base|Abstract", owner.name)
            for owner in owners
        )
    return file.symbols[reference.scope].is_callable


def _lost_claim(
    review: Review,
    file: SourceFile,
    reference: Reference,
    owners: list[Module | Symbol],
    former: Symbol | None,
    loss: Loss | None,
    severity: Severity | None,
) -> Claim:
    name = reference.name
    former = former or (
        loss.scope.file.principal(name if loss.scope.kind is Kind.MODULE else f"{loss.scope.qualified}.{name}")
        if loss
        else None
    )
    now = review.in_head(former) if former else None
    change = review.change_of(former) if former else None
    if former and now and change and change.moved:
        what = (
            f"renamed to {code(now.name)}"
            if now.name != name
            else f"moved to {code(now.path if now.path != former.path else now.qualified)}"
        )
        cause, evidence = f"{code(name)} was {what}", Evidence(now.path, now.line, "it is here now")
    elif former and not now:
        cause, evidence = (
            f"{code(former.qualified)} was removed",
            Evidence(former.path, former.line, "removed here", review.base.id),
        )
    else:
        cause = (
            f"{code(_owner_name(owners[0]))} no longer has {code(name)}"
            if owners
            else f"{code(name)} is no longer {'imported' if not isinstance(reference, Injected) else 'a fixture'} here"
        )
        path, line = (loss.scope.path, loss.line) if loss else (former.path, former.line) if former else ("", 0)
        evidence = Evidence(path, line, "it came from here", review.base.id)
    return Claim(
        _place(review, file, reference),
        former.qualified if former else name,
        f"{cause}, but this still {_verb(reference)} it.",
        [evidence],
        cause,
        severity,
        fix=_rename(review, file, reference, now)
        if now and change and not change.body_changed and not change.signature_changed
        else None,
    )


def _verb(reference: Reference) -> str:
    if reference.role is Role.MOCKED:
        return "patches"
    return "imports" if isinstance(reference, Import) else "calls" if reference.role is Role.CALLED else "uses"


def _place(review: Review, file: SourceFile, reference: Reference) -> Place:
    call = file[reference.context] if reference.role is Role.CALLED else None
    place = Place.at(file, call if isinstance(call, Call) else reference)
    if place.end_line - place.line < LONGEST_SPAN:
        return place
    lines = review.head.lines(file.path)
    word = re.compile(rf"\b{re.escape(reference.name)}\b")
    line = next(
        (line for line in range(reference.line, reference.end_line + 1) if word.search(lines[line - 1])),
        place.line,
    )
    return Place(file.path, line, line)


def _rename(review: Review, file: SourceFile, reference: Reference, now: Symbol) -> Fix | None:
    resolver = review.head.resolver(file)
    if isinstance(reference, Member):
        reachable = resolver.member(resolver.values(file, reference.owner), now.name)
    else:
        reachable = (
            Meaning(()) if isinstance(reference, Import | Injected) else lookup(review.head, file.module, now.name)
        )
    place = _place(review, file, reference)
    text = "\n".join(review.head.lines(file.path)[place.line - 1 : place.end_line])
    mended, count = re.subn(rf"\b{re.escape(reference.name)}\b", now.name, text)
    return Fix(mended) if count == 1 and reachable.symbols == (now,) else None


def _entry_points(review: Review) -> Iterator[Claim]:
    for language in {review.base.language(old) for _, old, _ in review.sources if old}:
        for path, line, module, dotted in language.declared_entry_points(review.head):
            found = []
            for side in (review.base, review.head):
                meaning = Meaning(language.find_module(side, path, module))
                is_ours = any(isinstance(value, Module) for value in meaning.values)
                for name in dotted.split("."):
                    meaning = (
                        meaning if meaning.absent else side.resolver_named(language.name).member(meaning.values, name)
                    )
                found.append(meaning if is_ours else Meaning((ABSENT,)))
            if found[0].symbols and found[1].absent:
                former, cause = found[0].symbols[0], f"{code(f'{module}:{dotted}')} is gone"
                evidence = Evidence(former.path, former.line, "it was here", review.base.id)
                yield Claim(
                    Place(path, line, line),
                    former.qualified,
                    f"{cause}, but this entry point still names it.",
                    [evidence],
                    cause,
                )
