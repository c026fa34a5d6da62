"""One notation for the paths of all frameworks, and whether a path serves an address.

A *path* belongs to a route. Its placeholders are `{name}` for any one segment, `{name:number}`, `{name:some}` for a
segment that must pass a test of its own, and `{name:rest}` for any number of segments. An *address* is what a request
asks for. In both, a *hole* stands for text that is computed.

    /orders/{id:number}     serves    /orders/7   and   /orders/…
    …/orders                is a route whose prefix we cannot see, or an address on a base that we cannot see

Slashes at the end and the case of letters are ignored, since most frameworks forgive them.
"""

import re
from functools import lru_cache

from msgspec import Struct

HOLE = "…"
REST = "{:rest}"
PLACEHOLDER = re.compile(r"\{(\w*)(?::(\w+))?\}")
MOST_OPTIONAL = 3
MOST_HIDDEN = 3
"""How many segments a base address that we cannot see is taken to hold, as `/app/api/v1` does."""
KINDS = {"": "", "str": "", "string": "", "int": ":number", "path": ":rest"}


class Segment(Struct, frozen=True):
    kind: str
    """`literal`, `one`, or a placeholder's kind."""
    start: str
    end: str = ""


def joined(*paths: str) -> str:
    pieces = [piece for path in paths for piece in path.split("/") if piece]
    return ("" if pieces[:1] == [HOLE] else "/") + "/".join(pieces)


def shown(path: str) -> str:
    return PLACEHOLDER.sub(lambda found: f"{{{found[1]}}}" if found[1] else "*", path)


def parameters(path: str) -> list[str]:
    return [found[1] for found in PLACEHOLDER.finditer(path)]


def from_angles(text: str) -> str:
    """Django's and Flask's `<int:id>`."""
    return re.sub(
        r"<(?:(\w+)(?:\([^<>]*\))?:)?(\w+)>", lambda found: f"{{{found[2]}{KINDS.get(found[1] or '', ':some')}}}", text
    )


def from_braces(text: str) -> str:
    """Starlette's `{id:int}`."""
    return PLACEHOLDER.sub(lambda found: f"{{{found[1]}{KINDS.get(found[2] or '', ':some')}}}", text)


def from_colons(text: str) -> list[str]:
    """Express's `:id`, `*` and their kin. A path with optional parts is one path for each way to write it."""
    paths = [""]
    for piece in re.sub(r"\{/([^{}/]*)\}", r"/\1?", text).split("/"):
        is_optional, piece = piece.endswith("?"), piece.removesuffix("?")
        if "*" in piece or piece.endswith("+") or piece.count("(") != piece.count(")"):
            start = re.split(r"[^\w.-]", piece)[0]
            piece = start + HOLE if start else REST
        elif re.search(r"[(){}?+\[]", piece):
            piece = "{:some}"
        else:
            piece = re.sub(r":(\w+)", r"{\1}", piece)
        longer = [f"{path}/{piece}" for path in paths]
        paths = paths + longer if is_optional and len(paths) < 2**MOST_OPTIONAL else longer
    return paths


def from_brackets(folders: list[str]) -> str:
    """The `[id]`, `[...rest]` and `(group)` of routes that are files."""
    pieces = []
    for name in folders:
        if name.startswith(("[...", "[[")):
            pieces.append(REST)
        elif not name.startswith("@") and not (name.startswith("(") and name.endswith(")")):
            pieces.append(re.sub(r"\[([\w-]+)(=\w+)?\]", lambda found: f"{{{found[1].replace('-', '_')}}}", name))
    return joined(*pieces)


def from_regex(text: str) -> str:
    """A path that serves all that a regular expression does, and maybe more."""
    path, depth, start = "", 0, 0
    text = text.removeprefix("^").removesuffix("$").removesuffix(r"\Z")
    for token in re.finditer(r"\\.|\[(?:\\.|[^\]\\])*\]|\{[\d,]*\}|.", text):
        piece = token[0]
        if piece == "(":
            start = start if depth else token.start()
            depth += 1
        elif depth:
            depth -= piece == ")"
            if not depth:
                path += _group(text[start : token.end()], is_optional=text[token.end() :].startswith(("?", "*")))
        elif piece == "|":
            return HOLE
        elif piece in "?*+" or piece[0] == "{":
            # The letter before may be left out, or come again.
            path = path if path.endswith(("/", "}", HOLE)) else path[:-1] + HOLE
        elif piece == "." and text[token.end() :].startswith(("*", "+")):
            path += HOLE
        else:
            path += HOLE if piece[0] == "[" or piece[1:].isalpha() else piece[-1]
    return path


