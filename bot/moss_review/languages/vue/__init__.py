"""Vue's single-file components. What they declare, and take from each other, is in `frameworks/vue/`."""

from moss_review.languages.documents import vue
from moss_review.languages.typescript.component import ComponentLanguage
from moss_review.languages.vue.lowering import VueLowering


class Vue(ComponentLanguage):
    lowering = VueLowering
    parse = staticmethod(vue.parse)


LANGUAGE = Vue()
