"""The passages of one checkout, in the cache file.

How rare a word is depends on every row, so old versions of a file cannot stay: the tables mirror the tree that was
last asked about, and each question first brings them up to date.
"""

import zlib
from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

import apsw
import msgspec
from msgspec import Struct

from moss_review.index.index import extractor_version
from moss_review.index.store import KEPT_DAYS, today
from moss_review.model.embedding import Digest, digest
from moss_review.model.secrets import mask
from moss_review.queries.support.search.passages import passages
from moss_review.resolve.codebase import Codebase

T = TypeVar("T")

FILES_PER_WRITE = 400
NAME_WEIGHT = 3
PLACE_WEIGHT = 2
"""What a word counts for there. In the doc comment or the source it counts for one."""
DILUTION = "(0.25 + 0.75 * s.words / :usual_words)"
"""FTS5 divides each match by this, so that a long text gains nothing by its length. But a long function's name says as
much as a short one's, so the weights of the name and the place are multiplied by it again. That makes it BM25F."""
SCHEMA = """
    CREATE TABLE IF NOT EXISTS search_files (
        id INTEGER PRIMARY KEY, checkout TEXT, path TEXT, version TEXT, day INTEGER, UNIQUE (checkout, path)
    );
    CREATE TABLE IF NOT EXISTS search_symbols (
        id INTEGER PRIMARY KEY, file INTEGER, name TEXT COLLATE NOCASE, qualified TEXT, kind TEXT, line INTEGER,
        end_line INTEGER, heading TEXT, gist INTEGER, test_only INTEGER, words INTEGER
    );
    CREATE INDEX IF NOT EXISTS search_symbols_by_file ON search_symbols (file, kind, gist);
    CREATE INDEX IF NOT EXISTS search_symbols_by_name ON search_symbols (name);
    CREATE INDEX IF NOT EXISTS search_symbols_by_gist ON search_symbols (gist);
    CREATE VIRTUAL TABLE IF NOT EXISTS search_words USING fts5 (name, place, doc, body, tokenize='porter unicode61');
"""
FORGET = """
    DELETE FROM search_words WHERE rowid IN (SELECT id FROM search_symbols WHERE file = :file);
    DELETE FROM search_symbols WHERE file = :file;
    DELETE FROM search_files WHERE id = :file
"""
ENTRY = "f.path, s.name, s.qualified, s.kind, s.line, s.end_line, s.heading, s.gist, s.test_only"
WANTED = """CROSS JOIN search_files f ON f.id = s.file WHERE f.checkout = :checkout
    AND (:kinds IS NULL OR s.kind IN (SELECT value FROM json_each(:kinds)))
    AND (:paths IS NULL OR f.path IN (SELECT value FROM json_each(:paths)))"""


class Entry(Struct, frozen=True):
    """A symbol as the table knows it, which is enough to list it without reading its file."""

    path: str
    name: str
    qualified: str
    kind: str
    line: int
    end_line: int
    heading: str
    gist: Digest | None
    test_only: int
    """Whether it is test code within a file of the product."""


class Within(Struct, frozen=True):
    """Which symbols count. None admits all."""

    paths: tuple[str, ...] | None = None
    kinds: tuple[str, ...] | None = None


@cache
def _version(language: str) -> str:
    own = b"".join(Path(__file__).with_name(name).read_bytes() for name in ("terms.py", "passages.py"))
    return f"{extractor_version(language)}:{zlib.crc32(own):x}"


