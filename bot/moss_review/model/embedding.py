"""What a text is about, as a vector. Rules and queries ask through this, and never see the model."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from typing import Protocol

from moss_review.model.errors import ReviewError

Digest = int
"""Names a text by its content."""


class NoModelError(ReviewError):
    """The embedding model cannot be had. The message says why, and what to do. A rule skips its step and goes on."""


def digest(text: str) -> Digest:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


class Embedder(Protocol):
    """Keeps each vector under its text's digest, and loads the model only for a text that has none yet.

    Whatever needs the model raises `NoModelError` without it, and after the first time does so at once.
    """

    def similarities(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each pair, the cosine of its two texts: near 1 on the same subject, near 0 on unrelated ones."""

    def missing(self, digests: Collection[Digest]) -> set[Digest]:
        """Those that have no vector yet. It never needs the model."""

    def learn(self, texts: Collection[str]) -> Iterator[int]:
        """Computes and keeps their vectors, and yields how many more are safely kept."""

    def nearest(self, text: str, among: Collection[Digest], limit: int) -> dict[Digest, float]:
        """The closest of those that have a vector, closest first, with their cosines."""
