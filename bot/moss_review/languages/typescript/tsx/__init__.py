"""TypeScript with JSX, which has a grammar of its own."""

import tree_sitter_typescript

from moss_review.languages.typescript import TypeScript


class Tsx(TypeScript):
    def load_grammar(self) -> object:
        return tree_sitter_typescript.language_tsx()


LANGUAGE = Tsx()
