import re
from collections.abc import Iterator

from moss_review.change.drift import Comparison, comparison
from moss_review.change.review import Review
from moss_review.change.similarity import is_product_function
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.facts import Trait
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Form
from moss_review.resolve.codebase import Codebase

WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")
FILLER = frozenset("the and for with this that from not get set self cls none true false return returns".split())
STEM = 5
LEAST_STEPS = 3
LEAST_WORDS = 5
MOST_WORDS_KEPT = 0.35
LEAST_FALL = 0.2
FARTHEST_FIT = 0.3
"""A body whose cosine with its name and docstring is higher still fits them."""


@rule("purpose-drift", Severity.SUGGESTION)
def purpose_drift(review: Review) -> Iterator[Claim]:
    """A function was rewritten to do something else, and kept the name and docstring of what it did before.

    Callers and readers go by the name. The old and the new body are each compared with the name and docstring
    by embedding, and the rule speaks when the old one fitted and the new one does not.

    The model is loaded only for a rewrite that dropped most of the function's words, those of its name among
    them. Tests, short functions and small edits are never judged. Without a model the step is listed as skipped.
    """
    rewrites = [
        found for change in review.changes if (found := comparison(review, change)) and _is_suspect(review, found)
    ]
    if not rewrites:
        return
    from moss_review.model.embedding import NoModelError

    pairs = [
        (_purpose(rewrite.new), " ".join(_vocabulary(side, symbol)))
        for rewrite in rewrites
        for side, symbol in ((review.base, rewrite.old), (review.head, rewrite.new))
    ]
    try:
        fits = review.tools.embedder().similarities(pairs)
    except NoModelError as error:
        review.skip("", f"`purpose-drift` did not run. {error}")
        return
    for rewrite, before, after in zip(rewrites, fits[::2], fits[1::2], strict=True):
        if after < FARTHEST_FIT and before - after >= LEAST_FALL:
            old, new = rewrite.old, rewrite.new
            promise = "name and docstring describe" if new.definition.doc else "name describes"
            yield Claim(
                Place.of(new),
                new.qualified,
                f"{code(new.qualified)} was rewritten, and its {promise} the old body better than the new one.",
                [Evidence(old.path, old.line, "what it did before", review.base.id)],
                remedy="Rename it, or say in its docstring what it does now.",
            )


def _is_suspect(review: Review, rewrite: Comparison) -> bool:
    old, new = rewrite.old, rewrite.new
    if _purpose(old) != _purpose(new) or not is_product_function(review.head, new) or new.has(Trait.CONSTRUCTOR):
        return False
    alignment = rewrite.alignment
    if min(len(alignment.old), len(alignment.new), rewrite.changed_steps) < LEAST_STEPS or rewrite.delegates:
        return False
    before, after = _stems(_vocabulary(review.base, old)), _stems(_vocabulary(review.head, new))
    # What it is handed says nothing of what it does with that.
    given = _stems(_words(" ".join(parameter.name for parameter in new.definition.parameters)))
    before, after, promised = before - given, after - given, _stems(_words(_purpose(new)))
    return (
        min(len(before), len(after)) >= LEAST_WORDS
        and len(before & after) <= MOST_WORDS_KEPT * min(len(before), len(after))
        and len(promised & after) <= len(promised & before) // 2
    )


def _purpose(symbol: Symbol) -> str:
    summary = symbol.definition.doc.strip().partition("\n\n")[0]
    return " ".join([*WORD.findall(symbol.name), *summary.split()]).lower()


def _words(text: str) -> list[str]:
    return [word for word in dict.fromkeys(map(str.lower, WORD.findall(text))) if word not in FILLER]


def _stems(words: list[str]) -> set[str]:
    return {word.removesuffix("s")[:STEM] for word in words}


def _vocabulary(code: Codebase, symbol: Symbol) -> list[str]:
    return _words(" ".join(node.token for node in code.syntax(symbol).body.walk() if node.form != Form.TOKEN))
