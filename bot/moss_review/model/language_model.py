"""A language model, as a rule sees it."""

from collections.abc import Mapping
from typing import Protocol


class NoAnswerError(Exception):
    """The model gave nothing to read. The message says why, as a clause."""


class LanguageModel(Protocol):
    name: str
    tokens: int
    """How many tokens the instructions and the material may take together."""

    def ask(self, instructions: str, material: str, schema: Mapping[str, object]) -> str:
        """The reply. It was asked to fit the JSON schema, but nothing says that it does."""
