"""Where credentials stand in a text, and the text without them.

A token is known by its provider's format, and a password by its surroundings. Both are lost once a piece is cut
from a file, so a file is masked whole, as it is read, and everything else works on the masked text.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from msgspec import Struct

from moss_review.model.passwords import find_passwords, looks_generated

BLANK = "x"
"""A letter, so that masked source still parses the same and masked prose gains no markup."""
BLANKS = BLANK * 4
SHORTEST = 8
PASSWORD = "password"
PRIVATE_KEY = "private key"
BARE_VALUES = (None, "bash", "markdown")
"""The languages in which a value needs no quotes. None stands for settings and all other files."""

_ALNUM = "[A-Za-z0-9]"
_URL_SAFE = "[A-Za-z0-9_-]"
_BASE64 = "[A-Za-z0-9+/]"
_ASSIGNED = r"""["']?\]?(?:: ?str)?[ \t]{0,40}(?:[:=,]|:=|=>)[ \t]{0,40}["']?"""

# Each format is a literal prefix, which is cheap to look for, and what follows it. The group is the value.
_FORMATS: tuple[tuple[str, tuple[str, ...], str], ...] = (
    ("AWS access key", ("AKIA", "ASIA"), "([A-Z0-9]{16})"),
    (
        "AWS secret key",
        ("aws_secret", "AWS_SECRET", "secretAccessKey", "SecretAccessKey"),
        rf"\w{{0,20}}{_ASSIGNED}({_BASE64}{{40}})(?![+/=])",
    ),
    ("Azure storage key", ("AccountKey=",), f"({_BASE64}{{86}})=="),
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), f"({_ALNUM}{{36,255}})"),
    ("GitHub token", ("github_pat_",), f"({_ALNUM}{{22}}_{_ALNUM}{{59}})"),
    ("GitLab token", ("glpat-", "glrt-", "gldt-"), rf"({_URL_SAFE}{{20,300}}(?:\.[0-9a-z]{{2,9}}){{0,2}})"),
    ("Google API key", ("AIza",), f"({_URL_SAFE}{{35}})"),
    ("Google OAuth client secret", ("GOCSPX-",), f"({_URL_SAFE}{{28}})"),
    ("Slack token", ("xox",), r"[abeprs]-(\d{6,14}-[A-Za-z0-9-]{10,200})"),
    (
        "Slack webhook",
        ("hooks.slack.com/services/",),
        f"(T{_ALNUM}{{8,12}}/B{_ALNUM}{{8,12}}/{_ALNUM}{{24}})",
    ),
    ("Stripe live key", ("sk_live_", "rk_live_"), f"({_ALNUM}{{20,247}})"),
    ("OpenAI key", ("sk-",), f"(?:(?:proj|svcacct|admin)-|(?={_ALNUM}{{48}}\\b))({_URL_SAFE}{{48,250}})"),
    ("Anthropic key", ("sk-ant-",), rf"[a-z]{{3,5}}\d\d-({_URL_SAFE}{{80,120}})"),
    ("Hugging Face token", ("hf_",), f"({_ALNUM}{{34}})"),
    ("npm token", ("npm_",), f"({_ALNUM}{{36}})"),
    ("PyPI token", ("pypi-AgE",), f"({_URL_SAFE}{{50,1000}})"),
    ("SendGrid key", ("SG.",), rf"({_URL_SAFE}{{22}}\.{_URL_SAFE}{{43}})"),
    ("Shopify token", ("shpat_", "shpss_"), "([0-9a-fA-F]{32})"),
    ("DigitalOcean token", ("dop_v1_",), "([0-9a-f]{64})"),
)

_KEY_HEADER = "PRIVATE KEY"
# A key in source code is broken up by escapes, quotes, concatenation and comment marks.
_KEY_GAP = r"""(?:\\+[nr]|[bu]?["'`]|[\s,#*>\\]|\+(?=\s)|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*+)*+"""
_KEY_LINE = rf"{_KEY_GAP}({_BASE64}{{40,}}+={{0,2}}|{_BASE64}++={{0,2}}(?={_KEY_GAP}(?:=\S{{4}}\s+)?-----END))"

_PLACEHOLDER_WORDS = ("example", "sample", "dummy", "placeholder", "redacted", "changeme", "your", "fake")
_PUBLISHED = ("Eby8vdM02xNOcqFl",)
"""How the keys start that a vendor's manual gives to everyone: here that of Azure's storage emulator."""


class Secret(Struct, frozen=True):
    """Where a credential stands. It does not hold the value, so that it cannot leak it."""

    kind: str
    spans: list[tuple[int, int]]
    """Offsets into the text: one span for a token, one a line for a private key."""
    is_placeholder: bool
    host: str = ""
    """The server that a password opens, where the text says."""


def find_secrets(text: str, *, bare: bool = False) -> Iterator[Secret]:
    """Tokens, private keys and passwords. Where a password is also a token, only the token is given."""
    tokens = list(_tokens(text))
    yield from tokens
    ends = {end for token in tokens for _, end in token.spans}
    for found in find_passwords(text, bare=bare):
        if found.end not in ends or not _is_whole_token(text[found.start : found.end]):
            value = text[found.start : found.end]
            yield Secret(PASSWORD, [(found.start, found.end)], _is_made_up_password(value), found.host)


