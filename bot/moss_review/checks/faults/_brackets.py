"""Finds brackets that no longer pair up, in the languages for which we have no exact parser.

An error of the grammar may only be syntax newer than it is, and it then misreads the strings nearby. So this skips
comments and strings by itself. No version of these languages accepts a bracket without its partner.
"""

import re

from moss_review.change.review import Review
from moss_review.model.prose import code
from moss_review.model.report import FileDiff

SKIPPED = {
    "go": r"`[^`]*`",
    "rust": r'\b[bc]?r(?P<hashes>#*)".*?"(?P=hashes)|"(?:\\.|[^"\\])*"',
    "java": r'"""(?:\\.|[^\\])*?"""',
    "csharp": r'(?P<quotes>"{3,}).*?(?P=quotes)|@\$?"(?:""|[^"])*"|^[ \t]*#[^\n]*',
    "c": r"^[ \t]*#(?:\\\r?\n|[^\n])*",
}
"""What each language has besides the usual comments, strings and characters."""
USUAL = r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"|'(?:\\.[^'\n]{0,9}|[^'\\\n])'"""
OPENING_OF = {")": "(", "]": "[", "}": "{"}
CONDITIONAL = re.compile(r"\s*#\s*(if|endif)")


def bracket_error(review: Review, file: FileDiff, language: str) -> tuple[int, str, bool] | None:
    if language not in SKIPPED or not (found := _unpaired(review.head.text(file.path), language)):
        return None
    if file.old_path and _unpaired(review.base.text(file.old_path), language):
        return None
    if language in ("c", "csharp") and _preprocessor_may_mend(review, file):
        return None
    line, message = found
    # A lost bracket is noticed far from where it was lost, so the nearest edit is the place to look.
    edits = [max(1, hunk.new_start) for hunk in file.hunks]
    blamed = line if line in review.added_lines(file.path) else min(edits, key=lambda each: abs(each - line))
    return blamed, f"This file cannot be compiled: {message}.", True


def _unpaired(text: str, language: str) -> tuple[int, str] | None:
    tokens = re.compile(rf"{SKIPPED[language]}|{USUAL}|(?P<bracket>[()\[\]{{}}])", re.DOTALL | re.MULTILINE)
    opened: list[re.Match[str]] = []

    def line_of(token: re.Match[str]) -> int:
        return text.count("\n", 0, token.start()) + 1

    for token in tokens.finditer(text):
        if token["bracket"] in ("(", "[", "{"):
            opened.append(token)
        elif token["bracket"] and not opened:
            return line_of(token), f"the {code(token[0])} on line {line_of(token)} closes nothing"
        elif token["bracket"] and opened[-1][0] != OPENING_OF[token[0]]:
            start = opened[-1]
            return line_of(start), f"the {code(start[0])} on line {line_of(start)} is closed by {code(token[0])}"
        elif token["bracket"]:
            opened.pop()
    if opened:
        return line_of(opened[-1]), f"the {code(opened[-1][0])} on line {line_of(opened[-1])} is never closed"
    return None


def _preprocessor_may_mend(review: Review, file: FileDiff) -> bool:
    """Whether the change touches code that only some builds see, or a macro of the file holds half of a pair."""
    lines = review.head.lines(file.path)
    touched = review.added_lines(file.path) | {hunk.new_start for hunk in file.hunks}
    directives = [line for line in lines if line.lstrip().startswith("#")]
    depth = -1 if file.path.endswith(".h") and directives and "ifndef" in directives[0] else 0
    for number, line in enumerate(lines, 1):
        if found := CONDITIONAL.match(line):
            depth += 1 if found[1] == "if" else -1
        if depth > 0 and number in touched:
            return True
    return any(line.count("{") != line.count("}") and not line.endswith("\\") for line in directives)
