"""Runs bandit's tests on texts, as a script in an isolated interpreter.

bandit's own command obeys `# nosec` and `.bandit`, and drops files for their folder's name. Its visitor
does none of that. It parses with the Python that runs us, so a text with newer syntax goes to ruff, which has most of
its tests under the same numbers. Arguments: the folder that holds bandit, ruff's path, and a JSON file of jobs.
"""

import ast
import gc
import io
import json
import re
import sys
import warnings
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType, SimpleNamespace

ON_ONE_LINE = ("B104", "B105", "B106", "B107", "B108", "B503")
"""bandit's range for these is the whole function or collection around the flaw."""


NO_PASSWORD = r"(?s)Possible hardcoded password: '(.{0,3}|None|True|False|[A-Z_]+|\W+|(https?:)?/.*|.*\s.*\s.*)'"
"""bandit goes by the name alone, so it also objects to blanks, variables' names, URLs and sentences."""

RUFF_CODES = {"B613": "PLE2502"}
NOT_IN_RUFF = ("B614", "B615")
STRING = r"""[rbu]?(?:"[^"\\]*"|'[^'\\]*')"""
NO_FILTER = r"None|.*fully_trusted.*"


def _import_bandit(folder: Path) -> None:
    """Loads bandit's tests without its front end, whose imports take four times as long as a usual scan.

    So its two `__init__.py` are not run, and its search for plug-ins among all installed packages is replaced.
    """
    for package in ("bandit", "bandit.core"):
        spec = find_spec(package)
        assert spec
        sys.modules[package] = module_from_spec(spec)
    from bandit.blacklists.calls import gen_blacklist
    from bandit.core import constants, issue

    vars(sys.modules["bandit"]).update(Issue=issue.Issue, **{level: level for level in constants.RANKING})
    modules = [import_module(f"bandit.plugins.{file.stem}") for file in sorted(folder.glob("plugins/[!_]*.py"))]
    tests = {name: each for module in modules for name, each in vars(module).items() if hasattr(each, "_test_id")}
    plugins = [SimpleNamespace(name=name, plugin=test) for name, test in sorted(tests.items())]
    loader = sys.modules["bandit.core.extension_loader"] = ModuleType("extension_loader")
    vars(loader)["MANAGER"] = SimpleNamespace(plugins=plugins, blacklist=gen_blacklist())


def _mend_archive_test() -> None:
    """bandit knows only `filter="data"`, and crashes on a method call in `members=`, which hides the flaw."""
    from bandit.plugins import tarfile_unsafe_members as plugin

    def given(call: ast.Call, name: str) -> ast.expr:
        return next(keyword.value for keyword in call.keywords if keyword.arg == name)

    def members(call: ast.Call) -> dict[str, str]:
        value = given(call, "members")
        is_chosen = isinstance(value, ast.Call) and not ast.unparse(value.func).endswith(".getmembers")
        return {"Function" if is_chosen else "Other": ""}

    plugin.is_filter_data = lambda context: not re.fullmatch(NO_FILTER, ast.unparse(given(context.node, "filter")))
    plugin.get_members_value = lambda context: members(context.node)


def _results(text: str, tests: list[str]) -> Iterator[dict[str, object]]:
    from bandit.core import meta_ast, metrics, node_visitor, test_set

    no_settings = SimpleNamespace(get_option=lambda _: None)
    chosen = test_set.BanditTestSet(no_settings, {"include": tests})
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


def _scan_with_ruff(ruff: str, text: str, tests: list[str]) -> dict[str, object]:
    import subprocess

    test_of = {RUFF_CODES.get(test, f"S{test[1:]}"): test for test in tests if test not in NOT_IN_RUFF}
    options = "check --isolated --no-cache --ignore-noqa --exit-zero --target-version py315 --output-format json"
    words = [ruff, *options.split(), "--select", ",".join(test_of) or "S102", "-"]
    found = json.loads(subprocess.run(words, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout)
    if broken := [each["location"]["row"] for each in found if each["code"] == "invalid-syntax"]:
        return {"unread": f"bandit cannot parse line {min(broken)}"}
    lines, results = text.split("\n"), []
    for each in found:
        test, first, last = test_of.get(each["code"]), each["location"]["row"], each["end_location"]["row"]
        code = "\n".join(lines[first - 1 : last + 1])[each["location"]["column"] - 1 :]
        if test and not _is_harmless(test, code):
            is_constant = bool(re.match(rf"[\w.]*\(?\s*{STRING}\s*[,)]", code)) or "seems safe" in each["message"]
            results.append({"test": test, "line": first, "end_line": last, "is_low": False, "is_constant": is_constant})
    lacking = " and ".join(test for test in tests if test in NOT_IN_RUFF)
    return {"results": results, "unread": lacking and f"its syntax is too new for bandit's {lacking}"}


def _is_harmless(test: str, code: str) -> bool:
    """Narrows ruff's tests as we narrow bandit's. `code` starts where ruff points."""
    if test in ("B105", "B106", "B107") and (value := re.search(r"""(["'])(.*?)\1""", code)):
        return bool(re.fullmatch(NO_PASSWORD, f"Possible hardcoded password: '{value[2]}'"))
    if test == "B202" and (given := re.search(r"\bfilter\s*=\s*([^,)]*)", code)):
        return not re.fullmatch(NO_FILTER, given[1])
    return False


def _scan(ruff: str, text: str, tests: list[str]) -> dict[str, object]:
    try:
        return {"results": list(_results(text, tests))}
    except SyntaxError:
        return _scan_with_ruff(ruff, text, tests)
    except (RecursionError, MemoryError):
        return {"unread": "nested too deeply for bandit"}


if __name__ == "__main__":
    # This interpreter was started with no site-packages at all.
    sys.path.append(sys.argv[1])
    warnings.simplefilter("ignore")
    gc.set_threshold(100_000)
    _import_bandit(Path(sys.argv[1], "bandit"))
    _mend_archive_test()
    jobs = json.loads(Path(sys.argv[3]).read_bytes())
    json.dump([_scan(sys.argv[2], job["text"], job["rules"]) for job in jobs], sys.stdout)
