"""Which of the lines that a change wrote did not run."""

from bisect import bisect_right
from collections.abc import Iterator

from moss_review.change.review import Review
from moss_review.model.coverage import Coverage
from moss_review.model.symbols import SourceFile
from moss_review.model.syntax import Form, Node


def missed_lines(review: Review, coverage: Coverage, file: SourceFile) -> list[int]:
    """Most tools list a statement at its first line only. Its later lines share that line's outcome."""
    measured, text = coverage.lines.get(file.path, {}), review.head.lines(file.path)
    listed = sorted(measured)
    missed = []
    statement_lines: dict[int, set[int]] = {}
    for line in sorted(review.added_lines(file.path)):
        position = bisect_right(listed, line)
        first = listed[position - 1] if position else None
        if first is None or measured[first] or not _may_run(text[line - 1]):
            continue
        if first != line and first not in statement_lines:
            body = review.head.syntax(file.symbol_at(first)).body
            starting = [node for node in body.walk() if node.line == first and node.form != Form.BLOCK]
            statement_lines[first] = {each for node in starting for each in _own_lines(node)}
        if first == line or line in statement_lines[first]:
            missed.append(line)
    return missed


def _may_run(line: str) -> bool:
    """Go measures whole blocks, with their comments and closing braces."""
    return line.strip() not in ("", "}") and not line.lstrip().startswith("//")


def _own_lines(statement: Node) -> Iterator[int]:
    """Those that hold some of its code, apart from the blocks inside it."""
    pending = [statement]
    while pending:
        node = pending.pop()
        if node.token:
            yield from range(node.line, node.end_line + 1)
        pending += [child for child in node.children if child.form != Form.BLOCK]
