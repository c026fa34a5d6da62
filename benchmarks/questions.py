"""Questions for `search` whose answers are known, all asked of one revision of a repository.

| Kind | The question | The answer |
|---|---|---|
| commit | A commit's subject | One of the one or two functions that it edited |
| named | The same, where the subject holds every word of the function's name | The same |
| partial | An identifier without its first or last word | Any symbol whose name holds what is left |
| behaviour | A sentence on what a function does | That function |
| keywords | Two to four words for the same function | That function |
| type | What a class, a type or a constant stands for | That symbol |

The last three are in `questions.toml`. They are model-labelled: a language model wrote them from the source of the
symbols that `python benchmarks/questions.py CHECKOUT` draws, before it saw any result. They are asked only of the
revision that the file names.

A checkout of github.com/jamie8johnson/cqs gets the development split of its own evaluation instead, by its authors.
"""

import argparse
import json
import random
import re
import tomllib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from edits import commits, edited_functions
from measuring import git

from moss_review.api import Project
from moss_review.languages.registry import language_of
from moss_review.model.paths import PathKind, is_kind
from moss_review.model.symbols import Symbol
from moss_review.queries.support.search.terms import words
from moss_review.resolve.codebase import Codebase

CQS_QUESTIONS = "evals/queries/v3_dev.v2.json"
FROM_HISTORY = 80
PARTIAL_NAMES = 20
DRAWN = {("function", "method"): 16, ("class",): 5, ("constant",): 2}
SHORTEST_DRAWN = 4
"""Lines of a function. Nobody describes a getter in a sentence."""
MOST_EDITED = 2
FEWEST_WORDS = 4
CHORE = re.compile(
    r"(?i)\b(typos?|lint\w*|clippy|mypy|ruff|flake8|refactor\w*|clean ?up|bump|revert|merge|release|chore|style"
    r"|reformat\w*|whitespace|spelling|comments?|docs?|javadoc|tests?|wip|nits?|review|simplify|unused|warnings?)\b"
)
"""Such a subject tells what was done to the code, and not which code it was."""
BOOKKEEPING = re.compile(r"(?i)^(fix|feat|perf)\b!?:?|\(?#\d+\)?")


class Case(NamedTuple):
    kind: str
    question: str
    answers: frozenset[str]
    """The addresses of the symbols. Any one of them is a hit."""


def cases(project: Project, checkout: Path) -> list[Case]:
    if (checkout / CQS_QUESTIONS).exists():
        return list(_from_cqs(project.workspace().code, checkout))
    symbols = product_symbols(project.workspace().code)
    history = islice(_from_history(project, checkout, symbols), FROM_HISTORY)
    return list(dict.fromkeys([*history, *islice(_partial_names(symbols), PARTIAL_NAMES), *_written(checkout)]))


def product_symbols(code: Codebase) -> dict[str, Symbol]:
    """By address, in an order that is random but always the same."""
    paths = [path for path in sorted(code.source_paths) if _is_product(code, path)]
    symbols = [each for file in code.load(paths) for each in file.symbols if not (each.is_local or each.is_test_only)]
    symbols.sort(key=lambda symbol: random.Random(symbol.address).random())
    return {symbol.address: symbol for symbol in symbols if symbol.kind in sum(DRAWN, ())}


def _is_product(code: Codebase, path: str) -> bool:
    is_aside = code.is_test(path) or is_kind(path, PathKind.SIDE_CODE | PathKind.MIGRATION)
    return bool(language_of(path)) and not is_aside and not code.is_generated(path)


def _from_history(project: Project, checkout: Path, symbols: dict[str, Symbol]) -> Iterator[Case]:
    code, asked = project.workspace().code, set()
    paths = {symbol.path for symbol in symbols.values()}
    for commit in commits(checkout):
        question = " ".join(BOOKKEEPING.sub("", commit.subject).split())
        sources = {path for path in commit.paths if language_of(path) and not code.is_test(path)}
        is_narrow = 0 < len(sources) <= MOST_EDITED and sources <= paths
        if not is_narrow or len(words(question)) < FEWEST_WORDS or CHORE.search(question):
            continue
        edited = edited_functions(project, code.settings, commit)
        # Each function is asked for once, or the few that are edited all the time would be most of the set.
        if 0 < len(edited) <= MOST_EDITED and edited <= symbols.keys() - asked:
            asked |= edited
            is_named = any(set(words(symbols[each].name)) <= set(words(question)) for each in edited)
            yield Case("named" if is_named else "commit", question, frozenset(edited))


def _partial_names(symbols: dict[str, Symbol]) -> Iterator[Case]:
    spelt = {address: f"_{'_'.join(words(symbol.name))}_" for address, symbol in symbols.items()}
    for number, symbol in enumerate(symbols.values()):
        parts = words(symbol.name)
        kept = parts[1:] if number % 2 else parts[:-1]
        part = "_".join(kept)
        answers = frozenset(address for address, name in spelt.items() if f"_{part}_" in name)
        if symbol.name.isidentifier() and len(kept) >= 2 and len(answers) <= 3 and f"_{part}_" not in spelt.values():
            humped = kept[0] + "".join(map(str.title, kept[1:]))
            yield Case("partial", part if "_" in symbol.name else humped, answers)


def _written(checkout: Path) -> Iterator[Case]:
    by_revision = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    for address, questions in by_revision.get(git(checkout, "rev-parse", "HEAD")[:12], {}).items():
        kinds = ("behaviour", "keywords") if len(questions) == 2 else ("type",)
        for kind, question in zip(kinds, questions, strict=True):
            yield Case(kind, question, frozenset([address]))


def _from_cqs(code: Codebase, checkout: Path) -> Iterator[Case]:
    """A hit is the gold chunk's file and name. A chunk that is no symbol for us counts as a miss."""
    for question in json.loads((checkout / CQS_QUESTIONS).read_bytes())["queries"]:
        gold = question["gold_chunk"]
        symbols = [symbol for file in code.load([gold["origin"]]) for symbol in file.symbols]
        answers = frozenset(each.address for each in symbols if each.qualified.split(".")[-1] == gold["name"])
        yield Case("cqs", question["query"], answers)


def drawn(code: Codebase) -> Iterator[Symbol]:
    """A fair sample to write questions about."""
    symbols = product_symbols(code).values()
    for kinds, count in DRAWN.items():
        fitting = (each for each in symbols if each.kind in kinds)
        yield from islice(
            (each for each in fitting if not each.is_callable or len(each.lines) >= SHORTEST_DRAWN), count
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    with Project(parser.parse_args().checkout) as project:
        code = project.workspace().code
        for symbol in drawn(code):
            print(f"## {symbol.address}", *code.lines(symbol.path)[symbol.line - 1 : symbol.lines.stop - 1], sep="\n")


if __name__ == "__main__":
    main()
