"""Times each command on an indexed clone, as a multiple of one cold `index` in the same run.

python benchmarks/commands.py CLONE SYMBOL "WORDS TO SEARCH FOR"
"""

import argparse
import sys
import tempfile
from pathlib import Path

from speed import MOSS_REVIEW, seconds


def commands(symbol: str, words: str) -> list[list[str]]:
    return [
        ["--base", "HEAD~1", "--head", "HEAD"],
        ["--base", "HEAD~1", "--format", "markdown"],
        ["tests", symbol],
        ["impact", symbol],
        ["show", symbol],
        ["search", words],
        ["task", words],
        ["onboard", words],
        ["drift", "HEAD~1"],
        ["patterns"],
        ["health"],
        ["dead"],
        ["graph"],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("symbol")
    parser.add_argument("words")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:

        def timed(*words: str) -> float:
            return seconds(arguments.clone, MOSS_REVIEW, *words, "--cache-dir", cache)

        unit = timed("index")
        for words in [["index", "--search"], *commands(arguments.symbol, arguments.words)]:
            taken = timed(*words)
            print(f"{taken:6.2f} s  {taken / unit:5.2f} x index  {' '.join(words)}", flush=True)
    print(f"{unit:6.2f} s for a cold index", file=sys.stderr)


if __name__ == "__main__":
    main()
