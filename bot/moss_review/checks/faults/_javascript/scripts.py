"""What the finders share: which files to judge, and which of their faults are new."""

import re
from collections.abc import Callable, Iterable
from posixpath import dirname

from moss_review.change.introduced import introduced, of_claim
from moss_review.change.review import Review
from moss_review.languages.javascript.modules import SUFFIX, NpmPackages
from moss_review.model.claims import Claim
from moss_review.model.links import Place
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Lookup
from moss_review.resolve.codebase import Codebase

MODULE_SYNTAX = re.compile(r"""(?m)^[ \t]*(import[\s{*"']|export[\s{*])""")
NEVER_RUN_HERE = re.compile(r"(^|/)(_*(test)?fixtures?_*|testdata|snippets|templates?|stubs|[^/]*\{\{[^/]*)/")
"""Such files are input for a test, or are copied into another project."""


def is_judged(code: Codebase, path: str) -> bool:
    is_script = bool(SUFFIX.search(path)) and not is_declaration_file(path)
    return is_script and not code.is_generated(path) and not is_sample(path)


def is_sample(path: str) -> bool:
    # An application's own components may lie in a folder of templates, under its sources.
    is_inside_sources = path.endswith(("x", ".vue", ".svelte")) and not is_kind(path, PathKind.TEST_LIKE)
    return bool(NEVER_RUN_HERE.search(path)) and not is_inside_sources


def is_declaration_file(path: str) -> bool:
    return path.endswith((".d.ts", ".d.mts", ".d.cts"))


def changed_scripts(review: Review) -> list[SourceFile]:
    return [new for _, _, new in review.sources if new and is_judged(review.head, new.path)]


def changed_products(review: Review) -> list[SourceFile]:
    """Without the tests, which hand over mocks and misuse things on purpose."""
    return [file for file in changed_scripts(review) if not review.head.is_test(file.path)]


def is_touched(review: Review, code: Codebase, scope: Symbol) -> bool:
    """All of base counts, so that each old fault can account for itself."""
    if code is not review.head:
        return True
    # It is asked for each call of a file, and either may be thousands of lines long.
    added, lines = review.added_lines(scope.path), scope.lines
    return any(line in lines for line in added) if len(added) < len(lines) else not added.isdisjoint(lines)


def scripts_holding(code: Codebase, words: Iterable[str]) -> list[SourceFile]:
    return code.load(sorted({path for word in words for path in code.containing(word) if SUFFIX.search(path)}))


def base_version(review: Review, file: SourceFile) -> SourceFile | None:
    return review.base.source(review.old_path(file.path) or "")


def new_faults(
    review: Review, files: Iterable[SourceFile], find: Callable[[Codebase, SourceFile], Iterable[Claim]]
) -> list[Claim]:
    def find_in_base(paths: list[str]) -> list[Claim]:
        return [claim for old in review.base.load(filter(SUFFIX.search, paths)) for claim in find(review.base, old)]

    judged = [file for file in dict.fromkeys(files) if is_judged(review.head, file.path)]
    return introduced(review, [claim for file in judged for claim in find(review.head, file)], find_in_base, of_claim)


def is_told(review: Review, place: Place, quoted: str) -> bool:
    """Whether `missing-symbol` has spoken of the same thing there. It knows what became of it."""
    return any(
        claim.place.path == place.path and claim.place.line <= place.line <= claim.place.end_line
        for claim in review.claims.get("callers", ())
        if quoted in claim.message or quoted.strip("`") == claim.symbol
    )


def from_framework(code: Codebase, file: SourceFile, name: str) -> Lookup | None:
    """What a framework imports by itself under a name. None where imports are not automatic."""
    return code.supplier.global_name(file, name, code.derived(NpmPackages).dependencies_in(dirname(file.path)))


def is_typed(file: SourceFile) -> bool:
    return file.language != "javascript"


def has_module_syntax(code: Codebase, file: SourceFile) -> bool:
    """Whether it is an ECMAScript module, and so in strict mode. The facts do not tell that from CommonJS."""
    return file.language in ("vue", "svelte") or bool(MODULE_SYNTAX.search(code.text(file.path)))


def is_classic(file: SourceFile) -> bool:
    """Whether it is no module of either kind, and so shares one scope with the other scripts of its page."""
    return file.facts.exports is None and not file.facts.imports


def word_pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
