"""Credentials in a provider's format: where they stand in a text, and the text without them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

BLANK = "x"
"""A letter, so that masked source still parses the same and masked prose gains no markup."""
SHORTEST = 20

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


class Secret(Struct, frozen=True):
    """Where a credential stands. It does not hold the value, so that it cannot leak it."""

    kind: str
    spans: list[tuple[int, int]]
    """Offsets into the text: one span for a token, one a line for a private key."""
    is_placeholder: bool


def find_secrets(text: str) -> Iterator[Secret]:
    if len(text) < SHORTEST:
        return
    for kind, prefixes, rest in _FORMATS:
        for prefix in prefixes:
            if prefix in text:
                for match in re.finditer(f"{re.escape(prefix)}{rest}(?!{_ALNUM})", text):
                    if _starts_a_word(text, match.start()):
                        yield Secret(kind, [match.span(1)], _is_placeholder(match[1]))
    if _KEY_HEADER in text:
        yield from _private_keys(text)


def mask(text: str) -> str:
    """The text with the value of every credential blanked out. Its length and lines stay the same."""
    pieces, done = [], 0
    for start, end in sorted(span for secret in find_secrets(text) for span in secret.spans):
        if end > done:
            pieces += [text[done:start], BLANK * (end - max(start, done))]
            done = end
    return "".join([*pieces, text[done:]]) if pieces else text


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
            yield Secret("private key", spans, len(body) < 40 or len(set(body)) < 16)


def _is_placeholder(value: str) -> bool:
    """Whether a person typed it: it says so, repeats itself or counts."""
    lowered = value.lower()
    predictable = sum(0 <= ord(second) - ord(first) <= 1 for first, second in pairwise(lowered))
    return (
        any(word in lowered for word in _PLACEHOLDER_WORDS)
        or "xxxxx" in lowered
        or len(set(lowered)) < 7
        or predictable > len(value) * 0.6
    )
