"""Weighs a built-in scanner's alert by what the code around it is for.

A scanner sees `hashlib.md5(…)`, and cannot tell a password from a cache key. An alert that stays a warning needs no
outside data to be a flaw, or shows text being built into a command. `tainted-flow` raises the others where a request
reaches them.
"""

import re

from msgspec.structs import replace

from moss_review.model.claims import Claim
from moss_review.model.facts import Call, Combined, ExprId, Member, Name, Reference, Text
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.report import Severity
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase
from moss_review.resolve.names import bindings_of

PASSWORDS = ("B105", "B106", "B107")
WEAK_HASHES = ("B303", "B324", "js-weak-hash")
HASHES_AND_CIPHERS = ("go-weak-cryptography", "java-weak-cryptography")
HASH = re.compile(r"(?i)\b(md[25]|sha-?1?)\b")
COMMANDS = ("B601", "B602", "B605", "js-shell-injection")
BUILT_SQL = "B608"
YAML_LOAD = "B506"
UNVERIFIED = ("B323", "B501", "B507", *(f"{name}-certificate-check-off" for name in ("python", "js", "go")))
OWN_DATA = ("B301", "B302", "B614", "B701", "B704")
"""Mostly given the program's own caches, models and templates."""
RUN_BY_HAND = PathKind.EXAMPLE | PathKind.DOCS | PathKind.BENCHMARK | PathKind.MIGRATION
"""No request reaches these."""
OWN_TOOLS = ("scripts/", "tools/")
"""Nor these, at the top of a repository. Further down, `tools/` may well be a part of the product."""
LONGEST_SWITCH = 3
GUARDED = re.compile(r"(?i)pass(?:w|phrase)|pwd|secret|credential|signature|salt|token|otp")


def by_purpose(code: Codebase, claim: Claim) -> Claim:
    file, test = code.source(claim.place.path), claim.variant
    lines = range(claim.place.line, claim.place.end_line + 1)
    if not file:
        return claim
    if test in PASSWORDS:
        # bandit goes by the name alone. Masking also looks at the value.
        return replace(claim, on_request=not code.secrets_on(file.path, lines))
    if test in WEAK_HASHES or (test in HASHES_AND_CIPHERS and HASH.search(code.lines(file.path)[lines[0] - 1])):
        return replace(claim, on_request=code.is_test(file.path) or not _guards_something(file, lines))
    if test in UNVERIFIED and _is_an_option(code, file, lines[0]):
        return replace(claim, on_request=True)
    if claim.severity is Severity.SUGGESTION and re.fullmatch(r"B\d+", test):
        return replace(claim, on_request=test != BUILT_SQL)
    # This loader calls nothing that the document names, since PyYAML 5.4.
    if test == YAML_LOAD and any(each.name == "FullLoader" for _, each in file.each_on(Reference, set(lines))):
        return replace(claim, severity=Severity.SUGGESTION)
    if claim.severity is Severity.WARNING and (is_kind(file.path, RUN_BY_HAND) or file.path.startswith(OWN_TOOLS)):
        return replace(claim, severity=Severity.SUGGESTION)
    if test in OWN_DATA or (test in COMMANDS and not _builds_its_command(file, lines)):
        return replace(claim, severity=Severity.SUGGESTION)
    return claim


def _guards_something(file: SourceFile, lines: range) -> bool:
    """Whether its function speaks of credentials. Elsewhere a hash is a key or a checksum."""
    around = file.symbol_at(lines[0])
    names = [around.qualified, *(each.name for _, each in file.each_on(Reference, set(lines)))]
    names += [parameter.name for parameter in around.definition.parameters]
    return any(map(GUARDED.search, names))


def _is_an_option(code: Codebase, file: SourceFile, line: int) -> bool:
    """Whether it stands in one branch of an `if`, so that something else decides whether to verify."""
    from moss_review.flow.control import control_flow
    from moss_review.flow.tree import IfStmt

    flow = control_flow(code, file.symbol_at(line))
    if not flow:
        return False
    choices = [node for node in flow.nodes if isinstance(node, IfStmt)]
    return any(
        line in statement.lines and not isinstance(statement, IfStmt)
        for choice in choices
        for branch in (choice.then, choice.otherwise)
        # A branch that does the work itself is no mere switch.
        if len(branch) <= LONGEST_SWITCH and not flow.leaves(branch)
        for statement in branch
    )


def _builds_its_command(file: SourceFile, lines: range) -> bool:
    """A command that is handed over whole, as a user's hook is, is meant to be run."""
    calls = [call for _, call in file.each_on(Call, set(lines))]
    return any(_is_built(file, argument) for call in calls for argument in (*call.arguments, *call.keywords.values()))


def _is_built(file: SourceFile, expr: ExprId) -> bool:
    match found := file[expr]:
        case Combined():
            return True
        case Call():
            method = file[found.target]
            return isinstance(method, Member) and (method.name == "format" or isinstance(file[method.owner], Text))
        case Name():
            return any(each.value < expr and _is_built(file, each.value) for each in bindings_of(file, expr, found)[1])
    return False
