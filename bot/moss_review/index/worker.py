"""The process that parses. Odd files crash or hang a parser, and then only this process is lost."""

import gc
import sys
from typing import IO

import msgspec

from moss_review.languages.layout import same_syntax
from moss_review.languages.registry import language_named
from moss_review.model.facts import Facts
from moss_review.model.secrets import mask_file

DEEPEST_RECURSION = 3000
COMPARISON = "layout"
"""In the place of a language's name, it asks whether two versions of a file have the same syntax."""


def write_frame(stream: IO[bytes], content: bytes) -> None:
    stream.write(len(content).to_bytes(4) + content)
    stream.flush()


def read_frame(stream: IO[bytes]) -> bytes:
    header = stream.read(4)
    content = stream.read(int.from_bytes(header))
    if len(header) < 4 or len(content) < int.from_bytes(header):
        raise EOFError
    return content


def extract(language_name: str, content: bytes) -> Facts | str:
    """A file's facts, or why it has none."""
    language = language_named(language_name)
    masked = mask_file(content, language_name)
    try:
        facts = language.facts(masked)
    except RecursionError:
        return "nested too deeply to analyse"
    except (LookupError, AttributeError) as error:
        # A shape of syntax that the reader does not expect costs this file, and not the whole review.
        return f"the {language_name} reader failed on it with {type(error).__name__}, which is a bug"
    facts.is_clean = masked == content
    return facts


def compare(request: bytes) -> bool:
    language_name, old, new = msgspec.msgpack.decode(request)
    language = language_named(language_name)
    return same_syntax(language.syntax_reader(old), language.syntax_reader(new))


def serve() -> None:
    gc.freeze()
    sys.setrecursionlimit(DEEPEST_RECURSION)
    while True:
        try:
            name, _, content = read_frame(sys.stdin.buffer).partition(b" ")
        except EOFError:
            return
        answer = compare(content) if name.decode() == COMPARISON else extract(name.decode(), content)
        write_frame(sys.stdout.buffer, msgspec.msgpack.encode(answer))
        # Between two files next to nothing is alive, so this is cheap, and a server's worker does not grow.
        gc.collect(0)
