"""What a model inherits."""

from typing import ClassVar

from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.names import Names
from moss_review.model.symbols import Symbol


class Models(Framework):
    inert_bases = Names(r"pydantic.\S+")
    base_members: ClassVar = {
        "pydantic.BaseModel": Names(
            r"model_\w+|dict|json|copy|construct|parse_\w+|from_orm|schema(_json)?|validate|update_forward_refs|_\w+"
        )
    }

    def may_add_member(self, cls: Symbol, name: str) -> bool:
        """With `extra="allow"` or `Extra.allow`, the input can bring any name."""
        ancestors = self.code.resolver(cls.file).ancestors(cls)
        return any(isinstance(base, Symbol) and "allow" in base.file.facts.mentions for base in ancestors)


FRAMEWORK = Models
