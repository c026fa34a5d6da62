"""The one way out of a document: its lines become those of the stored file, which a reader can open."""

from typing import Any, TypeVar, cast

from msgspec import Struct
from msgspec.structs import asdict, replace

from moss_review.index.snapshot import Snapshot

T = TypeVar("T")


def with_stored_lines(value: T, code: Snapshot) -> T:
    """A copy in which every struct that has a `path` and a `line`, at any depth, counts stored lines."""
    return cast(T, _mapped(value, code)) if code.has_documents else value


def _mapped(value: Any, code: Snapshot) -> Any:
    if isinstance(value, list):
        return [_mapped(item, code) for item in value]
    if not isinstance(value, Struct):
        return value
    fields = {name: _mapped(item, code) for name, item in asdict(value).items()}
    if isinstance(path := fields.get("path"), str):
        fields |= {name: code.stored_line(path, fields[name]) for name in ("line", "end_line") if name in fields}
    return replace(value, **fields)
