"""TypeScript: JavaScript with types, whose compiler rejects what JavaScript tolerates."""

import tree_sitter_typescript
from msgspec.structs import replace

from moss_review.languages.javascript.hooks import JavaScript, JavaScriptTypes
from moss_review.languages.language import Checking
from moss_review.languages.typescript.lowering import TypeScriptLowering
from moss_review.model.facts import Call, Import, Member, Name, Role
from moss_review.model.symbols import SourceFile


class TypeScriptTypes(JavaScriptTypes):
    def unchecked_misfits(self, file: SourceFile, call: Call) -> frozenset[str]:
        """What `require` gives has no type, so a call through it is plain JavaScript."""
        root = file[call.target]
        while isinstance(root, Member):
            root = file[root.owner]
        bindings = file.module.definition.bindings.get(root.name, []) if isinstance(root, Name) else []
        sources = [file[binding.value] for binding in bindings]
        is_required = any(isinstance(each, Import) and not each.name and each.role is Role.READ for each in sources)
        return JavaScript.semantics.tolerated_misfits if is_required else frozenset()


class TypeScript(JavaScript):
    name = "typescript"
    lowering = TypeScriptLowering
    types = TypeScriptTypes()

    semantics = replace(
        JavaScript.semantics,
        checking=Checking.STATIC,
        tolerated_misfits=frozenset(),
        tolerated_in_overrides=frozenset({"surplus"}),
    )

    def load_grammar(self) -> object:
        return tree_sitter_typescript.language_typescript()


LANGUAGE = TypeScript()
