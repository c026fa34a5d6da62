"""The entry points in a manifest whose target a change took away."""

from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.languages.language import Language
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Evidence
from moss_review.model.values import NOT_THERE, Lookup, Module
from moss_review.resolve.codebase import Codebase


def dangling_entry_points(review: Review) -> Iterator[Claim]:
    for language in dict.fromkeys(review.base.language(old) for _, old, _ in review.sources if old):
        for path, line, module, dotted in language.liveness.declared_entry_points(review.head):
            before, after = (_target(side, language, path, module, dotted) for side in (review.base, review.head))
            if before.symbols and after.absent:
                former, cause = before.symbols[0], f"{code(f'{module}:{dotted}')} is gone"
                evidence = [Evidence(former.path, former.line, "it was here", review.base.id)]
                message = f"{cause}, but this entry point still names it."
                yield Claim(Place(path, line, line), former.qualified, message, evidence, cause)


def _target(side: Codebase, language: Language, manifest: str, module: str, dotted: str) -> Lookup:
    lookup = Lookup(language.modules.find_module(side, manifest, module))
    if not any(isinstance(value, Module) for value in lookup.values):
        return NOT_THERE
    for name in dotted.split("."):
        lookup = lookup if lookup.absent else side.resolver_named(language.name).member(lookup.values, name)
    return lookup
