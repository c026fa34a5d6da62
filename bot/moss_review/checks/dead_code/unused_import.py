import re
import sys
from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.facts import MODULE, ExprId, Import, Member, Role, Text, Trait
from moss_review.model.links import Place
from moss_review.model.prose import code, listed
from moss_review.model.report import Severity
from moss_review.model.symbols import SourceFile
from moss_review.model.values import Module
from moss_review.resolve.codebase import Codebase

KEPT_ON_PURPOSE = re.compile(r"#.*(?i:noqa|unused-?import|W0611|pyflakes|side.effect|re-?export|compat)")
OFFERING_FILES = ("__init__.py", "conftest.py", "compat.py")
HEADER_LINES = 10
MOST_SEARCHED = 60


@rule("unused-import", Severity.SUGGESTION)
def unused_import(review: Review) -> Iterator[Claim]:
    """The change removed the last use of a Python import, or adds one that nothing uses.

    It stays quiet about what a package, `__all__` or `as` passes on, what another file takes from this one, a name in
    a string or a type comment, an import in a `try` or marked `noqa`, and a new import that may be there for its
    effect, as that of a module or a fixture may.
    """
    for _, old, new in review.sources:
        if not new or not _is_judged(review.head, new):
            continue
        by_statement: dict[Place, list[str]] = {}
        for name, index in _unused(review.head, new).items():
            imported = new[index]
            is_unused = _is_news(review, old, new, name, index) and not _is_taken_from(review.head, new, name)
            if is_unused and isinstance(imported, Import):
                by_statement.setdefault(Place.at(new, imported), []).append(name)
        for place, names in by_statement.items():
            subject = f"{listed(map(code, names))} {'is' if len(names) == 1 else 'are'}"
            was_there = old is not None and names[0] in old.module.definition.bindings
            yield Claim(place, names[0], f"{subject} imported, but {'no longer' if was_there else 'never'} used.")


def _is_judged(head: Codebase, file: SourceFile) -> bool:
    if not file.path.endswith(".py") or file.path.endswith(OFFERING_FILES) or head.is_generated(file.path):
        return False
    # A file that defines nothing and runs nothing exists to pass names on.
    is_bare = len(file.symbols) == 1 and not any(file.calls())
    return not (is_bare or file.facts.damaged or file.module.has(Trait.OPEN))


def _unused(side: Codebase, file: SourceFile) -> dict[str, ExprId]:
    unused = {}
    for name, bindings in file.module.definition.bindings.items():
        index = bindings[0].value
        imported = file[index]
        if not isinstance(imported, Import) or imported.scope != MODULE or len(bindings) > 1:
            continue
        mentions = (file[each] for each in file.facts.mentions.get(name, ()))
        if imported.role is Role.EXPORTED or not all(isinstance(each, Import | Member) for each in mentions):
            continue
        lines = side.lines(file.path)
        header = [line for line in lines[:HEADER_LINES] if line.startswith("#")]
        marked = [*header, *lines[max(0, imported.line - 2) : imported.end_line]]
        if file.try_blocks_around(index) or any(map(KEPT_ON_PURPOSE.search, marked)) or name.startswith("_"):
            continue
        if not _is_named_in_text(lines, name, imported):
            unused[name] = index
    return unused


def _is_named_in_text(lines: list[str], name: str, imported: Import) -> bool:
    """A doctest, a string that is evaluated or a fixture's parameter needs the import, and no fact says so."""
    word = re.compile(rf"(?<![\w.]){name}\b")
    others = (line for number, line in enumerate(lines, 1) if name in line and number not in imported.lines)
    return any(word.search(line) and not line.lstrip().startswith(("import ", "from ")) for line in others)


def _is_news(review: Review, old: SourceFile | None, new: SourceFile, name: str, index: ExprId) -> bool:
    if old and name in old.module.definition.bindings:
        return any(not isinstance(each, Import | Member) for _, each in old.references_to(name))
    imported = new[index]
    if isinstance(imported, Import) and imported.module.partition(".")[0] in sys.stdlib_module_names:
        return name not in ("readline", "rlcompleter")
    found = review.head.resolver(new).lookup(new, index)
    may_register = any(each.definition.decorators or each.definition.bases for each in found.symbols)
    is_module = any(isinstance(value, Module) for value in found.values) or not getattr(imported, "name", "")
    # A settings file offers its capitals to whatever loads it, and a test file may borrow tests and fixtures.
    return not (may_register or is_module or name.isupper() or review.head.is_test(new.path))


def _may_take(text: str, stem: str, name: str) -> bool:
    """Most files that hold both words import the name from somewhere else. A no saves parsing them."""
    if any(each in text for each in (f".{name}", f'{name}"', f"{name}'")):
        return True
    listings = re.findall(rf"{re.escape(stem)}\s+import\s*(\((?:[^)#]|#.*)*+|(?:.*\\\r?\n)*+.*)", text)
    return any(name in listing or "*" in listing for listing in listings)


def _is_taken_from(head: Codebase, file: SourceFile, name: str) -> bool:
    """Whether another file may reach the name through this module: by an import, an attribute or a dotted string."""
    stem = head.language(file).modules.module_words(file.path)[0]
    paths = sorted(set(head.containing(name)).intersection(head.containing(stem)) - {file.path})
    if any(
        f"{stem}.{name}" in head.text(path) or f"{stem}:{name}" in head.text(path) for path in paths[:MOST_SEARCHED]
    ):
        return True
    for other in head.load(path for path in paths[:MOST_SEARCHED] if _may_take(head.text(path), stem, name)):
        resolver = head.resolver(other)
        for index, imported in other.imports():
            if stem not in (imported.module.rpartition(".")[2], imported.name):
                continue
            is_by_name = imported.name == name or index in other.facts.wildcards
            source = resolver.language.modules.find_module(head, other.path, imported.module)
            if is_by_name and any(isinstance(each, Module) and file.path in each.paths for each in source):
                return True
            # `patch.object(module, "name")` and `alias.name` both mention it apart from any import.
            mentions = (other[each] for each in other.facts.mentions.get(name, ()))
            if (
                not is_by_name
                and imported.name in ("", stem)
                and any(isinstance(each, Member | Text) for each in mentions)
            ):
                return True
    return False
