from collections.abc import Iterator

from moss_review.change.dead_edits import dead_edits
from moss_review.change.review import Review
from moss_review.checks.dead_code._unseen_users import may_have_unseen_user
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Severity


@rule("unused-edit", Severity.SUGGESTION)
def unused_edit(review: Review) -> Iterator[Claim]:
    """The change edits the logic of a function that nothing uses, and nothing used before.

    The edit has no effect. Either the function can go, or the edit was meant for another copy of it.

    It has the blind spots of `unused-new`, and stays quiet in the same cases. It also stays quiet about a file from
    which the product uses nothing, since that is loaded in some way that it cannot see.
    """
    for function in review.derived(dead_edits):
        if not may_have_unseen_user(review, function):
            message = f"{code(function.qualified)} is edited, but nothing in this repository uses it."
            yield Claim(Place.of(function), function.qualified, message, cause="Code that nothing uses is edited")
