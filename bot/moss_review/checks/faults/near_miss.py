import re
from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._edited import edited_files, written
from moss_review.checks.rule import rule
from moss_review.model.claims import Claim
from moss_review.model.facts import Call, Kind, Passing, Text, Trait
from moss_review.model.links import Place
from moss_review.model.prose import code
from moss_review.model.report import Confidence, Evidence, Severity
from moss_review.model.symbols import WORD, SourceFile, Symbol
from moss_review.resolve.codebase import Codebase

NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{4,59}")
PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
SHORTEST_PART = 5
"""Shorter words are one letter apart by chance."""
FEWEST_USES = 3
MOST_WORDS = 60
MOST_SEARCHED = 12


@rule("near-miss", Severity.WARNING)
def near_miss(review: Review) -> Iterator[Claim]:
    """A new keyword, key or class attribute is one slip away from one that the repository uses throughout.

    A slip is a letter that is dropped, added or swapped inside a word, or one underscore in place of two. The new
    spelling must be nowhere else in the repository, and the usual one must be used in the same way at least three
    times. A new attribute that nothing reads is compared with those that its class inherits.

    A string may follow the spelling of another system, so it is a suggestion unless its own file has the usual one.
    It does not judge tests, nor code that writes both spellings side by side.
    """
    for file, place, word, call in list(_written_words(review))[:MOST_WORDS]:
        if not _is_new(review, word) or (call and _is_judged_by_signature(review.head, file, call)):
            continue
        for usual in _neighbours(review, file, word):
            uses = _uses(review.head, file, usual, as_keyword=call is not None)
            is_beside = any(use.path == file.path and abs(use.line - place.line) <= 1 for use in uses)
            if len(uses) >= FEWEST_USES and not is_beside:
                is_sure = call is not None or uses[0].path == file.path
                yield _claim(file, place, word, usual, uses[0], is_sure=is_sure)
                break
    yield from _attributes(review)


def _claim(file: SourceFile, place: Place, word: str, usual: str, use: Place, *, is_sure: bool) -> Claim:
    message = f"{code(word)} is new to this repository, which spells it {code(usual)} everywhere else."
    evidence = [Evidence(use.path, use.line, "the usual spelling")]
    confidence = Confidence.LIKELY if is_sure else Confidence.POSSIBLE
    symbol, cause = file.symbol_at(place.line).qualified, f"{code(word)} looks like a slip for {code(usual)}"
    return Claim(place, symbol, message, evidence, cause, confidence=confidence, fault=f"key:{word}")


def _written_words(review: Review) -> Iterator[tuple[SourceFile, Place, str, Call | None]]:
    """The keywords and one-word strings on added lines that no untouched file holds."""
    edited = {file.new_path for file in review.files}

    def is_candidate(word: str) -> bool:
        return bool(NAME.fullmatch(word)) and edited.issuperset(review.head.containing(word))

    for file, _, call in written(review, Call):
        lines = review.head.lines(file.path)
        for word in filter(is_candidate, call.keywords):
            line = next((each for each in call.lines if word in lines[each - 1]), call.line)
            yield file, Place(file.path, line, line), word, call
    for file, _, text in written(review, Text):
        if is_candidate(text.value):
            yield file, Place.at(file, text), text.value, None


def _is_new(review: Review, word: str) -> bool:
    """Whether base lacked it, and nothing but a keyword or a string has it now."""
    holders = review.head.containing(word)
    formers = filter(None, map(review.old_path, holders))
    if any(word in WORD.findall(review.base.text(path)) for path in formers if word in review.base.text(path)):
        return False
    for file in review.head.load(holders):
        defined = (name for symbol in file.symbols for name in symbol.definition.bindings)
        if word in defined or any(file.references_to(word)):
            return False
    return True


def _is_judged_by_signature(head: Codebase, file: SourceFile, call: Call) -> bool:
    """Where the parameters are known, other rules say that the call does not fit."""
    resolver = head.resolver(file)
    callees = resolver.callees(file, call)
    signatures = resolver.signatures(callees) or []
    passings = {parameter.passing for signature in signatures for parameter in signature.parameters}
    return bool(signatures) and Passing.KEYWORD_REST not in passings


