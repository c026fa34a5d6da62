"""The team's notes, as answers show them and search weighs them."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from msgspec import Struct

from moss_review.change.notes import Note, notes_on_path, notes_on_symbol, read_notes
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase


class ShownNote(Struct):
    text: str
    sentiment: float
    mentions: tuple[str, ...]

    def __str__(self) -> str:
        mood = "warning: " if self.sentiment < 0 else ""
        return f"{mood}{' '.join(self.text.split())} ({', '.join(self.mentions)})"


class Notebook:
    def __init__(self, code: Codebase) -> None:
        self._code, self.notes = code, read_notes(code)
        self._by_last_name = defaultdict[str, list[Note]](list)
        for note in self.notes:
            for mention in note.mentions:
                self._by_last_name[mention.replace("::", ".").rpartition(".")[2]].append(note)
        self._on_path: dict[str, list[Note]] = {}

    def on(self, symbols: Iterable[Symbol]) -> list[ShownNote]:
        """Warnings first."""
        return _shown(note for symbol in symbols for note in notes_on_symbol(self.notes, symbol))

    def on_file(self, path: str) -> list[ShownNote]:
        """With those on any symbol in it."""
        file = self._code.source(path)
        return self.on(file.symbols) if file else _shown(notes_on_path(self.notes, path))

    def sentiment(self, path: str, qualified: str) -> float:
        """The mean of the notes on a symbol. Its file is read only if a note may name it."""
        if path not in self._on_path:
            self._on_path[path] = notes_on_path(self.notes, path)
        notes = set(self._on_path[path])
        # Search asks about hundreds of symbols, so each is held only against the notes that share a name with it.
        names = *qualified.split("."), *path.rpartition(".")[0].split("/")
        nominated = [note for name in names for note in self._by_last_name.get(name, ())]
        if nominated and (symbol := self._code.symbol(path, qualified)):
            notes.update(notes_on_symbol(nominated, symbol))
        return fmean(note.sentiment for note in notes) if notes else 0


def _shown(notes: Iterable[Note]) -> list[ShownNote]:
    ordered = sorted(set(notes), key=lambda note: (note.sentiment, note.line, note.text))
    return [ShownNote(note.text, note.sentiment, note.mentions) for note in ordered]
