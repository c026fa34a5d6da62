"""Svelte's components, of versions 4 and 5."""

from moss_review.languages.documents import svelte
from moss_review.languages.documents.components import Component
from moss_review.languages.svelte.lowering import SvelteLowering
from moss_review.languages.typescript.component import ComponentLanguage


class Svelte(ComponentLanguage):
    lowering = SvelteLowering

    def parse(self, content: bytes) -> Component:
        return svelte.parse(content)


LANGUAGE = Svelte()
