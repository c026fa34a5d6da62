"""How pytest, unittest and doctest run Python's tests, and what makes Python and its frameworks call code."""

import re
from posixpath import basename, dirname

from moss_review.languages.language import Files, Resolving
from moss_review.languages.python.liveness import CAMEL_CASE, DUCK_METHODS
from moss_review.languages.python.modules import is_special
from moss_review.languages.python.testing import COLLECTED_FILE, TEST_FILE
from moss_review.languages.testing import Testing
from moss_review.model.facts import Call, Kind, Literal
from moss_review.model.symbols import SourceFile, Symbol

PREPARING_NAME = re.compile(r"(async)?(set_?up|tear_?down)\w*|pytestmark|pytest_\w+", re.IGNORECASE)
TESTING_WORD = re.compile(r"^\s*assert |\.assert|TestCase|pytest|unittest", re.MULTILINE)
RUNS_DOCTESTS = re.compile(r"--x?doctest|-m doctest|doctest\.(testmod|DocTestSuite)|import DocTestSuite")
EXAMPLE_LINE = re.compile(r"^\s*(?:>>>|\.\.\.) (.*)", re.MULTILINE)
MAIN_GUARD = re.compile(r"""^if \(?__name__ == ["']__main__["'].*\n?(?:(?:[ \t#].*)?\n)*(?:[ \t].*)?""", re.MULTILINE)
HOOK_NAME = re.compile(
    r"(get|set|on|do|to|has|is|from|pre|post|before|after|handle|validate|clean|process|perform|form|render|run|visit"
    r"|save|create|update|delete|dispatch|forward)(_|[A-Z]|$)"
)
STREAM_METHODS = ("read1", "peek", "getvalue", "buffer", "detach", "mode", "errors", "sendall", "makefile")
"""The standard library uses these on objects that it is handed, besides those in `DUCK_METHODS`."""
OPERATORS = {
    "add": r"\+|sum\(", "sub": "-", "mul": r"\*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": r"\*\*",
    "matmul": "@", "and": "&", "or": r"\|", "xor": r"\^", "lshift": "<<", "rshift": ">>",
}  # fmt: skip
CALLING_SYNTAX = {
    **{f"{side}{name}": sign for name, sign in OPERATORS.items() for side in ("", "r", "i")},
    **dict.fromkeys(("enter", "exit", "aenter", "aexit"), r"\bwith\b|enter_\w*context"),
    **dict.fromkeys(("iter", "next", "aiter", "anext"), r"\bfor\b|\b(a?iter|a?next|list|tuple|set|sorted|sum|join)\("),
    **dict.fromkeys(("lt", "le", "gt", "ge"), r" [<>]=? |\b(sorted|sort|min|max)\(|assert(Less|Greater)"),
    **dict.fromkeys(("eq", "ne"), r"[=!]=|assert(Not)?Equal"),
    **dict.fromkeys(("getitem", "setitem", "delitem"), r"[\w)]\["),
    **dict.fromkeys(("post_init", "attrs_post_init", "init_subclass", "set_name", "get"), ""),
    "call": r"\)\(|(?s:\b(\w+) = .*\b\1\()",
    "contains": r"\bin\b|assert(Not)?In",
    "bool": r"\b(if|not|bool|assert)\b|assert(True|False)",
    "hash": r"\b(hash|set)\(|\{",
    "repr": r"\brepr\(|!r\b|%r",
    "str": r"""\b(str|print|format)\(|\bf["']|match=""",
    "await": r"\bawait\b",
    "neg": "-",
    "invert": "~",
}


def _runs_doctests(files: Files) -> bool:
    paths = {path for word in ("doctest", "xdoctest") for path in files.containing(word)}
    return any(RUNS_DOCTESTS.search(files.text(path)) for path in paths if not path.endswith((".md", ".rst", ".txt")))


def _module_name(files: Files, path: str) -> str:
    names, folder = [basename(path).removesuffix(".py")], dirname(path)
    while folder and f"{folder}/__init__.py" in files.paths:
        names.insert(0, basename(folder))
        folder = dirname(folder)
    return ".".join(names).removesuffix(".__init__")


