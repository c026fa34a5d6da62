"""The addresses that scripts and markup ask for."""

from collections.abc import Iterator

from moss_review.frameworks.routing.keys import ADDRESSES, address_of
from moss_review.frameworks.routing.paths import literal_words
from moss_review.frameworks.routing.requests import Request, RequestKind
from moss_review.frameworks.routing.table import Routing
from moss_review.model.links import Key
from moss_review.model.symbols import SourceFile, Symbol

WITHOUT_MARKUP = (".ts", ".mts", ".cts", ".mjs", ".cjs")


class Addresses(Routing):
    def requests(self, file: SourceFile) -> Iterator[Request]:
        from moss_review.frameworks.web._markup import requests_in_markup
        from moss_review.frameworks.web._scripts import BrowserScript

        is_script = self.code.source(file.path) is not None
        found = list(BrowserScript(self.code, file).requests()) if is_script else []
        if not file.path.endswith(WITHOUT_MARKUP):
            found += requests_in_markup(file.path, self.code.text(file.path), with_scripts=not is_script)
        known = {(each.place.line, each.address) for each in found if each.manner is not RequestKind.MENTION}
        return (
            each
            for each in found
            if each.manner is not RequestKind.MENTION or (each.place.line, each.address) not in known
        )

    def words(self, target: Symbol | Key) -> list[str]:
        is_ours = isinstance(target, Key) and target.space == ADDRESSES.name
        words = literal_words(address_of(target)[1]) if isinstance(target, Key) and is_ours else []
        return [" ".join(words[-2:])] if words else []


FRAMEWORK = Addresses
