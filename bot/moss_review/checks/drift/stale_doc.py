import re
from collections.abc import Iterator
from posixpath import basename, dirname

from moss_review.change.changes import ChangedSymbol
from moss_review.change.review import Review
from moss_review.checks.drift._prose import DISTINCTIVE, Passage, doc_lines, is_code, passages, tells_of_the_past
from moss_review.checks.rule import rule
from moss_review.index.budget import Budget
from moss_review.model.claims import Claim
from moss_review.model.facts import Kind, Name, Passing, Reference, Trait
from moss_review.model.links import Place
from moss_review.model.prose import code, listed
from moss_review.model.report import Evidence, Severity
from moss_review.model.symbols import SourceFile, Symbol
from moss_review.model.values import Instance
from moss_review.resolve.codebase import Codebase

SEARCH_BYTES = 600_000
MOST_SYMBOLS = 200
END = r"(?![\w/-]|\.(?:py|js|ts|md|rst|html)\b)"
"""A name that goes on like this is part of a path."""
NOT_A_KEYWORD = r"(?!=[^=])"
"""In `setup(name=…)` the name is a parameter of some function, and no use of a symbol."""
PARAMETER_TAG = (
    r"[:@\\](?:param|parameter|arg|argument|keyword|type)(?:\[[\w,]+\])?\s+"
    r"(?:\{{[^}}]*\}}\s+|[\w.\[\], |]+\s+(?=\w+:))?"
    r"\[?{0}\b(?! +\w+:)|<param(?:ref)? name=\"{0}\""
)
PARAMETER_ENTRY = r"^\W*{0}\W{{0,2}}\s*(?:\(.*\))?\s*(?::|--|- )"
"""A line of an `Args:` or `Parameters` section."""


@rule("stale-doc", Severity.WARNING)
def stale_doc(review: Review) -> Iterator[Claim]:
    """A docstring or a page still names a parameter or a symbol that the change removed or renamed.

    Whoever follows it gets an error. Pages are Markdown, reStructuredText and AsciiDoc files.

    It stays quiet in changelogs, upgrade guides and passages about what has changed, for a bare common word,
    and while other code still defines the name. On a line that the change wrote, other than about its own parameters,
    it is a suggestion. It does not judge whether prose is still true.
    """
    # An interface and each of its implementations lose the same name, which a page spells once.
    told: dict[tuple[Place, str], Claim] = {}
    for claim in _stale(review):
        told.setdefault((claim.place, claim.symbol.rpartition(".")[2]), claim)
    yield from told.values()


def _stale(review: Review) -> Iterator[Claim]:
    budget = Budget(SEARCH_BYTES)
    changes = [
        change
        for change in review.changes
        if change.old
        and is_code(review.base, change.old.path)
        and "drift" in review.base.language(change.old.file).checks
    ]
    for change in [each for each in changes if each.signature_changed or each.kind in ("removed", "moved")][
        :MOST_SYMBOLS
    ]:
        old, new = change.old, change.new
        if old and new and change.signature_changed:
            yield from _parameters(review, old, new, budget)
        if old and not old.is_local and (not new or new.address != old.address):
            yield from _symbol(review, change, old, budget)


def _claim(review: Review, passage: Passage, old: Symbol, names: list[str], what: str) -> Claim:
    holder, named = passage.holder, listed(map(code, names))
    own = "This page" if not holder else "This file's docstring"
    subject = f"The docstring of {code(holder.qualified)}" if holder and holder.kind is not Kind.MODULE else own
    # A new line may speak of what has gone, but a function's own docstring has no reason to.
    is_own = holder is not None and holder is review.in_head(old)
    may_mean_the_past = passage.line in review.added_lines(passage.path) and not is_own
    return Claim(
        Place(passage.path, passage.line, passage.line),
        old.qualified,
        f"{subject} still names {named}, which {what}.",
        [Evidence(old.path, old.line, "as it was before", review.base.id)],
        cause=f"The docs still name {named}, which {what}",
        severity=Severity.SUGGESTION if may_mean_the_past else None,
    )


def _parameters(review: Review, old: Symbol, new: Symbol, budget: Budget) -> Iterator[Claim]:
    head = review.head
    # A constructor function that became a class handed its parameters to the constructor.
    constructors = [child for child in new.children if child.has(Trait.CONSTRUCTOR)]
    parameters = [each for function in (new, *constructors) for each in function.definition.parameters]
    if any(parameter.passing is Passing.KEYWORD_REST for parameter in parameters):
        return
    cls = new.parent if new.has(Trait.CONSTRUCTOR) else None
    called = cls or new
    what = f"{code(called.qualified)} no longer takes"
    lost = [each.name for each in old.definition.parameters if all(each.name != now.name for now in parameters)]
    # A destructured parameter is only "argument 2" to us, so the docs are free to give it a name.
    unnamed = [was.name for was, now in zip(old.definition.parameters, parameters, strict=False) if " " in now.name]
    # An underscore only tells a linter that the parameter is not read.
    lost = [name for name in lost if name not in unnamed and all(f"_{name}" != now.name for now in parameters)]
    for holder in filter(None, (new, cls)):
        if found := {name: line for name in lost if (line := _documented_at(head, holder, name))}:
            yield _claim(review, Passage(new.path, min(found.values()), holder), old, list(found), what)
    for name in lost if DISTINCTIVE.search(called.name) else ():
        example = re.compile(rf"\b{re.escape(called.name)}\((?:[^()]*[, ])?{re.escape(name)}=")
        pages = [each for each in passages(review, [name, called.name], example, budget) if each.holder is not called]
        if pages and not _has_namesake(head, called, budget):
            yield from (_claim(review, passage, old, [name], what) for passage in pages)


