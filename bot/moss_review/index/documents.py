"""Lets a document stand in for its blob, so that sizes, words and facts are all of the text that we read.

A document's id is its blob's, with its suffix and the version of its format: `3f2a….ipynb.9c41`.
"""

import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from moss_review.languages import documents
from moss_review.languages.documents import FORMATS
from moss_review.model.diff import BlobId, BlobReader
from moss_review.model.documents import Document

LARGEST_DOCUMENT = 100 << 20
"""As stored. Most of a notebook can be outputs."""
MOST_KEPT = 256
PARSED_SUFFIXES = tuple(f".{suffix}" for suffix, format in FORMATS.items() if format.language)


def with_documents(files: dict[str, BlobId]) -> dict[str, BlobId]:
    ids = {
        path: f"{blob}.{path.rpartition('.')[2]}.{_version()}"
        for path, blob in files.items()
        if path.endswith(PARSED_SUFFIXES)
    }
    return files | ids if ids else files


def is_document(blob: BlobId) -> bool:
    return "." in blob


@cache
def _version() -> str:
    sources = sorted(Path(documents.__file__).parent.glob("*.py"))
    return f"{zlib.crc32(b''.join(file.read_bytes() for file in sources)):x}"


class DocumentReader:
    """A `BlobReader` that knows the ids of documents too."""

    def __init__(self, stored: BlobReader) -> None:
        self._stored = stored
        self._recent: dict[BlobId, Document] = {}

    def sizes(self, blobs: Sequence[BlobId]) -> list[int]:
        stored = self._stored.sizes([blob.partition(".")[0] for blob in blobs])
        return [
            len(self.document(blob).text) if is_document(blob) and size <= LARGEST_DOCUMENT else size
            for blob, size in zip(blobs, stored, strict=True)
        ]

    def read(self, blobs: Sequence[BlobId]) -> Iterator[bytes]:
        plain = self._stored.read([blob for blob in blobs if not is_document(blob)])
        return (self.document(blob).text if is_document(blob) else next(plain) for blob in blobs)

    def stream(self, blob: BlobId) -> Iterator[bytes]:
        return self.read([blob]) if is_document(blob) else self._stored.stream(blob)

    def document(self, blob: BlobId) -> Document:
        if blob not in self._recent:
            if len(self._recent) == MOST_KEPT:
                del self._recent[next(iter(self._recent))]
            stored, suffix, _ = blob.split(".")
            if self._stored.sizes([stored])[0] > LARGEST_DOCUMENT:
                self._recent[blob] = Document(b"", unread=f"larger than {LARGEST_DOCUMENT >> 20} MB")
            else:
                self._recent[blob] = FORMATS[suffix].read(b"".join(self._stored.read([stored])))
        return self._recent[blob]
