"""Puts the tests that reach a symbol in order, likeliest first. The weights were fitted to traced test runs."""

from math import exp, log

from moss_review.graph.reach.suite import Suite, Test, affinity, words_of
from moss_review.model.symbols import Symbol

NAME_WEIGHT = 2.5
"""What it takes off a cost that a test's name, its file's name or its file's text has all of the symbol's words."""
MOST_CHANCES = 50
NEAR = 2.5
"""A file with a path that costs no more is always listed."""
FEWEST_FILES = 4
LARGEST_SHARE = 0.3
SPREAD = 6.0
"""How far behind the best file another may score and still be listed."""


def ranked(suite: Suite, symbol: Symbol, costs: dict[Test, float], *, selects: bool) -> list[Test]:
    """Grouped by file. If it `selects`, the unlikely files are left out."""
    own_words = words_of(symbol.qualified)
    by_file: dict[str, list[tuple[float, int, str, Test]]] = {}
    for test, cost in costs.items():
        likeness = len(own_words & words_of(test.symbol)) / (len(own_words) or 1)
        by_file.setdefault(test.path, []).append((cost - NAME_WEIGHT * likeness, test.line, test.id, test))
    shared_words = suite.shared_words(symbol) if len(by_file) > 1 else {}
    scores = {}
    for path, tests in by_file.items():
        tests.sort(key=lambda each: each[:3])
        best = tests[0][0]
        # Each further test is another chance that the branches on the way are taken.
        chances = sum(exp(best - each[0]) / rank**0.5 for rank, each in enumerate(tests[:MOST_CHANCES], 1))
        scores[path] = best - log(chances) - NAME_WEIGHT * (affinity(symbol, path) + shared_words.get(path, 0))
    paths = sorted(scores, key=lambda path: (scores[path], path))
    if selects:
        near = {test.path for test, cost in costs.items() if cost <= NEAR}
        paths = [
            path
            for rank, path in enumerate(paths, 1)
            if rank <= FEWEST_FILES
            or path in near
            or (rank <= LARGEST_SHARE * suite.size and scores[path] <= scores[paths[0]] + SPREAD)
        ]
    return [each[-1] for path in paths for each in by_file[path]]
