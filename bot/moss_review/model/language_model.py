"""A language model, as a rule sees it."""

from collections.abc import Mapping
from typing import Protocol

from msgspec import Struct


class NoAnswerError(Exception):
    """The model gave nothing to read. The message says why, as a clause."""


class ModelReply(Struct, frozen=True):
    text: str
    is_cut_off: bool


class LanguageModel(Protocol):
    name: str
    tokens: int
    """How many tokens the instructions and the material may take together."""

    def ask(self, instructions: str, material: str, schema: Mapping[str, object]) -> ModelReply:
        """The reply is asked to fit the JSON schema, but nothing says that it does."""
