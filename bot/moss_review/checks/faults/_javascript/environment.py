"""Finds an environment variable that is read under one spelling and listed under another."""

from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.checks.faults._javascript.scripts import changed_products, scripts_holding
from moss_review.frameworks.environment.names import is_env_file, listed_names, reads_in
from moss_review.model.claims import Claim
from moss_review.model.facts import Member
from moss_review.model.links import Place
from moss_review.model.prose import code as quoted
from moss_review.model.report import Evidence
from moss_review.model.symbols import SourceFile
from moss_review.resolve.codebase import Codebase

TYPINGS = ("ProcessEnv", "ImportMetaEnv")
SHORTEST_WORD = 5
"""Shorter words, such as `URL` and `URI`, differ by one letter on purpose."""


def misspelt_names(review: Review) -> Iterator[Claim]:
    head = review.head
    reads = [
        (file, read) for file in changed_products(review) for _, read in reads_in(file) if review.edits(file.path, read)
    ]
    if not reads and not any(is_env_file(file.path) for file in review.files):
        return
    listed = _listed(head)
    before = _listed(review.base)
    for name in listed.keys() - before.keys():
        # A new name that nothing reads may be the slip. Any old read may then be its other end.
        if not _readers(head, name):
            reads += [(file, read) for file in scripts_holding(head, ["env"]) for _, read in reads_in(file)]
            break
    told = set()
    for file, read in reads:
        if read.name in listed or read.name in told:
            continue
        meant = next((name for name in sorted(listed) if _is_slip(read.name, name)), "")
        is_new_slip = meant not in before and not _readers(head, meant) if meant else False
        if meant and (is_new_slip or (review.edits(file.path, read) and not _readers(review.base, read.name))):
            told.add(read.name)
            yield _claim(file, read, meant, listed[meant])


def _listed(code: Codebase) -> dict[str, Place]:
    """In `.env` files, and in the interfaces that type the environment."""
    listed: dict[str, Place] = {}
    for file in scripts_holding(code, TYPINGS):
        fields = [field for each in file.symbols if each.name in TYPINGS for field in each.children]
        listed |= {field.name: Place.of(field) for field in fields}
    for path in sorted(filter(is_env_file, code.paths)):
        listed |= {name: Place(path, line, line) for name, line in listed_names(code.lines(path)).items()}
    return listed


def _readers(code: Codebase, name: str) -> list[SourceFile]:
    files = scripts_holding(code, [name])
    return [file for file in files if name in file.facts.mentions and not file.path.endswith(".d.ts")]


def _is_slip(name: str, other: str) -> bool:
    """A word is doubled, or one long word has a letter more, less or out of place."""
    words, others = name.split("_"), other.split("_")
    if len(words) != len(others):
        return list(dict.fromkeys(words)) == list(dict.fromkeys(others))
    differing = [sorted(pair, key=len) for pair in zip(words, others, strict=True) if pair[0] != pair[1]]
    if len(differing) != 1:
        return False
    short, long = differing[0]
    if len(long) < SHORTEST_WORD or not long.isalpha() or long == f"{short}S":
        return False
    return sorted(short) == sorted(long) or any(long[:at] + long[at + 1 :] == short for at in range(len(long)))


def _claim(file: SourceFile, read: Member, meant: str, place: Place) -> Claim:
    return Claim(
        Place.at(file, read),
        read.name,
        f"This reads {quoted(read.name)}, but {quoted(place.path)} spells it {quoted(meant)}.",
        [Evidence(place.path, place.line, "it is listed here")],
        remedy="Use one spelling in both.",
    )
