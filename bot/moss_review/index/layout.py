"""Asks the workers which edited files were only laid out anew. That is far less work than reading both versions."""

from collections.abc import Iterator

import msgspec

from moss_review.index.documents import is_document
from moss_review.index.index import LARGEST_PARSED
from moss_review.index.snapshot import Snapshot
from moss_review.index.worker import COMPARISON
from moss_review.languages.layout import same_letters

FORMATTED_LANGUAGES = ("python", "javascript", "typescript", "typescript.tsx")


def only_laid_out(base: Snapshot, head: Snapshot, paths: list[str]) -> set[str]:
    """Those of these files, which both trees have, whose syntax and comments are the same in both."""
    index = head.index
    # A document has more to it than its program.
    requests = {
        path: (blob, language)
        for path, (blob, language) in head.requests(paths).items()
        if language in FORMATTED_LANGUAGES and not is_document(blob)
    }
    sizes = index.words.sizes([side.blobs[path] for path in requests for side in (base, head)])
    small = [path for path in requests if max(base.size(path), head.size(path)) <= LARGEST_PARSED]
    # Not masked, since masked secrets look alike. Nothing comes back of them but a yes or a no.
    contents = index.blobs.read([side.blobs[path] for path in small for side in (base, head)])

    def jobs() -> Iterator[tuple[str, str, bytes]]:
        for path in small:
            old, new = next(contents), next(contents)
            if same_letters(old, new):
                language = requests[path][1]
                programs = [index.program(requests[path], content) for content in (old, new)]
                yield path, COMPARISON, msgspec.msgpack.encode((language, *programs))

    answers = index.pool.extract(jobs(), sum(sizes), lambda: None)
    return {path for path, answer in answers if answer and msgspec.msgpack.decode(answer)}
