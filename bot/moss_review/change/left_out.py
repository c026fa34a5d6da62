"""The code that a team tells its coverage tools to leave out. It asks for no test."""

import re
from fnmatch import fnmatchcase
from posixpath import basename, dirname

from moss_review.model.settings import matches
from moss_review.model.symbols import Symbol
from moss_review.resolve.codebase import Codebase

MARK = re.compile(
    r"(?i)pragma:? *no ?cover|(istanbul|[cv]8|node:coverage) ignore (next|file|start)|LCOV_EXCL_|coverage\(off\)"
    r"|tarpaulin_include|ExcludeFromCodeCoverage|coverage[-:]ignore"
)
COVERAGE_PY_FILES = (".coveragerc", "setup.cfg", "tox.ini", "pyproject.toml")
CODECOV_FILES = ("codecov.yml", ".codecov.yml", ".github/codecov.yml", "codecov.yaml", ".codecov.yaml")


def is_left_out(code: Codebase, function: Symbol) -> bool:
    if _is_marked(code, function) or matches(code.derived(_ignored_by_codecov), function.path):
        return True
    omitted = code.derived(_omitted_by_coverage_py) if function.file.language == "python" else []
    return any(fnmatchcase(f"/{function.path}", pattern) for pattern in omitted)


def _is_marked(code: Codebase, function: Symbol) -> bool:
    """By a comment or an attribute, on it or on what holds it."""
    lines = code.lines(function.path)
    for symbol in (function, *function.enclosing()):
        if not symbol.parent:
            return any("ignore file" in line and MARK.search(line) for line in lines[:10])
        first, statements = symbol.lines.start, code.syntax(symbol).body.children
        last = max(symbol.line, statements[0].line - 1) if statements else symbol.line
        # A comment on the line above speaks of what follows only if it stands alone.
        above = [line for line in lines[max(0, first - 2) : first - 1] if line.lstrip().startswith(("/", "#["))]
        if any(map(MARK.search, [*above, *lines[first - 1 : last]])):
            return True
    return False


def _omitted_by_coverage_py(code: Codebase) -> list[str]:
    """Patterns for a path with a slash in front. One with no `*` at its start is relative to its settings."""
    patterns = []
    for path in code.containing("omit"):
        if basename(path) in COVERAGE_PY_FILES:
            folder = f"/{dirname(path)}/".replace("//", "/")
            patterns += [each if each[0] == "*" else folder + each.removeprefix("./") for each in _omit(code, path)]
    return patterns


def _omit(code: Codebase, path: str) -> list[str]:
    from moss_review.languages.python.manifests import read_ini, read_toml

    if path.endswith(".toml"):
        tools = read_toml(code, path).get("tool")
        sections = tools.get("coverage") if isinstance(tools, dict) else None
    else:
        prefix = "" if path.endswith(".coveragerc") else "coverage:"
        ini = read_ini(code, path)
        sections = {name: ini.get(prefix + name) for name in ("run", "report")}
    tables = [sections.get("run"), sections.get("report")] if isinstance(sections, dict) else []
    values = [table.get("omit") for table in tables if isinstance(table, dict)]
    return [pattern for value in values for pattern in _patterns(value)]


def _ignored_by_codecov(code: Codebase) -> tuple[str, ...]:
    path = next((path for path in CODECOV_FILES if path in code.paths and "ignore" in code.text(path)), None)
    if not path:
        return ()
    import yaml

    try:
        settings = yaml.safe_load(code.text(path))
    except (yaml.YAMLError, RecursionError, ValueError):
        return ()
    patterns = _patterns(settings.get("ignore")) if isinstance(settings, dict) else []
    # It takes regular expressions too, which we leave unread.
    return tuple(each.removeprefix("./") for each in patterns if re.fullmatch(r"[\w*./-]+", each))


def _patterns(value: object) -> list[str]:
    items = re.split(r"[,\n]", value) if isinstance(value, str) else value if isinstance(value, list) else []
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]
