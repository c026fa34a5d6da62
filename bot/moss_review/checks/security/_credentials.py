"""Finds the credentials worth reporting in a file of any size, a window at a time.

This is the one place where a rule reads unmasked text. Only lines and digests leave it.
"""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterator
from hashlib import blake2b
from itertools import chain

from msgspec import Struct

from moss_review.index.snapshot import Snapshot
from moss_review.model.secrets import PASSWORD, Secret, encoding_of, find_secrets

OVERLAP = 1 << 16
"""Longer than any private key, so that each credential lies whole in one window."""
NO_REAL_SERVER = re.compile(
    r"|localhost|127\..*|0\.0\.0\.0|\[.*|host|hostname|server|host\.docker\.internal"
    r"|(?:.*\.)?(?:example(?:\.\w+)?|test|localhost)|(?:your|my)-?(?:host|server|domain).*"
)
COMPOSE_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
THROWAWAY_WORD = re.compile(r"compose|(?:example|sample|test|doc|workflow)s?|dev(?:container)?|local|ci|md|rst")


class Credential(Struct, frozen=True):
    kind: str
    lines: list[int]
    digests: frozenset[bytes]
    """Of what stands on each of its lines."""


def credentials_in(code: Snapshot, path: str) -> list[Credential]:
    if code.is_known_clean(path):
        return []
    found = []
    for text, own, lines_before in _windows(code, path):
        secrets = [each for each in find_secrets(text) if each.spans[0][0] in own and _is_real(code, path, each)]
        line_ends = [end.start() for end in re.finditer("\n", text)] if secrets else []
        for secret in secrets:
            lines = [lines_before + bisect_left(line_ends, start) + 1 for start, _ in secret.spans]
            digests = frozenset(blake2b(text[start:end].encode()).digest() for start, end in secret.spans)
            found.append(Credential(secret.kind, lines, digests))
    return found


def _windows(code: Snapshot, path: str) -> Iterator[tuple[str, range, int]]:
    """Overlapping pieces of a file, each with the offsets that it answers for and the count of lines before it."""
    if path not in code.blobs:
        return
    chunks = code.index.blobs.stream(code.blobs[path])
    first = next(chunks, b"")
    text, start, lines_before = "", 0, 0
    for piece in codecs.iterdecode(chain([first], chunks), encoding_of(first), errors="replace"):
        text += piece
        if len(text) > 4 * OVERLAP:
            yield text, range(start, len(text) - OVERLAP), lines_before
            lines_before += text.count("\n", 0, -2 * OVERLAP)
            text, start = text[-2 * OVERLAP :], OVERLAP
    yield text, range(start, len(text)), lines_before


def _is_real(code: Snapshot, path: str, secret: Secret) -> bool:
    """A password counts only beside the server that it opens, and only if others can reach that server."""
    if secret.is_placeholder:
        return False
    if secret.kind != PASSWORD:
        return True
    if NO_REAL_SERVER.fullmatch(secret.host.lower()):
        return False
    if re.fullmatch(r"[\w-]+(?:\.[\w-]+)+", secret.host):
        return True
    # A name such as `db` is a container beside this one, which in an example or a test lives for one run.
    if any(THROWAWAY_WORD.fullmatch(word) for word in re.split(r"[/._-]", path.lower())):
        return False
    return not _is_a_development_service(code, secret.host)


def _is_a_development_service(code: Snapshot, host: str) -> bool:
    """Whether the repository's own Compose file starts this host, with the work tree mounted in it."""
    service = re.compile(rf"(?m)^  {re.escape(host)}:[ \t\r]*$(\n(   .*)?)*?\n +- ['\"]?\./?:")
    return any(service.search(code.text(path)) for path in COMPOSE_FILES)
