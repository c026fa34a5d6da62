from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.callers._reshaped import expects, former_calls, new_calls
from moss_review.checks.rule import extends
from moss_review.frameworks.knowledge import Knowledge
from moss_review.frameworks.support.names import qualified_name
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.prose import code


@extends("bad-call")
def library_keywords(review: Review) -> Iterator[Claim]:
    """Django's responses and shortcuts are checked for keywords that are a slip or another library's, as in
    `HttpResponse(status_code=404)`. Any other keyword may be a later version's, and is left alone.
    """
    knowledge = review.head.derived(Knowledge)
    for file, call in new_calls(review):
        callee = qualified_name(review.head, file, call.target) if call.keywords else ""
        known = knowledge.library_keywords(file, callee) if callee else None
        if not known or expects(file, call.target, frozenset({"TypeError"})):
            continue
        for keyword in call.keywords:
            meant = known.meant_by(keyword)
            if meant and not any(keyword in former.keywords for _, former in former_calls(review, file, call)):
                name = callee.rpartition(".")[2]
                message = f"{code(name)} has no parameter {code(keyword)}. Did you mean {code(meant)}?"
                yield Claim(Place.at(file, call), name, message)