def _is_whole_token(value: str) -> bool:
    """False for a password that only ends in something like a token."""
    return bool(re.fullmatch(r"[\w.+/:-]+", value))


def _tokens(text: str) -> Iterator[Secret]:
    for kind, prefixes, rest in _FORMATS:
        for prefix in prefixes:
            if prefix in text:
                for match in re.finditer(f"{re.escape(prefix)}{rest}(?!{_ALNUM})", text):
                    if _starts_a_word(text, match.start()):
                        yield Secret(kind, [match.span(1)], _is_placeholder(match[1]))
    if _KEY_HEADER in text:
        yield from _private_keys(text)


def mask(text: str, *, bare: bool = False) -> str:
    """The text with the value of every credential blanked out. Its length and lines stay the same."""
    if len(text) < SHORTEST:
        return text
    spans = [span for secret in find_secrets(text, bare=bare) for span in secret.spans]
    pieces, done = [], 0
    for start, end in sorted([*spans, *_repeats(text, spans)]):
        if end > done:
            pieces += [text[done:start], BLANK * (end - max(start, done))]
            done = end
    return "".join([*pieces, text[done:]]) if pieces else text


def mask_strings(data: object) -> object:
    """Masks each string in lists and dictionaries. In their JSON, a key after `"set_password",` would look secret."""
    mask_once = cache(mask)

    def masked(value: object) -> object:
        if isinstance(value, str):
            return mask_once(value)
        if isinstance(value, dict):
            return {key: masked(item) for key, item in value.items()}
        return [masked(item) for item in value] if isinstance(value, list | tuple) else value

    return masked(data)


def mask_file(content: bytes, language: str | None) -> bytes:
    encoding = encoding_of(content)
    text = content.decode(encoding, errors="replace")
    masked = mask(text, bare=language in BARE_VALUES)
    return content if masked == text else masked.encode(encoding)


def masked_values(content: bytes, masked: bytes) -> dict[int, list[bytes]]:
    """What masking took out of a file, by line."""
    values = {}
    for number, (before, after) in enumerate(zip(content.split(b"\n"), masked.split(b"\n"), strict=False), 1):
        if before != after:
            runs = re.finditer(f"{BLANK}+".encode(), after)
            values[number] = [value for run in runs if (value := before[run.start() : run.end()]) != run[0]]
    return values


def encoding_of(content: bytes) -> str:
    """UTF-16 or UTF-32 where the start says so. Else Latin-1, in which each byte keeps its offset."""
    if b"\0" not in content[:64]:
        return "latin-1"
    from json import detect_encoding

    encoding = detect_encoding(content)
    is_wide = encoding in ("utf-16", "utf-32") or content[:32].decode(encoding, errors="replace").isascii()
    return encoding if is_wide and not encoding.startswith("utf-8") else "latin-1"


def _repeats(text: str, spans: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The same values in other strings, where nothing marks them. An ordinary word may mean anything there."""
    values = {text[start:end] for start, end in spans if looks_generated(text[start:end])}
    if values:
        for string in re.finditer(r"""["'`]([^\s"'`]{8,2000}+)(?=["'`])""", text):
            if string[1] in values:
                yield string.span(1)


def _starts_a_word(text: str, start: int) -> bool:
    """Encoded data holds every short prefix somewhere. An escape before a token is not part of a word."""
    before = text[max(0, start - 3) : start]
    return not before[-1:].isalnum() or before[-2:-1] == "\\" or before[:1] == "%"


def _private_keys(text: str) -> Iterator[Secret]:
    key_line = re.compile(_KEY_LINE)
    for header in re.finditer(r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----", text):
        spans, position = [], header.end()
        while line := key_line.match(text, position):
            spans.append(line.span(1))
            position = line.end()
        if spans:
            body = "".join(text[start:end] for start, end in spans)
            # Real keys hold runs of one letter, and any short word by chance, so only variety counts here.
            yield Secret(PRIVATE_KEY, spans, len(body) < 40 or len(set(body)) < 16)


def _is_placeholder(value: str) -> bool:
    """Whether a person typed it: it says so, repeats itself or counts."""
    lowered = value.lower()
    predictable = sum(0 <= ord(second) - ord(first) <= 1 for first, second in pairwise(lowered))
    return (
        any(word in lowered for word in _PLACEHOLDER_WORDS)
        or "xxxxx" in lowered
        or value.startswith(_PUBLISHED)
        or len(set(lowered)) < 7
        or predictable > len(value) * 0.6
    )


def _is_made_up_password(value: str) -> bool:
    spelled_out = value.lower().translate(str.maketrans("013457@$", "oieastas"))
    is_stock = any(word in spelled_out for word in ("pass", "secret", "test", "hunter", "admin", "change", "qwerty"))
    return is_stock or not looks_generated(value) or _is_placeholder(value)
