"""How doctest runs examples, and what makes Python itself call code. The test runners are a plug-in."""

import re
from posixpath import basename, dirname

from moss_review.languages.language import Files
from moss_review.languages.python.liveness import CAMEL_CASE, DUCK_METHODS
from moss_review.languages.python.modules import is_special
from moss_review.languages.testing import Testing
from moss_review.model.symbols import SourceFile, Symbol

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
    inspecting_calls = ("isinstance", "issubclass", "assertIsInstance", "TypeVar")
    listing_calls = ("getmembers", "dir", "vars")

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


TESTING = PythonTesting()
