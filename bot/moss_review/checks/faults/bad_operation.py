from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._site import Site
from moss_review.checks.faults._types import (
    FUNCTION,
    METHOD,
    OR_THE_TYPE,
    class_name,
    described,
    is_evident,
    is_plain,
    rests_on_a_default,
)
from moss_review.checks.faults._witnesses import testimony
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.facts import Role, Trait
from moss_review.model.prose import code
from moss_review.model.report import Severity

VERBS = {
    "not-callable": "calls",
    "not-iterable": "iterates over",
    "not-subscriptable": "indexes",
    "invalid-await": "awaits",
    "invalid-context-manager": "enters",
    "invalid-raise": "raises",
}
LOCAL_FAULTS = {
    "F631": "This asserts a tuple, which is always true, so it checks nothing.",
    "F634": "This tests a tuple, which is always true.",
    "B030": "`except` needs a class or a tuple of classes, so this does not catch all that it names.",
    "PLE0101": "`__init__` must not return a value, so making an instance fails here.",
}


@rule("bad-operation", Severity.CRITICAL)
def bad_operation(review: Review) -> Iterator[Claim]:
    """A value is used in a way that its type does not allow, or a method is tested without being called.

    It covers operators, as with text added to bytes, and calling, indexing, iterating, awaiting, raising or unpacking
    what cannot be. Only plain types count: the builtins, a few of the standard library's, and uncalled functions. It is
    critical if the code itself shows the types, and a warning if they are declared.
    """
    yield from testimony(review, "ty", ["unsupported-operator"], _operator)
    yield from testimony(review, "ty", VERBS, _misuse)
    yield from testimony(review, "ty", ["redundant-condition"], _uncalled)
    yield from testimony(review, "ty", ["invalid-assignment"], _wrong_length)
    yield from testimony(review, "ty", ["invalid-dataclass-field-order"], _field_order)
    yield from testimony(review, "ruff", LOCAL_FAULTS, _local)


def _typed_claim(site: Site, message: str, error: str = "TypeError") -> Claim | None:
    from moss_review.flow import tree

    node = site.node
    if not site.flow or not node or site.expects(error) or rests_on_a_default(site, node):
        return None
    match node:
        case tree.AssignExpr(target, value):
            values = [target, value]
        case tree.CallExpr(value) | tree.IndexExpr(value) if site.diagnostic.code in (
            "not-callable",
            "not-subscriptable",
        ):
            values = [value]
        case _:
            values = [node]
    is_certain = all(is_evident(site.flow, each) for each in values)
    # ty gives every entry of a dictionary the types of them all.
    keys = [each.key for each in values if isinstance(each, tree.IndexExpr)]
    if not is_certain and any(isinstance(key, tree.TextExpr) for key in keys):
        return None
    return site.claim(message if is_certain else message + OR_THE_TYPE, "operation", is_certain=is_certain)


def _operator(site: Site) -> Claim | None:
    operator, *types = site.diagnostic.quoted
    # `|` came late to dictionaries, which is for `too-new` to say.
    if not types or not all(map(is_plain, types)) or (operator.startswith("|") and not site.fails_on_every_python()):
        return None
    # What containers hold is inferred loosely.
    is_alike = class_name(types[0]) == class_name(types[-1]) and operator[0] in "<>"
    if "[" in types[0] + types[-1] and (is_alike or operator in ("in", "not in", "+=", "|=")):
        return None
    operands = " and ".join(
        map(described, types if len(types) > 1 or "two" not in site.diagnostic.message else types * 2)
    )
    return _typed_claim(site, f"{code(operator)} does not work on {operands}.")


def _misuse(site: Site) -> Claim | None:
    type = next(iter(site.diagnostic.quoted), "")
    if site.diagnostic.code == "invalid-raise" and type == "NotImplemented":
        return site.claim(
            "`NotImplemented` is no exception. Raise `NotImplementedError`.", "operation", is_certain=True
        )
    if type.startswith("<module ") and site.diagnostic.code == "not-callable" and _is_library_module(site):
        return _typed_claim(site, "This calls a module. It may mean a member of that module.")
    if not is_plain(type) or "may not" in site.diagnostic.message or _is_decorated(site, type):
        return None
    subject = described(type) if class_name(type) in (FUNCTION, METHOD) else f"a value of type {described(type)}"
    return _typed_claim(site, f"This {VERBS[site.diagnostic.code]} {subject}, which fails.")