def _neighbours(review: Review, file: SourceFile, word: str) -> Iterator[str]:
    """The words of the repository that one slip would turn into this one."""
    head = review.head
    joined = (f"{word[: joint.end()]}_{word[joint.end() :]}" for joint in re.finditer(r"(?<=[^_])_(?=[^_])", word))
    yield from (each for each in joined if head.containing(each))
    edited = {each.new_path for each in review.files}
    for part in PART.finditer(word):
        # A part that other files have is a word in its own right, as `contact` is beside `contract`.
        if len(part[0]) >= SHORTEST_PART and edited.issuperset(head.containing(part[0].lower())):
            letters = "aeiou" + "".join(set(part[0][1:].lower()))
            mended = (word[: part.start()] + each + word[part.end() :] for each in _mendings(part[0], letters))
            nearby = (each for each in file.facts.mentions if len(each) == len(word) + 1 and word in _drops(each))
            yield from (each for each in dict.fromkeys([*mended, *nearby]) if head.containing(each))


def _mendings(part: str, letters: str) -> list[str]:
    """A word's ends are left alone, since a plural, a tense or a prefix makes another word."""
    letters = letters.upper() if part.isupper() else letters
    added = [part[:at] + letter + part[at:] for at in range(1, len(part)) for letter in sorted(set(letters))]
    swapped = [part[:at] + part[at + 1] + part[at] + part[at + 2 :] for at in range(1, len(part) - 1)]
    return [each for each in (*swapped, *_drops(part), *added) if each != part]


def _drops(word: str) -> list[str]:
    inner = [at for at in range(1, len(word) - 1) if word[at - 1 : at + 2].isalpha()]
    return [word[:at] + word[at + 1 :] for at in inner]


def _uses(head: Codebase, near: SourceFile, word: str, *, as_keyword: bool) -> list[Place]:
    """The first few, those in `near` first."""
    paths = sorted((path for path in head.containing(word) if path.endswith(".py")), key=lambda path: path != near.path)
    uses = []
    for file in head.load(paths[:MOST_SEARCHED]):
        for expr in map(file.__getitem__, file.spelling(word)):
            if isinstance(expr, Call) and as_keyword and word in expr.keywords:
                line = next((each for each in expr.lines if word in head.lines(file.path)[each - 1]), expr.line)
                uses.append(Place(file.path, line, line))
            elif isinstance(expr, Text) and not as_keyword and expr.value == word:
                uses.append(Place.at(file, expr))
    return uses


def _attributes(review: Review) -> Iterator[Claim]:
    files = set(edited_files(review))
    for field in (change.new for change in review.changes if change.new and change.kind in ("added", "moved")):
        if field.kind is not Kind.FIELD or field.file not in files or field.has(Trait.ASSIGNED) or not field.parent:
            continue
        if not field.parent.definition.bases or not NAME.fullmatch(field.name) or not _is_unread(review, field):
            continue
        inherited = [each for base in review.head.inheritance.own_ancestors(field.parent)[1:] for each in base.children]
        for other in inherited:
            is_set_too = other.name in field.parent.definition.bindings
            if other.kind is Kind.FIELD and not is_set_too and _is_slip(field.name, other.name):
                message = f"Nothing reads {code(field.name)}. It is one letter from the inherited {code(other.name)}."
                evidence = [Evidence(other.path, other.line, "the attribute that it does not override")]
                yield Claim(Place.of(field), field.qualified, message, evidence, fault=f"key:{field.name}")
                break


def _is_unread(review: Review, field: Symbol) -> bool:
    """A field that is given a type or a call is often read by a framework, and not by its name."""
    results = field.definition.results
    if field.definition.annotation or not results or isinstance(field.file[results[0]], Call):
        return False
    return review.head.containing(field.name) == [field.path] and field.name not in field.file.facts.mentions


def _is_slip(word: str, usual: str) -> bool:
    if word.rstrip("s0123456789").strip("_") == usual.rstrip("s0123456789").strip("_"):
        return False
    if len(word) == len(usual):
        differing = [at for at in range(len(word)) if word[at] != usual[at]]
        is_swap = len(differing) == 2 and differing[1] == differing[0] + 1 and sorted(word) == sorted(usual)
        # In `offset_x`, the letter is a word of its own.
        is_in_word = all(
            len(part[0]) > 3 or part[0].isupper() for part in PART.finditer(word) if differing[0] in range(*part.span())
        )
        return is_swap or (len(differing) == 1 and is_in_word)
    return word in _drops(usual) or usual in _drops(word)
