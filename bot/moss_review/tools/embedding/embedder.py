"""Vectors by content, kept in the cache file and compared with sqlite-vec."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import apsw
import msgspec

from moss_review.index.store import KEPT_DAYS, Store, today
from moss_review.model.embedding import Digest, Embedder, NoModelError, digest
from moss_review.model.secrets import mask
from moss_review.tools.embedding.model import DEFAULT_MODEL, Model, download, require_runtime, weights_in

T = TypeVar("T")

TEXTS_PER_WRITE = 64
# Days have a table of their own, so that marking every vector as in use rewrites none of them.
SCHEMA = """
    CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, vector BLOB);
    CREATE TABLE IF NOT EXISTS vector_days (id INTEGER PRIMARY KEY, day INTEGER);
"""
PRUNE = """
    DELETE FROM vectors WHERE id IN (SELECT id FROM vector_days WHERE day < :day);
    DELETE FROM vector_days WHERE day < :day
"""
COSINE = "1 - vec_distance_cosine(vec_int8(?), vec_int8({}))"

_models: dict[str, Model | NoModelError] = {}
"""A server opens an embedder for each state of the work tree, and they all share the loaded model."""


def open_embedder(store: Store, model_setting: str, root: Path | None) -> Embedder:
    """The setting is a folder, from the repository's root, or else a name on the hub. Empty means the default."""
    folder = (root or Path()) / Path(model_setting).expanduser()
    if model_setting and (folder.is_dir() or model_setting.startswith((".", "/", "~"))):
        weights = weights_in(folder)
        status = (folder / weights).stat() if weights else None
        identity = f"{folder}:{status and (status.st_size, status.st_mtime_ns)}"
        return CachedEmbedder(store, identity, lambda: folder)
    name = model_setting or DEFAULT_MODEL
    return CachedEmbedder(store, name, lambda: download(name))


class CachedEmbedder:
    def __init__(self, store: Store, identity: str, locate: Callable[[], Path]) -> None:
        self._store, self._identity, self._locate = store, identity, locate
        self._salt = digest(identity)
        """Mixed into each digest to make a row's id, which keeps the vectors of different models apart."""

    def similarities(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        texts = {digest(text): text for pair in pairs for text in pair}
        query = "SELECT vector FROM vectors WHERE id = ?"

        def compare(database: apsw.Connection) -> list[float]:
            sum(self.learn([texts[each] for each in self.missing(texts)]))
            _load_extension(database)
            vectors = {text: database.execute(query, (each ^ self._salt,)).get for each, text in texts.items()}
            rows = database.executemany(f"SELECT {COSINE.format('?')}", [(vectors[a], vectors[b]) for a, b in pairs])
            return [cosine for (cosine,) in rows]

        return self._attempt(compare) if pairs else []

    def missing(self, digests: Collection[Digest]) -> set[Digest]:
        def look(database: apsw.Connection) -> set[Digest]:
            query = "SELECT value, day FROM json_each(?) LEFT JOIN vector_days d ON d.id = value WHERE day IS NOT ?"
            rows = database.execute(query, (self._ids(digests), today())).fetchall()
            if stale := [(today(), row) for row, day in rows if day is not None]:
                with database:
                    database.executemany("UPDATE vector_days SET day = ? WHERE id = ?", stale)
            return {row ^ self._salt for row, day in rows if day is None and isinstance(row, int)}

        return self._attempt(look)

    def learn(self, texts: Collection[str]) -> Iterator[int]:
        ordered = list(texts)
        for start in range(0, len(ordered), TEXTS_PER_WRITE):
            batch = ordered[start : start + TEXTS_PER_WRITE]
            vectors = self._model().vectors([mask(text) for text in batch])
            self._keep({digest(text) ^ self._salt: vector for text, vector in zip(batch, vectors, strict=True)})
            yield len(batch)
        if ordered:
            self._attempt(_prune)

    def nearest(self, text: str, among: Collection[Digest], limit: int) -> dict[Digest, float]:
        vector = self._model().vector(text)

        def search(database: apsw.Connection) -> dict[Digest, float]:
            _load_extension(database)
            query = f"""SELECT v.id, {COSINE.format("vector")} AS cosine
                FROM json_each(?) CROSS JOIN vectors v ON v.id = value ORDER BY cosine DESC, v.id LIMIT ?"""
            rows = database.execute(query, (vector, self._ids(among), limit))
            return {row ^ self._salt: cosine for row, cosine in rows}

        return self._attempt(search)

    def _ids(self, digests: Collection[Digest]) -> str:
        """In order, so that the table is read from end to end."""
        return msgspec.json.encode(sorted(each ^ self._salt for each in digests)).decode()

    def _keep(self, vectors: dict[int, bytes]) -> None:
        def write(database: apsw.Connection) -> None:
            with database:
                database.executemany("REPLACE INTO vectors VALUES (?, ?)", vectors.items())
                database.executemany("REPLACE INTO vector_days VALUES (?, ?)", [(row, today()) for row in vectors])

        self._attempt(write)

    def _model(self) -> Model:
        if self._identity not in _models:
            try:
                _models[self._identity] = Model(self._locate())
            except NoModelError as error:
                _models[self._identity] = error
        if isinstance(model := _models[self._identity], NoModelError):
            raise model
        return model

    def _attempt(self, action: Callable[[apsw.Connection], T]) -> T:
        def with_tables(database: apsw.Connection) -> T:
            database.execute(SCHEMA)
            return action(database)

        return self._store.attempt(with_tables)


def _prune(database: apsw.Connection) -> None:
    with database:
        database.execute(PRUNE, {"day": today() - KEPT_DAYS})


def _load_extension(database: apsw.Connection) -> None:
    if not database.execute("SELECT 1 FROM pragma_function_list WHERE name = 'vec_version'").get:
        # The vectors may come from a cache that another machine filled.
        require_runtime()
        import sqlite_vec

        database.enable_load_extension(True)
        database.load_extension(sqlite_vec.loadable_path())
        database.enable_load_extension(False)
