"""Which choices each rule counts."""

from moss_review.change.conventions.choices import Observer
from moss_review.change.conventions.errors import handlers, raised_errors
from moss_review.change.conventions.imports import imports
from moss_review.change.conventions.names import names
from moss_review.change.conventions.placement import shapes_of_tests
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase

OBSERVERS: dict[str, tuple[Observer, ...]] = {
    "naming": (names,),
    "error-handling": (handlers, raised_errors),
    "imports": (imports,),
    "test-placement": (shapes_of_tests,),
}


def observers_for(code: Codebase, file: SourceFile, rule: str) -> tuple[Observer, ...]:
    return OBSERVERS[rule] if code.language(file).checks & {"conventions", rule} else ()
