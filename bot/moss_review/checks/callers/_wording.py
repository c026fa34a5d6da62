"""Says why arguments do not fit."""

from moss_review.model.prose import code, counted, listed
from moss_review.model.values import Signature
from moss_review.resolve.arguments import Misfit, positional


def demand(fault: Misfit, signature: Signature, *, changed: bool) -> str:
    """What the function asks for, to follow its name: "now requires `currency`"."""
    names, now = listed(map(code, fault.names)), "now " if changed else ""
    match fault.kind:
        case "missing":
            return f"{now}requires {names}"
        case "unknown" if fault.names == ("**",):
            return "no longer takes arbitrary keywords"
        case "unknown":
            return f"no longer takes {names}" if changed else f"has no parameter {names}"
        case "positional":
            return f"{now}takes {names} only by position"
        case "twice":
            return f"{now}takes {names} at a position that is already filled"
    count = len(positional(signature.parameters))
    return f"{now}takes {'at most ' + counted(count, 'positional argument') if count else 'no positional arguments'}"


def offence(fault: Misfit, count: int) -> str:
    """What the call does, to follow `demand`."""
    return {
        "missing": ", which this call omits",
        "unknown": ", which this call passes",
        "positional": ", but this call uses a keyword",
        "twice": ", so this call passes it twice",
        "surplus": f", but this call passes {count}" if count else ", but is given its receiver",
    }[fault.kind]
