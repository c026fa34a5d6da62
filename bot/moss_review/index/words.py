"""The word table: which blobs hold a word. It nominates files, so it may name too many but never too few.

A *word* is a run of ASCII letters, digits and underscores, wherever it stands. So `"shop:cart-detail"` holds `shop`,
`cart` and `detail`, and a search for `cart-detail` asks for both of its words. A double underscore joins words too:
`author__nickname` holds itself, `author` and `nickname`.
"""

import re
import string
from collections.abc import Collection, Iterator, Sequence

import apsw

from moss_review.index.store import Store, today
from moss_review.model.diff import BlobId, BlobReader

LARGEST_SEARCHED = 16 << 20
BYTES_PER_TRANSACTION = 8 << 20


def _fold(character: str) -> int:
    """Letters share their codes in pairs. Few words then collide, and no credential can be read back."""
    if character in string.ascii_letters:
        # The tokenizer folds case but leaves high bytes alone, so capitals move up there: `Model` is not `model`.
        return (ord("a") if character.islower() else 192) + ord(character) % 13
    return ord(character if character in f"{string.digits}_" else " ")


_FOLD = bytes(_fold(chr(byte)) for byte in range(256))
_JOINT = re.compile(rb"__(?<=[^ _]__)[^ ]+")
"""A word from its first inner double underscore on. The literal comes first, which makes the search quick."""


def _folded_words(content: bytes) -> bytes:
    folded = content.translate(_FOLD)
    joined = [folded[folded.rfind(b" ", 0, joint.start()) + 1 : joint.end()] for joint in _JOINT.finditer(folded)]
    return b" ".join([folded, *(word.replace(b"__", b" ") for word in joined)])


def is_binary(content: bytes) -> bool:
    return b"\0" in content[:8000]


class WordTable:
    def __init__(self, store: Store, blobs: BlobReader) -> None:
        self._store, self._reader = store, blobs
        self._wanted: set[BlobId] = set()
        self._sizes: dict[BlobId, int] = {}
        self._by_row: dict[int, BlobId] = {}
        self._filled: tuple[apsw.Connection, int] | None = None

    def include(self, blobs: Collection[BlobId]) -> None:
        """Makes these searchable. They are read when the first question is asked."""
        self._wanted.update(blobs)

    def sizes(self, blobs: Sequence[BlobId]) -> list[int]:
        if unknown := [blob for blob in blobs if blob not in self._sizes]:
            self._sizes.update(zip(unknown, self._reader.sizes(unknown), strict=True))
        return [self._sizes[blob] for blob in blobs]

    def holding(self, word: str) -> Collection[BlobId]:
        pieces = word.encode().translate(_FOLD).split()

        def search(database: apsw.Connection) -> Collection[BlobId]:
            self._fill(database)
            if not pieces:
                return self._wanted
            query = b" ".join(b'"%s"' % piece for piece in pieces)
            rows = database.execute("SELECT rowid FROM words WHERE words MATCH CAST(? AS TEXT)", (query,))
            return [self._by_row[row] for (row,) in rows if row in self._by_row]

        return self._store.attempt(search)

    def fill(self) -> None:
        if self._wanted:
            self._store.attempt(self._fill)

    def _fill(self, database: apsw.Connection) -> None:
        if self._filled == (database, len(self._wanted)):
            return
        stored = dict[str, int](database.execute("SELECT oid, day FROM blobs"))
        now = today()
        if stale := [(now, blob) for blob in self._wanted if stored.get(blob, now) != now]:
            with database:
                database.executemany("UPDATE blobs SET day = ? WHERE oid = ?", stale)
        missing = list(self._wanted - stored.keys())
        for batch in self._batches(missing):
            self._insert(database, batch)
        rows = [row for row in database.execute("SELECT id, oid, size FROM blobs") if row[1] in self._wanted]
        self._by_row = {row: oid for row, oid, _ in rows}
        self._sizes.update((oid, size) for _, oid, size in rows)
        self._filled = database, len(self._wanted)

    def _batches(self, blobs: Sequence[BlobId]) -> Iterator[list[BlobId]]:
        """Short transactions let other runs write in between."""
        batch, total = list[BlobId](), 0
        for blob, size in zip(blobs, self.sizes(blobs), strict=True):
            batch.append(blob)
            total += size
            if total > BYTES_PER_TRANSACTION:
                yield batch
                batch, total = [], 0
        if batch:
            yield batch

    def _insert(self, database: apsw.Connection, blobs: list[BlobId]) -> None:
        searched = [blob for blob in blobs if self._sizes[blob] <= LARGEST_SEARCHED]
        contents = dict(zip(searched, self._reader.read(searched), strict=True))
        with database:
            # The others get no row: a partial clone only guesses at the size of a file that it lacks.
            for blob in searched:
                row = blob, self._sizes[blob], today()
                added = database.execute("INSERT OR IGNORE INTO blobs VALUES (NULL, ?, ?, ?) RETURNING id", row).get
                if added and (content := contents.get(blob)) and not is_binary(content):
                    database.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", (added, _folded_words(content)))
