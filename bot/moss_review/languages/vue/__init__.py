"""Vue's single-file components."""

from moss_review.languages.documents import vue
from moss_review.languages.documents.components import Component
from moss_review.languages.typescript.component import ComponentLanguage
from moss_review.languages.vue.lowering import VueLowering


class Vue(ComponentLanguage):
    lowering = VueLowering

    def parse(self, content: bytes) -> Component:
        return vue.parse(content)


LANGUAGE = Vue()
