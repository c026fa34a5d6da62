"""Whether a call's arguments fit a signature."""

from collections.abc import Collection, Sequence
from typing import Literal

from msgspec import Struct

from moss_review.model.facts import Call, Parameter, Passing
from moss_review.model.values import Signature


class Misfit(Struct, frozen=True):
    kind: Literal["missing", "surplus", "unknown", "positional", "twice"]
    names: tuple[str, ...] = ()
    """The parameters that are missing, or the keywords at fault."""


def positional(parameters: Sequence[Parameter]) -> list[Parameter]:
    return [parameter for parameter in parameters if parameter.passing <= Passing.EITHER]


def misfit(signature: Signature, count: int, keywords: Collection[str]) -> Misfit | None:
    """The first reason why `count` positional arguments and these keywords do not fit."""
    parameters = signature.parameters
    passings = {parameter.passing for parameter in parameters}
    by_position = positional(parameters)
    filled = {parameter.name for parameter in by_position[:count]}
    named = {parameter.name for parameter in parameters if parameter.passing in (Passing.EITHER, Passing.KEYWORD)}
    if Passing.KEYWORD_REST not in passings and (unknown := tuple(name for name in keywords if name not in named)):
        misplaced = tuple(parameter.name for parameter in by_position if parameter.name in unknown)
        return Misfit("positional", misplaced) if misplaced else Misfit("unknown", unknown)
    if count + signature.surplus > len(by_position) and Passing.REST not in passings:
        return Misfit("surplus")
    if twice := tuple(name for name in keywords if name in filled and name in named):
        return Misfit("twice", twice)
    given = filled | named.intersection(keywords)
    missing = tuple(
        parameter.name for parameter in parameters if not parameter.optional and parameter.name not in given
    )
    return Misfit("missing", missing) if missing else None


def call_misfit(signature: Signature, call: Call) -> Misfit | None:
    """Unpacked arguments may supply what is missing, but they cannot take back what is written out."""
    found = misfit(signature, len(call.arguments), call.keywords)
    return None if found and found.kind == "missing" and call.spreads else found


def narrowing(old: Signature, new: Signature) -> Misfit | None:
    """Why some call that fitted the old signature does not fit the new one."""
    by_position = positional(old.parameters)
    passings = {parameter.passing for parameter in old.parameters}
    most = len(by_position) + (len(new.parameters) + 1 if Passing.REST in passings else 0)
    for count in range(most, -1, -1):
        left = [
            parameter
            for parameter in old.parameters
            if parameter not in by_position[:count] and parameter.passing < Passing.REST
        ]
        required = [parameter.name for parameter in left if not parameter.optional]
        every = [parameter.name for parameter in left if parameter.passing is not Passing.POSITION]
        spare = [["**"]] if Passing.KEYWORD_REST in passings else []
        for keywords in (required, every, *(required + names for names in spare)):
            if not misfit(old, count, keywords) and (found := misfit(new, count, keywords)):
                return found
    return None
