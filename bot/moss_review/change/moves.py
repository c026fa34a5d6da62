"""Pairs removed symbols with added ones, so that a move or a rename is one change."""

from collections import Counter
from functools import cache
from itertools import pairwise

from moss_review.frameworks.support.classes import call_of
from moss_review.model.facts import Kind, Trait
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Form
from moss_review.resolve.codebase import Codebase

SAME_NAME = 0.4
"""The least similarity at which a symbol that kept its name is taken to have moved."""
SAME_PARENT = 0.7
ELSEWHERE = 0.85
TELLING_SIZE = 12
"""Bodies with fewer tokens are alike by chance."""
MOST_PAIRS = 40_000

Shingles = Counter[tuple[str, str]]


def pair_moves(base: Codebase, head: Codebase, removed: list[Symbol], added: list[Symbol]) -> dict[Symbol, Symbol]:
    @cache
    def tokens(code: Codebase, symbol: Symbol) -> list[str]:
        return _tokens(code, symbol, symbol.name)

    @cache
    def shingles_without(code: Codebase, symbol: Symbol, name: str) -> Shingles:
        return Counter(pairwise(["", *(token for token in tokens(code, symbol) if token != name)]))

    @cache
    def vocabulary(code: Codebase, symbol: Symbol) -> set[str]:
        return set(tokens(code, symbol))

    def shingles(code: Codebase, symbol: Symbol, other: Symbol) -> Shingles:
        """Neither name counts: a method may go on calling a function that has its former name."""
        return shingles_without(code, symbol, other.name if other.name in vocabulary(code, symbol) else "")

    def score(old: Symbol, new: Symbol) -> float:
        """How far the pair is over the bar that applies to it."""
        if _sort(old) != _sort(new):
            return -1
        before, after = shingles(base, old, new), shingles(head, new, old)
        similarity = (before & after).total() / max(1, (before | after).total()) if before or after else 1
        same_parent = (
            moves.get(old.parent or old) is new.parent or (old.parent or old).address == (new.parent or new).address
        )
        if old.name == new.name:
            return (
                similarity - SAME_NAME + 1
                if similarity >= SAME_NAME and (before.total() >= TELLING_SIZE or similarity == 1 or not old.is_member)
                else -1
            )
        if before.total() < TELLING_SIZE:
            return 0 if same_parent and similarity == 1 and _place(old) == _place(new) else -1
        return similarity - (SAME_PARENT if same_parent else ELSEWHERE)

    moves: dict[Symbol, Symbol] = {}
    unpaired = set(added)

    def pair(old: Symbol, new: Symbol) -> None:
        moves[old] = new
        unpaired.discard(new)
        for child in old.children:
            twin = new.file.principal(f"{new.qualified}.{child.name}")
            if twin in unpaired and twin and child in gone and child not in moves:
                pair(child, twin)

    gone = set(removed)
    # Outer symbols go first, and take their members along.
    for depth in sorted({symbol.qualified.count(".") for symbol in removed}):
        waiting = [old for old in removed if old.qualified.count(".") == depth and old not in moves]
        candidates = _candidates(waiting, [new for new in added if new in unpaired])
        for margin, old, new in sorted(
            ((score(old, new), old, new) for old, new in candidates), key=lambda found: -found[0]
        ):
            if margin >= 0 and old not in moves and new in unpaired:
                pair(old, new)
    return moves


def _candidates(removed: list[Symbol], added: list[Symbol]) -> list[tuple[Symbol, Symbol]]:
    """Every pair or, in a very large change, those that share a name or a place."""
    if len(removed) * len(added) <= MOST_PAIRS:
        return [(old, new) for old in removed for new in added]
    groups: dict[object, list[Symbol]] = {}
    for new in added:
        for key in (new.qualified, (new.path, _place(new))):
            groups.setdefault(key, []).append(new)
    return [
        (old, new)
        for old in removed
        for key in (old.qualified, (old.path, _place(old)))
        for new in groups.get(key, [])[:20]
    ]


def _sort(symbol: Symbol) -> Kind:
    return Kind.FUNCTION if symbol.is_callable else symbol.kind


def _place(symbol: Symbol) -> int:
    return (symbol.parent or symbol).children.index(symbol)


def _tokens(code: Codebase, symbol: Symbol, own_name: str) -> list[str]:
    syntax = code.syntax(symbol)
    tokens = [
        node.token
        for part in (syntax.header, syntax.body)
        for node in part.walk()
        if node.token and (node.form != Form.TOKEN or part is syntax.body)
    ]
    for child in symbol.children:
        if child.kind is not Kind.LAMBDA and not child.has(Trait.ASSIGNED):
            tokens += [child.name, *_tokens(code, child, own_name)]
    tokens = [token for token in tokens if token != own_name]
    if symbol.kind in (Kind.FIELD, Kind.CONSTANT) and call_of(symbol):
        return [_without_echo(token, own_name) for token in tokens]
    return tokens


def _without_echo(token: str, name: str) -> str:
    """A call may repeat the name that it is assigned to, as in `size = property(_get_size)` or `PORT = env("PORT")`."""
    if token.strip("\"'") == name or token.endswith(f"_{name}"):
        return token.replace(name, "")
    return token