class PassageTable:
    def __init__(self, code: Codebase, checkout: str) -> None:
        self._code, self._checkout = code, checkout
        self._usual_words: float | None = None

    def by_words(self, phrases: Collection[str], within: Within, limit: int) -> dict[Entry, float]:
        """Those that hold any of the phrases, best first, with their scores."""
        weights = f"{NAME_WEIGHT} * {DILUTION}, {PLACE_WEIGHT} * {DILUTION}, 1, 1"
        query = f"""SELECT {ENTRY}, -bm25(search_words, {weights}) AS score
            FROM search_words CROSS JOIN search_symbols s ON s.id = search_words.rowid {WANTED}
            AND search_words MATCH :match ORDER BY score DESC, f.path, s.line LIMIT :limit"""
        bindings = self._bindings(within) | {"match": " OR ".join(f'"{each}"' for each in phrases), "limit": limit}

        def find(database: apsw.Connection) -> dict[Entry, float]:
            if not self._usual_words:
                self._usual_words = database.execute("SELECT avg(words) FROM search_symbols").get
            rows = database.execute(query, bindings | {"usual_words": self._usual_words})
            return {Entry(*row): score for *row, score in rows}

        return self._attempt(find) if phrases else {}

    def by_name(self, names: Iterable[str], within: Within) -> list[Entry]:
        """In any case."""
        query = f"SELECT {ENTRY} FROM json_each(:names) n CROSS JOIN search_symbols s ON s.name = n.value {WANTED}"
        return self._entries(query, within, names=_json(names))

    def by_gist(self, gists: Iterable[Digest], within: Within) -> list[Entry]:
        query = f"SELECT {ENTRY} FROM json_each(:gists) g CROSS JOIN search_symbols s ON s.gist = g.value {WANTED}"
        return self._entries(query, within, gists=_json(gists))

    def gists(self, within: Within) -> set[Digest]:
        query = f"SELECT json_group_array(s.gist) FROM search_symbols s {WANTED} AND s.gist IS NOT NULL"
        listing = self._attempt(lambda database: database.execute(query, self._bindings(within)).get)
        return msgspec.json.decode(listing, type=set[Digest])

    def fill(self, advance: Callable[[int], None]) -> None:
        self._code.index.store.attempt(lambda database: self._mirror(database, advance))

    def _entries(self, query: str, within: Within, **more: str | int) -> list[Entry]:
        bindings = self._bindings(within) | more
        return self._attempt(lambda database: [Entry(*row) for row in database.execute(query, bindings)])

    def _bindings(self, within: Within) -> dict[str, str | int | None]:
        paths, kinds = (None if each is None else _json(each) for each in (within.paths, within.kinds))
        return {"checkout": self._checkout, "paths": paths, "kinds": kinds}

    def _attempt(self, action: Callable[[apsw.Connection], T]) -> T:
        def when_current(database: apsw.Connection) -> T:
            self._mirror(database, lambda _: None)
            return action(database)

        return self._code.index.store.attempt(when_current)

    @cached_property
    def _wanted(self) -> dict[str, str]:
        requests = self._code.requests(self._code.source_paths)
        # SQLite takes no file name that is not UTF-8, and a name that holds a credential must not be stored.
        return {
            path: f"{blob}:{_version(language)}"
            for path, (blob, language) in requests.items()
            if path.isprintable() and mask(path) == path
        }

    def _mirror(self, database: apsw.Connection, advance: Callable[[int], None]) -> None:
        if not database.table_exists("main", "search_files"):
            database.execute(f"BEGIN IMMEDIATE; {SCHEMA} COMMIT")
        query = "SELECT json_group_object(path, version), min(day) FROM search_files WHERE checkout = ?"
        listing, day = database.execute(query, (self._checkout,)).get
        stored = msgspec.json.decode(listing, type=dict[str, str])
        if day not in (None, today()):
            self._prune(database)
        if stored == self._wanted:
            return
        stale = sorted(path for path in stored.keys() | self._wanted if stored.get(path) != self._wanted.get(path))
        advance(len(self._wanted.keys() - stale))
        for start in range(0, len(stale), FILES_PER_WRITE):
            self._replace(database, stale[start : start + FILES_PER_WRITE])
            advance(len(stale[start : start + FILES_PER_WRITE]))

    def _replace(self, database: apsw.Connection, paths: list[str]) -> None:
        files = {file.path: file for file in self._code.load(paths)}
        # The parser may only have run out of time, so the next run must not take this file as done.
        self._wanted.update((path, "unread") for path in paths if path in self._code.unread)
        rows = {
            path: [(passage, passage.gist(), passage.columns()) for passage in passages(self._code, file)]
            for path, file in files.items()
        }
        with database:
            # Writing first takes the lock at once. A transaction that starts by reading cannot wait for it.
            query = "UPDATE search_files SET version = '' WHERE checkout = ? AND path = ? RETURNING id"
            old = database.executemany(query, [(self._checkout, path) for path in paths]).fetchall()
            database.executemany(FORGET, [{"file": file} for (file,) in old])
            for path in filter(self._wanted.__contains__, paths):
                about = self._checkout, path, self._wanted[path], today()
                database.execute("INSERT INTO search_files VALUES (NULL, ?, ?, ?, ?)", about)
                file = database.last_insert_rowid()
                for passage, gist, columns in rows.get(path, ()):
                    symbol = passage.symbol
                    place = mask(symbol.qualified), passage.kind, symbol.line, symbol.definition.end_line
                    more = passage.heading, digest(gist) if gist else None, symbol.is_test_only
                    length = sum(len(column.split()) for column in columns)
                    database.execute(
                        """INSERT INTO search_symbols VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);
                        INSERT INTO search_words (rowid, name, place, doc, body)
                        VALUES (last_insert_rowid(), ?, ?, ?, ?)""",
                        (file, passage.name, *place, *more, length, *columns),
                    )

    def _prune(self, database: apsw.Connection) -> None:
        with database:
            database.execute("UPDATE search_files SET day = ? WHERE checkout = ?", (today(), self._checkout))
            old = database.execute("SELECT id FROM search_files WHERE day < ?", (today() - KEPT_DAYS,)).fetchall()
            database.executemany(FORGET, [{"file": file} for (file,) in old])


def _json(values: Iterable[str | int]) -> str:
    return msgspec.json.encode(list(values)).decode()
