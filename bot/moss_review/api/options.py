"""What a review can be asked to do."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from moss_review.model.errors import ReviewError

LARGEST_INPUT = 512 << 20


class ReviewOptions(TypedDict, total=False):
    patch: bytes | Path | None
    """A diff, or the file that holds it."""
    strip: int | None
    directory: str | None
    staged: bool
    base: str | None
    head: str | None
    target: str | None
    """The tip of the target branch, where that is not `base`."""
    is_merge_base: bool
    """Whether `base` is the merge base already. A shallow clone cannot work that out."""
    only: Sequence[str]
    skip: Sequence[str]
    coverage: Path | Sequence[Path] | None
    sarif: Sequence[Path]
    sarif_base: Sequence[Path]
    """What the same tools said of base."""
    run_tests: bool
    mutate: bool
    llm: bool


def read_input(path: Path, what: str) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_INPUT + 1) if path.stat().st_size <= LARGEST_INPUT else None
    except OSError as error:
        raise ReviewError(f"Cannot read the {what} `{path}`: {error.strerror}. Check the path.") from None
    if content is None or len(content) > LARGEST_INPUT:
        raise ReviewError(f"The {what} `{path}` is larger than {LARGEST_INPUT >> 20} MB. Pass a smaller one.")
    return content