def _documented_at(head: Codebase, holder: Symbol, name: str) -> int | None:
    """The line at which a docstring describes a parameter or, failing that, speaks of it."""
    if name not in holder.definition.doc:
        return None
    word, lines, numbers = re.escape(name), head.lines(holder.path), doc_lines(head, holder)
    # In a class's docstring, an entry may as well describe an attribute.
    is_attribute = holder.kind is Kind.CLASS and any(child.name == name for child in holder.children)
    entry = PARAMETER_TAG.format(word) + ("" if is_attribute else f"|{PARAMETER_ENTRY.format(word)}")
    if described := [number for number in numbers if re.search(entry, lines[number - 1])]:
        return described[0]
    if any(reference.line in holder.lines for _, reference in holder.file.references_to(name)):
        return None
    loose = rf"\b{word}\b" if DISTINCTIVE.search(name) else rf"[`*]{word}[`*]"
    spoken = (number for number in numbers if re.search(loose, lines[number - 1]))
    return next((number for number in spoken if not tells_of_the_past(lines, number)), None)


def _symbol(review: Review, change: ChangedSymbol, old: Symbol, budget: Budget) -> Iterator[Claim]:
    new, head, word = change.new, review.head, re.escape(old.name)
    owner = old.parent if old.is_member else None
    if old.has(Trait.CONSTRUCTOR) or (owner and not review.in_head(owner)):
        return
    what = "this change removed"
    if new:
        what = f"is now {code(new.qualified)}" if new.qualified != old.qualified else f"is now in {code(new.path)}"
    prefix = owner.name if owner else _module_word(review, old)
    found = []
    if _has_left(review, old, owner):
        # Where it moved to a module of the same name, only the package before that tells old from new.
        is_namesake = new and not owner and (_module_word(review, new), new.name) == (prefix, old.name)
        package = rf"{re.escape(basename(dirname(old.path)))}(?:\.|::|/)" if is_namesake else ""
        qualified = re.compile(rf"\b{package}{re.escape(prefix)}(?:\.|::|#){word}{END}")
        found = list(passages(review, [old.name, prefix], qualified, budget))
        yield from (_claim(review, passage, old, [f"{prefix}.{old.name}"], what) for passage in found)
    if new and new.name == old.name:
        return
    marked = rf":\w+:`~?\.?{word}`" + ("" if owner else rf"|`{word}\([^`]*\)`")
    # After a dot, a top-level name is ours only if one of our packages leads to it.
    packages = "|".join(map(re.escape, old.path.rpartition(".")[0].split("/")))
    start = r"(?<![\w/$-])" if owner else rf"(?:(?<![\w/$.-])\.?|\b(?:{packages})\.)"
    # A field's name alone may as well be a keyword, a column or a key.
    start = r"\." if old.kind is Kind.FIELD else start
    # Capitals before `=` are a setting that the reader is told to set.
    end = END if old.name.isupper() or old.kind is Kind.FIELD else END + NOT_A_KEYWORD
    bare = re.compile(rf"{start}{word}{end}" if DISTINCTIVE.search(old.name) else marked)
    told = {(passage.path, passage.holder) for passage in found}
    if not _is_still_known(head, old, budget):
        rest = [each for each in passages(review, [old.name], bare, budget) if (each.path, each.holder) not in told]
        yield from (_claim(review, passage, old, [old.name], what) for passage in rest)


def _has_left(review: Review, old: Symbol, owner: Symbol | None) -> bool:
    """Whether its class or its module certainly offers the name no more."""
    head = review.head
    if owner:
        cls = review.in_head(owner)
        return bool(cls and head.resolver(cls.file).member((Instance(cls),), old.name).absent)
    if file := head.source(old.path):
        return head.resolver(file).member((head.language(file).modules.module_of(head, file.path),), old.name).absent
    # The module may have become a package, or moved with its folder.
    stem, paths = _module_word(review, old), head.derived(_joined_paths)
    return f"/{stem}." not in paths and f"/{stem}/" not in paths


def _joined_paths(head: Codebase) -> str:
    return "\n".join(f"/{path}" for path in head.source_paths)


def _files_naming(head: Codebase, name: str, budget: Budget) -> Iterator[SourceFile | None]:
    """None stands for a file that cannot be looked at."""
    for path in head.containing(name):
        if is_code(head, path):
            yield head.source(path) if budget.admits(path, head.size(path)) else None


def _has_namesake(head: Codebase, symbol: Symbol, budget: Budget) -> bool:
    return any(
        not file or any(other.name == symbol.name and other.address != symbol.address for other in file.symbols)
        for file in _files_naming(head, symbol.name, budget)
    )


def _is_still_known(head: Codebase, old: Symbol, budget: Budget) -> bool:
    """Whether a file has the name, or code still defines it, takes it, spells it, or finds it in a library."""
    if f"/{old.name}." in head.derived(_joined_paths) and not old.is_member:
        return True
    for file in _files_naming(head, old.name, budget):
        if not file or any(
            symbol.name == old.name or any(each.name == old.name for each in symbol.definition.parameters)
            for symbol in file.symbols
        ):
            return True
        for index in file.facts.mentions.get(old.name, ()):
            mention = file[index]
            # A plain name stands or falls with its import.
            is_idle = isinstance(mention, Name)
            if not isinstance(mention, Reference) or not (is_idle or head.resolver(file).lookup(file, index).absent):
                return True
    return False


def _module_word(review: Review, symbol: Symbol) -> str:
    """What stands before a symbol's name outside its module. A package at the root has no folder to go by."""
    words = review.base.language(symbol.file).modules.module_words(symbol.path)
    return words[0] if words else symbol.file.facts.package or symbol.path
