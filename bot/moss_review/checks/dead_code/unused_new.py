from collections.abc import Iterator

from moss_review.change.bulk import is_copied
from moss_review.change.review import Review
from moss_review.checks.dead_code._abandoned import newly_dead
from moss_review.checks.dead_code._unseen_users import may_have_unseen_user
from moss_review.checks.rule import rule
from moss_review.frameworks.registry import runner_of
from moss_review.graph.liveness import dead_closure
from moss_review.model.claims import Claim
from moss_review.model.facts import Kind
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.prose import code
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import Symbol


@rule("unused-new", Severity.WARNING)
def unused_new(review: Review) -> Iterator[Claim]:
    """The change adds a function, method, class or constant that nothing uses.

    Often the call that was meant to use it is missing. Any possible use keeps a symbol alive: a method name on
    an unknown receiver, its name in a string, a template or a settings file, or `getattr` with a fitting prefix.

    It stays quiet about a published package's exports, overrides, whatever a decorator may register, and what
    frameworks call by name; the `entry-points` setting adds to those. It does not judge fields. Nor does it judge a
    public method of a mixin or an object that a library gets, a Python file of constants that nothing reads, or a
    public symbol whose old neighbours or namesakes have no visible user either.

    What only the unused symbol uses is listed under it. A public constant, type or helper for tests is a suggestion,
    and so is a part of an example, or of a new file whose header says that it was copied from another project.
    """
    dead = {symbol: user for symbol, user in _without_unseen_users(review).items() if not review.in_base(symbol)}
    helpers: dict[Symbol, list[Symbol]] = {}
    for symbol in dead:
        helpers.setdefault(_outermost_user(dead, symbol), []).append(symbol)
    for symbol, held in helpers.items():
        through = dead[symbol]
        reason = "nothing in this repository uses it"
        if through:
            reason = f"only {code(through.qualified)} uses it, and that is unused too"
        evidence = [
            Evidence(each.path, each.line, f"{code(each.qualified)} serves only this")
            for each in held
            if each is not symbol
        ]
        yield Claim(
            Place.of(symbol),
            symbol.qualified,
            f"{code(symbol.qualified)} is new, and {reason}.",
            evidence,
            cause=f"{code(symbol.path)} gains code that nothing uses",
            severity=Severity.SUGGESTION if _is_offered(review, symbol) or is_copied(review, symbol.file) else None,
        )


def _without_unseen_users(review: Review) -> dict[Symbol, Symbol | None]:
    """Those signs cost searches of their own, so only what seems dead is looked at."""
    dead = review.derived(newly_dead)
    judged = [each for each in dead if not review.in_base(each) and not review.head.is_generated(each.path)]
    hidden = {symbol for symbol in judged if may_have_unseen_user(review, symbol)}
    return dead_closure(review.head, [symbol for symbol in dead if symbol not in hidden]) if hidden else dead


def _outermost_user(dead: dict[Symbol, Symbol | None], symbol: Symbol) -> Symbol:
    """Of functions that use each other in a ring, the first."""
    chain = [symbol]
    while (user := dead[chain[-1]]) and user in dead:
        if user in chain:
            return min(chain[chain.index(user) :], key=lambda each: (each.path, each.line))
        chain.append(user)
    return chain[-1]


def _is_offered(review: Review, symbol: Symbol) -> bool:
    """A public constant or type often only completes a set, and a spare helper for tests does no harm.

    Nor does a type of TypeScript, which is gone when the code runs.
    """
    is_bare_type = symbol.kind is Kind.CLASS and not any(child.is_callable for child in symbol.children)
    if is_kind(symbol.path, PathKind.EXAMPLE) or (is_bare_type and symbol.path.endswith((".ts", ".tsx"))):
        return True
    if review.head.language(symbol.file).liveness.is_private(symbol):
        return False
    is_for_tests = review.head.is_test_code(symbol) or runner_of(symbol.file.language).serves_tests(symbol.file)
    return symbol.kind is Kind.CONSTANT or is_bare_type or is_for_tests
