"""How a query is declared.

A query is a function named after its module. It takes a `Workspace`, then arguments annotated with
`Annotated[type, Meta(description=...)]`, and returns an `Answer`. Arguments before a `*` are positional on the
command line, and the others are flags. Its docstring is its help.
"""

from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from moss_review.index.stored_lines import with_stored_lines
from moss_review.model.errors import ReviewError
from moss_review.queries.support.workspace import Workspace

FOLDER = Path(__file__).parent.parent


class Answer(Struct, kw_only=True):
    """Its fields are its JSON."""

    def text(self) -> str:
        raise NotImplementedError

    def symbols(self) -> list[str]:
        """The addresses that a pipeline feeds to the next query."""
        return []

    def diagram(self) -> list[tuple[str, str, bool]] | None:
        """Edges between addresses, each certain or not, if the answer can be drawn."""
        return None


class Query:
    def __init__(self, name: str) -> None:
        import inspect

        self.name = name
        self.function: Callable[..., Answer] = getattr(import_module(f"moss_review.queries.{name}"), name)
        self.doc = inspect.cleandoc(self.function.__doc__ or "")
        self.parameters = list(inspect.signature(self.function).parameters.values())[1:]
        fields: list[Any] = [
            (each.name, each.annotation) if each.default is each.empty else (each.name, each.annotation, each.default)
            for each in self.parameters
        ]
        self.arguments = msgspec.defstruct(name, fields, kw_only=True, forbid_unknown_fields=True)
        """A struct type that validates the arguments, and has their JSON schema."""

    def ask(self, workspace: Workspace, arguments: Mapping[str, object]) -> Answer:
        return with_stored_lines(self.function(workspace, **self.checked(arguments)), workspace.code)

    def checked(self, arguments: Mapping[str, object]) -> dict[str, object]:
        """All its arguments, with their declared types and their defaults."""
        try:
            checked = msgspec.convert(arguments, self.arguments, strict=False)
        except msgspec.ValidationError as error:
            problem = str(error).replace("`$.", "`")
            raise ReviewError(
                f"Bad argument for `{self.name}`: {problem}. See `moss-review {self.name} --help`."
            ) from None
        return msgspec.structs.asdict(checked)


def query_names() -> list[str]:
    return sorted(file.stem for file in FOLDER.glob("[!_]*.py"))
