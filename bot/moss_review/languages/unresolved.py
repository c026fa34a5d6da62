"""The base of the languages whose files have symbols, and whose names are not followed."""

import re
from typing import ClassVar

from moss_review.languages.language import (
    Files,
    Language,
    Liveness,
    Modules,
    Resolving,
)
from moss_review.model.settings import Settings
from moss_review.model.symbols import Symbol
from moss_review.model.values import ANYTHING, Values

TEST_PATH = re.compile(
    r"(^|/)([Tt]ests?|__tests__|testdata|specs?|[a-z]\w*Test|\w+Tests)/|(_(unit)?test|_spec|[a-z](Tests?|Spec))\.\w+$"
)


class UnresolvedModules(Modules):
    def find_module(self, files: Files, importer: str, specifier: str) -> Values:
        return ANYTHING


class UnresolvedLiveness(Liveness):
    def is_test_file(self, path: str) -> bool:
        return bool(TEST_PATH.search(path))

    def is_test(self, resolver: Resolving, symbol: Symbol) -> bool:
        return False

    def is_private(self, symbol: Symbol) -> bool:
        return False

    def is_exported(self, resolver: Resolving, symbol: Symbol) -> bool:
        return True

    def is_entry_point(self, resolver: Resolving, symbol: Symbol, settings: Settings) -> bool:
        return True


class Unresolved(Language):
    """Nothing is known of who uses a symbol, so anyone may."""

    checks: ClassVar[frozenset[str]] = frozenset()

    modules = UnresolvedModules()
    liveness = UnresolvedLiveness()
