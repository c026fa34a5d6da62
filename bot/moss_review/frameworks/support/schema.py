"""How a plug-in describes a migration."""

from typing import Literal

from msgspec import Struct

Action = Literal["create", "drop", "rename", "add column", "drop column", "rename column"]


class Operation(Struct, frozen=True):
    action: Action
    line: int
    names: tuple[str | None, ...]
    """The table, then the column if it is about one, then the new name if there is one. None where it is computed."""
