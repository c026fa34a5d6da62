"""Facts by blob: from memory, else from the cache, else from a worker."""

import zlib
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path

import msgspec

from moss_review.git.hunks import LARGEST_FILE
from moss_review.index.documents import DocumentReader, is_document
from moss_review.index.machine_made import is_bundled, is_minified
from moss_review.index.pool import Pool
from moss_review.index.store import Store
from moss_review.index.words import WordTable, is_binary
from moss_review.languages.registry import language_named
from moss_review.model.diff import BlobId, BlobReader
from moss_review.model.facts import Facts

LARGEST_PARSED = LARGEST_FILE
LARGEST_EDITED = 8 * LARGEST_PARSED
"""For a file that the change edits. Otherwise padding would hide what is wrong in it."""
ENTRIES_PER_WRITE = 200

TOO_LARGE = "larger than 1 MB"
MINIFIED = "minified or bundled"
BINARY = "binary, or not saved as UTF-8"
OTHER_LANGUAGE = "its language is not analysed"

Request = tuple[BlobId, str]
"""A blob, and the language to read it as."""

_decode = msgspec.msgpack.Decoder(Facts | str).decode


@cache
def extractor_version(language: str) -> str:
    """Changes with the grammar and with any code that shapes the facts, so nobody has to remember to bump it."""
    package = Path(__file__).parent.parent
    shared = [
        package / "index/machine_made.py",
        package / "model/facts.py",
        package / "model/secrets.py",
        package / "model/passwords.py",
    ]
    own = [file for folder in language_named(language).folders for file in folder.glob("*.py")]
    checksum = zlib.crc32(b"".join(file.read_bytes() for file in sorted(shared + own)))
    return f"{language}:{language_named(language).grammar_version}:{checksum:x}"


def _key(request: Request, insist: bool = False) -> str:
    return f"{request[0]}:{extractor_version(request[1])}{':insisted' if insist else ''}"


def is_bundle(language: str, content: bytes) -> bool:
    return language_named(language).family == "javascript" and (is_minified(content) or is_bundled(content))


class Index:
    def __init__(self, blobs: BlobReader, store: Store) -> None:
        self.blobs, self.store = DocumentReader(blobs), store
        self.words = WordTable(store, self.blobs)
        self.pool = Pool()
        self._loaded: dict[str, Facts | str] = {}

    def facts(
        self, requests: Collection[Request], *, insist: bool = False, meanwhile: Callable[[], None] | None = None
    ) -> dict[Request, Facts | str]:
        """For each request its facts, or why it has none. To `insist` is to read large and minified files too.

        If workers have to parse some, this process calls `meanwhile`, which by default fills the word table.
        """
        keys = {request: _key(request, insist) for request in requests}
        if missing := {key: request for request, key in keys.items() if key not in self._loaded}:
            self._loaded.update((key, _decode(encoded)) for key, encoded in self.store.recall_many(missing).items())
            unread = [request for key, request in missing.items() if key not in self._loaded]
            extracted = self._extract(unread, insist, meanwhile)
            self._loaded.update((keys[request], _decode(encoded)) for request, encoded in extracted)
        return {request: self._loaded[key] for request, key in keys.items()}

    def fill(self, requests: Collection[Request], advance: Callable[[int], None]) -> None:
        """Caches the facts of all these without keeping them in memory."""
        stored = self.store.touch(map(_key, requests))
        advance(len(stored))
        for _ in self._extract([request for request in requests if _key(request) not in stored]):
            advance(1)

    def _extract(
        self, requests: list[Request], insist: bool = False, meanwhile: Callable[[], None] | None = None
    ) -> Iterator[tuple[Request, bytes]]:
        if not requests:
            return
        sizes = dict(zip(requests, self.words.sizes([blob for blob, _ in requests]), strict=True))
        largest = LARGEST_EDITED if insist else LARGEST_PARSED
        # The largest go first, so that no worker is left with a long file at the end.
        fitting = sorted((request for request in requests if sizes[request] <= largest), key=lambda each: -sizes[each])
        refused = {request: f"larger than {largest >> 20} MB" for request in requests if sizes[request] > largest}

        def jobs() -> Iterator[tuple[str, str, bytes]]:
            for request, content in zip(fitting, self.blobs.read([blob for blob, _ in fitting]), strict=True):
                if reason := self._refusal(request, content, insist):
                    refused[request] = reason
                else:
                    yield _key(request, insist), request[1], self.program(request, content)

        by_key, unsaved = {_key(request, insist): request for request in fitting}, {}
        size = sum(sizes[request] for request in fitting)
        for key, encoded in self.pool.extract(jobs(), size, meanwhile or self.words.fill):
            if encoded is None:
                refused[by_key[key]] = "the parser crashed or ran out of time"
                continue
            unsaved[key] = encoded
            if len(unsaved) == ENTRIES_PER_WRITE:
                self.store.remember_many(unsaved)
                unsaved = {}
            yield by_key[key], encoded
        self.store.remember_many(unsaved)
        yield from ((request, msgspec.msgpack.encode(reason)) for request, reason in refused.items())

    def _refusal(self, request: Request, content: bytes, insist: bool) -> str:
        blob, language = request
        if is_document(blob):
            document = self.blobs.document(blob)
            if document.unread:
                return document.unread
            if document.line_map and all(region.language != language for region in document.regions):
                return OTHER_LANGUAGE
        if is_binary(content):
            return BINARY
        return MINIFIED if not insist and is_bundle(language, content) else ""

    def program(self, request: Request, content: bytes) -> bytes:
        """The part of a blob's content that its parser gets."""
        blob, language = request
        return self.blobs.document(blob).program(language) if is_document(blob) else content

    def keep_only(self, blobs: Collection[BlobId]) -> None:
        """Drops the facts of all other blobs from memory."""
        self._loaded = {key: facts for key, facts in self._loaded.items() if key.partition(":")[0] in blobs}

    def close(self) -> None:
        self.pool.close()
        self.store.close()
