"""Finds the guards of a symbol that decide who may go on."""

import re
from collections.abc import Collection, Iterator

from msgspec import Struct

from moss_review.model.facts import ExprId, Reference, Role
from moss_review.model.symbols import Symbol
from moss_review.model.syntax import Form, Node
from moss_review.model.values import Function
from moss_review.resolve.codebase import Codebase

REFUSAL = (
    r"(?:[(=:,] ?|HTTP_)40[13](?![\d.])|Forbidden|FORBIDDEN|Unauthori[sz]ed|UNAUTHORIZED"
    r"|PermissionDenied|AccessDenied"
    r"|Not(?:Authenticated|Authori[sz]ed)|Auth(?:entication|ori[sz]ation)?(?:Failed|Error|Exception)"
    r"|(?:Bad|Invalid)(?:Signature|Credentials|Token\b)|Signature(?:Expired|Error)"
    r"|raise PermissionError|redirect_to_login"
)
"""Turns a caller away for who they are."""
CREDENTIAL_TEST = (
    r"\b(?:is_(?:authenticated|anonymous|staff|superuser|admin)|is(?:Authenticated|Admin)|has_(?:perms?|permission|role)"
    r"|compare_digest|constant_time_compare|timingSafeEqual|check_password\w*|checkpw|verify_(?:password|signature|token))\b"
)
GATE = (
    r"(?i)^(?:\w*(?:login|permissions?|auth|jwt|token|roles?|admin|staff|staff_member|superuser)_?required(?:mixin)?"
    r"|requires?_?(?:auth|login|admin|role|permission|scope)\w*|user_?passes_?test(?:mixin)?|csrf_protect"
    r"|Is(?:Authenticated|AdminUser)\w*|check_(?:object_)?permissions)$"
)
"""The decorators, mixins and calls that frameworks offer, and that projects name theirs after."""
PURPOSE = (
    r"(?i)authenticat|authori[sz]"
    r"|(?:verify|validate|check|has)_?(?:token|signature|password|permission|access|jwt)|^login$"
)
SUBJECT = r"(?i)token|passw|signature|user|role|session|expir|claims|scope|\bexp\b"
HINT = f"{REFUSAL}|{CREDENTIAL_TEST}"


class Guard(Struct, frozen=True):
    text: str
    line: int


def guards_of(code: Codebase, symbol: Symbol, besides: Collection[str] = ()) -> list[Guard]:
    """The names in `besides` are not looked up."""
    return [*_conditions(code, symbol), *_gates(code, symbol, besides)]


def exits_of(code: Codebase, symbol: Symbol) -> list[Guard]:
    """The conditions under which a function returns an error, which refuses as raising one does."""
    choices = [node for node in code.syntax(symbol).body.walk() if node.form == Form.IF]
    endings = [(node.child("condition"), _ending(node.child("consequence"))) for node in choices]
    return [Guard(test.text, test.line) for test, end in endings if test and end and re.search(r"Error|fail", end.text)]


def _conditions(code: Codebase, symbol: Symbol) -> Iterator[Guard]:
    has_purpose = bool(re.search(PURPOSE, symbol.name))
    if not symbol.is_callable or not (has_purpose or re.search(HINT, _source(code, symbol))):
        return
    guarded: set[Node] = set()
    for node in code.syntax(symbol).body.walk():
        condition = node.child("condition") if node.form == Form.IF else None
        if condition:
            then, otherwise = _ending(node.child("consequence")), _ending(node.child("alternative"))
            refusals = {end for end in (then, otherwise) if end and re.search(REFUSAL, end.text)}
            rejects = then and (then.form == Form.RAISE or re.fullmatch(r"return( None| [Ff]alse| null)?;?", then.text))
            is_about_them = has_purpose and re.search(SUBJECT, condition.text)
            if refusals or re.search(CREDENTIAL_TEST, condition.text) or (rejects and is_about_them):
                guarded |= refusals
                joint = ("or", "||") if then in refusals or rejects else ("and", "&&")
                yield from (Guard(part.text, part.line) for part in _operands(condition, joint))
        elif node.form in (Form.RAISE, Form.RETURN, Form.ASSERT) or node is _ending(node):
            pattern = REFUSAL if node.form == Form.RAISE or node.form == Form.CALL else HINT
            if node not in guarded and not guarded.intersection(node.walk()) and re.search(pattern, node.text):
                guarded |= set(node.walk())
                if node.form != Form.RETURN or not node.children[1:] or re.search(REFUSAL, node.text):
                    yield Guard(node.text, node.line)
                else:
                    yield from (Guard(part.text, part.line) for part in _operands(node.children[-1], ("and", "&&")))


def _ending(branch: Node | None) -> Node | None:
    """The last statement of a branch, if it can end the function."""
    while branch and branch.form in (Form.BLOCK, Form.ELSE, "expression_statement") and branch.children:
        branch = branch.children[-1]
    is_exit = branch and (
        branch.form in (Form.RAISE, Form.RETURN)
        or (branch.form == Form.CALL and re.match(r"(?i)[\w.]*abort", branch.text))
    )
    return branch if is_exit else None


def _operands(condition: Node, joint: tuple[str, str]) -> list[Node]:
    """The parts of which each alone can turn a caller away."""
    left, right = condition.child("left"), condition.child("right")
    if left and right and any(child.token in joint for child in condition.children if child.form == Form.TOKEN):
        return [*_operands(left, joint), *_operands(right, joint)]
    return [condition]


def names_in(code: Codebase, symbol: Symbol) -> dict[str, ExprId]:
    """The first reference to each name in its own lines, which include its decorators and bases."""
    file, known = symbol.file, code.derived(_names_by_symbol)
    if symbol not in known:
        known[symbol] = {}
        for expr, reference in file.references(symbol):
            if reference.role not in (Role.IMPORTED, Role.OWNER) and file.symbol_at(reference.line) is symbol:
                known[symbol].setdefault(reference.name, expr)
    return known[symbol]


def _names_by_symbol(_: object) -> dict[Symbol, dict[str, ExprId]]:
    return {}


def _gates(code: Codebase, symbol: Symbol, besides: Collection[str]) -> Iterator[Guard]:
    """Decorators, base classes, dependencies and calls that can turn a caller away."""
    file = symbol.file
    for name, expr in names_in(code, symbol).items():
        if name in besides or not isinstance(reference := file[expr], Reference):
            continue
        functions = (value.symbol for value in code.resolver(file).values(file, expr) if isinstance(value, Function))
        if re.match(GATE, name) or any(other is not symbol and _refuses(code, other) for other in functions):
            yield Guard(name, reference.line)


def _refuses(code: Codebase, function: Symbol) -> bool:
    """Whether turning callers away is what it is for. A long function that can also do so is not a guard."""
    return len(function.lines) <= 30 and bool(
        re.search(rf"(?:raise|throw|abort|return)\b.{{0,200}}(?:{REFUSAL})", _source(code, function))
    )


def _source(code: Codebase, symbol: Symbol) -> str:
    return "\n".join(code.lines(symbol.path)[symbol.lines.start - 1 : symbol.lines.stop - 1])
