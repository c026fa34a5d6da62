"""Puts the tests that reach a symbol in order, likeliest first."""

from math import exp, log

from moss_review.analysis.reach.suite import Test, affinity, words_of
from moss_review.model.symbols import Symbol

NEAR = 3.0
"""A file with a path that costs no more is always listed."""
FEWEST_FILES = 4
LARGEST_SHARE = 0.3
SPREAD = 5.0
"""How far behind the best file another may score and still be listed."""


def ranked(symbol: Symbol, costs: dict[Test, float], suite_size: int | None) -> list[Test]:
    """Grouped by file. Given the number of test files in the suite, it leaves out the unlikely ones."""
    own_words = words_of(symbol.qualified)
    by_file: dict[str, list[tuple[float, Test]]] = {}
    for test, cost in costs.items():
        likeness = len(own_words & words_of(test.symbol)) / (len(own_words) or 1)
        by_file.setdefault(test.path, []).append((cost - 1.5 * likeness, test))
    scores = {}
    for path, tests in by_file.items():
        tests.sort(key=lambda each: (each[0], each[1].line, each[1].id))
        # Each further test is another chance that the branches on the way are taken.
        chances = sum(exp(tests[0][0] - cost) / rank**0.5 for rank, (cost, _) in enumerate(tests[:50], 1))
        scores[path] = tests[0][0] - log(chances) - 2 * affinity(symbol, path)
    paths = sorted(scores, key=lambda path: (scores[path], path))
    if suite_size is not None:
        paths = [
            path
            for rank, path in enumerate(paths, 1)
            if rank <= FEWEST_FILES
            or by_file[path][0][0] <= NEAR
            or (rank <= LARGEST_SHARE * suite_size and scores[path] <= scores[paths[0]] + SPREAD)
        ]
    return [test for path in paths for _, test in by_file[path]]