def _is_library_module(site: Site) -> bool:
    from moss_review.flow import tree

    return bool(site.flow and isinstance(site.node, tree.CallExpr) and is_evident(site.flow, site.node.target))


def _is_decorated(site: Site, type: str) -> bool:
    """A decorator, a descriptor or a field may have made something else of a function."""
    from moss_review.flow import tree

    if class_name(type) not in (FUNCTION, METHOD) or not site.flow or not site.node:
        return False
    # An instance may hide an inherited method behind a field of the same name.
    used = tree.path_of(site.node.owner if isinstance(site.node, tree.IndexExpr) else site.node)
    if len(used) == 2 and site.scope.parent and used[1] in site.scope.parent.definition.fields:
        return True
    symbols = [each for part in tree.walk(site.node) for each in site.flow.lookup(part).symbols]
    return any(each.definition.decorators and not each.has(Trait.STATIC, Trait.CLASS_METHOD) for each in symbols)


def _uncalled(site: Site) -> Claim | None:
    from moss_review.flow import tree

    node = site.node.operand if isinstance(site.node, tree.NotExpr) else site.node
    if not site.diagnostic.message.startswith(("Method ", "Function ")) or not site.flow or not node:
        return None
    name = "".join(tree.path_of(node)[-1:])
    found = site.flow.lookup(node).symbols
    if not name or any(each.definition.decorators or not each.is_callable for each in found):
        return None
    # A hook may be switched off by setting it to None, and `assert` may be there for a type checker.
    is_replaced = any(each.role is Role.WRITTEN for _, each in site.file.references_to(name))
    overrides = [each for method in found if method.is_member for each in site.head.inheritance.overrides(method)]
    if is_replaced or not all(each.is_callable and not each.has(Trait.PROPERTY) for each in overrides):
        return None
    if site.diagnostic.message.startswith("Function ") and (not found or not site.scope.is_callable):
        return None
    return site.claim(f"{code(name)} is tested without being called, so it is always true.", "operation")


def _wrong_length(site: Site) -> Claim | None:
    message = site.diagnostic.message
    if message.startswith(("Too many values to unpack", "Not enough values to unpack")):
        problem = "more" if message.startswith("Too") else "fewer"
        is_expected = site.expects("ValueError") or not _is_always_that_long(site)
        return None if is_expected else site.claim(f"This unpacks {problem} values than it has names.", "operation")
    return None


def _is_always_that_long(site: Site) -> bool:
    """`tuple[str]` is often declared for `tuple[str, ...]`, so only a literal or a library's result counts."""
    from moss_review.flow import tree

    assignment = next((node for node in site.around if isinstance(node, tree.AssignExpr)), None)
    return bool(site.flow and assignment and is_evident(site.flow, assignment.value))


def _field_order(site: Site) -> Claim | None:
    message = (
        f"{code(site.diagnostic.quoted[0])} has no default but follows a field with one, so the class fails to load."
    )
    # ty cannot see the options of a library's `field`.
    is_plain_class = (
        len(site.scope.definition.decorators) == 1 and "=" not in site.head.lines(site.file.path)[site.place.line - 1]
    )
    return site.claim(message, "operation", is_certain=not site.scope.definition.bases) if is_plain_class else None


def _local(site: Site) -> Claim | None:
    # Other expressions may well give a class.
    if site.diagnostic.code == "B030" and not (
        " or " in site.text or " and " in site.text or site.text.startswith("[")
    ):
        return None
    if site.diagnostic.code == "PLE0101" and "(" in site.text:
        return None
    return site.claim(LOCAL_FAULTS[site.diagnostic.code], "operation")
