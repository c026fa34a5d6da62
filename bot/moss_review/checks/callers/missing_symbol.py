from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.change.unaltered import StrandedPackage
from moss_review.checks.callers import _absence as absence
from moss_review.checks.callers._lost import Loss, deleted_module, losses, suspects
from moss_review.checks.callers._miss import Miss
from moss_review.checks.callers._named_in_strings import dangling_strings
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.facts import ExprId, Import, Reference
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import SourceFile


@rule("missing-symbol", Severity.CRITICAL, on_merge=True)
def missing_symbol(review: Review) -> Iterator[Claim]:
    """An import, name, attribute, fixture, mock target, entry point or dotted path asks for something that is gone.

    It fails as soon as it runs. It is a warning if only a type checker reads the name, or if some subclasses still
    have the member. New code that asks for a name which never existed is reported too: an import or a model's member
    as critical, a module's attribute as a warning, and any other name, which may be supplied at run time, as a
    suggestion. Where the `faults` check can prove more of such a name, its finding takes this one's place.

    It stays quiet if the name is inherited, re-exported, assigned from outside, or may come from `__getattr__`,
    a metaclass or a library base class, and where the code expects `ImportError` or checks with `hasattr`. It
    cannot see attributes of a receiver whose class is unknown, nor into a file that became a symbolic link, a
    submodule or an ignored product of the build.

    A Python package of 20 modules or more that is renamed with no edit, while 20 files or more still import it, is one
    finding. The rest of what the move breaks is reported once those imports are mended.
    """
    yield from map(_of_stranded, review.unaltered.stranded)
    lost = losses(review)
    for file, index in dict.fromkeys(suspects(review, lost)):
        if isinstance(reference := file[index], Reference) and (claim := _judge(review, file, index, reference, lost)):
            yield claim
    yield from dangling_strings(review, lost)


def _of_stranded(package: StrandedPackage) -> Claim:
    first, *others = package.proofs
    move = package.move
    message = f"{move.cause}, but this still imports it by its old name, as {package.importers - 1} more files do."
    evidence = [Evidence(place.path, place.line, "the same here") for place in others]
    remedy = f"Import it as {code(move.new_name)}."
    return Claim(first, move.old_name, message, evidence, move.cause, remedy=remedy)


def _judge(
    review: Review, file: SourceFile, index: ExprId, reference: Reference, lost: dict[str, list[Loss]]
) -> Claim | None:
    deleted = deleted_module(review, file, reference) if isinstance(reference, Import) else None
    is_absent = deleted or review.head.resolver(file).lookup(file, index).absent
    if not is_absent or absence.is_expected(review.head, file, index, reference):
        return None
    miss = Miss(review, file, index, reference)
    if deleted:
        return miss.module_claim(deleted)
    return miss.claim(lost.get(reference.name, []))
