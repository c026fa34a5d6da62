"""TypeScript: JavaScript with types, whose compiler rejects what JavaScript tolerates."""

import tree_sitter_typescript
from msgspec.structs import replace

from moss_review.languages.javascript.hooks import JavaScript
from moss_review.languages.language import Checking
from moss_review.languages.typescript.lowering import TypeScriptLowering


class TypeScript(JavaScript):
    name = "typescript"
    lowering = TypeScriptLowering

    semantics = replace(
        JavaScript.semantics,
        checking=Checking.STATIC,
        tolerated_misfits=frozenset(),
        tolerated_in_overrides=frozenset({"surplus"}),
    )

    def load_grammar(self) -> object:
        return tree_sitter_typescript.language_typescript()


LANGUAGE = TypeScript()
