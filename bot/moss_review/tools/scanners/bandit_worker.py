"""Runs bandit's tests on texts, as a script in an isolated interpreter.

bandit's own command obeys `# nosec` and `.bandit`, and drops files for their folder's name. Its visitor
does none of that. Arguments: the folder that holds bandit, and a JSON file of jobs.
"""

import ast
import io
import json
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

ON_ONE_LINE = ("B104", "B105", "B106", "B107", "B108", "B503")
"""bandit's range for these is the whole function or collection around the flaw."""


NO_PASSWORD = r"(?s)Possible hardcoded password: '(.{0,3}|None|True|False|[A-Z_]+|\W+|(https?:)?/.*|.*\s.*\s.*)'"
"""bandit goes by the name alone, so it also objects to blanks, variables' names, URLs and sentences."""


def _results(text: str, tests: list[str]) -> Iterator[dict[str, object]]:
    from bandit.core import config, meta_ast, metrics, node_visitor, test_set

    chosen = test_set.BanditTestSet(config.BanditConfig(), {"include": tests})
    data = io.BytesIO(text.encode())
    visitor = node_visitor.BanditNodeVisitor(
        "./source.py", data, meta_ast.BanditMetaAst(), chosen, False, {}, metrics.Metrics()
    )
    visitor.process(text)
    found = [
        issue
        for issue in visitor.tester.results
        if issue.confidence != "LOW" and not re.fullmatch(NO_PASSWORD, issue.text)
    ]
    constant_calls = set(_constant_calls(text)) if found else set()
    for issue in found:
        lines = [issue.lineno] if issue.test_id in ON_ONE_LINE else issue.linerange
        yield {
            "test": issue.test_id,
            "line": min(lines),
            "end_line": max(lines),
            "is_low": issue.severity == "LOW",
            "is_constant": (min(lines), issue.col_offset, issue.end_col_offset) in constant_calls,
        }


def _constant_calls(text: str) -> Iterator[tuple[int, int, int | None]]:
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
            yield node.lineno, node.col_offset, node.end_col_offset


def _scan(text: str, tests: list[str]) -> dict[str, object]:
    try:
        return {"results": list(_results(text, tests))}
    except SyntaxError as error:
        python = f"Python {sys.version_info.major}.{sys.version_info.minor}"
        return {"unread": f"bandit, on {python}, cannot parse line {error.lineno or 1}"}
    except (RecursionError, MemoryError):
        return {"unread": "nested too deeply for bandit"}


if __name__ == "__main__":
    # An isolated interpreter leaves out the user's own site-packages, where bandit may be.
    sys.path.append(sys.argv[1])
    warnings.simplefilter("ignore")
    jobs = json.loads(Path(sys.argv[2]).read_bytes())
    json.dump([_scan(job["text"], job["rules"]) for job in jobs], sys.stdout)
