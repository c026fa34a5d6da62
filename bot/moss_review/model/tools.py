"""What reaches outside the repository, handed to the rules so that they need not know how it works."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from moss_review.model.checking import Checker
from moss_review.model.report import Skipped
from moss_review.model.scanning import Alert, Scanner

if TYPE_CHECKING:
    from moss_review.model.coverage import Coverage
    from moss_review.model.embedding import Embedder
    from moss_review.model.language_model import LanguageModel
    from moss_review.model.running import TestRunner


class Tools(Struct, frozen=True, kw_only=True):
    embedder: "Callable[[], Embedder]"
    """A function, so that a review which needs no vector imports nothing for them."""
    scanners: Sequence[Scanner] = ()
    checkers: Mapping[str, Checker] = {}
    """By name."""
    imported_alerts: Sequence[Alert] = ()
    base_alerts: Mapping[str, Sequence[Alert]] = {}
    """By tool, for those whose results for base were given too."""
    coverage: "Coverage | None" = None
    unplaced_alerts: Sequence[Skipped] = ()
    unplaced_coverage: Sequence[Skipped] = ()
    """The changed files of which an imported report may speak, under a name that could not be placed."""
    runner: "TestRunner | None" = None
    mutate: bool = False
    language_model: "LanguageModel | None" = None
