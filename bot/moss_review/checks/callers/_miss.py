"""Judges a reference that finds nothing, and says why."""

import re
from posixpath import commonpath

from moss_review.change.review import Review
from moss_review.change.slips import did_you_mean, meant_name, renaming
from moss_review.checks.callers import _absence as absence
from moss_review.checks.callers._lost import Loss
from moss_review.checks.callers._reshaped import former_references, lookup
from moss_review.frameworks.knowledge import Knowledge
from moss_review.model.claims import Claim
from moss_review.model.facts import Call, ExprId, Import, Injected, Kind, Member, Reference, Role, Trait
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Fix, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Lookup, Module

LONGEST_SPAN = 30


class Miss:
    """A reference in head that finds nothing."""

    def __init__(self, review: Review, file: SourceFile, index: ExprId, reference: Reference) -> None:
        self.review, self.file, self.reference, self.name = review, file, reference, reference.name
        self.resolver = review.head.resolver(file)
        self.owners = absence.owners_of(review.head, file, reference)
        self.severity = Severity.WARNING if file.is_type_only(index) else Severity.CRITICAL

    def module_claim(self, path: str) -> Claim:
        module, moved = self._module(), self.review.moved_module(path)
        cause = f"The module {code(module)} was {f'moved to {code(moved)}' if moved else 'deleted'}"
        evidence = Evidence(moved, 1, "moved here") if moved else Evidence(path, 1, "deleted", self.review.base.id)
        message, move = f"{cause}, but {self._use(still=True)}.", self.review.package_move(path)
        return Claim(self._place(), module, message, [evidence], move.cause if move else cause, self.severity)

    def claim(self, losses: list[Loss]) -> Claim | None:
        before = self._former_lookups()
        if before and all(lookup.absent for lookup in before):
            return None
        if isinstance(self.reference, Member | Import) and not self.owners:
            return self._mistake() if self._worked_before_the_move() else None
        if not self.owners and self._is_ambient():
            return None
        former = next((symbol for lookup in before for symbol in lookup.symbols), None)
        if former and self.review.head.may_appear(former.path):
            return None
        if isinstance(self.reference, Member) and (self._was_a_field() or self._may_be_supplied(former)):
            return None
        if isinstance(self.reference, Injected) and former and absence.is_fallback(former):
            return None
        loss = next(filter(self._is_about, losses), None)
        if former or loss:
            return self._loss(former or (loss and loss.symbol) or None, loss)
        return self._mistake() if self._is_new_and_unexplained() else None

    def _former_lookups(self) -> list[Lookup]:
        """What the references that this one descends from found in base."""
        formers = former_references(self.review, self.file, self.reference.line, self.name)
        return [
            self.review.base.resolver(old).lookup(old, index)
            for old, index, each in formers
            if type(each) is type(self.reference)
        ]

    def _is_ambient(self) -> bool:
        """Whether the file puts the name on `window`, or a declaration file with no exports gives it to all."""
        head, file = self.review.head, self.file
        written = [each for _, each in file.references_to(self.name) if each.role is Role.WRITTEN]
        if any(isinstance(each, Member) and file.name_of(each.owner) in ("window", "globalThis") for each in written):
            return not isinstance(self.reference, Import)
        files = head.load(path for path in head.containing(self.name) if path.endswith(".d.ts"))
        is_declared = any(each.facts.exports is None and self.name in each.named for each in files)
        return is_declared and not isinstance(self.reference, Import)

    def _was_a_field(self) -> bool:
        """A model's lost field is judged with its other uses, by `missing_field`. A mock's target is not among them."""
        if not isinstance(self.reference, Member) or not self.reference.owner:
            return False
        classes = [self.review.in_base(owner.symbol) for owner in self.owners if not isinstance(owner, Module)]
        return any(cls and self.review.base.derived(Knowledge).field_named(cls, self.name) for cls in classes)

    def _may_be_supplied(self, former: Symbol | None) -> bool:
        head = self.review.head
        for owner in self.owners:
            heirs = absence.subclasses_of(head, owner)
            if having := absence.suppliers(head, heirs, self.name):
                # A class's own code may count on what the classes that it is mixed with bring.
                is_own = not isinstance(owner, Module) and owner.symbol.holds(self.file.symbol_at(self.reference.line))
                if not former or is_own or len(having) == len(heirs) or self._counts_on(having):
                    return True
                self.severity = Severity.WARNING
            if not former and absence.may_go_on_to_a_library(head, owner):
                return True
            if absence.is_assigned_from_outside(head, self.file, owner, self.name):
                return True
        return False

    def _counts_on(self, subclasses: list[Symbol]) -> bool:
        """Whether the code picks one of these subclasses out, or the change moved the member down into one."""
        user = self.file.symbol_at(self.reference.line)
        named = {reference.name for _, reference in self.file.references(user)}
        members = [symbol for cls in subclasses for symbol in lookup(self.review.head, cls, self.name).symbols]
        changes = filter(None, map(self.review.change_of, members))
        return any(cls.name in named for cls in subclasses) or any(each.kind in ("added", "moved") for each in changes)

    def _is_about(self, loss: Loss) -> bool:
        review, scope = self.review, loss.scope
        if isinstance(self.reference, Injected) or loss.is_injected:
            return isinstance(self.reference, Injected) and loss.is_injected
        if scope.kind is Kind.CLASS:
            classes = [owner.symbol for owner in self.owners if not isinstance(owner, Module)]
            return any(review.in_head(scope) in review.head.inheritance.own_ancestors(cls) for cls in classes)
        if not self.owners:
            return review.new_path(scope.path) == self.file.path or bool(self.file.facts.wildcards)
        modules = [owner for owner in self.owners if isinstance(owner, Module)]
        return any(
            scope.path in each.paths or scope.path.startswith(tuple(f"{folder}/" for folder in each.folders))
            for each in modules
        )

    def _worked_before_the_move(self) -> bool:
        old = self.review.old_path(self.file.path)
        if not isinstance(self.reference, Import) or not old or old == self.file.path:
            return False
        before = self.review.base.language(self.file).modules.find_module(self.review.base, old, self.reference.module)
        return any(isinstance(module, Module) for module in before)

    def _is_new_and_unexplained(self) -> bool:
        reference, file = self.reference, self.file
        if isinstance(reference, Injected) or not self.review.edits(file.path, reference):
            return False
        if self.owners and all(isinstance(owner, Module) for owner in self.owners):
            if self._may_gain_names():
                return False
            # A build step may add a submodule to a package, such as the one that holds its version.
            is_package = any(isinstance(owner, Module) and owner.folders for owner in self.owners)
            return not is_package or not (self.name.startswith("_") or "version" in self.name or "_pb2" in self.name)
        if not self.review.head.language(file).semantics.sees_every_name:
            return False
        if len(self.name) < 2 or absence.is_spelt_somewhere(self.review.head, file, self.name):
            return False
        around = [outer for outer in file.symbol_at(reference.line).enclosing() if outer.kind is Kind.CLASS]
        if self.owners:
            return not any(absence.is_incomplete(self.review.head, cls) for cls in around)
        return file.symbols[reference.scope].is_callable

    def _may_gain_names(self) -> bool:
        head = self.review.head
        files = head.load(path for owner in self.owners if isinstance(owner, Module) for path in owner.paths)
        return any(head.language(file).modules.may_gain_names(head.resolver(file), file) for file in files)

    def _mistake(self) -> Claim:
        if self.owners:
            name, cause = self.name, f"{self._owner_name()} has no {code(self.name)}"
        elif isinstance(self.reference, Import):
            name, cause = self._module(), f"There is no module {code(self._module())} from where this file now lies"
        else:
            name, cause = self.name, f"{code(self.name)} is neither defined nor imported here"
        # A proxy or a test double can stand behind a declared class, and anyone can inject a plain name.
        in_module = self.owners and all(isinstance(owner, Module) for owner in self.owners)
        unsure = Severity.WARNING if in_module else Severity.SUGGESTION
        severity = self.severity if isinstance(self.reference, Import) or self._is_on_a_model() else unsure
        place, meant = self._place(), self._meant_import()
        message = f"{cause}, but {self._use(still=False)}.{did_you_mean(meant)}"
        fix = renaming(self.review.head, place, self.name, meant) if self._is_used_under_another_name() else None
        return Claim(place, name, message, (), cause, severity, fix=fix, fault=f"undefined:{self.name}")

    def _meant_import(self) -> str:
        if not isinstance(self.reference, Import):
            return ""
        files = self.review.head.load(path for each in self.owners if isinstance(each, Module) for path in each.paths)
        return meant_name(self.name, [name for file in files for name in file.module.definition.bindings])

    def _is_used_under_another_name(self) -> bool:
        """Whether mending the import alone leaves no use of the wrong name behind."""
        return all(isinstance(each, Import) for _, each in self.file.references_to(self.name))

    def _is_on_a_model(self) -> bool:
        """A model declares its members, so in the product's own code one that it lacks is not a double's."""
        head = self.review.head
        classes = [owner.symbol for owner in self.owners if not isinstance(owner, Module)]
        return (
            bool(classes) and not head.is_test(self.file.path) and all(map(head.derived(Knowledge).is_model, classes))
        )

    def _loss(self, former: Symbol | None, loss: Loss | None) -> Claim:
        review, name = self.review, code(self.name)
        change = review.change_of(former) if former else None
        now, fix = change.new if change else None, None
        if former and change and now and change.moved:
            if now.name != self.name:
                what = f"renamed to {code(now.name)}"
            elif now.path == former.path and now.qualified == now.name:
                what = "moved to the top level of its file"
            else:
                what = f"moved to {code(now.path if now.path != former.path else now.qualified)}"
            cause, evidence = f"{name} was {what}", [Evidence(now.path, now.line, "it is here now")]
            fix = None if change.body_changed or change.signature_changed else self._renamed_to(now)
        elif former and change and not now:
            cause = f"{code(former.qualified)} was removed"
            evidence = [Evidence(former.path, former.line, "removed here", review.base.id)]
        elif loss and (move := review.package_move(loss.scope.path)) and move.old_name.endswith(f".{self.name}"):
            cause, evidence = move.cause, [Evidence(move.modules[loss.scope.path], 1, "moved here")]
        else:
            cause = f"{self._owner_name()} no longer has {name}" if self.owners else f"{name} is no longer in scope"
            origins = [(loss.scope.path, loss.line)] if loss else [(former.path, former.line)] if former else []
            evidence = [Evidence(path, line, "it came from here", review.base.id) for path, line in origins]
        message = f"{cause}, but {self._use(still=True)}."
        if former and former.has(Trait.CONDITIONAL):
            self.severity = Severity.WARNING
        return Claim(
            self._place(), former.qualified if former else self.name, message, evidence, cause, self.severity, fix=fix
        )

    def _renamed_to(self, now: Symbol) -> Fix | None:
        """The fix is certain if the new name leads to the same symbol from here."""
        head, place = self.review.head, self._place()
        if isinstance(self.reference, Import | Injected):
            return None
        found = (
            self.resolver.member(tuple(self.owners), now.name)
            if self.owners
            else lookup(head, self.file.module, now.name)
        )
        text = "\n".join(head.lines(place.path)[place.line - 1 : place.end_line])
        mended, count = re.subn(self._spelling(), now.name, text)
        return Fix(mended) if count == 1 and found.symbols == (now,) else None

    def _module(self) -> str:
        return self.reference.module if isinstance(self.reference, Import) else self.name

    def _owner_name(self) -> str:
        owner = self.owners[0]
        if not isinstance(owner, Module):
            return code(owner.symbol.name)
        # A package of Go is all the files of a folder.
        return code(commonpath(owner.paths) or owner.name if owner.paths else owner.name)

    def _spelling(self) -> str:
        """A pattern for the name where it is written."""
        return rf"\b{re.escape(self.name)}\b"

    def _use(self, *, still: bool) -> str:
        return f"this {'still ' if still else ''}{self._verb()} it"

    def _verb(self) -> str:
        if self.reference.role is Role.CALLED:
            return "calls"
        if self.reference.role is Role.IMPORTED and not isinstance(self.reference, Import):
            return "imports" if isinstance(self.reference, Member) else "declares"
        return "imports" if isinstance(self.reference, Import) else "uses"

    def _place(self) -> Place:
        """The whole call or statement, unless that is so long that it points at nothing."""
        reference = self.reference
        call = self.file[reference.context] if reference.role is Role.CALLED else None
        place = Place.at(self.file, call if isinstance(call, Call) else reference)
        if place.end_line - place.line < LONGEST_SPAN:
            return place
        lines, word = self.review.head.lines(place.path), re.compile(self._spelling())
        line = next((line for line in reference.lines if word.search(lines[line - 1])), place.line)
        return Place(place.path, line, line)
