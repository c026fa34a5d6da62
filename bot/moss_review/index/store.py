"""The cache file. Whatever goes wrong with it costs time, never the review."""

import time
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import apsw

T = TypeVar("T")

FILE_NAME = "index.sqlite"
VERSION = 4
KEPT_DAYS = 30
BUSY_MILLISECONDS = 10_000
SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, day INTEGER, checksum INTEGER, value BLOB NOT NULL);
    CREATE INDEX IF NOT EXISTS entries_by_day ON entries (day);
    CREATE TABLE IF NOT EXISTS blobs (id INTEGER PRIMARY KEY AUTOINCREMENT, oid TEXT UNIQUE, size INTEGER, day INTEGER);
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
        text, content='', contentless_delete=1, detail=none, tokenize="ascii tokenchars '_'"
    );
    PRAGMA user_version = {VERSION};
"""


def today() -> int:
    return int(time.time() // 86_400)


class Store:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, or one that cannot be used, it lives in memory."""
        self._file = folder / FILE_NAME if folder else None
        self._connection: apsw.Connection | None = None

    @property
    def is_kept(self) -> bool:
        """Whether what it holds outlives this process."""
        return self._file is not None

    def attempt(self, action: Callable[[apsw.Connection], T]) -> T:
        """Runs an action, and again on an empty database if the file fails. So it may assume no earlier one."""
        rebuilt = False
        while self._file:
            try:
                return action(self._connect())
            except (apsw.Error, OSError) as error:
                self._disconnect()
                if isinstance(error, apsw.CorruptError | apsw.NotADBError | apsw.SQLError) and not rebuilt:
                    rebuilt = True
                    self._discard(self._file)
                else:
                    self._file = None
        return action(self._connect())

    def touch(self, keys: Iterable[str]) -> set[str]:
        """Marks these entries as in use, and says which of them exist."""
        wanted = [(key,) for key in keys]

        def touch(database: apsw.Connection) -> set[str]:
            rows = list(database.executemany("SELECT key, day FROM entries WHERE key = ?", wanted))
            if stale := [(today(), key) for key, day in rows if day != today()]:
                with database:
                    database.executemany("UPDATE entries SET day = ? WHERE key = ?", stale)
            return {key for key, _ in rows}

        return self.attempt(touch)

    def recall_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        """An entry that was damaged on disk is as good as absent."""
        present = [(key,) for key in self.touch(keys)]
        query = "SELECT key, checksum, CAST(value AS BLOB) FROM entries WHERE key = ?"
        rows = self.attempt(lambda database: list(database.executemany(query, present)))
        return {key: value for key, checksum, value in rows if zlib.crc32(value) == checksum}

    def remember_many(self, entries: Mapping[str, bytes]) -> None:
        def write(database: apsw.Connection) -> None:
            with database:
                rows = [(key, today(), zlib.crc32(value), value) for key, value in entries.items()]
                database.executemany("REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)

        self.attempt(write)

    def recall(self, key: str) -> bytes | None:
        return self.recall_many([key]).get(key)

    def remember(self, key: str, value: bytes) -> None:
        self.remember_many({key: value})

    def close(self) -> None:
        if self._connection and self._file:
            with suppress(apsw.Error):
                self._prune(self._connection)
        self._disconnect()

    def _connect(self) -> apsw.Connection:
        if self._connection is None:
            if self._file:
                self._file.parent.mkdir(parents=True, exist_ok=True)
            database = self._connection = apsw.Connection(str(self._file or ":memory:"))
            database.set_busy_timeout(BUSY_MILLISECONDS)
            database.execute("PRAGMA trusted_schema = OFF; PRAGMA synchronous = OFF")
            version = database.pragma("user_version")
            if version == 0:
                # A file's facts fill several pages of the usual size.
                database.execute("PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL").fetchall()
                database.execute("PRAGMA journal_mode = WAL").fetchall()
                database.execute(f"BEGIN IMMEDIATE; {SCHEMA} COMMIT")
            elif version != VERSION:
                raise apsw.NotADBError("another version wrote it")
        return self._connection

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close(force=True)
        self._connection = None

    @staticmethod
    def _discard(file: Path) -> None:
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                file.with_name(file.name + suffix).unlink()

    @staticmethod
    def _prune(database: apsw.Connection) -> None:
        """Whatever a run uses gets that day's date, so nothing in use is ever this old."""
        oldest = {"day": today() - KEPT_DAYS}
        old = "SELECT EXISTS (SELECT 1 FROM entries WHERE day < :day) OR EXISTS (SELECT 1 FROM blobs WHERE day < :day)"
        if database.execute(old, oldest).get:
            with database:
                database.execute(
                    """DELETE FROM entries WHERE day < :day;
                    DELETE FROM words WHERE rowid IN (SELECT id FROM blobs WHERE day < :day);
                    DELETE FROM blobs WHERE day < :day""",
                    oldest,
                )
