"""Passwords have no format, so they are known by where they stand.

    PASSWORD = "tr0ub4dor"               assigned: a quoted value after a telling name
    DB_PASSWORD=tr0ub4dor                bare: the same without quotes, in settings files and shell scripts
    "Server=db;Password=tr0ub4dor"       a pair of a connection string
    "postgres://app:tr0ub4dor@db/shop"   in an address

Masked text is what gets parsed, so a value that is code, or names code, must be left alone. After a *sure* name,
such as `password`, any other value counts. After a doubtful one, such as `token`, it must look *generated*.
Every look to the left or right is bounded, which keeps the time linear.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

SHORTEST = 4
LOOK_BACK = 300

_CUES = ("pass", "pwd", "secret", "token", "_key", "-key", "apikey", "accesskey", "privatekey", "credential")
_SURE_NAME = re.compile(
    r"(?:pass(?:word|wd|phrase)|(?:^|[_.-]|db)(?:pass|pwd)|secret|(?:secret|api|access|private|signing)[_-]?key)_?\d*$"
)
_DOUBTFUL_NAME = re.compile(
    r"pass(?:word|wd|phrase)|pass$|pwd|secret|token(?!i[sz])|credential|(?:api|auth|app|encryption|master)[_-]?key"
)
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_-"

_QUOTED = re.compile(
    r"""(?P<closed>\\?["']\]?\)?)?(?:\[\d*\])?"""
    r"""(?:(?::[ ]?[\w&\[\]|.' ]{1,30}?|[ ]string)?[ \t]{0,40}(?:=>|:=|[=!]==?|=|\|\||\?\?|[ ]or\b)"""
    r"""\s{0,80}(?:\(\s{0,80}|SecretStr\()?"""
    r"""|[ \t]{0,40}:[ \t]{0,40}|(?P<loose>,[ ]?(?:default=)?|\(|[ ]|"[ ]value=))"""
    r"""(?P<prefix>[bBrRuUf@$]{0,2})(?P<quote>\"\"\"|'''|\\"|["'`])"""
    r"""(?P<value>(?:(?!(?P=quote))(?:\\[^\r\n]|[^\\\r\n])){1,2000}+)(?P=quote)""",
    re.ASCII,
)
# A forgotten or mismatched closing quote is a syntax error, whose finding quotes this very line.
_UNCLOSED = re.compile(
    r"""(?P<closed>["']\]?)?[ \t]{0,40}[:=][ \t]{0,40}(?P<quote>["'])(?P<value>[^\s"'`]{1,2000}+)"""
    r"""(?!(?P=quote))["'`]?[,;)]{0,4}\r?$""",
    re.ASCII | re.MULTILINE,
)
_BARE = re.compile(r"""(?:[ \t]{0,40}=[ \t]{0,40}|:[ \t]{1,40})(?P<value>[^\s"'`]{1,2000})""", re.ASCII)
_PAIR = re.compile(r"""=(?P<value>[^\s"'`;&\\]{1,2000})""", re.ASCII)
_ELEMENT = re.compile(r">(?P<value>[^\s<>]{1,2000})</", re.ASCII)
_ADDRESS = re.compile(
    r"""://(?P<user>[^\s/:"'`]{0,100}):(?!\d+[/?])(?P<value>[^\s/"'`]{1,300})@(?P<host>[\w.${}\[\]%<>-]{0,200})""",
    re.ASCII,
)
_AFTER_WORDS = (
    ("bearer ", r"([\w.~+/-]{16,2000})"),
    ("basic ", r"([A-Za-z0-9+/]{16,2000})"),
    ("identified by '", r"([^\s']{4,200})'"),
)

_INTERPOLATION = re.compile(
    r"\$\{|\{\{|\{%|#\{|\{[\w.\[\]()!:]{0,80}\}|%\(\w+\)s|^\$\(|^\$[A-Za-z_]+\d?$|^\$[A-Z_0-9]+$|^%\w+%$|^%[sdrvq]$"
    r"|^<.*>$|^\[.*\]$|^\\\(|^\W+$",
    re.ASCII,
)
# A dotted name or entry point, a variable of the environment, a path, a version, or a word of the language.
_REFERENCE = re.compile(
    r"[A-Za-z_]+\d?(?:[.:][A-Za-z_]+\d?)+|[A-Z]+(?:_[A-Z]+)+|\w+://.*|[.~]{0,2}(?:/[a-z_.:<>-]+\d?)+/?"
    r"|[\w/-]+\.(?:html?|txt|json|ya?ml|pem|py|[jt]sx?)|[\^~<>=]*\d+\.\d+[\w.*-]*|(?i:none|null|true|false)",
    re.ASCII,
)


class Password(Struct, frozen=True):
    start: int
    end: int
    host: str = ""
    """The server that it opens, where the text says."""


def find_passwords(text: str, *, bare: bool) -> Iterator[Password]:
    """`bare` says that the text is of a kind where a value needs no quotes."""
    # Only ASCII is lowered, since some other letters change their length.
    lowered = text.encode("ascii", errors="replace").lower().decode()
    for start, end in _names(lowered):
        if password := _after_name(text, start, end, bare=bare):
            yield password
    if "@" in text:
        for address in _ADDRESS.finditer(text):
            if not _INTERPOLATION.search(address["value"]):
                yield Password(*address.span("value"), host=address["host"])
    for words, rest in _AFTER_WORDS:
        if words in lowered:
            for match in re.finditer(f"(?ai){words}{rest}", text):
                if words.endswith("'") or looks_generated(match[1]):
                    yield Password(*match.span(1))


def looks_generated(value: str) -> bool:
    """Whether it is unlike any word or name: it has digits among its letters, or keeps changing case."""
    if len(value) < 8 or " " in value:
        return False
    if re.search(r"\d[A-Za-z]|[A-Za-z]\d{3}", value) or re.fullmatch(r"[0-9a-f]{16,}", value):
        return True
    return len(re.findall("[a-z][A-Z]", value)) * 6 > len(value) >= 12


def _names(lowered: str) -> Iterator[tuple[int, int]]:
    """The start and end of each name that holds a cue."""
    names = set()
    for cue in _CUES:
        position = lowered.find(cue)
        while position >= 0:
            before, after = lowered[max(0, position - 60) : position], lowered[position : position + 60]
            start = position - len(before) + len(before.rstrip(_NAME_CHARACTERS))
            end = position + len(after) - len(after.lstrip(_NAME_CHARACTERS))
            names.add((start, end))
            position = lowered.find(cue, end)
    yield from sorted(names)


def _after_name(text: str, start: int, end: int, *, bare: bool) -> Password | None:
    name = text[start:end]
    is_sure = bool(_SURE_NAME.search(name.lower()) or name.endswith(("Pass", "Pwd")))
    if not is_sure and not _DOUBTFUL_NAME.search(name.lower()):
        return None
    before = text[max(0, start - LOOK_BACK) : start].rpartition("\n")[2]
    if (found := _QUOTED.match(text, end)) and _is_literal(found, before):
        # In `("password", "email")` the second word is only the next of a list.
        if found["loose"] and not _takes_a_password(name, before):
            is_sure = False
        return Password(*found.span("value")) if _is_password(name, found["value"], is_sure) else None
    if (found := _UNCLOSED.match(text, end)) and (found["closed"] or not _open_quote(before)):
        return Password(*found.span("value")) if _is_password(name, found["value"], is_sure) else None
    if (found := _PAIR.match(text, end)) and _is_pair(name, found["value"], before):
        around = before + text[end : end + LOOK_BACK].partition("\n")[0]
        host = re.search(r"(?i)(?:\b(?:server|host|data source)=(?:tcp:)?|://)([\w.-]+)", around)
        is_password = _is_password(name, found["value"], is_sure)
        return Password(*found.span("value"), host=host[1] if host and is_sure else "") if is_password else None
    found = _ELEMENT.match(text, end) if before.endswith("<") else None
    if bare and not found:
        is_variable = name.isupper() and text.startswith("=", end)
        if is_variable or re.fullmatch(r"[\s#-]*+(?:export |set )?[\w./:]*+", before):
            found = _BARE.match(text, end)
    if found and not _is_expression(found["value"]) and _is_password(name, found["value"], is_sure):
        return Password(*found.span("value"))
    return None


def _is_literal(found: re.Match[str], before: str) -> bool:
    """In `"password=" + given + "&"`, what stands between two quotes is code."""
    value, quote = found["value"], found["quote"]
    if value[0] in " \t,)\"'" or (value[0] in "+.%;]" and value[-1] in "+.,(=[ "):
        return False
    if "{" in value and (quote == "`" or {"f", "$"} & set(found["prefix"])):
        return False
    return bool(found["closed"]) or _open_quote(before) != quote or looks_generated(value)


def _open_quote(before: str) -> str:
    """The quote of the string that is still open at the end of this start of a line, if any is."""
    outside = re.sub(r"""\"{3}|'{3}|"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'""", "", before)
    return next((character for character in outside if character in "\"'"), "")


def _takes_a_password(name: str, before: str) -> bool:
    """As `set_password(…)`, `getenv("PASSWORD", …)` and SQL's `PASSWORD '…'` do."""
    if name.lower().startswith(("set", "check", "make", "with", "--")):
        return True
    is_lookup = re.search(r"""(?i)(?:env|get|default|config|define|fetch)\(["']$""", before)
    return name.isupper() and bool(is_lookup or before.endswith(" "))


def _is_pair(name: str, value: str, before: str) -> bool:
    """Whether it is part of a connection string, a query or a command line, and no keyword argument."""
    follows_pair = re.search(r"""(?:[?&"']|; ?|=[^\s,()=]+ )$""", before[-100:])
    if name.startswith("--"):
        return True
    return bool(follows_pair) and (bool(_open_quote(before)) or looks_generated(value))


def _is_expression(value: str) -> bool:
    return bool(re.match(r"[\w.]+[(\[]", value) and not looks_generated(value)) or value.endswith((",", "(", "{"))


def _is_password(name: str, value: str, is_sure: bool) -> bool:
    if len(value) < SHORTEST or _INTERPOLATION.search(value) or _REFERENCE.fullmatch(value):
        return False
    # As in `RESET_PASSWORD = "reset-password"`.
    if re.sub(r"[\W_]", "", value.lower()) == re.sub(r"[\W_]", "", name.lower()):
        return False
    if " " in value:
        is_sentence_or_command = value.istitle() or value[-1] in ".:?" or re.search(r"^[A-Z][a-z]+ |/|%s| -", value)
        return is_sure and not is_sentence_or_command
    return is_sure or looks_generated(value)
