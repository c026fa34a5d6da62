"""Facts by blob: from memory, else from the cache, else from a worker."""

import zlib
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path

import msgspec

from moss_review.git.hunks import LARGEST_FILE
from moss_review.index.pool import Pool
from moss_review.index.store import Store
from moss_review.index.words import WordTable, is_binary
from moss_review.languages.registry import language_named
from moss_review.model.diff import BlobId, BlobReader
from moss_review.model.facts import Facts

LARGEST_PARSED = LARGEST_FILE
ENTRIES_PER_WRITE = 200

Request = tuple[BlobId, str]
"""A blob, and the language to read it as."""

_decode = msgspec.msgpack.Decoder(Facts | str).decode


@cache
def extractor_version(language: str) -> str:
    """Changes with the grammar and with any code that shapes the facts, so nobody has to remember to bump it."""
    package = Path(__file__).parent.parent
    shared = [package / "model/facts.py", package / "model/secrets.py"]
    own = [file for folder in language_named(language).folders for file in folder.glob("*.py")]
    checksum = zlib.crc32(b"".join(file.read_bytes() for file in sorted(shared + own)))
    grammar = language_named(language).grammar
    return f"{language}:{grammar.parse_state_count}.{grammar.node_kind_count}:{checksum:x}"


def _key(request: Request) -> str:
    return f"{request[0]}:{extractor_version(request[1])}"


class Index:
    def __init__(self, blobs: BlobReader, store: Store) -> None:
        self.blobs, self.store = blobs, store
        self.words = WordTable(store, blobs)
        self.pool = Pool()
        self._loaded: dict[Request, Facts | str] = {}

    def facts(self, requests: Collection[Request]) -> dict[Request, Facts | str]:
        """For each request its facts, or why it has none."""
        missing = {_key(request): request for request in requests if request not in self._loaded}
        if missing:
            recalled = self.store.recall_many(missing)
            self._loaded.update((missing[key], _decode(encoded)) for key, encoded in recalled.items())
            unread = [request for request in missing.values() if request not in self._loaded]
            self._loaded.update((request, _decode(encoded)) for request, encoded in self._extract(unread))
        return {request: self._loaded[request] for request in requests}

    def fill(self, requests: Collection[Request], advance: Callable[[int], None]) -> None:
        """Caches the facts of all these without keeping them in memory."""
        stored = self.store.touch(map(_key, requests))
        advance(len(stored))
        for _ in self._extract([request for request in requests if _key(request) not in stored]):
            advance(1)

    def _extract(self, requests: list[Request]) -> Iterator[tuple[Request, bytes]]:
        if not requests:
            return
        sizes = dict(zip(requests, self.words.sizes([blob for blob, _ in requests]), strict=True))
        # The largest go first, so that no worker is left with a long file at the end.
        fitting = sorted(
            (request for request in requests if sizes[request] <= LARGEST_PARSED),
            key=lambda request: -sizes[request],
        )
        refused = {request: "larger than 1 MB" for request in requests if sizes[request] > LARGEST_PARSED}

        def jobs() -> Iterator[tuple[str, str, bytes]]:
            for request, content in zip(fitting, self.blobs.read([blob for blob, _ in fitting]), strict=True):
                if is_binary(content):
                    refused[request] = "binary, or not saved as UTF-8"
                else:
                    yield _key(request), request[1], content

        by_key, unsaved = {_key(request): request for request in fitting}, {}
        for key, encoded in self.pool.extract(jobs(), sum(sizes[request] for request in fitting), self.words.fill):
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

    def close(self) -> None:
        self.pool.close()
        self.store.close()
