import re
from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.checks.security._guards import Guard, exits_of, guards_of, names_in
from moss_review.checks.security._weaknesses import cwe_name, owasp_name
from moss_review.model.claims import Claim
from moss_review.model.facts import Kind
from moss_review.model.links import Place
from moss_review.model.prose import code, listed
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import Symbol

MISSING_CHECK = 862
BAD_VERIFICATION = 347
GUARD_LIKE = re.compile(r"(?i)auth|login|permi|perm\b|access|admin|role|scope|verif|guard|polic|secur|require|owner")
HOOK = re.compile(r"(?i)before_\w*request|middleware|\bdispatch\b|\bprocess_(?:request|view)\b|dependencies\s*=")


@rule("sensitive-change", Severity.WARNING)
def sensitive_change(review: Review) -> Iterator[Claim]:
    """The change removed a guard from code that authenticates, authorises or verifies.

    A guard is a condition that refuses with 401, 403 or an error such as `PermissionDenied`, or that tests a
    password, signature or role. So is a decorator, mixin, dependency or call that can refuse. Tests seldom
    notice when one goes, since they act as a user who is allowed.

    It stays quiet if the guard was reworded, or moved to a helper, the class, a caller or a request hook. A
    function's name alone never triggers it. It cannot see a guard that was weakened but kept.
    """
    for change in review.changes:
        old, new = change.old, change.new
        if not old or not new or not (change.body_changed or change.signature_changed) or review.head.is_test(new.path):
            continue
        if new.kind is Kind.CONSTANT:
            continue
        kept_names = names_in(review.base, old).keys() & names_in(review.head, new)
        before = guards_of(review.base, old, kept_names)
        after = guards_of(review.head, new, kept_names) if before else []
        if len(after) >= len(before):
            continue
        kept = {_plain(guard) for guard in (*after, *exits_of(review.head, new))}
        lost = [guard for guard in before if _plain(guard) not in kept]
        if not lost or _is_replaced(review, old, new) or _is_guarded_elsewhere(review, new):
            continue
        cwe = BAD_VERIFICATION if re.search(r"(?i)sign|digest|compare", lost[0].text) else MISSING_CHECK
        line = min(max(review.line_in_head(old.path, lost[0].line), new.line), new.lines[-1])
        yield Claim(
            Place(new.path, line, line),
            new.qualified,
            f"{code(new.qualified)} lost the guard {listed(code(guard.text) for guard in lost)}, "
            "so it lets through what it used to refuse.",
            [Evidence(old.path, guard.line, "the guard that was removed", review.base.id) for guard in lost],
            identity=lost[0].text,
            remedy="Put the guard back, or say where the same check is now made.",
            cwe=cwe_name(cwe),
            owasp=owasp_name(cwe),
        )


def _plain(guard: Guard) -> str:
    return re.sub(r"\W", "", guard.text)


def _is_replaced(review: Review, old: Symbol, new: Symbol) -> bool:
    """Whether it now uses something whose name suggests a guard, or a helper that holds one."""
    gained = names_in(review.head, new).keys() - names_in(review.base, old)
    helpers = (change.new for change in review.changes if change.new and change.new.name in gained)
    return any(map(GUARD_LIKE.search, gained)) or any(guards_of(review.head, helper) for helper in helpers)


def _is_guarded_elsewhere(review: Review, symbol: Symbol) -> bool:
    """Whether its class, a caller, a callee or something that sees every request gained a guard."""
    used = names_in(review.head, symbol)
    for change in review.changes:
        other = change.new
        if not other or other is symbol or change.kind == "cosmetic" or review.head.is_test(other.path):
            continue
        added = [
            review.head.lines(other.path)[line - 1]
            for line in review.added_lines(other.path)
            if other.file.symbol_at(line) is other
        ]
        is_hook = HOOK.search(
            "\n".join([other.qualified, *added, *review.head.lines(other.path)[other.lines.start - 1 : other.line]])
        )
        is_setting = not other.is_callable and any(
            re.search(r"Login\w*Middleware|IsAuthenticated", line) for line in added
        )
        if is_setting and other.parent in (other.file.module, None, symbol.parent):
            return True
        is_related = (
            other is symbol.parent or other.name in used or symbol.name in names_in(review.head, other) or is_hook
        )
        if is_related and len(guards_of(review.head, other)) > len(
            guards_of(review.base, change.old) if change.old else []
        ):
            return True
    return False
