from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._edited import written
from moss_review.checks.rule import extends
from moss_review.frameworks.support.names import text_of
from moss_review.model.claims import Claim
from moss_review.model.facts import END, MODULE, Call, Import
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase

IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}
LONGEST_HANDLER = 10
"""In expressions. The facts do not say where a handler ends."""


@extends("bad-import")
def unguarded_import(review: Review) -> Iterator[Claim]:
    """It warns of a new, plain import of a module that the same file imports in a `try`, because it may be missing."""
    told: set[Place] = set()
    for file, _, plain in written(review, Import):
        place = Place.at(file, plain)
        if place in told or not _is_plain(file, plain):
            continue
        if not (guarded := _guarded(file, plain) or _guarded_by_helper(review.head, file, plain)):
            continue
        old = review.base.source(review.old_path(file.path) or "")
        if old and any(each.module == plain.module and _is_plain(old, each) for _, each in old.imports()):
            continue
        told.add(place)
        message = f"This file is ready for {code(plain.module)} to be missing, but this import then fails."
        evidence = [Evidence(file.path, guarded.line, "the guarded import")]
        yield Claim(
            place, plain.module, message, evidence, severity=Severity.WARNING, fault=f"undefined:{plain.module}"
        )


def _is_plain(file: SourceFile, imported: Import) -> bool:
    bindings = [each for group in file.module.definition.bindings.values() for each in group]
    return imported.scope == MODULE and any(file[each.value] is imported and each.until == END for each in bindings)


def _guarded(file: SourceFile, plain: Import) -> Import | None:
    """An import in a `try` that holds no other module, and that can fail only if the plain one does."""
    for block in file.facts.try_blocks:
        inside = [each for index, each in file.imports() if block.start <= index < block.end]
        if inside and IMPORT_ERRORS.intersection(block.errors):
            is_covered = all(each.module == plain.module and each.name in ("", plain.name) for each in inside)
            if is_covered and not _gives_up(file, block.end):
                return inside[0]
    return None


def _guarded_by_helper(head: Codebase, file: SourceFile, plain: Import) -> Call | None:
    """As in `pwd = try_import("pwd")`, where the helper catches the error."""
    for binding in file.module.definition.bindings.get(plain.module, ()):
        call = file[binding.value]
        if isinstance(call, Call) and text_of(file, call.argument(0, "name")) == plain.module:
            for helper in head.resolver(file).lookup(file, call.target).symbols:
                blocks = [each for each in helper.file.facts.try_blocks if each.start in helper.expressions]
                if not helper.definition.raises and any(IMPORT_ERRORS.intersection(each.errors) for each in blocks):
                    return call
    return None


def _gives_up(file: SourceFile, handler: int) -> bool:
    """Whether a `raise` closely follows, so that the `try` only words the error better."""
    return any(
        0 <= raised - handler < LONGEST_HANDLER for symbol in file.symbols for raised in symbol.definition.raises
    )
