"""Whether a package's users were told of a break. Prose that only may be about it lowers the confidence."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.frameworks.knowledge import Knowledge
from moss_review.languages.registry import is_source
from moss_review.model.claims import Claim
from moss_review.model.facts import Kind
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.report import Confidence
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

DEPRECATION_MARK = re.compile(r"(?im)^\W*(deprecated\b(?! *(\(|: *(bool|if|whether)))|this \w+ is deprecated)")
"""A directive of Sphinx, JSDoc or their like, or a sentence that does the same."""
SPEAKS_OF_A_BREAK = re.compile(r"(?i)\b(break|remov|drop|renam|incompatib|no longer)")


def after_deprecation(base: Codebase, symbol: Symbol, claims: Iterable[Claim]) -> Iterator[Claim]:
    """What is left of the claims about a symbol of base, given what it and its classes said of themselves."""
    around = [symbol, *(outer for outer in symbol.enclosing() if outer.kind is Kind.CLASS)]
    docs = "\n".join(each.definition.doc for each in around)
    for claim in claims:
        if DEPRECATION_MARK.search(docs) or any(map(base.derived(Knowledge).is_deprecated, around)):
            return
        yield replace(claim, confidence=Confidence.POSSIBLE) if "deprecat" in docs.lower() else claim


def after_changelog(review: Review, claim: Claim) -> Iterator[Claim]:
    entry = review.derived(_changelog_entry)
    # A changelog calls a constructor by its class.
    *outer, name = claim.symbol.removesuffix(".__init__").split(".")
    words = set(re.findall(r"\w+", entry))
    if name in words:
        return
    may_mean_it = not words.isdisjoint(outer) or SPEAKS_OF_A_BREAK.search(entry)
    yield replace(claim, confidence=Confidence.POSSIBLE) if may_mean_it else claim


def _changelog_entry(review: Review) -> str:
    """The lines that the change adds to any changelog."""
    paths = [file.new_path for file in review.all_files if file.new_path]
    logs = [path for path in paths if is_kind(path, PathKind.CHANGELOG) and not is_source(path)]
    return "\n".join(review.head.lines(path)[line - 1] for path in logs for line in sorted(review.added_lines(path)))
