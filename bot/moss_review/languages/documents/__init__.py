"""Files that are not one text in one language. A format is a module here with `read(content) -> Document`."""

from importlib import import_module

from msgspec import Struct

from moss_review.model.documents import Document


class Format(Struct, frozen=True):
    module: str
    language: str | None = None
    """The language of the regions that are parsed. A format without one must keep the stored text."""
    without: frozenset[str] = frozenset()
    """The checks that make no sense in such a file."""

    def read(self, content: bytes) -> Document:
        document: Document = import_module(f"{__name__}.{self.module}").read(content)
        return document


FORMATS = {
    # What a notebook defines is there to be tried out by hand, so it is never dead and follows no convention.
    "ipynb": Format("notebook", "python", without=frozenset({"dead-code", "conventions", "performance"})),
    # Their own languages parse these, since the markup is code too.
    "vue": Format("vue"),
    "svelte": Format("svelte"),
}
"""By suffix."""


def format_of(path: str) -> Format | None:
    _, dot, suffix = path.rpartition(".")
    return FORMATS.get(suffix) if dot else None
