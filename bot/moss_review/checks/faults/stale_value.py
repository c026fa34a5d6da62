from collections.abc import Iterator

from moss_review.change.introduced import introduced, of_claim
from moss_review.change.review import Review
from moss_review.checks.faults._edited import edited_files, edited_functions, in_former_code
from moss_review.checks.rule import rule
from moss_review.frameworks.support.names import qualified_name
from moss_review.model.claims import Claim
from moss_review.model.facts import Call, ExprId, Kind, Name
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import External
from moss_review.resolve.codebase import Codebase

EVER_NEW = frozenset(
    """datetime.datetime.now datetime.datetime.utcnow datetime.datetime.today datetime.date.today time.time
    uuid.uuid1 uuid.uuid4 secrets.token_hex secrets.token_urlsafe secrets.token_bytes
    django.utils.timezone.now django.utils.timezone.localdate django.utils.crypto.get_random_string""".split()
)
"""Calls that are made for the sake of a new answer each time."""
LAST_NAMES = frozenset(name.rpartition(".")[2] for name in EVER_NEW)


@rule("stale-value", Severity.WARNING)
def stale_value(review: Review) -> Iterator[Claim]:
    """A value is read at another time than its author meant: a default too early, or a loop's variable too late.

    A default that is the current time or a random token is worked out once, on import, and then shared by every call
    or record. A function that is made in a loop and kept for later sees the last value of the loop's variables.

    A function that is handed to an unknown callee may be run at once, so there it is only a suggestion, unless the
    callee's name says that it runs later. It stays quiet in tests, and where the loop waits for the result.
    """
    found = [
        claim for file in edited_files(review) for claim in _defaults(review.head, file, review.added_lines(file.path))
    ]

    def former_defaults(paths: list[str]) -> Iterator[Claim]:
        for file in review.base.load(paths):
            yield from _defaults(review.base, file, review.removed_lines(file.path))

    yield from introduced(review, found, former_defaults, of_claim)
    closures = [claim for function in edited_functions(review) for claim in _closures(review.head, function)]
    yield from introduced(review, closures, in_former_code(review, _closures), of_claim)


def _closures(side: Codebase, function: Symbol) -> Iterator[Claim]:
    inner = [child for child in function.children if child.is_callable]
    own = function.definition.bindings
    if any(isinstance(each, Name) and each.name in own for child in inner for _, each in child.file.references(child)):
        from moss_review.checks.faults._closures import late_reads

        yield from late_reads(side, function)


def _defaults(side: Codebase, file: SourceFile, lines: set[int]) -> Iterator[Claim]:
    for index, call in file.each_on(Call, lines):
        scope = file.symbols[call.scope]
        if file.name_of(call.target) not in LAST_NAMES or scope.is_callable or scope.is_local:
            continue
        owner, name = file.symbol_at(call.line), qualified_name(side, file, call.target)
        if name in EVER_NEW and (sharers := _sharers(side, owner, index)):
            called = code(f"{file.name_of(call.target)}()")
            message = f"This default calls {called} once, on import, so every {sharers} gets the same value."
            remedy = "Work it out in the body." if owner.is_callable else "Give the field a function to call."
            yield Claim(Place.at(file, call), owner.qualified, message, remedy=remedy, fault=f"default:{name}")


def _sharers(side: Codebase, owner: Symbol, index: ExprId) -> str:
    """Who shares the value of a call in a definition's header. Empty if the call is no part of a default."""
    file, definition = owner.file, owner.definition
    if owner.is_callable:
        # By custom, a private parameter is a place to keep a value.
        later = [each for each in definition.parameters if each.default >= index]
        is_default = index > max(definition.decorators, default=0) and later and not later[0].name.startswith("_")
        return f"call of {code(owner.name)}" if is_default else ""
    if owner.kind is not Kind.FIELD or not owner.parent or not definition.results:
        return ""
    value = file[definition.results[0]]
    if isinstance(value, Call) and "default" in value.keywords:
        earlier = [each for each in (*value.arguments, *value.keywords.values()) if each < value.keywords["default"]]
        is_default = max(earlier, default=0) < index <= value.keywords["default"]
    else:
        # In `Field(examples=[uuid4()])` the call is only an option.
        is_option = isinstance(value, Call) and any(index <= each for each in value.keywords.values())
        is_default = not is_option and _is_parameter(side, owner, owner.parent)
    return code(owner.parent.name) if is_default else ""


def _is_parameter(side: Codebase, field: Symbol, cls: Symbol) -> bool:
    """Whether the class's constructor is made from its fields, as that of a dataclass is."""
    resolver = side.resolver(cls.file)
    signatures = resolver.language.types.constructors(resolver, cls) or []
    if any(each.symbol is cls and field.name in (one.name for one in each.parameters) for each in signatures):
        return True
    bases = resolver.ancestors(cls)
    return bool(field.definition.annotation) and External("pydantic.BaseModel") in bases
