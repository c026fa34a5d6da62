"""The paths of fields inside the objects that queries are built from: `Q`, `F`, aggregates and functions."""

from collections.abc import Iterator

from moss_review.frameworks.support.classes import pieces, strings
from moss_review.frameworks.support.names import Names, qualified_name
from moss_review.model.facts import Call, ExprId, Member, Text
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase

Spelt = tuple[ExprId, str]
"""A string or a call, and the path that it spells."""

MODULES = r"django.(db.models|contrib.postgres)(.\w+)*"
CONDITIONS = Names(f"{MODULES}.(Q|When)")
FIRST_IS_A_PATH = Names(
    f"{MODULES}.(F|Count|Sum|Avg|Min|Max|StdDev|Variance|FilteredRelation|OrderBy|Cast|Collate|NullIf)",
    rf"{MODULES}.(Lower|Upper|Length|[LR]?Trim|Left|Right|Substr|Replace|Abs|Ceil|Floor|Round|(Trunc|Extract)\w*)",
    f"{MODULES}.((Array|String|JSONB)Agg|Bool(And|Or)|TrigramSimilarity|Lag|Lead|(First|Last)Value)",
)
ALL_ARE_PATHS = Names(f"{MODULES}.(Coalesce|Concat|Greatest|Least|SearchVector|Index|UniqueConstraint)")
WRAPPERS = Names(f"{MODULES}.(Case|ExpressionWrapper|Window|Func|CheckConstraint|\\w+Index)")
PATH_KEYWORDS = ("then", "partition_by", "order_by", "fields", "include")
INNER_KEYWORDS = (*PATH_KEYWORDS, "filter", "default", "condition", "check", "expression")


def paths_in(code: Codebase, file: SourceFile, expr: ExprId, *, strings_count: bool) -> Iterator[Spelt]:
    """A plain string is a path in `order_by("name")`, and a value in `filter(name="Ada")`."""
    for piece in pieces(file, expr):
        found = file[piece]
        if isinstance(found, Text) and strings_count:
            yield piece, found.value
        elif isinstance(found, Call):
            yield from _paths_in_call(code, file, piece, found)


def keywords_of(file: SourceFile, index: ExprId, call: Call) -> list[Spelt]:
    """Those that are written out, and the keys of a literal dictionary that is unpacked."""
    unpacked = [key for spread in call.spreads for key in strings(file, spread, only_keys=True)]
    return [*((index, keyword) for keyword in call.keywords), *unpacked]


def _paths_in_call(code: Codebase, file: SourceFile, index: ExprId, call: Call) -> Iterator[Spelt]:
    method = file[call.target]
    if isinstance(method, Member) and method.name in ("asc", "desc"):
        yield from paths_in(code, file, method.owner, strings_count=False)
        return
    callee = qualified_name(code, file, call.target)
    is_condition = callee in CONDITIONS
    if not (is_condition or callee in FIRST_IS_A_PATH or callee in ALL_ARE_PATHS or callee in WRAPPERS):
        return
    if is_condition:
        own = ("then", "condition", "_connector", "_negated")
        yield from (each for each in keywords_of(file, index, call) if each[1] not in own)
    for position, argument in enumerate(call.arguments):
        is_path = callee in ALL_ARE_PATHS or (callee in FIRST_IS_A_PATH and position == 0)
        yield from paths_in(code, file, argument, strings_count=is_path)
    for keyword, value in call.keywords.items():
        if is_condition or keyword in INNER_KEYWORDS:
            is_path = keyword in PATH_KEYWORDS and (keyword == "then" or not is_condition)
            yield from paths_in(code, file, value, strings_count=is_path and not callee.endswith(".Q"))


def bare_path(spelling: str) -> str:
    """Without the sign that orders or searches by it. Empty if it is no path, as `?` and `table.column` are not."""
    path = spelling.lstrip("-^=@$")
    return path if path.isidentifier() and not path.startswith("__") else ""
