"""Makes untrusted text safe to print in a terminal or a job log."""

import json
import re

from msgspec import to_builtins

UNUSUAL = re.compile(r"[^\t\n -~]")
# Python calls these printable, but they take no room, and a log reader may look straight through them.
INVISIBLE = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
SURROGATE = re.compile("[\ud800-\udfff]")
# A runner obeys `::name::` at the start of a line and `##[name]` anywhere in it.
LEADING_COMMAND = re.compile(r"^([ \t]*:)(?=:)", re.MULTILINE)
INNER_COMMAND = re.compile(r"##(?=(?:vso)?\[)")


def plain(text: str) -> str:
    """The text with control characters spelt out and job log commands broken. Tabs and line ends stay."""
    visible = UNUSUAL.sub(_spell_out, text.replace("\r\n", "\n"))
    return INNER_COMMAND.sub("## ", LEADING_COMMAND.sub(r"\1 ", visible))


def one_line(text: str) -> str:
    """As `plain`, for text that must not start a line of its own."""
    return plain(text.replace("\n", r"\n").replace("\t", r"\t"))


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def json_text(value: object, indent: int | None = 2) -> str:
    """JSON that is safe to print and still decodes to the same value. With no indent it is one line, with no spaces."""
    separators = None if indent else (",", ":")
    text = json.dumps(to_builtins(value), indent=indent, separators=separators, ensure_ascii=False)
    # Strict parsers refuse the lone surrogates that stand for a file name's undecodable bytes.
    text = UNUSUAL.sub(lambda match: json.dumps(match[0])[1:-1], SURROGATE.sub("\ufffd", text))
    return INNER_COMMAND.sub(r"#\\u0023", text) + "\n"


def _spell_out(match: re.Match[str]) -> str:
    character = match[0]
    if character.isprintable() and not INVISIBLE.match(character):
        return character
    return character.encode("unicode_escape").decode()
