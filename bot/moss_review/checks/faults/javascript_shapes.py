"""The faults of JavaScript that rest on what a value is. The finders are imported only if a change has a script."""

from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults.javascript import SCRIPTS, touches
from moss_review.checks.rule import extends
from moss_review.model.claims import Claim


@extends("missing-await")
def unawaited_promises(review: Review) -> Iterator[Claim]:
    """In JavaScript and TypeScript it finds a promise that is tested, compared, opened or computed with. One that is
    dropped still runs, and is left alone. These are warnings: an async callback of `filter` and its like; one of
    `forEach`, where the function goes on to return a result; and a call on an unknown object, where every method of
    that name in the package is async and its other callers await it.
    """
    if touches(review, SCRIPTS):
        from moss_review.checks.faults._javascript import promises

        yield from promises.unawaited_promises(review)


@extends("bad-operation")
def uncalled_functions(review: Review) -> Iterator[Claim]:
    """It also finds a script's function that stands as a condition without being called."""
    if touches(review, SCRIPTS):
        from moss_review.checks.faults._javascript import promises

        yield from promises.uncalled_functions(review)


@extends("missing-attribute")
def missing_members(review: Review) -> Iterator[Claim]:
    """In a script it finds a member that a class or module lacks, if it is called, opened or one slip from another.
    It stays quiet if any script assigns a member of that name, and for a class with mixins or decorators.
    """
    if touches(review, SCRIPTS):
        from moss_review.checks.faults._javascript import members

        yield from members.missing_members(review)


@extends("missing-key")
def missing_keys(review: Review) -> Iterator[Claim]:
    """In JavaScript and TypeScript it judges constant and returned objects, whether read or destructured. A lost key
    is critical where it is called or opened, and otherwise a warning. So is a new read that is one slip from a key.
    """
    if touches(review, SCRIPTS):
        from moss_review.checks.faults._javascript import objects

        yield from objects.missing_keys(review)


@extends("bad-call")
def misfit_calls(review: Review) -> Iterator[Claim]:
    """In a script it finds an argument, an option or a React prop that is left out though the function reads from it
    untested. It warns of an option or prop that was renamed, is misspelt, or that its type now requires, and
    of a second argument that nearly every other call passes.
    """
    if touches(review, SCRIPTS):
        from moss_review.checks.faults._javascript import parameters

        yield from parameters.misfit_calls(review)


@extends("near-miss")
def misspelt_variables(review: Review) -> Iterator[Claim]:
    """It also finds a variable that a script reads from the environment, and that is one slip from a name in `.env`,
    its sample or its typings.
    """
    if touches(review, SCRIPTS) or any("/.env" in f"/{file.path}" for file in review.files):
        from moss_review.checks.faults._javascript import environment

        yield from environment.misspelt_names(review)