def _group(text: str, *, is_optional: bool) -> str:
    named = re.match(r"\(\?P<(\w+)>", text)
    crosses = re.search(r"/|(?<!\\)\.[*+]|\\S|\[\^", re.sub(r"\[\^[^\]]*/[^\]]*\]", "", text))
    if is_optional or not named:
        # Whether it is passed to the view is not known, which a hole says as well.
        return HOLE
    return f"{{{named[1]}:{'rest' if crosses else 'some'}}}"


@lru_cache(maxsize=8192)
def segments(text: str, *, is_address: bool = False) -> tuple[Segment, ...]:
    found = []
    for piece in filter(None, text.lower().split("/")):
        marked = PLACEHOLDER.sub(HOLE, piece)
        kinds = [each[2] or "one" for each in PLACEHOLDER.finditer(piece)]
        if HOLE not in marked:
            found.append(Segment("literal", piece))
            continue
        kind = kinds[0] if len(kinds) == 1 else "one" if is_address else "some"
        if not is_address and (HOLE in piece or "rest" in kinds):
            kind = "rest"
        found.append(Segment(kind, marked.partition(HOLE)[0], marked.rpartition(HOLE)[2]))
    return tuple(found)


def literal_words(text: str) -> list[str]:
    """The segments that are spelt out, in their own case."""
    pieces = PLACEHOLDER.sub(HOLE, text).split("/")
    return [piece for piece in pieces if HOLE not in piece and re.search("[A-Za-z0-9]", piece)]


def closeness(path: str, address: str, *, loosely: bool = False) -> float | None:
    """How many segments agree to the letter, if the path serves the address.

    With `loosely`, a hole in the address may also spell what the path has as a literal.
    """
    wanted = segments(address, is_address=True)
    has_base = address.startswith(f"{HOLE}/")
    offered, wanted = segments(path), wanted[has_base:]
    hidden = int(has_base and path.startswith(HOLE))
    while has_base and hidden < len(offered) and (loosely or (hidden < MOST_HIDDEN and offered[hidden].start)):
        hidden += 1
    scores = [(_agreement(offered[count:], wanted, loosely), count) for count in range(hidden + 1)]
    # Past a hidden base, placeholders alone would serve anything.
    return max(
        (score - count / 10 for score, count in scores if score is not None and (score or not count)), default=None
    )


def _agreement(offered: tuple[Segment, ...], wanted: tuple[Segment, ...], loosely: bool) -> int | None:
    best = {0: 0}
    """For each number of the address's segments that can be used up, the most that agree."""
    for segment in offered:
        following: dict[int, int] = {}
        for used, score in best.items():
            if segment.kind == "rest" and not segment.start:
                ends, gain = range(used, len(wanted) + 1), 0
            elif used < len(wanted) and _takes(segment, wanted[used], loosely, is_last=used + 1 == len(wanted)):
                ends = range(used + 1, len(wanted) + 1 if segment.kind == "rest" else used + 2)
                gain = int(bool(segment.start) and segment.start == wanted[used].start)
            else:
                continue
            for end in ends:
                following[end] = max(following.get(end, 0), score + gain)
        best = following
    return best.get(len(wanted))


def _takes(segment: Segment, given: Segment, loosely: bool, *, is_last: bool) -> bool:
    if segment.kind == "literal":
        if given.kind == "literal":
            return segment.start == given.start
        if loosely:
            return segment.start.startswith(given.start) and segment.start.endswith(given.end)
        # A hole at the very end is most often a query.
        return is_last and segment.start == given.start and not given.end
    if given.kind != "literal":
        return given.start.startswith(segment.start) or (loosely and segment.start.startswith(given.start))
    inner = given.start.removeprefix(segment.start).removesuffix(segment.end)
    has_ends = given.start.startswith(segment.start) and (given.start.endswith(segment.end) or segment.kind == "rest")
    return has_ends and (segment.kind != "number" or inner.isdigit())


def covers(earlier: str, later: str) -> bool:
    """Whether one path certainly serves every address that another does."""
    if HOLE in earlier or HOLE in later:
        return False
    first, second = segments(earlier), segments(later)
    if first[-1:] == (Segment("rest", ""),) and len(second) >= len(first):
        first, second = first[:-1], second[: len(first) - 1]
    elif earlier.endswith("/") != later.endswith("/"):
        return False
    return len(first) == len(second) and all(
        (ours == theirs and ours.kind != "some") or (ours == Segment("one", "") and theirs.kind != "rest")
        for ours, theirs in zip(first, second, strict=True)
    )


def methods_agree(offered: frozenset[str], method: str) -> bool:
    """No methods at all stands for any, on either side."""
    return not offered or not method or method in offered or method in ("HEAD", "OPTIONS")