class PythonTesting(Testing):
    common_members = frozenset(name for kind in (str, list, dict, set) for name in dir(kind)) | DUCK_METHODS
    process_words = ("subprocess", "runpy", "executable", "pexpect", "script_runner")
    route_lists = ("url_map", "routes", "urlpatterns", "get_resolver", "schemathesis")
    command_lists = ("commands", "list_commands", "registered_commands", "get_commands")
    inspecting_calls = ("isinstance", "issubclass", "assertIsInstance", "TypeVar")
    listing_calls = ("getmembers", "dir", "vars")

    def is_misnamed(self, files: Files, path: str) -> bool:
        is_doubtful = basename(path) == "tests.py" and not TEST_FILE.search(f"{dirname(path)}/")
        return is_doubtful and not TESTING_WORD.search(files.text(path))

    def is_collected(self, resolver: Resolving, holder: Symbol) -> bool:
        if holder.kind is not Kind.CLASS:
            return bool(COLLECTED_FILE.search(holder.path))
        # A library base is most likely a `TestCase`, whatever it is called.
        is_case = any(
            base is None or not (isinstance(base, Symbol) or base.name.startswith(("builtins.", "abc.", "typing.")))
            for base in resolver.ancestors(holder)
        )
        return (is_case or holder.name.startswith("Test")) and self.is_collected(resolver, holder.file.module)

    def test_id(self, path: str, qualified: str) -> str:
        return f"{path}::{qualified.replace('.', '::')}"

    def prepares(self, symbol: Symbol) -> Symbol | str | None:
        file = symbol.file
        options = [call for decorator in symbol.definition.decorators if isinstance(call := file[decorator], Call)]
        is_automatic = any(
            file[call.keywords["autouse"]] != Literal("builtins.bool", False)
            for call in options
            if "autouse" in call.keywords
        )
        if not (is_automatic or symbol is file.module or PREPARING_NAME.fullmatch(symbol.name)):
            return None
        holder = symbol.parent or symbol
        return dirname(file.path) if holder is file.module and basename(file.path) == "conftest.py" else holder

    def example_id(self, files: Files, symbol: Symbol) -> str | None:
        if not files.derived(_runs_doctests):
            return None
        return f"{symbol.path}::{_module_name(files, symbol.path)}" + (f".{symbol.qualified}" if symbol.parent else "")

    def examples(self, documentation: str) -> str:
        return "\n".join(EXAMPLE_LINE.findall(documentation)) if ">>>" in documentation else ""

    def calling_syntax(self, method: Symbol) -> str | None:
        if is_special(method.name):
            return CALLING_SYNTAX.get(method.name[2:-2], rf"\b{method.name[2:-2]}\(")
        if method.name in STREAM_METHODS:
            return rf"\.{method.name}\("
        return None

    def may_be_hook(self, method: Symbol) -> bool:
        return (
            bool(HOOK_NAME.match(method.name))
            or method.name in self.common_members
            or bool(CAMEL_CASE.match(method.name))
        )

    def program_lines(self, files: Files, file: SourceFile) -> range:
        if basename(file.path) == "__main__.py":
            return file.module.lines
        text = files.text(file.path).replace("\r\n", "\n") if "__name__" in file.facts.mentions else ""
        if not (guard := MAIN_GUARD.search(text)):
            return range(0)
        first = text.count("\n", 0, guard.start()) + 1
        return range(first, first + guard[0].rstrip().count("\n") + 1)

    def program_names(self, files: Files, symbol: Symbol) -> list[str]:
        if symbol.parent:
            return []
        return [_module_name(files, symbol.path).removesuffix(".__main__").rpartition(".")[2]]

    def is_assertion(self, name: str) -> bool:
        return super().is_assertion(name) or bool(
            re.search(r"raises|warns|simplefilter|deprecated_call|match_line|snapshot", name)
        )

    def skips(self, files: Files, symbol: Symbol) -> list[tuple[int, str]]:
        file, lines = symbol.file, files.text(symbol.path).split("\n")
        marks = [*symbol.definition.decorators]
        for binding in symbol.definition.bindings.get("pytestmark", ()):
            marks += getattr(file[binding.value], "items", [binding.value])
        found = []
        for mark in marks:
            name, made = file.name_of(mark), file[mark]
            condition = file[made.argument(0, "condition")] if isinstance(made, Call) else None
            is_plain = not isinstance(made, Call) or not (made.arguments or "condition" in made.keywords)
            is_always = isinstance(condition, Literal) and condition.truth is (name != "skipUnless")
            if (
                name in ("skip", "expectedFailure")
                or (name == "xfail" and is_plain)
                or (name in ("skipif", "skipIf", "skipUnless", "xfail") and is_always)
            ):
                found.append((getattr(made, "line", symbol.line), name))
        # Only a statement at the top of the body runs whatever the platform.
        body = re.match(r"\s*", lines[symbol.line - 1]) if symbol.is_callable else None
        top = re.compile(rf"{body[0]}( {{2,4}}|\t)" if body else "")
        for _, call in file.calls(symbol) if symbol.kind is not Kind.CLASS else ():
            start = top.match(line := lines[call.line - 1])
            skip = start and re.match(
                r"(pytest\.(skip|xfail)|self\.skipTest|raise [\w.]*SkipTest)\(", line[start.end() :]
            )
            if skip and call.scope == symbol.index and (name := file.name_of(call.target)) in skip[0]:
                found.append((call.line, name))
        return found


TESTING = PythonTesting()
