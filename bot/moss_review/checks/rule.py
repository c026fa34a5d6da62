"""How a rule is declared, and what it yields."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from moss_review.change.review import Review
from moss_review.change.scope import narrowed
from moss_review.languages.registry import ON_STORED_TEXT
from moss_review.model.claims import Claim
from moss_review.model.errors import ReviewError
from moss_review.model.prose import nearest
from moss_review.model.report import Confidence, Severity

CHECKS = ("callers", "faults", "tests", "dead-code", "drift", "conventions", "performance", "notes", "security", "llm")
"""In the order in which they run. Security is late so that its scanners can work in the meantime."""

ADVICE = ("tests", "dead-code", "drift", "conventions", "performance", "uncovered-caller")
"""The checks and rules that say how code could be better, and not that it fails."""

GRAVEST = {
    Confidence.CERTAIN: Severity.CRITICAL,
    Confidence.LIKELY: Severity.WARNING,
    Confidence.POSSIBLE: Severity.SUGGESTION,
}

Finder = Callable[[Review], Iterable[Claim]]


class Rule(Struct, frozen=True):
    name: str
    check: str
    severity: Severity
    find: Finder
    prepare: Callable[[Review], None] | None
    on_merge: bool
    confidence: Confidence | None
    on_request: bool

    @property
    def level(self) -> str:
        """As the `levels` setting would spell its default."""
        return "off" if self.on_request else self.severity.value

    def view(self, review: Review) -> Review:
        """The review whose lines its claims count."""
        return review.stored if self.name in ON_STORED_TEXT else review

    def weigh(self, claim: Claim) -> tuple[Severity, Confidence]:
        """Doubt caps the severity. Where nobody states a confidence, only a critical is taken to be proven."""
        severity = claim.severity or self.severity
        usual = Confidence.CERTAIN if severity is Severity.CRITICAL else Confidence.LIKELY
        confidence = claim.confidence or self.confidence or usual
        return max(severity, GRAVEST[confidence], key=lambda each: each.rank), confidence

    @property
    def doc(self) -> str:
        from inspect import cleandoc

        return "\n\n".join(cleandoc(find.__doc__ or "") for find in self.finders)

    @property
    def finders(self) -> list[Finder]:
        return [self.find, *_FURTHER_FINDERS.get(self.name, ())]


_RULES: list[Rule] = []
_FURTHER_FINDERS: dict[str, list[Finder]] = {}


def rule(
    name: str,
    severity: Severity,
    *,
    prepare: Callable[[Review], None] | None = None,
    on_merge: bool = False,
    confidence: Confidence | None = None,
    on_request: bool = False,
) -> Callable[[Finder], Finder]:
    """Declares a rule of the check whose folder it lies in. The function's docstring is its page in the docs.

    `prepare` runs before any rule does. With `on_merge`, it also judges the merge with the target branch.
    `confidence` holds for the claims that state none. A rule `on_request` is off until `levels` or `--only` names it.
    """

    def declare(find: Finder) -> Finder:
        check = find.__module__.split(".")[2].replace("_", "-")
        _RULES.append(Rule(name, check, severity, find, prepare, on_merge, confidence, on_request))
        return find

    return declare


def extends(name: str) -> Callable[[Finder], Finder]:
    """Adds a finder to a rule that another file declares. The function's docstring joins that rule's page."""

    def declare(find: Finder) -> Finder:
        _FURTHER_FINDERS.setdefault(name, []).append(find)
        return find

    return declare


@cache
def all_rules() -> list[Rule]:
    for file in sorted(Path(__file__).parent.glob("*/[!_]*.py")):
        import_module(f"{__package__}.{file.parent.name}.{file.stem}")
    return sorted(_RULES, key=lambda rule: (CHECKS.index(rule.check), rule.severity.rank, rule.name))


def rules_named(name: str, where: str = "") -> list[Rule]:
    """The rules of a check, or the one rule with this name. A variant after a slash is not checked."""
    found = [rule for rule in all_rules() if name.partition("/")[0] in (rule.name, rule.check)]
    if not found:
        hint = nearest(name, [*CHECKS, *(rule.name for rule in all_rules())])
        raise ReviewError(f"`{name}`{where} is not a check or a rule.{hint} `moss-review explain` lists them all.")
    return found


def _ready(rule: Rule) -> Rule:
    """The rule as it runs: with all its finders, on the languages that support it."""
    siblings = [other.name for other in all_rules() if other.check == rule.check]
    is_advice = rule.check in ADVICE or rule.name in ADVICE

    def find(review: Review) -> Iterable[Claim]:
        view = narrowed(rule.view(review), rule.check, rule.name, siblings, is_advice=is_advice)
        return (claim for finder in rule.finders for claim in finder(view))

    def prepare(review: Review) -> None:
        if rule.prepare:
            rule.prepare(narrowed(review, rule.check, rule.name, siblings, is_advice=is_advice))

    return replace(rule, find=find, prepare=prepare)


class Selection:
    """What `--only` and `--skip` leave."""

    def __init__(self, only: Iterable[str] = (), skip: Iterable[str] = ()) -> None:
        self._only, self._skip = set(only), set(skip)
        chosen = {rule.name for name in self._only for rule in rules_named(name, " in `--only`")}
        dropped = {rule.name for name in self._skip for rule in rules_named(name, " in `--skip`") if "/" not in name}
        self.rules = [
            _ready(rule) for rule in all_rules() if (not self._only or rule.name in chosen) and rule.name not in dropped
        ]
        if not self.rules:
            raise ReviewError("`--only` and `--skip` leave no rule to run. Drop one of them.")

    def admits(self, names: Iterable[str]) -> bool:
        """Whether a finding stays, given its rule's name with and without the variant, and its check."""
        given = set(names)
        return (not self._only or bool(given & self._only)) and not given & self._skip

    def asks_for(self, names: Iterable[str]) -> bool:
        """Whether `--only` spells one of these names."""
        return not self._only.isdisjoint(names)

    def to_run(self, switched_on: set[str]) -> list[Rule]:
        """Without the rules that are off by default and that nobody asked for."""
        asked = self._only | switched_on
        return [rule for rule in self.rules if not rule.on_request or asked & {rule.name, rule.check}]

    def has(self, check: str) -> bool:
        return any(rule.check == check for rule in self.rules)
